package storage

import (
	"database/sql"
	"errors"
	"slices"

	"agentdesk/agent"
)

const selectEntry = `SELECT body, position, shown, (SELECT json_group_array(v.id ORDER BY v.n) FROM messages v
	WHERE v.conversation = m.conversation AND v.shown IN (0, 1) AND v.position = m.position AND v.parent = m.parent) FROM messages m `

func entryColumns(e *agent.Entry) []any {
	return []any{asJSON{&e.Message}, &e.Position, &e.Shown, asJSON{&e.Versions}}
}

// Entry returns one message.
func (s *Store) Entry(id string) (agent.Entry, error) {
	e, err := one(s.reader, entryColumns, selectEntry+`WHERE id = ?`, id)
	return e, s.explain("read the message", err)
}

// Page returns the last limit shown messages before a position, oldest first, or all of
// them for a negative limit. Long answers are abridged.
func (s *Store) Page(conversation string, before int64, limit int) ([]agent.Entry, error) {
	page, err := readPage(s.reader, conversation, before, limit)
	return page, s.explain("read messages", err)
}

func readPage(q querier, conversation string, before int64, limit int) ([]agent.Entry, error) {
	page, err := all(q, entryColumns, selectEntry+`WHERE conversation = ? AND shown = 1 AND position < ? ORDER BY position DESC LIMIT ?`,
		conversation, before, limit)
	slices.Reverse(page)
	return page, err
}

// readWholePage is readPage with no answer abridged.
func readWholePage(q querier, conversation string, before int64) ([]agent.Message, error) {
	page, err := readPage(q, conversation, before, -1)
	messages := make([]agent.Message, len(page))
	for i := 0; i < len(page) && err == nil; i++ {
		messages[i], err = unabridged(q, page[i].Message)
	}
	return messages, err
}

// Transcript returns every shown message, and last the answer of an unfinished run.
func (s *Store) Transcript(conversation string) (messages []agent.Message, err error) {
	err = s.read("read messages", func(tx *sql.Tx) error {
		if messages, err = readWholePage(tx, conversation, agent.Newest); err != nil {
			return err
		}
		run, err := unfinishedRun(tx, conversation)
		if err != nil || run == nil {
			return err
		}
		answer, err := readAnswer(tx, *run)
		if len(answer.Parts) > 0 {
			messages = append(messages, answer)
		}
		return err
	})
	return messages, err
}

// A Delta is a conversation's present state, with only those messages that the caller lacks.
type Delta struct {
	Conversation agent.Conversation
	Changed      []agent.Entry
	Queued       []agent.Queued
	Unfinished   *agent.Run
	Spent        agent.Usage
}

// Since reads a conversation at one instant, with the messages written after a revision.
// Pass Newest to get none.
func (s *Store) Since(conversation string, revision int64) (d Delta, err error) {
	err = s.read("read conversation "+conversation, func(tx *sql.Tx) error {
		if d.Conversation, err = one(tx, conversationColumns, selectConversation+`WHERE id = ?`, conversation); err != nil {
			return err
		}
		if d.Changed, err = all(tx, entryColumns, selectEntry+`WHERE conversation = ? AND revision > ?`, conversation, revision); err != nil {
			return err
		}
		if d.Queued, err = all(tx, body[agent.Queued], `SELECT body FROM queued WHERE conversation = ? ORDER BY rowid`, conversation); err != nil {
			return err
		}
		if d.Spent, err = one(tx, spentColumns, selectSpent+`WHERE conversation = ?`, conversation); err != nil {
			return err
		}
		d.Unfinished, err = unfinishedRun(tx, conversation)
		return err
	})
	return d, err
}

// Append adds finished messages to the end of a conversation, which takes title if it has none.
func (s *Store) Append(conversation, title string, messages ...agent.Message) error {
	return s.change("save messages", conversation, func(tx *sql.Tx) error {
		for _, m := range messages {
			if err := appendLogged(tx, conversation, m); err != nil {
				return err
			}
		}
		return moveToTop(tx, conversation, title)
	})
}

// moveToTop moves a conversation to the top of the list, and gives it title if it has none.
func moveToTop(tx *sql.Tx, conversation, title string) error {
	_, err := tx.Exec(`UPDATE conversations SET title = iif(title = '', ?1, title), updated = ?2, visited = ?2, archived = 0 WHERE id = ?3`, title, now(), conversation)
	return err
}

// appendMessage makes m the child of the last shown message. The caller has called touch.
func appendMessage(tx *sql.Tx, conversation string, m agent.Message) error {
	var position int64
	m.Parent = ""
	err := tx.QueryRow(`SELECT id, position FROM messages WHERE conversation = ? AND shown = 1 ORDER BY position DESC LIMIT 1`, conversation).
		Scan(&m.Parent, &position)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return insertMessage(tx, conversation, m, position+1)
}

func insertMessage(tx *sql.Tx, conversation string, m agent.Message, position int64) error {
	m, err := storeFiles(tx, conversation, m)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO messages (id, conversation, parent, position, revision, body) VALUES (?, ?, ?, ?, (SELECT revision FROM meta), ?)`,
		m.ID, conversation, m.Parent, position, asJSON{m})
	if err != nil {
		return err
	}
	return indexOrigins(tx, conversation, m)
}

// rewriteMessage replaces the stored message that has m's id. The caller has called touch.
func rewriteMessage(tx *sql.Tx, m agent.Message) error {
	_, err := tx.Exec(`UPDATE messages SET body = ?, parent = ?, revision = (SELECT revision FROM meta) WHERE id = ?`, asJSON{m}, m.Parent, m.ID)
	return err
}

func readMessage(q querier, id string) (agent.Message, error) {
	m, err := one(q, body[agent.Message], `SELECT body FROM messages WHERE id = ?`, id)
	if err != nil {
		return m, err
	}
	return unabridged(q, m)
}
