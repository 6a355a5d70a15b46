"""NATS, which carries a copy of the log and the queue of jobs, and may be wiped at any time."""
