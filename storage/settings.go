package storage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentdesk/agent"
)

// Settings is the content of the settings file. It holds no secret.
type Settings struct {
	Theme string `toml:"theme,omitempty"` // "light" or "dark"; otherwise the system's
	// Zoom scales the transcript's text; 0 means 1.
	Zoom float32 `toml:"zoom,omitempty"`
	// CtrlEnterSends makes Ctrl+Enter the only key that sends; Enter then starts a line.
	CtrlEnterSends bool `toml:"ctrl_enter_sends,omitempty"`
	// Tray keeps the program in the system tray when its window is closed.
	Tray bool `toml:"tray,omitempty"`

	Budget Budget `toml:"budget,omitempty"`
	Voice  Voice  `toml:"voice,omitempty"`

	Agents  []agent.Profile `toml:"agents,omitempty"`
	Servers []agent.Server  `toml:"mcp_servers,omitempty"`
}

// A Budget is in US dollars; 0 means none.
type Budget struct {
	Run float64 `toml:"run,omitempty"`
	Day float64 `toml:"day,omitempty"`
}

// Agent finds a saved agent by name.
func (s Settings) Agent(name string) (agent.Profile, bool) {
	for _, p := range s.Agents {
		if p.Name == name {
			return p, true
		}
	}
	return agent.Profile{}, false
}

// Server finds an MCP server by name.
func (s Settings) Server(name string) (agent.Server, bool) {
	for _, server := range s.Servers {
		if server.Name == name {
			return server, true
		}
	}
	return agent.Server{}, false
}

// A SettingsFile is the path of settings.toml, which people may also edit by hand.
type SettingsFile string

// SettingsFile returns the settings file in the configuration folder.
func (p Paths) SettingsFile() SettingsFile {
	return SettingsFile(filepath.Join(p.Config, "settings.toml"))
}

// Load reads the settings. A missing file is the default settings.
func (f SettingsFile) Load() (Settings, error) {
	s, _, err := f.read()
	return s, err
}

func (f SettingsFile) read() (s Settings, document []byte, err error) {
	raw, err := os.ReadFile(string(f))
	if errors.Is(err, os.ErrNotExist) {
		return Settings{}, nil, nil
	}
	if err != nil {
		return Settings{}, nil, fmt.Errorf("read the settings: %w", err)
	}
	document, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(document)).DisallowUnknownFields().Decode(&s)
	}
	if err = cmp.Or(err, s.Validate()); err != nil {
		return Settings{}, nil, f.locate(err, document)
	}
	return s, document, nil
}

// Update changes the settings as they are on disk now. A file with a mistake in it is never overwritten.
func (f SettingsFile) Update(change func(*Settings) error) error {
	if err := makePrivate(filepath.Dir(string(f))); err != nil {
		return fmt.Errorf("save the settings: %w", err)
	}
	lock := flock.New(string(f)+".lock", flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("save the settings: %w", err)
	}
	defer lock.Close()
	s, document, err := f.read()
	if err != nil {
		return err
	}
	if err := change(&s); err != nil {
		return err
	}
	if err := s.Validate(); err != nil {
		return err
	}
	encoded, err := toml.Marshal(s)
	if err != nil {
		return fmt.Errorf("save the settings: %w", err)
	}
	return WriteFile(string(f), keepComments(document, encoded))
}
