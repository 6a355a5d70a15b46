CREATE TABLE events (
    position bigint PRIMARY KEY,     -- 1, 2, 3, ... with no gaps
    scope    text COLLATE "C" NOT NULL,  -- domain/arena
    stream   text COLLATE "C" NOT NULL,
    version  integer NOT NULL,       -- 1, 2, 3, ... within the stream
    type     text NOT NULL,
    schema   integer NOT NULL,
    audience text NOT NULL,
    at       timestamptz NOT NULL,   -- never runs backwards
    key      text COLLATE "C",       -- what makes a retry harmless
    cause    bigint,                 -- the event that this one answers
    origin   bigint NOT NULL,        -- the first event in that chain of causes
    hash     bytea NOT NULL,         -- of all the rest, and of the hash before it in the stream
    data     json NOT NULL,
    UNIQUE (scope, stream, version)
);
CREATE UNIQUE INDEX events_by_key ON events (scope, key) WHERE key IS NOT NULL;
CREATE INDEX events_by_scope ON events (scope, position);

CREATE TABLE checkpoints (
    reader   text,
    scope    text,
    position bigint NOT NULL,
    PRIMARY KEY (reader, scope)
);

-- Appends events to one scope, and returns where each one is. An event whose key is taken is not appended again.
-- With a reader, its checkpoint moves in the same transaction, or nothing happens at all.
CREATE FUNCTION append_events(
    in_scope text, streams text[], types text[], schemas integer[], audiences text[], keys text[],
    causes bigint[], origins bigint[], bodies text[],
    in_reader text, read_from bigint, read_to bigint, read_hash bytea
) RETURNS TABLE (placed bigint, placed_at timestamptz, placed_hash bytea, is_new boolean)
LANGUAGE plpgsql AS $$
DECLARE
    head bigint;
    stamp timestamptz;
    prior record;
    first_origin bigint;
BEGIN
    IF in_reader IS NOT NULL THEN
        UPDATE checkpoints c SET position = read_to
            WHERE c.reader = in_reader AND c.scope = in_scope AND c.position = read_from;
        IF NOT FOUND THEN
            RAISE EXCEPTION 'another replica of % has moved on in %', in_reader, in_scope USING ERRCODE = 'EM001';
        END IF;
        -- After a restore, the bus can still hold events that the log has never heard of.
        IF NOT EXISTS (SELECT FROM events e WHERE e.position = read_to AND e.hash = read_hash) THEN
            RAISE EXCEPTION 'event % on the bus is not the one in the log', read_to USING ERRCODE = 'EM002';
        END IF;
    END IF;
    IF cardinality(streams) = 0 THEN
        RETURN;
    END IF;

    -- One writer at a time, so that positions commit in order and a reader's cursor is one number.
    PERFORM pg_advisory_xact_lock(7301001);
    SELECT e.position, e.at INTO head, stamp FROM events e ORDER BY e.position DESC LIMIT 1;
    head := coalesce(head, 0);
    stamp := greatest(stamp, clock_timestamp());

    FOR i IN 1 .. cardinality(streams) LOOP
        IF keys[i] IS NOT NULL THEN
            RETURN QUERY SELECT e.position, e.at, e.hash, false FROM events e
                WHERE e.scope = in_scope AND e.key = keys[i];
            CONTINUE WHEN FOUND;
        END IF;
        SELECT e.version, e.audience, e.hash INTO prior FROM events e
            WHERE e.scope = in_scope AND e.stream = streams[i] ORDER BY e.version DESC LIMIT 1;
        IF prior.audience <> audiences[i] THEN
            RAISE EXCEPTION 'stream % is for %, not %', streams[i], prior.audience, audiences[i];
        END IF;

        head := head + 1;
        first_origin := coalesce(origins[i], head);
        placed_hash := sha256(coalesce(prior.hash, '') || convert_to(concat_ws(
            E'\n', head, in_scope, streams[i], coalesce(prior.version, 0) + 1, types[i], schemas[i], audiences[i],
            (extract(epoch FROM stamp) * 1000000)::bigint, coalesce(keys[i], ''), coalesce(causes[i], 0),
            first_origin, bodies[i]), 'UTF8'));
        INSERT INTO events VALUES (
            head, in_scope, streams[i], coalesce(prior.version, 0) + 1, types[i], schemas[i], audiences[i],
            stamp, keys[i], causes[i], first_origin, placed_hash, bodies[i]::json);
        placed := head;
        placed_at := stamp;
        is_new := true;
        RETURN NEXT;
    END LOOP;
    PERFORM pg_notify('emlin_events', '');
END
$$;

-- Arenas that an import has brought in, which stay paused until the host resumes them. This is not an event, so that
-- an import leaves the log exactly as it was exported.
CREATE TABLE imported_arenas (
    scope      text PRIMARY KEY,
    stopped_at timestamptz NOT NULL  -- the time of the last event in the export
);
