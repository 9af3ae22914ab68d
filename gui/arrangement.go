package gui

import (
	"encoding/json"
	"os"
	"path/filepath"

	"agentdesk/storage/folders"
)

// An arrangement is what the window remembers between launches. Its size is in the units of a zoom of 1.
type arrangement struct {
	Width          float32 `json:"width"`
	Height         float32 `json:"height"`
	SidebarClosed  bool    `json:"sidebarClosed,omitempty"`
	ActivityClosed bool    `json:"activityClosed,omitempty"`
}

func arrangementFile(paths folders.Paths) string { return filepath.Join(paths.State, "window.json") }

func loadArrangement(paths folders.Paths) arrangement {
	const largest = 8192
	a := arrangement{Width: 1180, Height: 740}
	if saved, err := os.ReadFile(arrangementFile(paths)); err == nil {
		_ = json.Unmarshal(saved, &a) // a damaged file costs only the size
	}
	a.Width, a.Height = min(max(a.Width, leastWidth), largest), min(max(a.Height, leastHeight), largest)
	return a
}

func (a arrangement) save(paths folders.Paths) error {
	encoded, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return folders.WriteFile(arrangementFile(paths), encoded)
}
