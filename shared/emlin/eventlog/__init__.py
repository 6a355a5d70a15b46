"""The event log in Postgres, which is the only truth."""
