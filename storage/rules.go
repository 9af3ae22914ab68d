package storage

import (
	"database/sql"
	"fmt"
	"slices"

	"agentdesk/agent"
	"agentdesk/approvals"
)

const selectRules = `SELECT json_set(body, '$.id', id) FROM rules ORDER BY id`

// Rules lists every rule, oldest first.
func (s *Store) Rules() ([]approvals.Rule, error) {
	rules, err := all(s.reader, body[approvals.Rule], selectRules)
	return rules, s.explain("read the rules", err)
}

// A ruleSnapshot is the rules as they were after a count of changes.
type ruleSnapshot struct {
	changes int64
	rules   []approvals.Rule
}

// RulesInForce is Rules from memory, for decisions. The slice is shared. Its counts of uses may be
// behind, and it may hold the rules of a deleted conversation.
func (s *Store) RulesInForce() ([]approvals.Rule, error) {
	changes := s.ruleChanges.Load()
	if held := s.ruleSnapshot.Load(); held != nil && held.changes == changes {
		return held.rules, nil
	}
	rules, err := s.Rules()
	if err != nil {
		return nil, err
	}
	s.ruleSnapshot.Store(&ruleSnapshot{changes, rules})
	return rules, nil
}

// writeRules is write, for whatever changes a rule.
func (s *Store) writeRules(action string, do func(*sql.Tx) error) error {
	defer s.Changed(Several)
	defer s.ruleChanges.Add(1)
	return s.write(action, do)
}

func (s *Store) execOnRules(action, statement string, args ...any) error {
	return s.writeRules(action, func(tx *sql.Tx) error {
		_, err := tx.Exec(statement, args...)
		return err
	})
}

// SaveRule stores a rule, in place of the one with its ID if it has one. If another decides alike,
// that one is switched on instead.
func (s *Store) SaveRule(rule approvals.Rule) error {
	return s.writeRules("save the rule", func(tx *sql.Tx) error {
		held, err := all(tx, body[approvals.Rule], selectRules)
		if err != nil {
			return err
		}
		meaning := rule.Meaning()
		if i := slices.IndexFunc(held, func(r approvals.Rule) bool { return r.ID != rule.ID && r.Meaning() == meaning }); i >= 0 {
			_, err = tx.Exec(`DELETE FROM rules WHERE id = ?1; UPDATE rules SET body = json_remove(body, '$.off') WHERE id = ?2`, rule.ID, held[i].ID)
			return err
		}
		_, err = tx.Exec(`INSERT OR REPLACE INTO rules VALUES (nullif(?, 0), nullif(?, ''), ?)`, rule.ID, rule.Conversation, asJSON{rule})
		return err
	})
}

// SwitchOnRule lets an imported rule decide.
func (s *Store) SwitchOnRule(id int64) error {
	return s.execOnRules("switch the rule on", `UPDATE rules SET body = json_remove(body, '$.off') WHERE id = ?`, id)
}

// RemoveRule removes a rule.
func (s *Store) RemoveRule(id int64) error {
	return s.execOnRules("remove the rule", `DELETE FROM rules WHERE id = ?`, id)
}

// RemoveRulesOf removes the rules of a saved agent.
func (s *Store) RemoveRulesOf(agentName string) error {
	if agentName == "" { // as the rules for every agent have it
		return fmt.Errorf("remove an agent's rules: %w", agent.ErrNotFound)
	}
	return s.execOnRules("remove the rules", `DELETE FROM rules WHERE body ->> 'agentName' = ?`, agentName)
}

// CountUses adds one to each rule that made a decision which is not logged.
func (s *Store) CountUses(rules []approvals.UsedRule) error {
	return s.write("count the use of a rule", func(tx *sql.Tx) error { return countUses(tx, rules) })
}

func countUses(tx *sql.Tx, rules []approvals.UsedRule) error {
	for _, rule := range rules {
		if _, err := tx.Exec(`UPDATE rules SET body = json_set(body, '$.uses', coalesce(body ->> 'uses', 0) + 1) WHERE id = ?`, rule.ID); err != nil {
			return err
		}
	}
	return nil
}
