"""phpBB boards."""
