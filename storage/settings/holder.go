package settings

import (
	"fmt"

	"agentdesk/approvals"
	"agentdesk/storage/secrets"
)

// ForAgent makes a rule one agent's own. name is a saved one, or an address from Identify.
func (l *Launcher) ForAgent(rule approvals.Rule, name string) (approvals.Rule, error) {
	_, profile, err := l.lookUp(name)
	rule.Agent, rule.AgentName, rule.Server = secrets.ExtractFromProfile(l.Protocols, profile).Identity(), name, ""
	return rule, err
}

// ForServer makes a rule the own of one MCP server that works on another machine.
func (l *Launcher) ForServer(rule approvals.Rule, name string) (approvals.Rule, error) {
	s, err := l.File.Load()
	if err != nil {
		return rule, err
	}
	server, saved := s.Server(name)
	if !saved {
		return rule, fmt.Errorf("there is no MCP server %q in the settings", name)
	}
	rule.Agent, rule.AgentName, rule.Server = "", "", secrets.ExtractFromServer(server).Identity()
	return rule, nil
}
