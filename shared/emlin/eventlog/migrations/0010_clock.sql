-- The log's clock is the machine's plus a lead, which changes to cancel each step of the machine's clock.
-- Postgres cannot see a step, so a gateway compares it with a monotonic clock twice a second (eventlog/clock.py).
CREATE TABLE log_clock (
    lead       interval NOT NULL,
    is_watched boolean NOT NULL,  -- false once the checks are known to have stopped
    checked_at timestamptz NOT NULL,  -- the log's time at the last check
    boot       text,  -- which machine made that check, and in which run since it was switched on
    asked      double precision,  -- that machine's uptime just before the check
    answered   double precision  -- and just after it
);
INSERT INTO log_clock VALUES ('0', false, clock_timestamp());

-- In seconds, because an interval with days in it would change with daylight saving time.
CREATE FUNCTION time_between(since timestamptz, until timestamptz) RETURNS interval LANGUAGE sql IMMUTABLE
    RETURN make_interval(secs => extract(epoch FROM until - since));

CREATE FUNCTION log_time() RETURNS timestamptz LANGUAGE sql RETURN (SELECT clock_timestamp() + lead FROM log_clock);

-- The time for an event that follows one stamped `last_stamp`. The caller holds the append lock.
CREATE FUNCTION checked_log_time(last_stamp timestamptz) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    stamp timestamptz;
    checked timestamptz;
    watched boolean;
BEGIN
    -- A time far from the last check may be due to a step, so wait a little for the next check.
    FOR tries_left IN REVERSE 60 .. 0 LOOP
        SELECT clock_timestamp() + lead, checked_at, is_watched INTO stamp, checked, watched FROM log_clock;
        EXIT WHEN NOT watched OR stamp BETWEEN checked AND checked + interval '2 seconds';
        IF tries_left > 0 THEN
            PERFORM pg_sleep(0.025);
        ELSE
            UPDATE log_clock SET is_watched = false;
        END IF;
    END LOOP;
    -- With no gateway to measure a step back, the clock goes on from the latest time that it is known to have shown.
    IF stamp < greatest(last_stamp, checked) THEN
        stamp := greatest(last_stamp, checked);
        UPDATE log_clock SET lead = time_between(clock_timestamp(), stamp);
    END IF;
    RETURN stamp;
END
$$;

CREATE OR REPLACE FUNCTION beat_pulse(gap_max interval, OUT since timestamptz, OUT until timestamptz)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM take_append_lock();
    until := checked_log_time((SELECT at FROM events ORDER BY position DESC LIMIT 1));
    SELECT at INTO since FROM gateway_pulse;
    IF gap_max IS NULL OR until - since <= gap_max THEN
        UPDATE gateway_pulse SET at = until, is_kept = true;
    END IF;
END
$$;

-- Its trigger compares a stamp with the machine's clock. A plug-in that needs such a check now brings its own.
DROP FUNCTION require_pulse CASCADE;
