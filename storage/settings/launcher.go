package settings

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/storage/secrets"
)

// TokenVariable holds the token of `agentdesk serve`. No agent's program inherits it.
const TokenVariable = "AGENTDESK_TOKEN"

// A Launcher is the controller.Launcher of this process: it goes by the settings file as it is now,
// and by this process's environment, working folder and keyring.
type Launcher struct {
	File      File
	Protocols agent.Protocols
	Log       *slog.Logger
	keyring   secrets.Keyring
	logins    secrets.Logins
}

// Identify turns what the user typed for an agent, a saved name or an address, into the name
// that conversations store. A secret in an address goes to the keyring if there is one, and is
// otherwise held for this launch.
func (l *Launcher) Identify(typed string) (name string, err error) {
	address := secrets.InAddress(l.Protocols, strings.TrimSpace(typed))
	_, _, err = l.lookUp(address.Marked)
	if err = cmp.Or(secrets.RefuseInCommand(l.Protocols, address.Marked), err); err != nil {
		return "", err
	}
	for _, v := range slices.Concat(address.Headers, address.Query) {
		if v.Secret != "" {
			l.keyring.Hold(unsavedAccount(address.Marked, v), v.Secret)
			if err := l.keyring.Save(unsavedAccount(address.Marked, v), v.Secret); err != nil {
				l.Log.Info("a secret is held for this launch only", "agent", address.Marked, "error", err)
			}
		}
	}
	return address.Marked, nil
}

func unsavedAccount(name string, v agent.Value) string { return name + " " + v.Name }

// lookUp finds the profile behind a saved name, or behind an address from Identify.
func (l *Launcher) lookUp(name string) (Settings, agent.Profile, error) {
	s, err := l.File.Load()
	if err != nil {
		return s, agent.Profile{}, err
	}
	if profile, saved := s.Agent(name); saved {
		return s, profile, nil
	}
	if _, _, err := l.Protocols.For(name); err != nil {
		return s, agent.Profile{}, err
	}
	address := secrets.InAddress(l.Protocols, name)
	for _, values := range [][]agent.Value{address.Headers, address.Query} {
		for i, v := range values {
			values[i].Keyring = unsavedAccount(name, v)
		}
	}
	return s, agent.Profile{Name: name, Address: address.Bare, Headers: address.Headers, Query: address.Query}, nil
}

// Describe implements controller.Launcher. An agent that cannot be found has no abilities; sending to it says why.
func (l *Launcher) Describe(name string) controller.Description {
	_, profile, err := l.lookUp(name)
	protocol, _, unknown := l.Protocols.For(profile.Address)
	if err != nil || unknown != nil {
		return controller.Description{Orphaned: errors.Is(err, agent.ErrUnknownAgent)}
	}
	description := controller.Description{Abilities: protocol.Abilities(profile)}
	if protocol.Program {
		description.Folder, _ = Absolute(profile.Folder) // Launch tries again, and says why it fails
	}
	return description
}

// Launch implements controller.Launcher.
func (l *Launcher) Launch(name, folder string) agent.Launch {
	var launch agent.Launch
	s, profile, err := l.lookUp(name)
	if err == nil {
		launch, err = l.prepare(s, profile, folder)
	}
	if err != nil {
		return agent.Launch{Policy: agent.Keep, Failure: &agent.Failure{Cause: agent.Setup, Text: err.Error()}}
	}
	return launch
}

func (l *Launcher) prepare(s Settings, profile agent.Profile, folder string) (launch agent.Launch, err error) {
	protocol, _, err := l.Protocols.For(profile.Address)
	if err != nil {
		return launch, err
	}
	if profile.Off {
		return launch, fmt.Errorf("the agent %q is switched off; look it over in the settings, and switch it on", profile.Name)
	}
	profile = secrets.ExtractFromProfile(l.Protocols, profile)
	launch = agent.Launch{Profile: profile, Policy: cmp.Or(profile.Policy, protocol.Policy), Abilities: protocol.Abilities(profile),
		Environ: s.Environ(), Budget: s.Budget, NoTitles: s.NoTitles}
	if profile.Policy == "" && launch.Abilities.Replace {
		launch.Policy = agent.Cancel
	}
	if launch.Folder, err = Absolute(cmp.Or(folder, profile.Folder)); err != nil {
		return launch, err
	}
	if launch.Access, err = l.keyring.Access(profile.Headers, profile.Query, profile.Env); err != nil {
		return launch, err
	}
	for _, name := range profile.Servers {
		if _, ok := s.Server(name); !ok {
			return launch, fmt.Errorf("the agent uses the MCP server %q, which is not in the settings", name)
		}
	}
	launch.Servers, err = l.prepareServers(s.ServersOf(profile, nil))
	return launch, err
}

func (l *Launcher) prepareServer(server agent.Server) (agent.ServerAccess, error) {
	server = secrets.ExtractFromServer(server)
	access, err := l.keyring.Access(server.Headers, server.Query, server.Env)
	return agent.ServerAccess{Server: server, Access: access}, err
}

// SpeechAccess fills in a speech service's secrets. environ is for one that is a command.
func (l *Launcher) SpeechAccess(service SpeechService) (access agent.Access, environ []string, err error) {
	s, err := l.File.Load()
	if err != nil {
		return access, nil, err
	}
	service = service.withSecretsExtracted()
	access, err = l.keyring.Access(service.Headers, service.Query, service.Env)
	return access, append(s.Environ(), access.Env...), err
}

// Environ is this process's environment, less each variable that the settings name as a secret.
func (s Settings) Environ() []string {
	hidden := []string{TokenVariable}
	for _, v := range s.values() {
		hidden = append(hidden, v.Variable)
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name != "" && slices.Contains(hidden, name) && !agent.Ordinary(name)
	})
}

// Absolute resolves a folder as people type it. The empty string is the working folder.
func Absolute(folder string) (string, error) {
	if rest, ok := strings.CutPrefix(folder, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(folder)
}
