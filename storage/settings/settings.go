// Package settings is the settings file, and what a face makes of it: a Launcher tells the host how
// to start an agent, and an Editor changes the file and keeps its secrets in the keyring.
package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/storage/folders"
	"agentdesk/storage/secrets"
)

// Settings is the content of the settings file. It holds no secret.
type Settings struct {
	Theme string `toml:"theme,omitempty"` // "light" or "dark"; otherwise the system's
	// Zoom scales the whole window; 0 means 1.
	Zoom float32 `toml:"zoom,omitempty"`
	// CtrlEnterSends makes Ctrl+Enter the only key that sends; Enter then starts a line.
	CtrlEnterSends bool `toml:"ctrl_enter_sends,omitempty"`
	// Tray keeps the program in the system tray when its window is closed.
	Tray bool `toml:"tray,omitempty"`
	// NoTitles keeps a chat's first words as its title, where a model would be asked for one.
	NoTitles bool `toml:"no_titles,omitempty"`
	// Editor is the command that opens a file at a line, with {file} and {line} in their places.
	Editor string `toml:"editor,omitempty"`

	Budget agent.Budget `toml:"budget,omitempty"`
	Voice  Voice        `toml:"voice,omitempty"`

	Agents  []agent.Profile `toml:"agents,omitempty"`
	Servers []agent.Server  `toml:"mcp_servers,omitempty"`
	Prompts []Prompt        `toml:"prompts,omitempty"`

	Worktrees []Worktrees `toml:"worktrees,omitempty"`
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

// DefaultAgent is the first saved agent that is switched on, or else the demo.
func (s Settings) DefaultAgent() string {
	if i := slices.IndexFunc(s.Agents, func(p agent.Profile) bool { return !p.Off }); i >= 0 {
		return s.Agents[i].Name
	}
	return demo.Name
}

// values lists every value that may name a secret, to be changed in place.
func (s *Settings) values() (all []*agent.Value) {
	add := func(groups ...[]agent.Value) {
		for _, values := range groups {
			for i := range values {
				all = append(all, &values[i])
			}
		}
	}
	for _, p := range s.Agents {
		add(p.Headers, p.Query, p.Env)
	}
	for _, server := range s.Servers {
		add(server.Headers, server.Query, server.Env)
	}
	for _, service := range []SpeechService{s.Voice.Dictation, s.Voice.Reading} {
		add(service.Headers, service.Query, service.Env)
	}
	return all
}

// KeyringSecrets counts the secrets that the settings expect to find in the system keyring.
func (s Settings) KeyringSecrets() (n int) {
	for _, v := range s.values() {
		if v.Keyring != "" && !secrets.InMemory(v.Keyring) {
			n++
		}
	}
	return n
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

// A File is the path of settings.toml, which people may also edit by hand.
type File string

// FileIn returns the settings file in the configuration folder.
func FileIn(p folders.Paths) File { return File(filepath.Join(p.Config, "settings.toml")) }

// Load reads the settings. A missing file is the default settings.
func (f File) Load() (Settings, error) {
	s, _, err := f.read()
	return s, err
}

func (f File) read() (s Settings, document []byte, err error) {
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
func (f File) Update(change func(*Settings) error) error {
	if err := folders.MakePrivate(filepath.Dir(string(f))); err != nil {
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
	return folders.WriteFile(string(f), keepComments(document, encoded))
}
