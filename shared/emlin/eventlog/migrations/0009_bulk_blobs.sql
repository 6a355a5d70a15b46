-- The tasks and results of bulk jobs. Any of them may be deleted at any time, and its job is then asked for again.
-- They are kept apart from `blobs`, so that deleting one can never take away a file that a game needs.
CREATE TABLE bulk_blobs (
    owner   text COLLATE "C",  -- a player's id, or '' for the host's batch work
    name    text COLLATE "C",
    content bytea NOT NULL,
    number  bigint GENERATED ALWAYS AS IDENTITY,  -- the order in which they were last stored
    size    integer GENERATED ALWAYS AS (octet_length(content) + 400) STORED,  -- with the row and its index entries
    PRIMARY KEY (owner, name)
);
CREATE INDEX bulk_blobs_by_age ON bulk_blobs (owner, number);

-- A projection: the sum of each owner's sizes.
CREATE TABLE bulk_usage (
    owner text COLLATE "C" PRIMARY KEY,
    bytes bigint NOT NULL
);

CREATE FUNCTION track_bulk_usage() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO bulk_usage AS used VALUES (coalesce(NEW.owner, OLD.owner), coalesce(NEW.size, -OLD.size))
        ON CONFLICT (owner) DO UPDATE SET bytes = used.bytes + excluded.bytes;
    RETURN NULL;
END
$$;

CREATE TRIGGER track_bulk_usage AFTER INSERT OR DELETE ON bulk_blobs
    FOR EACH ROW EXECUTE FUNCTION track_bulk_usage();

-- Stores a blob in place of the one named `replaced`, if any, and deletes old blobs until both quotas hold.
-- Call it in a transaction of its own.
CREATE FUNCTION put_bulk_blob(
    in_owner text, in_name text, in_content bytea, replaced text, owner_max bigint, total_max bigint
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    too_large text;
BEGIN
    SET LOCAL synchronous_commit = off;  -- Committing the event that names the blob flushes this too.
    PERFORM pg_advisory_xact_lock(7301020);
    DELETE FROM bulk_blobs WHERE owner = in_owner AND name = replaced;
    INSERT INTO bulk_blobs VALUES (in_owner, in_name, in_content)
        ON CONFLICT (owner, name) DO UPDATE SET number = DEFAULT;
    LOOP
        -- Past the total, whoever holds the most gives way, so a heavy user cannot push out a light one.
        SELECT owner INTO too_large FROM bulk_usage
            WHERE (owner = in_owner AND bytes > owner_max) OR (SELECT sum(bytes) FROM bulk_usage) > total_max
            ORDER BY bytes DESC LIMIT 1;
        EXIT WHEN NOT FOUND;
        DELETE FROM bulk_blobs
            WHERE owner = too_large AND number = (SELECT min(number) FROM bulk_blobs WHERE owner = too_large);
        IF NOT FOUND THEN  -- TRUNCATE does not run the trigger.
            DELETE FROM bulk_usage WHERE owner = too_large;
        END IF;
    END LOOP;
END
$$;
