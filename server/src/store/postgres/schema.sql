CREATE TABLE rollbook_format (version integer NOT NULL);

-- Each table's head. A writer locks this row and finds it as expected, or writes nothing.
CREATE TABLE rollbook_tables (
    id   bytea PRIMARY KEY CHECK (length(id) = 16),
    seq  bigint NOT NULL CHECK (seq > 0),
    hash bytea NOT NULL CHECK (length(hash) = 32)
) WITH (fillfactor = 50);

CREATE TABLE rollbook_entries (
    table_id bytea,
    seq      bigint,
    hash     bytea NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (table_id, seq)
);

-- The owner is a table's id, or empty for the whole server. Values are bytes because text cannot hold a NUL.
CREATE TABLE rollbook_notes (
    owner bytea,
    name  text,
    value bytea NOT NULL,
    PRIMARY KEY (owner, name)
);

-- Times are all by the database's clock, so the nodes' clocks need not agree.
CREATE TABLE rollbook_nodes (
    id      bigint PRIMARY KEY,
    expires timestamptz NOT NULL
);

CREATE TABLE rollbook_presence (
    table_id   bytea,
    node       bigint REFERENCES rollbook_nodes ON DELETE CASCADE,
    seats      bigint[] NOT NULL,
    spectators bigint NOT NULL,
    PRIMARY KEY (table_id, node)
);

CREATE TABLE rollbook_leases (
    table_id bytea,
    job      text,
    node     bigint NOT NULL,
    expires  timestamptz NOT NULL,
    PRIMARY KEY (table_id, job)
);
