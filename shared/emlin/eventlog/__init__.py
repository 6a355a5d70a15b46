"""The event log in Postgres, which is the only truth."""

POSTGRES_MAJOR_MIN = 15
