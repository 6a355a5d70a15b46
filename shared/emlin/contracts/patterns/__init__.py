"""The Patterns Game's events and requests."""
