package storage

import (
	"database/sql"
	"strings"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// logDecision adds a settled request to the log, once.
func logDecision(tx *sql.Tx, conversation string, r *approvals.Record) error {
	if r == nil || r.Decision == nil || r.Key == "" {
		return nil
	}
	request, d := r.Request, r.Decision
	words := []string{request.Tool, request.Title, request.Subject(), string(request.Args), d.Explanation(), string(d.By), d.Reason, d.Name, string(d.Args)}
	onRepeat := "IGNORE"
	if d.By == approvals.ByFailure { // it takes the place of an approval that could not be stored in time
		onRepeat = "REPLACE"
	}
	result, err := tx.Exec(`INSERT OR `+onRepeat+` INTO decisions SELECT ?, id, ? || char(10) || lower(agent), ? FROM conversations WHERE id = ?`,
		r.Key, strings.ToLower(strings.Join(words, "\n")), asJSON{r}, conversation)
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); added == 0 {
		return err
	}
	return countUses(tx, d.Rules)
}

// Decisions lists up to limit decisions that contain text, in any case, newest first. A negative
// limit lists all.
func (s *Store) Decisions(text string, limit int) ([]agent.Logged, error) {
	text = strings.TrimSpace(text)
	columns := func(l *agent.Logged) []any { return []any{&l.Conversation, &l.Title, &l.Agent, asJSON{&l.Record}} }
	list, err := all(s.reader, columns, `SELECT c.id, c.title, c.agent, d.body FROM decisions d CROSS JOIN conversations c ON c.id = d.conversation
		WHERE instr(d.search, ?1) > 0 OR instr(lower(c.title), ?1) > 0 OR instr(lower(c.title), lower(?3)) > 0 -- SQLite lowers only ASCII
		ORDER BY d.rowid DESC LIMIT ?2`, strings.ToLower(text), limit, text)
	return list, s.explain("read the decisions", err)
}
