package storage

import (
	"database/sql"
	"path/filepath"

	"agentdesk/agent"
)

// A Selection says which conversations List gives. It always gives the pinned, the unread and the running.
type Selection struct {
	Archived bool // the archived ones, in place of the others
	// Loose is how many to give of those that have no folder, and PerFolder how many of each folder.
	Loose, PerFolder int
	Whole            []string // folders of which to give all
}

// List lists some conversations of each folder: pinned first, then newest.
func (s *Store) List(wanted Selection) ([]agent.Summary, error) {
	const newest = `archived = ?1 AND pinned = 0 AND ` + listed + ` ORDER BY updated DESC, rowid DESC`
	// The plus sign has SQLite fetch the chosen rows, and not walk all that are listed.
	list, err := all(s.reader, summaryColumns, selectSummary+`WHERE +archived = ?1 AND `+listed+` AND rowid IN (
		SELECT * FROM (SELECT rowid FROM conversations WHERE folder = '' AND `+newest+` LIMIT ?2)
		UNION ALL SELECT c.rowid FROM (SELECT DISTINCT folder FROM conversations WHERE folder > '') AS f CROSS JOIN conversations AS c
		  WHERE c.rowid IN (SELECT rowid FROM conversations WHERE folder = f.folder AND `+newest+` LIMIT ?3)
		UNION ALL SELECT rowid FROM conversations WHERE folder IN (SELECT value FROM json_each(?4))
		UNION ALL SELECT rowid FROM conversations WHERE archived = ?1 AND pinned = 1
		UNION ALL SELECT rowid FROM conversations WHERE id IN (SELECT conversation FROM unread UNION ALL SELECT conversation FROM runs WHERE ended IS NULL)
		) ORDER BY pinned DESC, updated DESC, rowid DESC`, wanted.Archived, wanted.Loose, wanted.PerFolder, asJSON{wanted.Whole})
	return list, s.explain("list conversations", err)
}

// Folders lists every folder that a conversation has.
func (s *Store) Folders() ([]string, error) {
	list, err := all(s.reader, oneString, `SELECT DISTINCT folder FROM conversations WHERE folder > ''`)
	return list, s.explain("list the folders", err)
}

// LastIn returns the conversation that was last begun or written to in any of these folders, other than
// the one with the id except: the given agent's, or anyone's for the empty string.
func (s *Store) LastIn(folders []string, agentName, except string) (agent.Conversation, error) {
	c, err := one(s.reader, conversationColumns, selectConversation+`WHERE folder IN (SELECT value FROM json_each(?1))
		AND ?2 IN ('', agent) AND id != ?3 ORDER BY updated DESC, rowid DESC LIMIT 1`, asJSON{folders}, agentName, except)
	return c, s.explain("find the project's last conversation", err)
}

// MoveFolder gives a new place to the conversations and the rules of a folder, and of the folders inside it.
func (s *Store) MoveFolder(from, to string) error {
	return s.execOnRules("save the folder's new place", `UPDATE conversations SET folder = ?2 || substr(folder, length(?1) + 1)
		WHERE folder = ?1 OR substr(folder, 1, length(?1) + 1) = ?1 || ?3;
		UPDATE rules SET body = json_set(body, '$.project', ?2 || substr(body ->> 'project', length(?1) + 1))
		WHERE substr((body ->> 'project') || ?3, 1, length(?1) + 1) = ?1 || ?3`, from, to, string(filepath.Separator))
}

// MarkUnread notes that a conversation has something that the user has not seen, until the next Visit.
func (s *Store) MarkUnread(id string) error {
	return s.change("mark the conversation as unread", id, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR IGNORE INTO unread VALUES (?)`, id)
		return err
	})
}

// Unread lists the ids of the conversations that are so marked.
func (s *Store) Unread() ([]string, error) {
	ids, err := all(s.reader, oneString, `SELECT conversation FROM unread ORDER BY 1`)
	return ids, s.explain("list unread conversations", err)
}
