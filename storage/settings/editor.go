package settings

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/storage/folders"
	"agentdesk/storage/secrets"
)

// An Editor changes the settings, and has the host do its part of that. Secrets in what it is given
// go to the keyring, so its methods may wait.
type Editor struct {
	*Launcher
	Controller *controller.Controller

	accountPrefix string
}

// InMemory returns an editor that holds new secrets in this process's memory, for a machine with no keyring.
func (e Editor) InMemory() Editor {
	e.accountPrefix = secrets.MemoryPrefix
	return e
}

// Update is File.Update, and moves new secrets to the keyring. Those that are no longer named are removed from it.
func (e Editor) Update(change func(*Settings) error) error {
	var before, added, after []string
	var serversBefore, serversAfter []agent.Server
	err := e.File.Update(func(s *Settings) error {
		before, serversBefore = s.accounts(), slices.Clone(s.Servers)
		if err := change(s); err != nil {
			return err
		}
		for _, v := range s.values() {
			if v.Secret != "" {
				v.Keyring, v.Variable = e.accountPrefix+v.Name+" "+rand.Text(), ""
				if err := e.keyring.Save(v.Keyring, v.Secret); err != nil {
					return err
				}
				added = append(added, v.Keyring)
			}
		}
		after, serversAfter = s.accounts(), s.Servers
		return nil
	})
	unused := added
	if err == nil {
		e.forgetLogins(serversBefore, serversAfter)
		unused = slices.DeleteFunc(before, func(account string) bool { return slices.Contains(after, account) })
	}
	for _, account := range unused {
		if err := e.keyring.Delete(account); err != nil {
			e.Log.Warn("an unused secret stays in the keyring", "account", account, "error", err)
		}
	}
	return err
}

func (s *Settings) accounts() (names []string) {
	for _, v := range s.values() {
		if v.Keyring != "" {
			names = append(names, v.Keyring)
		}
	}
	return names
}

// SaveAgent adds an agent, or replaces the one named previous.
func (e Editor) SaveAgent(ctx context.Context, previous string, p agent.Profile) error {
	p = secrets.ExtractFromProfile(e.Protocols, p)
	p.Name = strings.TrimSpace(p.Name)
	if p.Name == "" {
		return errors.New("the agent needs a name")
	}
	_, _, err := e.Protocols.For(p.Address)
	if err = cmp.Or(err, secrets.RefuseInCommand(e.Protocols, p.Address), secrets.RefuseLogins(p.Env)); err != nil {
		return err
	}
	err = e.Update(func(s *Settings) error {
		if i := slices.IndexFunc(s.Agents, func(old agent.Profile) bool { return old.Name == previous }); i >= 0 {
			s.Agents[i] = p
		} else {
			s.Agents = append(s.Agents, p)
		}
		return nil
	})
	if err != nil || previous == "" || previous == p.Name {
		return err
	}
	return e.Controller.Do(ctx, controller.RenameAgent{From: previous, To: p.Name})
}

// RemoveAgent removes an agent, its secrets and its rules. Its conversations stay readable.
func (e Editor) RemoveAgent(ctx context.Context, name string) error {
	if err := e.Controller.Do(ctx, controller.RemoveRulesOf{Agent: name}); err != nil {
		return err
	}
	return e.Update(func(s *Settings) error {
		s.Agents = slices.DeleteFunc(s.Agents, func(p agent.Profile) bool { return p.Name == name })
		return nil
	})
}

// FindAgents looks for agents that are not set up yet, and prompts none.
func (e Editor) FindAgents(ctx context.Context) ([]agent.Profile, error) {
	s, _ := e.File.Load() // with a mistake in it, none counts as set up
	found, err := e.Controller.Get(ctx, controller.FindAgents{Environ: s.Environ()})
	return slices.DeleteFunc(found, func(p agent.Profile) bool {
		return slices.ContainsFunc(s.Agents, func(saved agent.Profile) bool { return saved.Address == p.Address || saved.Name == p.Name })
	}), err
}

// CheckAgent tries a profile, saved or not, without prompting it, and says what it found.
func (e Editor) CheckAgent(ctx context.Context, p agent.Profile) (found string, err error) {
	s, err := e.File.Load()
	if err != nil {
		return "", err
	}
	launch, err := e.prepare(s, p, "")
	if err != nil {
		return "", err
	}
	return e.Controller.Get(ctx, controller.CheckAgent{Launch: launch})
}

// SaveServers adds MCP servers, replacing those of the same names.
func (e Editor) SaveServers(servers []agent.Server) error {
	return e.Update(func(s *Settings) error {
		for _, server := range servers {
			server = secrets.ExtractFromServer(server)
			if err := secrets.RefuseLogins(server.Env); err != nil {
				return err
			}
			s.Servers = append(slices.DeleteFunc(s.Servers, func(old agent.Server) bool { return old.Name == server.Name }), server)
		}
		return nil
	})
}

// RemoveServer takes an MCP server out of the settings and out of every agent.
func (e Editor) RemoveServer(name string) error {
	return e.Update(func(s *Settings) error {
		s.Servers = slices.DeleteFunc(s.Servers, func(server agent.Server) bool { return server.Name == name })
		for i, p := range s.Agents {
			s.Agents[i].Servers = slices.DeleteFunc(p.Servers, func(used string) bool { return used == name })
		}
		return nil
	})
}

// SwitchOnServer lets agents use an imported MCP server.
func (e Editor) SwitchOnServer(name string) error {
	return e.Update(func(s *Settings) error {
		for i := range s.Servers {
			s.Servers[i].Off = s.Servers[i].Off && s.Servers[i].Name != name
		}
		return nil
	})
}

// CheckServer starts an MCP server, lists its tools and stops it.
func (e Editor) CheckServer(ctx context.Context, server agent.Server) (toolNames []string, err error) {
	s, err := e.File.Load()
	if err != nil {
		return nil, err
	}
	ready, err := e.prepareServer(server)
	if err != nil {
		return nil, err
	}
	return e.Controller.Get(ctx, controller.CheckServer{Server: ready, Environ: s.Environ()})
}

// SaveVoice changes the settings for speech.
func (e Editor) SaveVoice(change func(*Voice)) error {
	return e.Update(func(s *Settings) error {
		change(&s.Voice)
		s.Voice.Dictation, s.Voice.Reading = s.Voice.Dictation.withSecretsExtracted(), s.Voice.Reading.withSecretsExtracted()
		return nil
	})
}

// Backup writes every conversation, rule and setting to one file, with no secret.
func (e Editor) Backup(ctx context.Context, path string) (conversations int, err error) {
	s, err := e.File.Load()
	if err != nil {
		return 0, err
	}
	text, err := toml.Marshal(s.withoutSecrets(e.Protocols))
	if err != nil {
		return 0, err
	}
	err = folders.WriteWith(path, func(w io.Writer) error {
		last, err := e.Controller.Copy(ctx, w, controller.Backup{Settings: string(text)})
		conversations = last.Conversations
		return err
	})
	return conversations, err
}

// withoutSecrets is for a file that was edited by hand, which may hold some in the open. A Value's
// Secret is never written. It uses s up.
func (s Settings) withoutSecrets(protocols agent.Protocols) Settings {
	for i, p := range s.Agents {
		s.Agents[i] = secrets.ExtractFromProfile(protocols, p)
	}
	for i, server := range s.Servers {
		server = secrets.ExtractFromServer(server)
		for _, values := range [][]agent.Value{server.Env, server.Headers} { // nothing says which of these are secrets
			for i, v := range values {
				values[i] = v.Concealed()
			}
		}
		s.Servers[i] = server
	}
	s.Voice = Voice{} // devices and commands are this machine's
	for _, v := range s.values() {
		if secrets.HoldsLogin(v.Text) {
			v.Text = ""
		}
		if v.Secret != "" {
			v.Keyring = v.Name // which has it asked for, in place of being sent empty
		}
	}
	return s
}
