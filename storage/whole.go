package storage

import (
	"database/sql"

	"agentdesk/agent"
)

// Whole reads a conversation at one instant, with an unfinished answer as far as it is stored.
func (s *Store) Whole(id string) (w agent.Whole, err error) {
	err = s.read("read conversation "+id, func(tx *sql.Tx) error {
		w = agent.Whole{}
		if w.Summary, err = one(tx, summaryColumns, selectSummary+`WHERE id = ?`, id); err != nil {
			return err
		}
		if w.Messages, err = all(tx, body[agent.Message], `SELECT body FROM messages WHERE conversation = ? ORDER BY position, n`, id); err != nil {
			return err
		}
		for i, m := range w.Messages {
			if w.Messages[i], err = unabridged(tx, m); err != nil {
				return err
			}
		}
		if w.Unsent, err = all(tx, body[agent.UnsentPrompt], `SELECT body FROM queued WHERE conversation = ? AND coalesce(body ->> 'prompt', body ->> 'files') IS NOT NULL ORDER BY rowid`, id); err != nil {
			return err
		}
		err = tx.QueryRow(`SELECT coalesce((SELECT id FROM messages WHERE conversation = ?1 AND shown = 1 ORDER BY position DESC LIMIT 1), ''),
			coalesce((SELECT text FROM drafts WHERE conversation = ?1), ''), (SELECT chosen FROM conversations WHERE id = ?1)`,
			id).Scan(&w.Last, &w.Draft, asJSON{&w.Own})
		if err != nil {
			return err
		}
		return readRuns(tx, &w)
	})
	return w, err
}

func readRuns(tx *sql.Tx, w *agent.Whole) error {
	runs, err := all(tx, runColumns, selectRun+`WHERE r.conversation = ? ORDER BY r.started, r.rowid`, w.ID)
	if err != nil {
		return err
	}
	for _, r := range runs {
		w.Runs = append(w.Runs, agent.PastRun{ID: r.ID, Prompt: r.Prompt, State: r.State, Failure: r.Failure, Preview: r.Preview,
			Started: r.Started, Ended: r.Ended, Usage: r.Usage})
		if !r.Ended.IsZero() {
			continue
		}
		answer, err := readAnswer(tx, r)
		if err != nil {
			return err
		}
		if len(answer.Parts) > 0 {
			answer.Parent = w.Last
			w.Messages, w.Last = append(w.Messages, answer), answer.ID
		}
	}
	return nil
}
