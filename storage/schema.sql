-- Format 1. Times are Unix milliseconds.

-- revision rises with each change that another process should notice.
CREATE TABLE meta (revision INTEGER NOT NULL, index_version TEXT NOT NULL);
INSERT INTO meta VALUES (0, '');

CREATE TABLE conversations (
  id       TEXT PRIMARY KEY,
  title    TEXT NOT NULL DEFAULT '',
  agent    TEXT NOT NULL,             -- a saved name, or an address without its secrets
  folder   TEXT NOT NULL DEFAULT '',
  handle   TEXT NOT NULL DEFAULT '',  -- the backend's own
  offer    TEXT NOT NULL DEFAULT '{}',
  chosen   TEXT NOT NULL DEFAULT '{}',
  place    TEXT NOT NULL DEFAULT '{}', -- how far it mirrors a conversation on a server
  state    TEXT NOT NULL DEFAULT '',  -- of the last run
  pinned   INTEGER NOT NULL DEFAULT 0,
  archived INTEGER NOT NULL DEFAULT 0,
  carried  INTEGER NOT NULL DEFAULT 0, -- it has messages that its agent has not seen
  trashed  INTEGER,                   -- when it was deleted, while that can be undone
  created  INTEGER NOT NULL,
  updated  INTEGER NOT NULL,
  visited  INTEGER NOT NULL,
  reshaped INTEGER NOT NULL DEFAULT 0, -- meta.revision when a message was last moved or removed
  revision INTEGER NOT NULL DEFAULT 0 -- meta.revision at its last change
);
CREATE INDEX conversations_updated ON conversations (updated);
CREATE INDEX conversations_listed ON conversations (archived, pinned, updated);
CREATE INDEX conversations_trashed ON conversations (trashed) WHERE trashed IS NOT NULL;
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

-- Messages form a tree. Those on the path that the reader sees are shown, in the order of
-- position. The versions of a message share its parent and its position.
CREATE TABLE messages (
  n            INTEGER PRIMARY KEY,
  id           TEXT NOT NULL UNIQUE,
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  parent       TEXT NOT NULL DEFAULT '',
  position     INTEGER NOT NULL,
  shown        INTEGER NOT NULL DEFAULT 1,
  revision     INTEGER NOT NULL,
  body         TEXT NOT NULL
);
CREATE INDEX messages_path ON messages (conversation, shown, position);
CREATE INDEX messages_revision ON messages (conversation, revision);

-- Finds the message that holds what a server may change later: one of its own messages (the empty
-- kind), or a tool call, request or connection in one.
CREATE TABLE origins (
  conversation TEXT NOT NULL,
  kind         TEXT NOT NULL,
  id           TEXT NOT NULL,
  message      TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
  PRIMARY KEY (conversation, kind, id)
);
CREATE INDEX origins_message ON origins (message);

CREATE TABLE files (
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  blob         TEXT NOT NULL,         -- the SHA-256 of data
  data         BLOB NOT NULL,
  UNIQUE (conversation, blob)
);

-- The index holds only the keys that package words makes. Triggers note what it lacks, and what
-- it has too much of.
CREATE VIRTUAL TABLE search USING fts5 (keys, content = '', detail = none, columnsize = 0, tokenize = ascii);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
CREATE TABLE unindexed (n INTEGER PRIMARY KEY);
CREATE TABLE outdated (n INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
  INSERT INTO unindexed VALUES (new.n);
END;
CREATE TRIGGER message_changed AFTER UPDATE OF body ON messages WHEN old.n NOT IN unindexed BEGIN
  INSERT INTO outdated VALUES (old.n, old.body);
  INSERT INTO unindexed VALUES (new.n);
END;
CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
  INSERT INTO outdated SELECT old.n, old.body WHERE old.n NOT IN unindexed;
  DELETE FROM unindexed WHERE n = old.n;
END;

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
