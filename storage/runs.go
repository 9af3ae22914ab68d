package storage

import (
	"database/sql"
	"errors"
	"strings"
	"time"

	"agentdesk/agent"
)

// A Run is one turn of an agent, unfinished or not. Its ID is also its answer's.
type Run struct {
	ID           string
	Conversation string
	Title, Agent string // the conversation's
	Identity     string // of the agent, as it was set up when the run began
	Prompt       string // the id of the message that it answers, if any
	Remote       string // its id on the wire
	Policy       agent.Policy
	Resumable    bool   // its protocol can follow it after a relaunch
	Owner        string // where the process that runs it listens
	State        agent.State
	Failure      *agent.Failure
	Preview      string // how its text ends, once it is finished
	Started      time.Time
	Ended        time.Time
	Usage        agent.Usage
	// Offset is for Finish: the conversation's Place moves on to it, together with the answer.
	Offset int64
}

const selectRun = `SELECT r.id, c.id, c.title, c.agent, r.identity, r.parent, r.remote, r.policy, r.resumable, r.owner, r.state, r.failure, r.preview,
	r.started, r.ended, r.input_tokens, r.output_tokens, r.cost FROM runs r CROSS JOIN conversations c ON c.id = r.conversation `

func (r *Run) columns() []any {
	return append([]any{&r.ID, &r.Conversation, &r.Title, &r.Agent, &r.Identity, &r.Prompt, &r.Remote, &r.Policy, &r.Resumable, &r.Owner, &r.State,
		asJSON{&r.Failure}, &r.Preview, asTime{&r.Started}, asTime{&r.Ended}}, usageColumns(&r.Usage)...)
}

const selectSpent = `SELECT sum(input_tokens), sum(output_tokens), sum(cost) FROM runs `

func usageColumns(u *agent.Usage) []any { return []any{&u.InputTokens, &u.OutputTokens, &u.CostUSD} }

func readRun(q querier, id string) (Run, error) {
	return one(q, (*Run).columns, selectRun+`WHERE r.id = ?`, id)
}

func unfinishedRun(q querier, conversation string) (*Run, error) {
	run, err := one(q, (*Run).columns, selectRun+`WHERE r.conversation = ? AND r.ended IS NULL`, conversation)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &run, err
}

// Run returns one run.
func (s *Store) Run(id string) (Run, error) {
	run, err := readRun(s.reader, id)
	return run, s.explain("read run "+id, err)
}

// LastRun returns a conversation's newest run.
func (s *Store) LastRun(conversation string) (Run, error) {
	run, err := one(s.reader, (*Run).columns, selectRun+`WHERE r.conversation = ? ORDER BY r.started DESC, r.rowid DESC LIMIT 1`, conversation)
	return run, s.explain("find the last run", err)
}

// Runs lists every unfinished run and then up to recent finished ones, each newest first.
func (s *Store) Runs(recent int) (runs []Run, err error) {
	err = s.read("list runs", func(tx *sql.Tx) error {
		// The plus sign keeps the query on the small index of unfinished runs.
		if runs, err = all(tx, (*Run).columns, selectRun+`WHERE r.ended IS NULL ORDER BY +r.started DESC`); err != nil {
			return err
		}
		finished, err := all(tx, (*Run).columns, selectRun+`WHERE r.ended IS NOT NULL AND c.trashed IS NULL ORDER BY r.started DESC LIMIT ?`, recent)
		runs = append(runs, finished...)
		return err
	})
	return runs, err
}

// SpentSince adds up the runs that started at or after a time: the given agent's, or all for "".
func (s *Store) SpentSince(from time.Time, agentName string) (agent.Usage, error) {
	spent, err := one(s.reader, usageColumns, selectSpent+`WHERE started >= ? AND ?2 IN ('', agent)`, from.UnixMilli(), agentName)
	return spent, s.explain("add up the cost", err)
}

// Answer returns a run's answer as far as it is stored, and the offset to resume after.
func (s *Store) Answer(id string) (answer agent.Message, offset int64, err error) {
	err = s.read("read run "+id, func(tx *sql.Tx) error {
		run, err := readRun(tx, id)
		if err == nil {
			answer, offset, err = run.answer(tx)
		}
		return err
	})
	return answer, offset, err
}

// Blank is the run's answer before its first event.
func (r Run) Blank() agent.Message {
	return agent.Message{ID: r.ID, Parent: r.Prompt, Role: agent.Assistant, State: r.State, Failure: r.Failure,
		Created: r.Started, Ended: r.Ended, Usage: r.Usage}
}

func (r Run) answer(tx *sql.Tx) (answer agent.Message, offset int64, err error) {
	if answer, err = readMessage(tx, r.ID); !errors.Is(err, sql.ErrNoRows) {
		return answer, 0, err
	}
	batches, err := all(tx, body[[]agent.Event], `SELECT events FROM journal WHERE run = ? ORDER BY rowid`, r.ID)
	if err != nil {
		return answer, 0, err
	}
	fold := agent.NewFold(r.Blank())
	for _, batch := range batches {
		for _, e := range batch {
			if err := fold.Apply(e); err != nil {
				return answer, 0, err
			}
			offset = max(offset, e.Offset)
		}
	}
	return fold.Message(), offset, nil
}

// SetOwner notes which process has taken over a run.
func (s *Store) SetOwner(run Run, owner string) error {
	return s.change("take over the run", run.Conversation, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE runs SET owner = ? WHERE id = ?`, owner, run.ID)
		return err
	})
}

// A Batch is what a live run has yielded since the last one.
type Batch struct {
	Run    Run
	Events []agent.Event
	Usage  agent.Usage // the run's totals after Events
}

// Journal stores batches in one transaction. Each event carries its offset, so the text and
// the place to resume from can never disagree.
func (s *Store) Journal(batches []Batch) error {
	return s.write("save the answer", func(tx *sql.Tx) error {
		for _, b := range batches {
			// A conversation that was deleted meanwhile takes no more text.
			_, err := tx.Exec(`INSERT INTO journal SELECT id, ? FROM runs WHERE id = ? AND ended IS NULL`, asJSON{agent.Merge(b.Events)}, b.Run.ID)
			if err != nil {
				return err
			}
			if err := b.index(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// index copies the batch's decisions and usage to where they are looked up.
func (b Batch) index(tx *sql.Tx) error {
	spent := false
	for _, e := range b.Events {
		spent = spent || e.Kind == agent.Spent
		if e.Kind == agent.Request {
			if err := logDecision(tx, b.Run.Conversation, e.Request); err != nil {
				return err
			}
		}
	}
	if !spent {
		return nil
	}
	if err := touch(tx, b.Run.Conversation); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return setUsage(tx, b.Run.ID, b.Usage)
}

func setUsage(tx *sql.Tx, run string, u agent.Usage) error {
	_, err := tx.Exec(`UPDATE runs SET input_tokens = ?, output_tokens = ?, cost = ? WHERE id = ?`, u.InputTokens, u.OutputTokens, u.CostUSD, run)
	return err
}

// Finish replaces a run's journal with its answer. An answer with nothing to show is not
// kept, and its prompt takes its state and failure.
func (s *Store) Finish(run Run, answer agent.Message) error {
	return s.change("save the answer", run.Conversation, func(tx *sql.Tx) error {
		if err := placeAnswer(tx, run, answer); err != nil {
			return err
		}
		if err := setUsage(tx, run.ID, answer.Usage); err != nil {
			return err
		}
		_, err := tx.Exec(`
			DELETE FROM journal WHERE run = ?1;
			`+holdQueued+`conversation = ?2 AND ?3 != ?7;
			UPDATE runs SET state = ?3, failure = ?4, preview = ?5, ended = ?6, owner = '' WHERE id = ?1;
			UPDATE conversations SET state = ?3, updated = ?6, carried = carried AND ?3 != ?7 WHERE id = ?2;
			UPDATE conversations SET place = json_set(place, '$.after', ?8) WHERE id = ?2 AND ?8 > coalesce(place ->> 'after', 0)`,
			run.ID, run.Conversation, answer.State, asJSON{answer.Failure}, Preview(answer), now(), agent.Done, run.Offset)
		return err
	})
}

func placeAnswer(tx *sql.Tx, run Run, answer agent.Message) error {
	// Even an empty version is kept, as it leads back to the others.
	isVersion, err := hasHiddenChild(tx, run.Prompt)
	switch {
	case err != nil:
	case len(answer.Parts) > 0 || isVersion || run.Prompt == "" && answer.Failure != nil:
		err = appendLogged(tx, run.Conversation, answer)
	case run.Prompt != "":
		if _, err = markPrompt(tx, run.Prompt, answer.State, answer.Failure); errors.Is(err, sql.ErrNoRows) {
			return nil // the agent's server has deleted it
		}
	}
	return err
}

// appendLogged appends a message and logs the decisions in it.
func appendLogged(tx *sql.Tx, conversation string, answer agent.Message) error {
	for _, p := range answer.Parts {
		if err := logDecision(tx, conversation, p.Request); err != nil {
			return err
		}
	}
	return appendMessage(tx, conversation, answer)
}

// Preview is the end of an answer's text, on one line.
func Preview(answer agent.Message) string {
	const length = 240
	for i := len(answer.Parts) - 1; i >= 0; i-- {
		if p := answer.Parts[i]; p.Kind == agent.Text {
			words := strings.Fields(strings.ToValidUTF8(p.Text[max(0, len(p.Text)-length):], ""))
			if len(p.Text) > length && len(words) > 1 {
				words[0] = "…"
			}
			return strings.Join(words, " ")
		}
	}
	return ""
}
