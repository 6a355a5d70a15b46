-- Events that NATS held and the log no longer did. They are kept for an operator to read, and nothing acts on them.
CREATE TABLE lost_events (
    LIKE events,
    saved_at timestamptz NOT NULL DEFAULT now(),  -- the same for all that were lost together
    PRIMARY KEY (position, hash)
);
CREATE INDEX lost_events_in_order ON lost_events (saved_at, position);
