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

-- Time during which nobody could post, and of which an arena has yet to be told. Outages that follow one another merge
-- here, and a gateway turns a few rows a second into events, so that recording one outage cannot cause the next.
CREATE TABLE unrecorded_outages (
    scope text COLLATE "C" PRIMARY KEY,
    since timestamptz NOT NULL,
    until timestamptz NOT NULL
);

DROP FUNCTION require_pulse CASCADE;

-- An event that takes its time from the log would pass deadlines before an outage is taken off the game's clock. It
-- is refused until then, and its sender tries again.
CREATE FUNCTION require_outages_recorded(in_scope text, stamp timestamptz, body text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM gateway_pulse WHERE is_kept AND stamp - at > interval '2.5 seconds')
        OR EXISTS (SELECT FROM unrecorded_outages WHERE scope = in_scope)
    THEN
        IF coalesce(without_nul(body::json) ->> 'at', without_nul(body::json) ->> 'until') IS NULL THEN
            RAISE EXCEPTION 'an outage has yet to be recorded' USING ERRCODE = 'object_not_in_prerequisite_state';
        END IF;
    END IF;
END
$$;

-- Appends events to one scope, and returns where each one is. An event whose key is taken is not appended again.
-- With a reader, its checkpoint moves in the same transaction, or nothing happens at all.
CREATE OR REPLACE FUNCTION append_events(
    in_scope text, streams text[], types text[], schemas integer[], audiences text[], keys text[],
    causes bigint[], origins bigint[], bodies text[],
    in_reader text, read_from bigint, read_to bigint, read_hash bytea
) RETURNS TABLE (placed bigint, placed_at timestamptz, placed_hash bytea, is_new boolean)
LANGUAGE plpgsql AS $$
DECLARE
    is_locked boolean;
    head bigint;
    stamp timestamptz;
    microseconds text;
    taken text[];
    fresh events[] := '{}';
    latest integer;
    fresh_streams text[] := '{}';  -- Newest first.
    stream_version integer;
    stream_audience text;
    stream_hash bytea;
BEGIN
    -- Plans are made once, perhaps while the log is short, and must suit a long one. The writer's own connection has
    -- these settings already, which saves a fifth of an append's time.
    IF current_setting('enable_seqscan') = 'on' THEN
        SET LOCAL enable_seqscan = off;
        SET LOCAL plan_cache_mode = force_generic_plan;
    END IF;
    IF in_reader IS NOT NULL THEN
        UPDATE checkpoints c SET position = read_to
            WHERE c.reader = in_reader AND c.scope = in_scope AND c.position = read_from;
        IF NOT FOUND THEN
            RAISE EXCEPTION 'another replica of % has moved on in %', in_reader, in_scope USING ERRCODE = 'EM001';
        END IF;
    END IF;
    -- After a restore, the bus or a service's memory can still hold events that the log has never heard of.
    IF read_to IS NOT NULL THEN
        IF NOT EXISTS (SELECT FROM events e WHERE e.position = read_to AND e.hash = read_hash) THEN
            RAISE EXCEPTION 'event % is not the one in the log', read_to USING ERRCODE = 'EM002';
        END IF;
    END IF;
    IF cardinality(streams) = 0 THEN
        RETURN;
    END IF;

    is_locked := take_append_lock();
    -- Key by key: until the table is first analysed, `key = ANY(keys)` would read the whole scope.
    SELECT e.position, e.at, ARRAY(SELECT wanted FROM unnest(keys) wanted,
            LATERAL (SELECT FROM events k WHERE k.scope = in_scope AND k.key = wanted LIMIT 1) found)
        INTO head, stamp, taken FROM events e ORDER BY e.position DESC LIMIT 1;
    head := coalesce(head, 0);
    stamp := checked_log_time(stamp);
    microseconds := (extract(epoch FROM stamp) * 1000000)::bigint;

    FOR i IN 1 .. cardinality(streams) LOOP
        IF keys[i] = ANY(taken) THEN
            RETURN QUERY SELECT e.position, e.at, e.hash, false
                FROM (SELECT * FROM events UNION ALL SELECT * FROM unnest(fresh)) e
                WHERE e.scope = in_scope AND e.key = keys[i];
            CONTINUE;
        ELSIF keys[i] IS NOT NULL THEN
            taken := array_append(taken, keys[i]);
        END IF;

        IF types[i] IN ('PostReceived', 'VenueRead') THEN
            PERFORM require_outages_recorded(in_scope, stamp, bodies[i]);
        END IF;

        latest := array_position(fresh_streams, streams[i]);
        IF latest IS NULL THEN
            SELECT e.version, e.audience, e.hash INTO stream_version, stream_audience, stream_hash FROM events e
                WHERE e.scope = in_scope AND e.stream = streams[i] ORDER BY e.version DESC LIMIT 1;
        ELSIF latest > 1 THEN
            latest := cardinality(fresh) + 1 - latest;
            stream_version := (fresh[latest]).version;
            stream_audience := (fresh[latest]).audience;
            stream_hash := (fresh[latest]).hash;
        END IF;
        IF stream_audience <> audiences[i] THEN
            RAISE EXCEPTION 'stream % is for %, not %', streams[i], stream_audience, audiences[i];
        END IF;

        head := head + 1;
        stream_version := coalesce(stream_version, 0) + 1;
        stream_audience := audiences[i];
        stream_hash := sha256(coalesce(stream_hash, '') || convert_to(concat_ws(
            E'\n', head, in_scope, streams[i], stream_version, types[i], schemas[i], audiences[i], microseconds,
            coalesce(keys[i], ''), coalesce(causes[i], 0), coalesce(origins[i], head), bodies[i]), 'UTF8'));
        fresh := array_append(fresh, ROW(
            head, in_scope, streams[i], stream_version, types[i], schemas[i], audiences[i],
            stamp, keys[i], causes[i], coalesce(origins[i], head), stream_hash, bodies[i]::json)::events);
        fresh_streams := array_prepend(streams[i], fresh_streams);
        placed := head;
        placed_at := stamp;
        placed_hash := stream_hash;
        is_new := true;
        RETURN NEXT;
    END LOOP;
    INSERT INTO events SELECT * FROM unnest(fresh);
    NOTIFY emlin_events;
END
$$;
