package control

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/storage"
)

// TokenVariable holds the token of `agentdesk serve`. No agent's program inherits it.
const TokenVariable = "AGENTDESK_TOKEN"

// A Launch is an agent as the sender of a prompt has it set up, secrets included. It travels
// with the job, because the host that runs it has another environment.
type Launch struct {
	Profile   agent.Profile
	Policy    agent.Policy
	Abilities agent.Abilities
	Access    agent.Access
	Servers   []tools.Server
	Folder    string
	Environ   []string
	Budget    storage.Budget
	// Failure says why the agent cannot be started. It becomes the run's.
	Failure *agent.Failure
}

// needsHost reports whether only our own process can keep the run going.
func (l Launch) needsHost() bool {
	return l.Failure == nil && l.Policy == agent.Keep && (!l.Abilities.Resume || l.Abilities.Tethered)
}

func (l Launch) secrets() agent.Secrets {
	all := slices.Clone(l.Access.Secrets)
	for _, server := range l.Servers {
		all = append(all, server.Access.Secrets...)
	}
	return all
}

// Ready returns the reason, if any, why a conversation's agent cannot be started.
func (c *Controller) Ready(conv storage.Conversation) error {
	if failure := c.launchFor(conv).Failure; failure != nil {
		return failure
	}
	return nil
}

func (c *Controller) launchFor(conv storage.Conversation) Launch {
	var launch Launch
	settings, profile, err := c.lookUp(conv.Agent)
	if err == nil {
		launch, err = c.prepare(settings, profile, conv.Folder)
	}
	if err != nil {
		return Launch{Policy: agent.Cancel, Failure: &agent.Failure{Cause: agent.Setup, Text: err.Error()}}
	}
	return launch
}

// lookUp finds the profile behind a saved name or an address.
func (c *Controller) lookUp(name string) (storage.Settings, agent.Profile, error) {
	settings, err := c.settings.Load()
	if err != nil {
		return settings, agent.Profile{}, err
	}
	if profile, saved := settings.Agent(name); saved {
		return settings, profile, nil
	}
	if _, _, err := c.opts.Protocols.For(name); err != nil {
		return settings, agent.Profile{}, err
	}
	return settings, c.unsavedProfile(name), nil
}

// abilitiesOf gives none for an agent that cannot be found; sending to it says why.
func (c *Controller) abilitiesOf(name string) agent.Abilities {
	_, profile, err := c.lookUp(name)
	protocol, _, unknown := c.opts.Protocols.For(profile.Address)
	if err != nil || unknown != nil {
		return agent.Abilities{}
	}
	return protocol.Abilities(profile)
}

func (c *Controller) prepare(settings storage.Settings, profile agent.Profile, folder string) (Launch, error) {
	protocol, _, err := c.opts.Protocols.For(profile.Address)
	if err != nil {
		return Launch{}, err
	}
	if profile.Off {
		return Launch{}, fmt.Errorf("the agent %q is switched off; look it over in the settings, and switch it on", profile.Name)
	}
	profile = c.sift(profile)
	l := Launch{Profile: profile, Abilities: protocol.Abilities(profile), Environ: environWithout(settings), Budget: settings.Budget}
	if l.Policy = cmp.Or(profile.Policy, protocol.Policy); profile.Policy == "" && l.Abilities.Replace {
		l.Policy = agent.Cancel
	}
	if l.Folder, err = absolute(cmp.Or(folder, profile.Folder)); err != nil {
		return Launch{}, err
	}
	if l.Access, err = c.secrets.Access(profile.Headers, profile.Query, profile.Env); err != nil {
		return Launch{}, err
	}
	l.Access.Network = agent.NetworkIn(os.Environ())
	for _, name := range profile.Servers {
		server, ok := settings.Server(name)
		if !ok {
			return Launch{}, fmt.Errorf("the agent uses the MCP server %q, which is not in the settings", name)
		}
		if server.Off {
			continue
		}
		ready, err := c.prepareServer(server)
		if err != nil {
			return Launch{}, err
		}
		l.Servers = append(l.Servers, ready)
	}
	return l, nil
}

func (c *Controller) prepareServer(server agent.Server) (tools.Server, error) {
	server = siftServer(server)
	access, err := c.secrets.Access(server.Headers, server.Query, server.Env)
	access.Network = agent.NetworkIn(os.Environ())
	return tools.Server{Server: server, Access: access}, err
}

// absolute resolves a folder as people type it. The empty string is the working folder.
func absolute(folder string) (string, error) {
	if rest, ok := strings.CutPrefix(folder, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(folder)
}

func existingFolder(folder string) (string, error) {
	folder, err := absolute(folder)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return "", errors.New(folder + " is not a folder")
	}
	return folder, nil
}

// environWithout is our environment, less each variable that the settings name as a secret.
func environWithout(settings storage.Settings) []string {
	hidden := []string{TokenVariable}
	for _, v := range allValues(&settings) {
		hidden = append(hidden, v.Variable)
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name != "" && slices.Contains(hidden, name) && !agent.Ordinary(name)
	})
}
