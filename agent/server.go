package agent

import "strings"

// A Login is how to log in to an MCP server that does not let clients register themselves.
type Login struct {
	ClientID string   `toml:"client_id,omitempty"`
	Port     int      `toml:"callback_port,omitempty"` // on loopback, to which the browser comes back; 0 is any
	Scopes   []string `toml:"scopes,omitempty"`        // in place of those that the server asks for
}

// A ServerState is what the host has seen of an MCP server since the host started.
type ServerState struct {
	Connections int    // one for each conversation that uses it now
	Worked      bool   // it has listed its tools
	Failure     string // why it last stopped or did not start, until it works again
	NeedsLogin  bool
	LoggedIn    bool // it was last sent the token of a login
	Tools       []ServerTool
	Resources   []string // as a prompt mentions them; only a test of the server lists these
	// Instructions are what it tells models.
	Instructions string
	// Log is the end of what it has written to standard error or sent as log messages.
	Log string
}

// A ServerTool is a tool under its server's own name for it.
type ServerTool struct{ Name, Description string }

// Summary is the state in a word or three.
func (s ServerState) Summary() string {
	switch {
	case s.NeedsLogin:
		return "Needs a login"
	case s.Failure != "":
		return "Not working"
	case s.Connections > 0:
		return "Connected"
	case s.Worked:
		return "Ready"
	}
	return "Not started"
}

const (
	serverChoice = "mcp:"
	switchedOn   = "on"
)

// SwitchServer gives the choice that switches an MCP server on or off for one conversation.
func SwitchServer(name string, on bool) (choice, value string) {
	if on {
		return serverChoice + name, switchedOn
	}
	return serverChoice + name, "off"
}

// SwitchedServers says, by name, which MCP servers the user has switched on or off for this conversation.
// The others are as the agent has them.
func (c Conversation) SwitchedServers() map[string]bool {
	switched := map[string]bool{}
	for choice, value := range c.Chosen {
		if name, ok := strings.CutPrefix(choice, serverChoice); ok {
			switched[name] = value == switchedOn
		}
	}
	return switched
}
