package storage

import (
	"database/sql"
	"errors"
	"iter"

	"agentdesk/agent"
)

// A Batch is what a live run has yielded since the last one.
type Batch struct {
	Run    agent.Run
	Events []agent.Event
	Usage  *agent.Usage // the run's totals, if Events have changed them
}

// Journal stores batches in one transaction. Each event carries its offset, so the text and
// the place to resume from can never disagree.
func (s *Store) Journal(batches []Batch) error {
	err := s.write("save the answer", func(tx *sql.Tx) error {
		for _, b := range batches {
			if err := b.insert(tx); err != nil {
				return err
			}
		}
		return nil
	})
	for _, b := range batches {
		if err == nil && b.Usage != nil {
			s.Changed(b.Run.Conversation)
		}
	}
	return err
}

// insert also copies the batch's decisions and usage to where they are looked up.
func (b Batch) insert(tx *sql.Tx) error {
	if !b.Run.KeepsEvents {
		b.Events = agent.Merge(b.Events)
	}
	// A conversation that was deleted meanwhile takes no more text.
	if _, err := tx.Exec(`INSERT INTO journal SELECT id, ? FROM runs WHERE id = ? AND ended IS NULL`, asJSON{b.Events}, b.Run.ID); err != nil {
		return err
	}
	for _, e := range b.Events {
		if err := logDecision(tx, b.Run.Conversation, e.Request); err != nil {
			return err
		}
	}
	if b.Usage == nil {
		return nil
	}
	return setUsage(tx, b.Run.ID, *b.Usage)
}

// Events yields the batches that a run's journal has at the time of the call. Each is read only
// when it is wanted.
func (s *Store) Events(run string) iter.Seq2[[]agent.Event, error] {
	batches := journalOf(s.reader, run)
	return func(yield func([]agent.Event, error) bool) {
		for batch, err := range batches {
			if !yield(batch, s.explain("read the answer", err)) {
				return
			}
		}
	}
}

func journalOf(q querier, run string) iter.Seq2[[]agent.Event, error] {
	rows, err := all(q, func(row *int64) []any { return []any{row} }, `SELECT rowid FROM journal WHERE run = ? ORDER BY rowid`, run)
	return func(yield func([]agent.Event, error) bool) {
		if err != nil {
			yield(nil, err)
			return
		}
		for _, row := range rows {
			if !yield(one(q, body[[]agent.Event], `SELECT events FROM journal WHERE rowid = ? AND run = ?`, row, run)) {
				return
			}
		}
	}
}

// Replay passes apply each event in a run's journal, and returns the offset to resume after.
func (s *Store) Replay(run string, apply func(agent.Event) error) (offset int64, err error) {
	offset, err = replay(s.reader, run, apply)
	return offset, s.explain("read the answer", err)
}

func replay(q querier, run string, apply func(agent.Event) error) (offset int64, err error) {
	for batch, err := range journalOf(q, run) {
		if err != nil {
			return 0, err
		}
		for _, e := range batch {
			if err := apply(e); err != nil {
				return 0, err
			}
			offset = max(offset, e.Offset)
		}
	}
	return offset, nil
}

// Unabridged gives an abridged answer its content back, from the journal of its run.
func (s *Store) Unabridged(m agent.Message) (agent.Message, error) {
	m, err := unabridged(s.reader, m)
	return m, s.explain("read the answer", err)
}

func unabridged(q querier, m agent.Message) (agent.Message, error) {
	if m.Omitted() == 0 {
		return m, nil
	}
	ending := m.Ending()
	m.Parts = nil
	fold := agent.NewFold(m)
	if _, err := replay(q, m.ID, fold.Apply); err != nil {
		return m, err
	}
	err := fold.Apply(ending)
	return fold.Message(), err
}

// Answer returns the whole of a run's answer, as far as it is stored.
func (s *Store) Answer(run agent.Run) (answer agent.Message, err error) {
	err = s.read("read run "+run.ID, func(tx *sql.Tx) error {
		answer, err = readAnswer(tx, run)
		return err
	})
	return answer, err
}

func readAnswer(tx *sql.Tx, r agent.Run) (agent.Message, error) {
	answer, err := readMessage(tx, r.ID)
	if !errors.Is(err, sql.ErrNoRows) {
		return answer, err
	}
	fold := agent.NewFold(r.Blank())
	_, err = replay(tx, r.ID, fold.Apply)
	return fold.Message(), err
}
