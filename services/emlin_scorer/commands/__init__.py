"""The Patterns Game's commands."""
