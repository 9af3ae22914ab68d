package storage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// Validate refuses what no settings file may say.
func (s Settings) Validate() error {
	if !slices.Contains([]string{"", "system", "light", "dark"}, s.Theme) {
		return fmt.Errorf(`theme is %q, not "light", "dark" or "system"`, s.Theme)
	}
	if !(s.Budget.Run >= 0 && s.Budget.Day >= 0) {
		return errors.New("a budget must be zero, for none, or more")
	}
	var agents, servers []string
	for _, p := range s.Agents {
		if err := validateAgent(p); err != nil {
			return fmt.Errorf("agent %q %w", p.Name, err)
		}
		agents = append(agents, p.Name)
	}
	for _, server := range s.Servers {
		if (server.Command == "") == (server.URL == "") {
			return fmt.Errorf("MCP server %q needs either a command or a url", server.Name)
		}
		servers = append(servers, server.Name)
	}
	return errors.Join(validateNames("agent", agents), validateNames("MCP server", servers))
}

func validateAgent(p agent.Profile) error {
	switch {
	case p.Address == "":
		return errors.New("has no address")
	case strings.Contains(p.Name, ":"):
		return errors.New("has a colon in its name, which would make it look like an address")
	case !slices.Contains([]agent.Policy{"", agent.Keep, agent.Cancel}, p.Policy):
		return fmt.Errorf(`has the policy %q, not "keep" or "cancel"`, p.Policy)
	case !(p.InputPrice >= 0 && p.OutputPrice >= 0):
		return errors.New("has a price below zero")
	}
	return nil
}

func validateNames(what string, names []string) error {
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			return fmt.Errorf("%s number %d has no name", what, i+1)
		}
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("the %s name %q is used twice", what, name)
		}
	}
	return nil
}

// A SettingsFile is the path of settings.toml, which people may also edit by hand.
type SettingsFile string

// SettingsFile returns the settings file in the configuration folder.
func (p Paths) SettingsFile() SettingsFile {
	return SettingsFile(filepath.Join(p.Config, "settings.toml"))
}

// Load reads the settings. A missing file is the default settings.
func (f SettingsFile) Load() (Settings, error) {
	raw, err := os.ReadFile(string(f))
	if errors.Is(err, os.ErrNotExist) {
		return Settings{}, nil
	}
	if err != nil {
		return Settings{}, fmt.Errorf("read the settings: %w", err)
	}
	var s Settings
	text := transform.NewReader(bytes.NewReader(raw), unicode.BOMOverride(transform.Nop))
	if err = toml.NewDecoder(text).DisallowUnknownFields().Decode(&s); err == nil {
		err = s.Validate()
	}
	if err != nil {
		return Settings{}, f.locate(err)
	}
	return s, nil
}

// locate names the line of a mistake, without quoting the file.
func (f SettingsFile) locate(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s, line %d: there is no setting named %q", f, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		return fmt.Errorf("%s, line %d: %s", f, line, strings.TrimPrefix(mistake.Error(), "toml: "))
	}
	return fmt.Errorf("%s: %w", f, err)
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
	s, err := f.Load()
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
	return WriteFile(string(f), encoded)
}
