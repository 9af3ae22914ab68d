package storage

import (
	"cmp"
	"database/sql"
	"slices"
	"time"

	"agentdesk/agent"
)

const holdQueued = `UPDATE queued SET body = json_set(body, '$.held', json('true')) WHERE `

// Enqueue stores a turn, unless it is queued or has run already. The conversation takes title if
// it has none. If the prompt was the draft, that goes in the same transaction.
func (s *Store) Enqueue(conversation, title string, q agent.Queued, wasDraft bool) error {
	return s.change("save the prompt", conversation, func(tx *sql.Tx) error {
		q := q // a second attempt needs the files' Data
		if _, err := tx.Exec(`DELETE FROM drafts WHERE conversation = ? AND ?`, conversation, wasDraft); err != nil {
			return err
		}
		q.Files = slices.Clone(q.Files)
		for i, f := range q.Files {
			var err error
			if q.Files[i], err = storeFile(tx, conversation, f); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`INSERT OR IGNORE INTO queued SELECT ?1, ?2, ?3 WHERE ?1 NOT IN (SELECT id FROM runs)`, q.ID, conversation, asJSON{q}); err != nil {
			return err
		}
		return moveToTop(tx, conversation, title)
	})
}

// Unqueue removes a turn that has not left.
func (s *Store) Unqueue(conversation, id string) error {
	return s.change("remove the prompt", conversation, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM queued WHERE id = ?`, id)
		return err
	})
}

// Begin turns a queued turn into its prompt and an unfinished run, once: a second call wraps
// ErrNotFound. From here on the prompt counts as sent. The caller gives the run's ID,
// Conversation, Identity, Policy and Resumable.
func (s *Store) Begin(start agent.Run) (run agent.Run, q agent.Queued, err error) {
	conversation, id := start.Conversation, start.ID
	err = s.change("save the prompt", conversation, func(tx *sql.Tx) error {
		if _, err := tx.Exec(holdQueued+`conversation = ? AND rowid < (SELECT rowid FROM queued WHERE id = ?)`, conversation, id); err != nil {
			return err
		}
		if q, err = one(tx, body[agent.Queued], `DELETE FROM queued WHERE id = ? AND conversation = ? RETURNING body`, id, conversation); err != nil {
			return err
		}
		prompt, err := placePrompt(tx, conversation, &q)
		if err != nil {
			return err
		}
		start.Prompt, start.Remote, start.KeepsEvents = prompt, cmp.Or(q.Remote, id), q.KeepsEvents
		run, err = insertRun(tx, start)
		return err
	})
	return run, q, err
}

// BeginUnprompted is Begin for what an agent says or asks between turns.
func (s *Store) BeginUnprompted(start agent.Run) error {
	return s.change("save the answer", start.Conversation, func(tx *sql.Tx) error {
		_, err := insertRun(tx, start)
		return err
	})
}

func insertRun(tx *sql.Tx, r agent.Run) (agent.Run, error) {
	_, err := tx.Exec(`
		INSERT INTO runs (id, conversation, agent, parent, remote, policy, keeps, state, started, resumable, identity)
		  SELECT ?1, id, agent, ?3, ?4, ?5, iif(?6, 'events', ''), ?7, ?8, ?9, ?10 FROM conversations WHERE id = ?2;
		UPDATE conversations SET state = ?7, updated = ?8 WHERE id = ?2`,
		r.ID, r.Conversation, r.Prompt, r.Remote, r.Policy, r.KeepsEvents, agent.Running, now(), r.Resumable, r.Identity)
	if err != nil {
		return r, err
	}
	return readRun(tx, r.ID)
}

// placePrompt returns the id of the prompt that q answers, if any, and fills in its text and files.
func placePrompt(tx *sql.Tx, conversation string, q *agent.Queued) (id string, err error) {
	if q.Replaces != "" {
		var position int64
		if err := tx.QueryRow(`SELECT position FROM messages WHERE id = ? AND conversation = ? AND shown = 1`, q.Replaces, conversation).Scan(&position); err != nil {
			return "", err
		}
		if err := hideFrom(tx, conversation, position); err != nil {
			return "", err
		}
	}
	switch {
	case q.Follows():
		return "", nil
	case q.Again != "":
		prompt, err := markPrompt(tx, q.Again, agent.Done, nil)
		q.Prompt, q.Files = prompt.Text(), prompt.Files()
		return q.Again, err
	}
	prompt := agent.Message{ID: agent.NewID(), Role: agent.User, State: agent.Done, Created: time.Now()}
	for _, f := range q.Files {
		prompt.Parts = append(prompt.Parts, agent.Part{Kind: agent.Attached, File: &f})
	}
	if q.Prompt != "" {
		prompt.Parts = append(prompt.Parts, agent.Part{Kind: agent.Text, Text: q.Prompt})
	}
	return prompt.ID, appendMessage(tx, conversation, prompt)
}

func markPrompt(tx *sql.Tx, id string, state agent.State, failure *agent.Failure) (agent.Message, error) {
	prompt, err := readMessage(tx, id)
	if err != nil {
		return prompt, err
	}
	prompt.State, prompt.Failure = state, failure
	return prompt, rewriteMessage(tx, prompt)
}
