-- What the host must be told about the whole installation. An alert is deleted when the host acknowledges it.
CREATE TABLE alerts (
    number    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic     text NOT NULL UNIQUE,
    text      text NOT NULL,
    raised_at timestamptz NOT NULL DEFAULT now()
);
