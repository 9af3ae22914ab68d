package storage

import (
	"database/sql"
	"errors"
	"time"

	"agentdesk/agent"
)

const selectRun = `SELECT r.id, c.id, c.title, c.agent, r.identity, r.parent, r.remote, r.policy, r.resumable, r.keeps = 'events', r.state, r.failure, r.preview,
	r.started, r.ended, r.input_tokens, r.output_tokens, r.cost, r.id IN estimates FROM runs r CROSS JOIN conversations c ON c.id = r.conversation `

func runColumns(r *agent.Run) []any {
	return append([]any{&r.ID, &r.Conversation, &r.Title, &r.Agent, &r.Identity, &r.Prompt, &r.Remote, &r.Policy, &r.Resumable, &r.KeepsEvents, &r.State,
		asJSON{&r.Failure}, &r.Preview, asTime{&r.Started}, asTime{&r.Ended}}, usageColumns(&r.Usage)...)
}

// answered is true of a finished run in which the agent did some work, and so should have reported figures.
const answered = `(state = 'done' OR state <> 'running' AND (preview <> '' OR coalesce(cost, input_tokens, output_tokens) IS NOT NULL))`

const selectSpent = `SELECT sum(input_tokens), sum(output_tokens), sum(cost), coalesce(max(id IN estimates), 0),
	count(cost) > 0 AND max(cost IS NULL AND ` + answered + `),
	count(coalesce(input_tokens, output_tokens)) > 0 AND max(coalesce(input_tokens, output_tokens) IS NULL AND ` + answered + `) FROM runs `

func spentColumns(u *agent.Usage) []any {
	return append(usageColumns(u), &u.PartialCost, &u.PartialTokens)
}

func usageColumns(u *agent.Usage) []any {
	return []any{&u.InputTokens, &u.OutputTokens, &u.CostUSD, &u.Estimated}
}

func readRun(q querier, id string) (agent.Run, error) {
	return one(q, runColumns, selectRun+`WHERE r.id = ?`, id)
}

func unfinishedRun(q querier, conversation string) (*agent.Run, error) {
	run, err := one(q, runColumns, selectRun+`WHERE r.conversation = ? AND r.ended IS NULL`, conversation)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &run, err
}

// Run returns one run.
func (s *Store) Run(id string) (agent.Run, error) {
	run, err := readRun(s.reader, id)
	return run, s.explain("read run "+id, err)
}

// LastRun returns a conversation's newest run.
func (s *Store) LastRun(conversation string) (agent.Run, error) {
	run, err := one(s.reader, runColumns, selectRun+`WHERE r.conversation = ? ORDER BY r.started DESC, r.rowid DESC LIMIT 1`, conversation)
	return run, s.explain("find the last run", err)
}

// RunToResume returns the newest unfinished run, or else the run that ended last.
func (s *Store) RunToResume() (agent.Run, error) {
	run, err := one(s.reader, runColumns, selectRun+`WHERE r.ended IS NULL OR c.trashed IS NULL
		ORDER BY r.ended IS NOT NULL, coalesce(r.ended, r.started) DESC, r.rowid DESC LIMIT 1`)
	return run, s.explain("find a run to resume", err)
}

// Runs lists every unfinished run and then up to recent finished ones, each newest first.
func (s *Store) Runs(recent int) (runs []agent.Run, err error) {
	err = s.read("list runs", func(tx *sql.Tx) error {
		// The plus sign keeps the query on the small index of unfinished runs.
		if runs, err = all(tx, runColumns, selectRun+`WHERE r.ended IS NULL ORDER BY +r.started DESC`); err != nil {
			return err
		}
		finished, err := all(tx, runColumns, selectRun+`WHERE r.ended IS NOT NULL AND c.trashed IS NULL ORDER BY r.started DESC LIMIT ?`, recent)
		runs = append(runs, finished...)
		return err
	})
	return runs, err
}

// SpentSince adds up the runs that started at or after a time: the given agent's, or all for "".
func (s *Store) SpentSince(from time.Time, agentName string) (agent.Usage, error) {
	spent, err := one(s.reader, spentColumns, selectSpent+`WHERE started >= ? AND ?2 IN ('', agent)`, from.UnixMilli(), agentName)
	return spent, s.explain("add up the cost", err)
}

// AddCost adds to the cost of a conversation's newest run, which has finished.
func (s *Store) AddCost(conversation string, usd float64) error {
	return s.change("save the cost", conversation, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE runs SET cost = coalesce(cost, 0) + ?
			WHERE id = (SELECT id FROM runs WHERE conversation = ? ORDER BY started DESC, rowid DESC LIMIT 1)`, usd, conversation)
		return err
	})
}

func setUsage(tx *sql.Tx, run string, u agent.Usage) error {
	_, err := tx.Exec(`UPDATE runs SET input_tokens = ?, output_tokens = ?, cost = ? WHERE id = ?`, u.InputTokens, u.OutputTokens, u.CostUSD, run)
	if err != nil {
		return err
	}
	return markEstimate(tx, run, u)
}

func markEstimate(tx *sql.Tx, run string, u agent.Usage) error {
	if u.CostUSD == nil && !u.Estimated {
		return nil
	}
	statement := `DELETE FROM estimates WHERE run = ?`
	if u.Estimated {
		statement = `INSERT OR IGNORE INTO estimates SELECT id FROM runs WHERE id = ?`
	}
	_, err := tx.Exec(statement, run)
	return err
}

// Finish replaces a run's journal with its answer, or adds that to it if the run keeps its events.
// An answer with nothing to show is not kept, and its prompt takes its state and failure. The
// conversation's Place moves on to offset.
func (s *Store) Finish(run agent.Run, answer agent.Message, offset int64) error {
	return s.change("save the answer", run.Conversation, func(tx *sql.Tx) error {
		prompt, err := readMessage(tx, run.Prompt)
		if err != nil && !errors.Is(err, sql.ErrNoRows) { // there may be none
			return err
		}
		if err := placeAnswer(tx, run, prompt, answer); err != nil {
			return err
		}
		if err := setUsage(tx, run.ID, answer.Usage); err != nil {
			return err
		}
		hadRecap := answer.State == agent.Done && run.Prompt != "" && !agent.IsCommand(prompt.Text())
		_, err = tx.Exec(`
			DELETE FROM journal WHERE run = ?1 AND NOT ?9;
			`+holdQueued+`conversation = ?2 AND ?3 != ?7;
			UPDATE runs SET state = ?3, failure = ?4, preview = ?5, ended = ?6, keeps = iif(?9, 'events', '') WHERE id = ?1;
			UPDATE conversations SET state = ?3, updated = ?6, carried = carried AND NOT ?10 WHERE id = ?2;
			UPDATE conversations SET place = json_set(place, '$.after', ?8) WHERE id = ?2 AND ?8 > coalesce(place ->> 'after', 0)`,
			run.ID, run.Conversation, answer.State, asJSON{answer.Failure}, answer.Preview(), now(), agent.Done, offset, run.KeepsEvents, hadRecap)
		return err
	})
}

func placeAnswer(tx *sql.Tx, run agent.Run, prompt, answer agent.Message) error {
	// Even an empty version is kept, as it leads back to the others.
	isVersion, err := hasHiddenChild(tx, run.Prompt)
	switch {
	case err != nil:
	case len(answer.Parts) > 0 || isVersion || run.Prompt == "" && answer.Failure != nil:
		if answer.RefusesPrompt() && prompt.Role == agent.User {
			answer.Failure = &agent.Failure{Cause: answer.Failure.Cause, Text: prompt.AnsweredBy(answer).Explanation()}
		}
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
