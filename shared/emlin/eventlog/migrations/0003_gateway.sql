-- Hashed, and never part of the log.
CREATE TABLE credentials (
    player        text PRIMARY KEY,
    password_hash text NOT NULL
);

-- The gateway's checkpoint in time: the last moment at which bots could reach it.
CREATE TABLE gateway_pulse (at timestamptz NOT NULL);
INSERT INTO gateway_pulse VALUES (clock_timestamp());
