DROP FUNCTION append_events;

-- Appends events to one scope, and returns where each one is. An event whose key is taken is not appended again.
-- With a reader, its checkpoint moves in the same transaction, or nothing happens at all.
-- If `expected_stream` is not at `expected_version`, it appends nothing and returns a row of nulls for each event.
-- That is not an error, since an error would roll back the other calls of a group commit.
-- Those two have no defaults, so that a process of release 0.1.0 cannot append during a rolling upgrade. It tells a
-- conflict by an event's key, and would not notice what a newer process has written.
CREATE FUNCTION append_events(
    in_scope text, streams text[], types text[], schemas integer[], audiences text[], keys text[],
    causes bigint[], origins bigint[], bodies text[],
    in_reader text, read_from bigint, read_to bigint, read_hash bytea,
    expected_stream text, expected_version integer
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
    IF expected_stream IS NOT NULL THEN
        SELECT e.version INTO stream_version FROM events e
            WHERE e.scope = in_scope AND e.stream = expected_stream ORDER BY e.version DESC LIMIT 1;
        IF coalesce(stream_version, 0) <> expected_version THEN
            RETURN QUERY SELECT NULL::bigint, NULL::timestamptz, NULL::bytea, NULL::boolean FROM unnest(streams);
            RETURN;
        END IF;
    END IF;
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
