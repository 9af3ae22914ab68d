-- Format 1. Times are Unix milliseconds.

-- revision rises with each change that another process should notice.
CREATE TABLE meta (revision INTEGER NOT NULL);
INSERT INTO meta VALUES (0);

CREATE TABLE conversations (
  id       TEXT PRIMARY KEY,
  title    TEXT NOT NULL DEFAULT '',
  agent    TEXT NOT NULL,             -- a saved name, or an address without its secrets
  folder   TEXT NOT NULL DEFAULT '',
  handle   TEXT NOT NULL DEFAULT '',  -- the backend's own
  offer    TEXT NOT NULL DEFAULT '{}',
  chosen   TEXT NOT NULL DEFAULT '{}',
  state    TEXT NOT NULL DEFAULT '',  -- of the last run
  created  INTEGER NOT NULL,
  updated  INTEGER NOT NULL,
  visited  INTEGER NOT NULL,
  revision INTEGER NOT NULL DEFAULT 0 -- meta.revision at its last change
);
CREATE INDEX conversations_updated ON conversations (updated);
CREATE INDEX conversations_visited ON conversations (visited);
CREATE INDEX conversations_revision ON conversations (revision);
CREATE INDEX conversations_untitled ON conversations (visited) WHERE title = '';

CREATE TABLE drafts (
  conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
  text         TEXT NOT NULL
);

-- Prompts that were sent by the user but have not left yet. id becomes the run's.
CREATE TABLE queued (
  id           TEXT NOT NULL UNIQUE,
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  body         TEXT NOT NULL
);
CREATE INDEX queued_conversation ON queued (conversation);

-- Messages form a tree through the parent in their body. Those on the path that the reader
-- sees are shown, in the order of position.
CREATE TABLE messages (
  n            INTEGER PRIMARY KEY,
  id           TEXT NOT NULL UNIQUE,
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  position     INTEGER NOT NULL,
  shown        INTEGER NOT NULL DEFAULT 1,
  revision     INTEGER NOT NULL,
  body         TEXT NOT NULL
);
CREATE INDEX messages_path ON messages (conversation, shown, position);
CREATE INDEX messages_revision ON messages (conversation, revision);

-- A run's id is its answer's. The row outlives its conversation, emptied, for the day's cost.
CREATE TABLE runs (
  id            TEXT PRIMARY KEY,
  conversation  TEXT REFERENCES conversations ON DELETE SET NULL,
  agent         TEXT NOT NULL,
  identity      TEXT NOT NULL,        -- what its rules are tied to
  parent        TEXT NOT NULL,
  remote        TEXT NOT NULL,        -- its id on the wire
  policy        TEXT NOT NULL,
  resumable     INTEGER NOT NULL,     -- whether its protocol can follow it after a relaunch
  owner         TEXT NOT NULL,        -- the socket of the process that runs it
  state         TEXT NOT NULL,
  failure       TEXT NOT NULL DEFAULT 'null',
  preview       TEXT NOT NULL DEFAULT '',
  started       INTEGER NOT NULL,
  ended         INTEGER,
  input_tokens  INTEGER,
  output_tokens INTEGER,
  cost          REAL
);
CREATE UNIQUE INDEX runs_unfinished ON runs (conversation) WHERE ended IS NULL;
CREATE INDEX runs_conversation ON runs (conversation, started);
CREATE INDEX runs_started ON runs (started);

-- The events of unfinished runs, with their offsets, in batches. A finished run is a message.
CREATE TABLE journal (
  run    TEXT NOT NULL REFERENCES runs,
  events TEXT NOT NULL
);
CREATE INDEX journal_run ON journal (run);

CREATE TABLE decisions (
  key          TEXT NOT NULL UNIQUE,
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  search       TEXT NOT NULL,
  body         TEXT NOT NULL
);
CREATE INDEX decisions_conversation ON decisions (conversation);

CREATE TABLE rules (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  conversation TEXT REFERENCES conversations ON DELETE CASCADE,
  body         TEXT NOT NULL
);
