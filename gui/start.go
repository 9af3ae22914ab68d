package gui

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"agentdesk/agent"
	"agentdesk/agent/control"
	"agentdesk/storage"
)

// A start is all that the first frame needs. It is read before there is a window, so that the
// first key already has a conversation to go to.
type start struct {
	settings     storage.Settings
	arrangement  arrangement
	conversation string
	warning      error // something that the user must hear of, but that keeps nothing from opening
}

func prepare(c *control.Controller, paths storage.Paths) (s start, err error) {
	s.arrangement = loadArrangement(paths)
	s.settings, s.warning = c.Settings().Load()
	if s.conversation, err = lastWith(c, c.Named(), control.DefaultAgent(s.settings)); err != nil {
		return s, err
	}
	if reports := c.Store().Salvaged; len(reports) > 0 {
		s.warning = errors.Join(s.warning, errors.New(<-reports))
	}
	if c.NamedModel() != "" {
		err = c.Choose(s.conversation, agent.ModelChoice, c.NamedModel())
	}
	return s, errors.Join(err, c.Load(s.conversation))
}

// lastWith is the conversation last visited with an agent, or with any if named is empty. If there
// is none, it starts one.
func lastWith(c *control.Controller, named, usual string) (id string, err error) {
	last, err := c.Store().LastVisited(named)
	if !errors.Is(err, storage.ErrNotFound) {
		return last.ID, err
	}
	id = agent.NewID()
	return id, create(c, id, cmp.Or(named, usual))
}

// create starts a conversation even while the settings have a mistake, since there is no other
// place to type. Sending in it names the mistake.
func create(c *control.Controller, id, agentName string) error {
	if c.CreateAs(id, agentName) == nil {
		return nil
	}
	return c.Store().Create(id, agentName, "")
}

// An arrangement is what the window remembers between launches.
type arrangement struct {
	Width          float32 `json:"width"`
	Height         float32 `json:"height"`
	SidebarClosed  bool    `json:"sidebarClosed,omitempty"`
	ActivityClosed bool    `json:"activityClosed,omitempty"`
}

func arrangementFile(paths storage.Paths) string { return filepath.Join(paths.State, "window.json") }

func loadArrangement(paths storage.Paths) arrangement {
	const largest = 8192
	a := arrangement{Width: 1180, Height: 740}
	if saved, err := os.ReadFile(arrangementFile(paths)); err == nil {
		_ = json.Unmarshal(saved, &a) // a damaged file costs only the size
	}
	a.Width, a.Height = min(max(a.Width, leastWidth), largest), min(max(a.Height, leastHeight), largest)
	return a
}

func (a arrangement) save(paths storage.Paths) error {
	encoded, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return storage.WriteFile(arrangementFile(paths), encoded)
}
