-- What is too large for an event. Events name it by its hash, and it is stored before any of them.
CREATE TABLE blobs (
    name    text COLLATE "C" PRIMARY KEY,
    content bytea NOT NULL
);
