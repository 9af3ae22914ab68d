package storage

import (
	"database/sql"
	"time"

	"agentdesk/agent"
)

// A Whole is all of a conversation that may leave this machine or come from another. Its files
// have Data, or a Blob that says where that is.
type Whole struct {
	Conversation
	// Messages has every version. A parent comes before its children, and versions are oldest first.
	Messages []agent.Message
	Last     string // the id of the last shown message
	Unsent   []Unsent
	Draft    string
	Runs     []PastRun
}

// Unsent is a queued prompt.
type Unsent struct {
	Prompt string       `json:"prompt"`
	Files  []agent.File `json:"files,omitempty"`
}

// A PastRun is the record of a run, with nothing by which it could be resumed.
type PastRun struct {
	ID      string         `json:"id"`
	Prompt  string         `json:"prompt,omitempty"`
	State   agent.State    `json:"state"`
	Failure *agent.Failure `json:"failure,omitempty"`
	Preview string         `json:"preview,omitempty"`
	Started time.Time      `json:"started"`
	Ended   time.Time      `json:"ended,omitzero"`
	Usage   agent.Usage    `json:"usage,omitzero"`
}

// Files lists the files of the messages and the unsent prompts, to be changed in place.
func (w Whole) Files() (files []*agent.File) {
	for _, m := range w.Messages {
		files = append(files, filesOf(m)...)
	}
	for _, u := range w.Unsent {
		for i := range u.Files {
			files = append(files, &u.Files[i])
		}
	}
	return files
}

func filesOf(m agent.Message) (files []*agent.File) {
	for _, p := range m.Parts {
		if p.File != nil {
			files = append(files, p.File)
		}
	}
	return files
}

// Whole reads a conversation at one instant, with an unfinished answer as far as it is stored.
func (s *Store) Whole(id string) (w Whole, err error) {
	err = s.read("read conversation "+id, func(tx *sql.Tx) error {
		w = Whole{}
		if w.Conversation, err = one(tx, (*Conversation).columns, selectConversation+`WHERE id = ?`, id); err != nil {
			return err
		}
		if w.Messages, err = all(tx, body[agent.Message], `SELECT body FROM messages WHERE conversation = ? ORDER BY position, n`, id); err != nil {
			return err
		}
		if w.Unsent, err = all(tx, body[Unsent], `SELECT body FROM queued WHERE conversation = ? AND coalesce(body ->> 'prompt', body ->> 'files') IS NOT NULL ORDER BY rowid`, id); err != nil {
			return err
		}
		err = tx.QueryRow(`SELECT coalesce((SELECT id FROM messages WHERE conversation = ?1 AND shown = 1 ORDER BY position DESC LIMIT 1), ''),
			coalesce((SELECT text FROM drafts WHERE conversation = ?1), '')`, id).Scan(&w.Last, &w.Draft)
		if err != nil {
			return err
		}
		return w.readRuns(tx)
	})
	return w, err
}

func (w *Whole) readRuns(tx *sql.Tx) error {
	runs, err := all(tx, (*Run).columns, selectRun+`WHERE r.conversation = ? ORDER BY r.started, r.rowid`, w.ID)
	if err != nil {
		return err
	}
	for _, r := range runs {
		w.Runs = append(w.Runs, PastRun{r.ID, r.Prompt, r.State, r.Failure, r.Preview, r.Started, r.Ended, r.Usage})
		if !r.Ended.IsZero() {
			continue
		}
		answer, _, err := r.answer(tx)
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
