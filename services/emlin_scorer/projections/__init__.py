"""Derives tables, which can be dropped and rebuilt, and reports on single games from the log's public events."""
