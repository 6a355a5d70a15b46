-- Time during which nobody could post, and that an arena has yet to record. Outages that follow one another merge
-- here, and a gateway turns a few rows a second into events, so that recording one outage cannot cause the next.
CREATE TABLE IF NOT EXISTS unrecorded_outages (
    scope text COLLATE "C" PRIMARY KEY,
    since timestamptz NOT NULL,
    until timestamptz NOT NULL
);

-- An event that takes its time from the log would pass deadlines before an outage is taken off the game's clock. It
-- is refused until then, and its sender tries again. An imported event has happened already, so it is let through.
CREATE FUNCTION require_outages_recorded() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('emlin.importing', true) = 'on' THEN
        RETURN NULL;
    END IF;
    IF EXISTS (SELECT FROM gateway_pulse WHERE is_kept AND NEW.at - at > interval '2.5 seconds')
        OR EXISTS (SELECT FROM unrecorded_outages WHERE scope = NEW.scope)
    THEN
        IF coalesce(without_nul(NEW.data) ->> 'at', without_nul(NEW.data) ->> 'until') IS NULL THEN
            RAISE EXCEPTION 'an outage has yet to be recorded' USING ERRCODE = 'object_not_in_prerequisite_state';
        END IF;
    END IF;
    RETURN NULL;
END
$$;

CREATE TRIGGER require_outages_recorded AFTER INSERT ON events FOR EACH ROW
    WHEN (NEW.type = ANY('{PostReceived,VenueRead}')) EXECUTE FUNCTION require_outages_recorded();
