package storage

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"

	"agentdesk/agent"
)

// indexOrigins makes the parts of a message findable by the keys that their server knows them by.
func indexOrigins(tx *sql.Tx, conversation string, m agent.Message) error {
	for i, p := range m.Parts {
		var keys []agent.Key
		if p.Origin != "" && (i == 0 || m.Parts[i-1].Origin != p.Origin) {
			keys = append(keys, agent.Key{ID: p.Origin})
		}
		if key, updatable := p.Key(); p.Origin != "" && updatable {
			keys = append(keys, key)
		}
		for _, key := range keys {
			if _, err := tx.Exec(`INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?)`, conversation, key.Kind, key.ID, m.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// findByKey returns the stored message that has a key, and the index of its first part that does.
func findByKey(q querier, conversation string, key agent.Key) (m agent.Message, part int, err error) {
	m, err = one(q, body[agent.Message], `SELECT body FROM origins o CROSS JOIN messages m ON m.id = o.message
		WHERE o.conversation = ? AND o.kind = ? AND o.id = ?`, conversation, key.Kind, key.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return m, -1, nil
	}
	if err == nil {
		m, err = unabridged(q, m)
	}
	return m, slices.IndexFunc(m.Parts, func(p agent.Part) bool {
		own, _ := p.Key()
		return p.Origin != "" && (key == own || key == agent.Key{ID: p.Origin})
	}), err
}

// Mirrored is agent.Copy's Find.
func (s *Store) Mirrored(conversation string, key agent.Key) (agent.Message, bool, error) {
	m, part, err := findByKey(s.reader, conversation, key)
	if err != nil || part < 0 {
		return agent.Message{}, false, s.explain("read the message", err)
	}
	m.ID, m.Failure = m.Parts[part].Origin, nil
	m.Parts = slices.DeleteFunc(m.Parts, func(p agent.Part) bool { return p.Origin != m.ID })
	agent.SetApart(m.Parts)
	return m, true, nil
}

// Mirror is agent.Copy's Save.
func (s *Store) Mirror(conversation string, move func(*agent.Place), messages []agent.Message) error {
	return s.change("save the server's messages", conversation, func(tx *sql.Tx) error {
		for _, m := range messages {
			if err := mirrorMessage(tx, conversation, m); err != nil {
				return err
			}
		}
		return movePlace(tx, conversation, move)
	})
}

func mirrorMessage(tx *sql.Tx, conversation string, m agent.Message) error {
	held, at, err := findByKey(tx, conversation, agent.Key{ID: m.ID})
	switch {
	case err != nil:
		return err
	case at < 0 && isEmpty(m):
		return nil
	}
	_, err = tx.Exec(`UPDATE conversations SET title = iif(title IN ('', ?5), ?1, title), updated = max(updated, min(?2, ?3)) WHERE id = ?4`,
		cmp.Or(agent.TitleOf(m.Text()), agent.Untranscribed), m.Created.UnixMilli(), now(), conversation, agent.Untranscribed)
	if err != nil {
		return err
	}
	if at >= 0 {
		return revise(tx, conversation, held, at, m)
	}
	return appendLogged(tx, conversation, withLocalID(m))
}

func isEmpty(m agent.Message) bool { return len(m.Parts) == 0 && m.Failure == nil }

// withLocalID gives a server's message an id of ours.
func withLocalID(m agent.Message) agent.Message {
	m.Parts = slices.Clone(m.Parts)
	for i := range m.Parts {
		m.Parts[i].Origin = m.ID
	}
	m.ID = agent.NewID()
	if m.Role == agent.User {
		m.Delivery = agent.Sent
	}
	agent.SetApart(m.Parts)
	return m
}

// revise puts the server's message in the place of its parts in held, which start at an index.
func revise(tx *sql.Tx, conversation string, held agent.Message, at int, m agent.Message) error {
	if held.WasSpokenAs(m.Text()) {
		m.Parts = slices.Clone(held.Parts)
	}
	others := slices.DeleteFunc(held.Parts, func(p agent.Part) bool { return p.Origin == m.ID })
	held.Parts = slices.Insert(others, at, withLocalID(m).Parts...)
	if isEmpty(held) {
		return removeMessage(tx, conversation, held)
	}
	agent.SetApart(held.Parts)
	if held.Role == agent.User && held.Delivery != agent.Sent { // it has arrived after all
		held.Delivery, held.State, held.Failure = agent.Sent, agent.Done, nil
	}
	return rewriteMirrored(tx, conversation, held)
}

func rewriteMirrored(tx *sql.Tx, conversation string, m agent.Message) error {
	m, err := storeFiles(tx, conversation, m)
	if err != nil {
		return err
	}
	if err := rewriteMessage(tx, m); err != nil {
		return err
	}
	return indexOrigins(tx, conversation, m)
}

// removeMessage takes a message out of a conversation that has no versions.
func removeMessage(tx *sql.Tx, conversation string, m agent.Message) error {
	var position int64
	if err := tx.QueryRow(`DELETE FROM messages WHERE id = ? RETURNING position`, m.ID).Scan(&position); err != nil {
		return err
	}
	if _, err := tx.Exec(`UPDATE conversations SET reshaped = revision WHERE id = ?`, conversation); err != nil {
		return err
	}
	return reparent(tx, conversation, position, m.Parent)
}

// reparent gives another parent to the first message after a position, if there is one.
func reparent(tx *sql.Tx, conversation string, after int64, parent string) error {
	next, err := all(tx, body[agent.Message], `SELECT body FROM messages WHERE conversation = ? AND shown = 1 AND position > ? ORDER BY position LIMIT 1`,
		conversation, after)
	if err != nil || len(next) == 0 {
		return err
	}
	next[0].Parent = parent
	return rewriteMessage(tx, next[0])
}

// MirrorOlder is agent.Copy's Prepend.
func (s *Store) MirrorOlder(conversation string, move func(*agent.Place), messages []agent.Message) error {
	return s.change("save older messages", conversation, func(tx *sql.Tx) error {
		var older []agent.Message
		for _, m := range messages {
			_, at, err := findByKey(tx, conversation, agent.Key{ID: m.ID})
			if err != nil {
				return err
			}
			if at < 0 && !isEmpty(m) {
				older = append(older, withLocalID(m))
			}
		}
		if err := prepend(tx, conversation, older); err != nil {
			return err
		}
		return movePlace(tx, conversation, move)
	})
}

func prepend(tx *sql.Tx, conversation string, messages []agent.Message) error {
	var first int64
	err := tx.QueryRow(`SELECT coalesce(min(position), 1) FROM messages WHERE conversation = ? AND shown = 1`, conversation).Scan(&first)
	if err != nil || len(messages) == 0 {
		return err
	}
	var parent string
	for i, m := range messages {
		m.Parent, parent = parent, m.ID
		if err := insertMessage(tx, conversation, m, first-int64(len(messages)-i)); err != nil {
			return err
		}
	}
	return reparent(tx, conversation, first-1, parent)
}

func movePlace(tx *sql.Tx, conversation string, move func(*agent.Place)) error {
	place, err := one(tx, body[agent.Place], `SELECT place FROM conversations WHERE id = ?`, conversation)
	if err != nil {
		return err
	}
	move(&place)
	_, err = tx.Exec(`UPDATE conversations SET place = ? WHERE id = ?`, asJSON{place}, conversation)
	return err
}

// Deliver is agent.Copy's.
func (s *Store) Deliver(conversation, id, origin string, state agent.Delivery) error {
	return s.change("save the prompt", conversation, func(tx *sql.Tx) error {
		prompt, err := readMessage(tx, id)
		if err != nil {
			return err
		}
		prompt.Delivery = state
		for i := range prompt.Parts {
			prompt.Parts[i].Origin = origin
		}
		last, err := readPage(tx, conversation, agent.Newest, 1)
		switch {
		case err != nil:
			return err
		case len(last) > 0 && last[0].ID == id:
			return rewriteMirrored(tx, conversation, prompt)
		}
		if err := removeMessage(tx, conversation, prompt); err != nil {
			return err
		}
		return appendMessage(tx, conversation, prompt)
	})
}

// Joined returns the conversation in which an agent has a handle.
func (s *Store) Joined(agentName, handle string) (agent.Conversation, error) {
	c, err := one(s.reader, conversationColumns, selectConversation+`WHERE agent = ? AND handle = ? AND trashed IS NULL`, agentName, handle)
	return c, s.explain("find the conversation", err)
}

// CreateJoined stores a new conversation that mirrors a chat on the agent's server.
func (s *Store) CreateJoined(id, agentName string, chat agent.Chat) error {
	defer s.Changed(id)
	return s.write("create a conversation", func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO conversations (id, agent, title, handle, place, created, updated, visited) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?6)`,
			id, agentName, agent.TitleOf(chat.Title), chat.Handle, asJSON{agent.Place{Resolved: chat.Resolved}}, now())
		if err != nil {
			return err
		}
		return touch(tx, id)
	})
}
