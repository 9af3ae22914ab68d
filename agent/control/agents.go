package control

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/tools"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

// DefaultAgent is the first saved agent that is switched on, or else the demo.
func DefaultAgent(settings storage.Settings) string {
	if i := slices.IndexFunc(settings.Agents, func(p agent.Profile) bool { return !p.Off }); i >= 0 {
		return settings.Agents[i].Name
	}
	return demo.Name
}

// SaveAgent adds an agent to the settings, or replaces the one named previous. Secrets in its
// address and values go to the keyring.
func (c *Controller) SaveAgent(previous string, p agent.Profile) error {
	p = c.sift(p)
	p.Name = strings.TrimSpace(p.Name)
	if p.Name == "" {
		return errors.New("the agent needs a name")
	}
	_, _, err := c.opts.Protocols.For(p.Address)
	if err = cmp.Or(err, c.refuseSecretsIn(p.Address), refuseLogins(p.Env)); err != nil {
		return err
	}
	err = c.updateSettings(func(s *storage.Settings) error {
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
	defer wire.Signal(c.stale)
	return c.store.RenameAgent(previous, p.Name)
}

// RemoveAgent takes an agent, its secrets and its rules out of the settings. Its conversations stay readable.
func (c *Controller) RemoveAgent(name string) error {
	err := c.updateSettings(func(s *storage.Settings) error {
		s.Agents = slices.DeleteFunc(s.Agents, func(p agent.Profile) bool { return p.Name == name })
		return nil
	})
	if err != nil {
		return err
	}
	rules, err := c.store.Rules()
	for _, rule := range rules {
		if rule.AgentName == name {
			err = errors.Join(err, c.store.RevokeRule(rule.ID))
		}
	}
	return err
}

// FindAgents looks for agents on this machine that are not set up yet, and prompts none.
func (c *Controller) FindAgents(ctx context.Context) (found []agent.Profile) {
	settings, _ := c.settings.Load() // with a mistake in it, none counts as set up
	for _, protocol := range c.opts.Protocols {
		if protocol.Find != nil {
			found = append(found, protocol.Find(ctx, os.Environ())...)
		}
	}
	return slices.DeleteFunc(found, func(p agent.Profile) bool {
		return slices.ContainsFunc(settings.Agents, func(saved agent.Profile) bool { return saved.Address == p.Address || saved.Name == p.Name })
	})
}

// CheckAgent tries a profile, saved or not, without prompting it, and says what it found.
func (c *Controller) CheckAgent(ctx context.Context, p agent.Profile) (found string, err error) {
	settings, err := c.settings.Load()
	if err != nil {
		return "", err
	}
	launch, err := c.prepare(settings, p, "")
	if err != nil {
		return "", err
	}
	conv := storage.Conversation{ID: agent.NewID(), Agent: p.Name}
	err = c.consult(&thread{id: conv.ID}, conv, launch, func(b agent.Backend) (err error) {
		found, err = b.Check(ctx)
		return err
	})
	return launch.secrets().Redact(found), err
}

// consult opens a backend for one question.
func (c *Controller) consult(th *thread, conv storage.Conversation, launch Launch, ask func(agent.Backend) error) error {
	l, err := c.openLine(th, conv, launch)
	if err == nil {
		l.passing = true
		err = ask(l.backend)
		l.close()
	}
	if err != nil {
		return errors.New(launch.secrets().Redact(err.Error()))
	}
	return nil
}

// SaveServers adds MCP servers to the settings, replacing those of the same names. Their secrets
// go to the keyring.
func (c *Controller) SaveServers(servers []agent.Server) error {
	return c.updateSettings(func(s *storage.Settings) error {
		for _, server := range servers {
			server = siftServer(server)
			if err := refuseLogins(server.Env); err != nil {
				return err
			}
			s.Servers = append(slices.DeleteFunc(s.Servers, func(old agent.Server) bool { return old.Name == server.Name }), server)
		}
		return nil
	})
}

// RemoveServer takes an MCP server out of the settings and out of every agent.
func (c *Controller) RemoveServer(name string) error {
	return c.updateSettings(func(s *storage.Settings) error {
		s.Servers = slices.DeleteFunc(s.Servers, func(server agent.Server) bool { return server.Name == name })
		for i, p := range s.Agents {
			s.Agents[i].Servers = slices.DeleteFunc(p.Servers, func(used string) bool { return used == name })
		}
		return nil
	})
}

// SwitchOnServer lets agents use a merged MCP server.
func (c *Controller) SwitchOnServer(name string) error {
	return c.updateSettings(func(s *storage.Settings) error {
		for i := range s.Servers {
			s.Servers[i].Off = s.Servers[i].Off && s.Servers[i].Name != name
		}
		return nil
	})
}

// CheckServer starts an MCP server, lists its tools and stops it.
func (c *Controller) CheckServer(ctx context.Context, server agent.Server) (toolNames []string, err error) {
	settings, err := c.settings.Load()
	if err != nil {
		return nil, err
	}
	ready, err := c.prepareServer(server)
	if err != nil {
		return nil, err
	}
	return tools.CheckServer(ctx, ready, environWithout(settings))
}
