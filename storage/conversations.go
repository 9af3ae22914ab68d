package storage

import (
	"database/sql"
	"strings"
	"time"

	"agentdesk/agent"
)

const (
	summaryFields      = `id, title, agent, folder, state, created, updated, pinned, archived`
	selectSummary      = `SELECT ` + summaryFields + ` FROM conversations `
	selectConversation = `SELECT ` + summaryFields + `, carried, handle, offer, chosen, place, revision, reshaped FROM conversations `
)

func summaryColumns(c *agent.Summary) []any {
	return []any{&c.ID, &c.Title, &c.Agent, &c.Folder, &c.State, asTime{&c.Created}, asTime{&c.Updated}, &c.Pinned, &c.Archived}
}

func conversationColumns(c *agent.Conversation) []any {
	return append(summaryColumns(&c.Summary), &c.Carried, &c.Handle, asJSON{&c.Offer}, asJSON{&c.Chosen}, asJSON{&c.Place}, &c.Revision, &c.Reshaped)
}

// blank is true of a conversation in which nothing was ever sent or typed.
const blank = `(title = '' AND id NOT IN (SELECT conversation FROM drafts))`

// listed is true of a conversation that lists show.
const listed = `(trashed IS NULL AND NOT ` + blank + `)`

// Create stores a new conversation, unless the id is taken. It stays out of lists while it is blank.
func (s *Store) Create(id, agentName, folder string) error {
	defer s.Changed(id)
	return s.write("create a conversation", func(tx *sql.Tx) error {
		const staleBlank = 30 * 24 * time.Hour // far longer than a window stays open on one
		if _, err := tx.Exec(`DELETE FROM conversations WHERE `+blank+` AND visited < ?`, now()-staleBlank.Milliseconds()); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT OR IGNORE INTO conversations (id, agent, folder, created, updated, visited) VALUES (?1, ?2, ?3, ?4, ?4, ?4)`,
			id, agentName, folder, now())
		return err
	})
}

// Conversation returns one conversation.
func (s *Store) Conversation(id string) (agent.Conversation, error) {
	c, err := one(s.reader, conversationColumns, selectConversation+`WHERE id = ?`, id)
	return c, s.explain("read conversation "+id, err)
}

// Conversations lists up to limit conversations, newest first, or all for a negative limit.
func (s *Store) Conversations(limit int) ([]agent.Summary, error) {
	list, err := all(s.reader, summaryColumns, selectSummary+`WHERE `+listed+` ORDER BY updated DESC, rowid DESC LIMIT ?`, limit)
	return list, s.explain("list conversations", err)
}

// Matching lists up to two conversations whose id starts with prefix.
func (s *Store) Matching(prefix string) ([]agent.Summary, error) {
	list, err := all(s.reader, summaryColumns, selectSummary+`WHERE id >= ?1 AND id < ?1 || char(1114111) LIMIT 2`, prefix)
	return list, s.explain("find conversation "+prefix, err)
}

// LastVisited returns the conversation that was last opened or written to: the given
// agent's, or anyone's for the empty string.
func (s *Store) LastVisited(agentName string) (agent.Summary, error) {
	c, err := one(s.reader, summaryColumns,
		selectSummary+`WHERE ?1 IN ('', agent) AND NOT archived AND `+listed+` ORDER BY visited DESC LIMIT 1`, agentName)
	return c, s.explain("find the last conversation", err)
}

// Visit notes that a conversation is the one on screen, and so is read.
func (s *Store) Visit(id string) error {
	var wasUnread int64
	err := s.write("note the open conversation", func(tx *sql.Tx) error {
		result, err := tx.Exec(`UPDATE conversations SET visited = ?1 WHERE id = ?2; DELETE FROM unread WHERE conversation = ?2`, now(), id)
		if err == nil {
			wasUnread, err = result.RowsAffected()
		}
		return err
	})
	if wasUnread > 0 {
		s.Changed(id)
	}
	return err
}

func (s *Store) set(action, id, assignment string, args ...any) error {
	return s.change(action, id, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE conversations SET `+assignment+` WHERE id = ?`, append(args, id)...)
		return err
	})
}

// SetTitle renames a conversation.
func (s *Store) SetTitle(id, title string) error {
	return s.set("rename the conversation", id, `title = ?`, title)
}

// ReplaceTitle renames a conversation, unless its title is no longer old.
func (s *Store) ReplaceTitle(id, old, title string) error {
	return s.set("rename the conversation", id, `title = iif(title = ?, ?, title)`, old, title)
}

// Continued gives the ids of an agent's conversations by the first line of their handles, which for
// an agent.SessionKeeper is the session's id.
func (s *Store) Continued(agentName string) (map[string]string, error) {
	rows, err := all(s.reader, func(c *agent.Conversation) []any { return []any{&c.ID, &c.Handle} },
		`SELECT id, handle FROM conversations WHERE agent = ? AND handle != '' AND `+listed, agentName)
	continued := map[string]string{}
	for _, c := range rows {
		session, _, _ := strings.Cut(c.Handle, "\n")
		continued[session] = c.ID
	}
	return continued, s.explain("list conversations", err)
}

// SetPinned pins a conversation or unpins it.
func (s *Store) SetPinned(id string, pinned bool) error {
	return s.set("pin the conversation", id, `pinned = ?`, pinned)
}

// SetArchived archives a conversation or brings it back.
func (s *Store) SetArchived(id string, archived bool) error {
	return s.set("archive the conversation", id, `archived = ?`, archived)
}

// SetFolder changes a conversation's working folder.
func (s *Store) SetFolder(id, folder string) error {
	return s.set("save the working folder", id, `folder = ?`, folder)
}

// SetHandle stores what a backend needs to continue a conversation.
func (s *Store) SetHandle(id, handle string) error {
	return s.set("save the agent's id for the conversation", id, `handle = ?`, handle)
}

// SetOffer stores an agent's modes and models.
func (s *Store) SetOffer(id string, offer agent.Offer) error {
	return s.set("save the agent's modes", id, `offer = ?`, asJSON{offer})
}

// Choose stores the user's value for one of an offer's choices.
func (s *Store) Choose(id, choice, value string) error {
	return s.set("save the choice", id, `chosen = json_patch(chosen, json_object(?, ?))`, choice, value)
}

// RenameAgent moves the conversations and the rules of a saved agent to its new name.
func (s *Store) RenameAgent(from, to string) error {
	return s.writeRules("rename the agent", func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE conversations SET agent = ?1 WHERE agent = ?2;
			UPDATE OR REPLACE models SET agent = ?1 WHERE agent = ?2;
			UPDATE OR REPLACE recent_models SET agent = ?1 WHERE agent = ?2;
			UPDATE rules SET body = json_set(body, '$.agentName', ?1, '$.agent', ?1 || substr(body ->> 'agent', length(?2) + 1))
			  WHERE body ->> 'agentName' = ?2`, to, from)
		return err
	})
}

// Draft returns the unsent text of a conversation.
func (s *Store) Draft(id string) (text string, err error) {
	err = s.reader.QueryRow(`SELECT coalesce(max(text), '') FROM drafts WHERE conversation = ?`, id).Scan(&text)
	return text, s.explain("read the draft", err)
}

// SetDraft stores the unsent text of a conversation.
func (s *Store) SetDraft(id, text string) error {
	return s.change("save the draft", id, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM drafts WHERE conversation = ?`, id); err != nil || text == "" {
			return err
		}
		_, err := tx.Exec(`INSERT INTO drafts VALUES (?, ?)`, id, text)
		return err
	})
}
