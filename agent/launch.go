package agent

import "slices"

// A Launch is an agent as the sender of a prompt has it set up, secrets included. The host asks
// the sender for it, since the host's own environment and keyring may be other ones.
type Launch struct {
	Profile   Profile
	Policy    Policy
	Abilities Abilities
	Access    Access
	Servers   []ServerAccess
	Folder    string
	Environ   []string
	Budget    Budget
	NoTitles  bool // no model is asked for a conversation's title
	// Failure says why the agent cannot be started. It becomes the run's.
	Failure *Failure
}

// A ServerAccess is an MCP server with its secrets filled in.
type ServerAccess struct {
	Server
	Access Access
}

// A Budget is in US dollars; 0 means none.
type Budget struct {
	Run float64 `toml:"run,omitempty"`
	Day float64 `toml:"day,omitempty"`
}

// Secrets lists those of the agent and of its servers.
func (l Launch) Secrets() Secrets {
	all := slices.Clone(l.Access.Secrets)
	for _, server := range l.Servers {
		all = append(all, server.Access.Secrets...)
	}
	return all
}
