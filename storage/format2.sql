-- Format 2. One host writes the store, so a run has no owner and nobody polls for changes.
DROP INDEX conversations_revision;

-- keeps is 'events' for a run whose journal stays when it has finished: its message is abridged, or
-- clients of `serve` resume it by the number of an event. It takes the place of a column, so that
-- salvage recognises the rows of either format.
ALTER TABLE runs RENAME COLUMN owner TO keeps;
UPDATE runs SET keeps = '' WHERE keeps != '';

CREATE INDEX conversations_folder ON conversations (folder, archived, pinned, updated);

-- Conversations whose last run ended while nobody watched, and that were not opened since.
CREATE TABLE unread (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE);
