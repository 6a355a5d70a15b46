-- Hashed, and never part of the log.
CREATE TABLE credentials (
    player        text PRIMARY KEY,
    password_hash text NOT NULL
);

-- The gateway's checkpoint in time: the last moment at which bots could reach it.
CREATE TABLE gateway_pulse (
    at      timestamptz NOT NULL,
    is_kept boolean NOT NULL  -- whether any gateway has run yet
);
INSERT INTO gateway_pulse VALUES (clock_timestamp(), false);

-- Moves the pulse to now, unless that leaves a longer gap than allowed. It waits for the append lock as a post would.
CREATE FUNCTION beat_pulse(gap_max interval, OUT since timestamptz, OUT until timestamptz) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM take_append_lock();
    SELECT at, clock_timestamp() INTO since, until FROM gateway_pulse;
    IF gap_max IS NULL OR until - since <= gap_max THEN
        UPDATE gateway_pulse SET at = until, is_kept = true;
    END IF;
END
$$;

-- An event that takes its time from the log can be held up on its way by an outage. It would then pass deadlines
-- before the outage is recorded, so it is refused, and its sender tries again.
CREATE FUNCTION require_pulse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM gateway_pulse WHERE is_kept AND NEW.at - at > interval '2.5 seconds') THEN
        IF coalesce(NEW.data ->> 'at', NEW.data ->> 'until') IS NULL THEN
            RAISE EXCEPTION 'an outage has yet to be recorded' USING ERRCODE = 'object_not_in_prerequisite_state';
        END IF;
    END IF;
    RETURN NULL;
END
$$;

CREATE TRIGGER require_pulse AFTER INSERT ON events FOR EACH ROW
    WHEN (NEW.type = ANY('{PostReceived,VenueRead}') AND NEW.at >= statement_timestamp())  -- Not those of an import.
    EXECUTE FUNCTION require_pulse();
