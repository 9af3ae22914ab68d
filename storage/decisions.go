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
	words := []string{request.Tool, request.Title, request.Subject(), string(request.Args), d.Summary(), string(d.By), d.Reason, d.Name, string(d.Args)}
	onRepeat := "IGNORE"
	if d.By == approvals.ByFailure { // it takes the place of an approval that could not be stored in time
		onRepeat = "REPLACE"
	}
	_, err := tx.Exec(`INSERT OR `+onRepeat+` INTO decisions SELECT ?, id, ? || char(10) || lower(agent), ? FROM conversations WHERE id = ?`,
		r.Key, strings.ToLower(strings.Join(words, "\n")), asJSON{r}, conversation)
	return err
}

// Decisions lists up to limit decisions that contain text, in any case, newest first. A negative
// limit lists all.
func (s *Store) Decisions(text string, limit int) ([]agent.Logged, error) {
	columns := func(l *agent.Logged) []any { return []any{&l.Conversation, &l.Title, &l.Agent, asJSON{&l.Record}} }
	list, err := all(s.reader, columns, `SELECT c.id, c.title, c.agent, d.body FROM decisions d CROSS JOIN conversations c ON c.id = d.conversation
		WHERE instr(d.search, ?1) > 0 OR instr(lower(c.title), ?1) > 0 ORDER BY d.rowid DESC LIMIT ?2`, strings.ToLower(strings.TrimSpace(text)), limit)
	return list, s.explain("read the decisions", err)
}

// Rules lists every rule, oldest first.
func (s *Store) Rules() ([]approvals.Rule, error) {
	rules, err := all(s.reader, body[approvals.Rule], `SELECT json_set(body, '$.id', id) FROM rules ORDER BY id`)
	return rules, s.explain("read the rules", err)
}

// AddRule stores a rule.
func (s *Store) AddRule(rule approvals.Rule) error {
	return s.exec("save the rule", `INSERT INTO rules (conversation, body) VALUES (nullif(?, ''), ?)`, rule.Conversation, asJSON{rule})
}

// SwitchOnRule lets an imported rule decide.
func (s *Store) SwitchOnRule(id int64) error {
	return s.exec("switch the rule on", `UPDATE rules SET body = json_remove(body, '$.off') WHERE id = ?`, id)
}

// RevokeRule removes a rule.
func (s *Store) RevokeRule(id int64) error {
	return s.exec("revoke the rule", `DELETE FROM rules WHERE id = ?`, id)
}

// RevokeRulesOf removes the rules of a saved agent.
func (s *Store) RevokeRulesOf(agentName string) error {
	return s.exec("revoke the rules", `DELETE FROM rules WHERE body ->> 'agentName' = ?`, agentName)
}
