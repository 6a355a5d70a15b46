-- Hashed, and never part of the log.
CREATE TABLE hosts (
    host          text PRIMARY KEY,
    password_hash text NOT NULL
);

-- Browsers that are signed in. A row is of no use without its cookie, nor once the credential has another hash.
CREATE TABLE sign_ins (
    token_hash    bytea PRIMARY KEY,
    role          text NOT NULL,
    name          text NOT NULL,
    password_hash text NOT NULL,
    sealed        bytea NOT NULL,  -- the password, under a key that only the cookie gives
    expires       timestamptz NOT NULL
);

-- Finds the start of one game, however long the series.
CREATE INDEX series_by_game ON events (scope, type, (data ->> 'game'), position) WHERE stream = 'series';
