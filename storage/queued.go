package storage

import (
	"cmp"
	"database/sql"
	"slices"
	"time"

	"agentdesk/agent"
)

// A Queued turn is stored but has not left yet. Its ID becomes its run's and its answer's.
type Queued struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt,omitempty"`
	// Again is the id of a stored prompt that is asked again, in place of a new one.
	Again string `json:"again,omitempty"`
	// Remote is the id on the wire, where that is not ID. Without a prompt, that run is only followed.
	Remote string `json:"remote,omitempty"`
	// Files are attached to Prompt.
	Files []agent.File `json:"files,omitempty"`
	// Replaces is the id of a shown message, of which this turn makes a new version.
	Replaces string `json:"replaces,omitempty"`
	// Held says that it waits for the user: the answer that it was to follow never came, a later turn
	// has passed it, or it was imported.
	Held bool `json:"held,omitempty"`
}

const holdQueued = `UPDATE queued SET body = json_set(body, '$.held', json('true')) WHERE `

// Follows reports whether the turn sends nothing.
func (q Queued) Follows() bool { return q.Remote != "" && q.Again == "" }

// Enqueue stores a turn. The conversation takes title if it has none.
func (s *Store) Enqueue(conversation, title string, q Queued) error {
	return s.change("save the prompt", conversation, func(tx *sql.Tx) error {
		q := q // a second attempt needs the files' Data
		q.Files = slices.Clone(q.Files)
		for i, f := range q.Files {
			var err error
			if q.Files[i], err = shelve(tx, conversation, f); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`INSERT OR IGNORE INTO queued VALUES (?, ?, ?)`, q.ID, conversation, asJSON{q}); err != nil {
			return err
		}
		return bringUp(tx, conversation, title)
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
// ErrNotFound. From here on the prompt counts as sent. The caller holds the conversation's
// lock, and gives the run's ID, Conversation, Identity, Policy, Resumable and Owner.
func (s *Store) Begin(start Run) (run Run, q Queued, err error) {
	conversation, id := start.Conversation, start.ID
	err = s.change("save the prompt", conversation, func(tx *sql.Tx) error {
		if _, err := tx.Exec(holdQueued+`conversation = ? AND rowid < (SELECT rowid FROM queued WHERE id = ?)`, conversation, id); err != nil {
			return err
		}
		if q, err = one(tx, body[Queued], `DELETE FROM queued WHERE id = ? AND conversation = ? RETURNING body`, id, conversation); err != nil {
			return err
		}
		prompt, err := placePrompt(tx, conversation, &q)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`
			INSERT INTO runs (id, conversation, agent, parent, remote, policy, owner, state, started, resumable, identity)
			  SELECT ?1, id, agent, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 FROM conversations WHERE id = ?2;
			UPDATE conversations SET state = ?7, updated = ?8 WHERE id = ?2`,
			id, conversation, prompt, cmp.Or(q.Remote, id), start.Policy, start.Owner, agent.Running, now(), start.Resumable, start.Identity)
		if err != nil {
			return err
		}
		run, err = readRun(tx, id)
		return err
	})
	return run, q, err
}

// placePrompt returns the id of the prompt that q answers, if any, and fills in its text and files.
func placePrompt(tx *sql.Tx, conversation string, q *Queued) (id string, err error) {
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
