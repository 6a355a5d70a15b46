"""The puzzle tools. They need no server, and import neither the database nor the bus client."""
