-- Use it before ->>, which fails if the data has a NUL anywhere.
CREATE FUNCTION without_nul(data json) RETURNS json LANGUAGE sql IMMUTABLE
    RETURN CASE strpos(data::text, E'\\u0000') WHEN 0 THEN data
        ELSE replace(data::text, E'\\u0000', E'\\u0020')::json END;

CREATE OR REPLACE FUNCTION track_open_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM open_jobs WHERE scope = NEW.scope AND stream = NEW.stream;
    IF NEW.type = 'JobRequested' THEN
        INSERT INTO open_jobs SELECT NEW.position, NEW.scope, NEW.stream, service, lane, owner
            FROM json_to_record(without_nul(NEW.data)) AS request (service text, lane text, owner text);
    END IF;
    NOTIFY emlin_jobs;
    RETURN NULL;
END
$$;
