-- Format 3.

-- What turns and rewinds have changed in a folder. The files themselves are in a repository beside the store.
CREATE TABLE checkpoints (
  id           TEXT NOT NULL UNIQUE,
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  root         TEXT NOT NULL,
  created      INTEGER NOT NULL,
  body         TEXT NOT NULL,
  detail       TEXT NOT NULL
);
CREATE INDEX checkpoints_conversation ON checkpoints (conversation);

-- What goes with a later prompt: the worktree to make for the first, and comments on a diff.
CREATE TABLE pending (
  conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
  worktree     TEXT NOT NULL DEFAULT 'null',
  comments     TEXT NOT NULL DEFAULT '[]'
);

-- The models that each agent last offered, and the few that were last used.
CREATE TABLE models (agent TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE recent_models (
  place INTEGER PRIMARY KEY,
  agent TEXT NOT NULL,
  model TEXT NOT NULL,
  UNIQUE (agent, model)
);

-- The runs whose cost was worked out from their tokens. As a column of runs it would keep salvage
-- from recognising older rows.
CREATE TABLE estimates (run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE);
