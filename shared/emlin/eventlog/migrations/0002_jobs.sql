-- A projection: the job streams whose last event is a request.
CREATE TABLE open_jobs (
    position bigint PRIMARY KEY,
    scope    text COLLATE "C" NOT NULL,
    stream   text COLLATE "C" NOT NULL,
    service  text NOT NULL,
    lane     text NOT NULL,
    owner    text NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    held_until timestamptz NOT NULL DEFAULT '-infinity',  -- a worker's lease, which its heartbeats renew
    UNIQUE (scope, stream)
);

CREATE FUNCTION track_open_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM open_jobs WHERE scope = NEW.scope AND stream = NEW.stream;
    IF NEW.type = 'JobRequested' THEN
        INSERT INTO open_jobs VALUES (
            NEW.position, NEW.scope, NEW.stream, NEW.data ->> 'service', NEW.data ->> 'lane', NEW.data ->> 'owner');
    END IF;
    NOTIFY emlin_jobs;
    RETURN NULL;
END
$$;

CREATE TRIGGER track_open_jobs AFTER INSERT ON events
    FOR EACH ROW WHEN (starts_with(NEW.stream, 'job/')) EXECUTE FUNCTION track_open_jobs();

CREATE INDEX parked_jobs ON events (position) WHERE type = 'JobParked';
