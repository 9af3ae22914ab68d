package storage

import (
	"database/sql"
	"encoding/json"
	"errors"

	"agentdesk/agent"
)

// recentModels is how many models count as recent.
const recentModels = 8

// SetModels keeps the models that an agent offers. Most offers repeat the last, and write nothing.
func (s *Store) SetModels(agentName string, models []agent.ChoiceValue) error {
	const action = "save the agent's models"
	body, err := json.Marshal(models)
	if err != nil {
		return err
	}
	same, err := s.exists(`SELECT 1 FROM models WHERE agent = ? AND body = ?`, agentName, string(body))
	if err != nil || same {
		return s.explain(action, err)
	}
	return s.exec(action, `INSERT OR REPLACE INTO models VALUES (?, ?)`, agentName, string(body))
}

func (s *Store) exists(query string, args ...any) (found bool, err error) {
	err = s.reader.QueryRow(`SELECT EXISTS (`+query+`)`, args...).Scan(&found)
	return found, err
}

// Models lists what an agent last offered.
func (s *Store) Models(agentName string) ([]agent.ChoiceValue, error) {
	models, err := one(s.reader, body[[]agent.ChoiceValue], `SELECT body FROM models WHERE agent = ?`, agentName)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return models, s.explain("read the agent's models", err)
}

// UseModel makes a model the most recent one.
func (s *Store) UseModel(agentName, model string) error {
	const action = "note the model"
	newest, err := s.exists(`SELECT 1 FROM recent_models WHERE agent = ? AND model = ? AND place = (SELECT max(place) FROM recent_models)`, agentName, model)
	if err != nil || newest {
		return s.explain(action, err)
	}
	return s.write(action, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR REPLACE INTO recent_models (agent, model) VALUES (?1, ?2);
			DELETE FROM recent_models WHERE place NOT IN (SELECT place FROM recent_models ORDER BY place DESC LIMIT ?3)`, agentName, model, recentModels)
		return err
	})
}

// RecentModels gives the Agent and the ID of the models that were last used, the newest first.
func (s *Store) RecentModels() ([]agent.Model, error) {
	models, err := all(s.reader, func(m *agent.Model) []any { return []any{&m.Agent, &m.ID} }, `SELECT agent, model FROM recent_models ORDER BY place DESC`)
	return models, s.explain("read the recent models", err)
}

// SetAgent gives a conversation to another agent, and drops what only the one before could use.
func (s *Store) SetAgent(id, agentName string) error {
	return s.set("change the conversation's agent", id,
		`agent = ?, handle = '', offer = json_remove(offer, '$.choices'), chosen = json_remove(chosen, '$.' || ?)`, agentName, agent.ModelChoice)
}
