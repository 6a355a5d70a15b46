"""The Patterns Game as pure rules: time, ratings and randomness all arrive as data."""
