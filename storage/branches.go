package storage

import (
	"database/sql"
	"errors"

	"agentdesk/agent"
)

// hideFrom takes the messages at and after a position off the shown path. The caller has called touch.
func hideFrom(tx *sql.Tx, conversation string, position int64) error {
	_, err := tx.Exec(`UPDATE messages SET shown = 0, revision = (SELECT revision FROM meta) WHERE conversation = ? AND shown = 1 AND position >= ?`,
		conversation, position)
	return err
}

// Show makes the shown path go through a message, and on from there by the newest versions.
func (s *Store) Show(conversation, id string) error {
	return s.change("show another version", conversation, func(tx *sql.Tx) error {
		if run, err := unfinishedRun(tx, conversation); err != nil || run != nil {
			return errors.Join(errors.New("wait for the answer to end, or stop it"), err)
		}
		var position int64
		var shown bool
		if err := tx.QueryRow(`SELECT position, shown FROM messages WHERE id = ? AND conversation = ?`, id, conversation).Scan(&position, &shown); err != nil || shown {
			return err
		}
		path, err := all(tx, oneString, `
			WITH RECURSIVE
			  up (id, parent) AS (SELECT id, parent FROM messages WHERE id = ?2
			    UNION SELECT m.id, m.parent FROM up CROSS JOIN messages m ON m.id = up.parent WHERE m.shown = 0),
			  down (id, position) AS (SELECT ?2, ?3
			    UNION ALL SELECT (SELECT id FROM messages WHERE conversation = ?1 AND shown = 0 AND position = down.position + 1
			      AND parent = down.id ORDER BY n DESC LIMIT 1), position + 1 FROM down WHERE id IS NOT NULL)
			SELECT id FROM up UNION SELECT id FROM down WHERE id IS NOT NULL`, conversation, id, position)
		if err != nil {
			return err
		}
		const onPath = ` WHERE id IN (SELECT value FROM json_each(?))`
		if err := tx.QueryRow(`SELECT min(position) FROM messages`+onPath, asJSON{path}).Scan(&position); err != nil {
			return err
		}
		if err := hideFrom(tx, conversation, position); err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE messages SET shown = 1, revision = (SELECT revision FROM meta)`+onPath, asJSON{path})
		return err
	})
}

// hasHiddenChild reports whether another version of the next message waits off the shown path.
func hasHiddenChild(tx *sql.Tx, id string) (has bool, err error) {
	err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM messages p CROSS JOIN messages c
		ON c.conversation = p.conversation AND c.shown = 0 AND c.position = p.position + 1 AND c.parent = p.id WHERE p.id = ?)`, id).Scan(&has)
	return has, err
}

// Carry copies a conversation's shown messages and its files into an empty one, whose agent has not seen them.
func (s *Store) Carry(from, to string) error {
	return s.change("copy the conversation", to, func(tx *sql.Tx) error {
		messages, err := readWholePage(tx, from, agent.Newest)
		if err != nil {
			return err
		}
		for _, m := range messages {
			m.ID = agent.NewID()
			if err := appendMessage(tx, to, m); err != nil {
				return err
			}
		}
		_, err = tx.Exec(`INSERT INTO files SELECT ?2, blob, data FROM files WHERE conversation = ?1;
			UPDATE conversations AS new SET carried = 1, title = old.title, folder = iif('' IN (new.folder, old.folder), new.folder, old.folder)
			  FROM conversations AS old WHERE old.id = ?1 AND new.id = ?2`, from, to)
		return err
	})
}
