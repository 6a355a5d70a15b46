"""The puzzle tools. Only --cluster and --open need a server, and import the database or the bus client."""
