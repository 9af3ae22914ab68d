package agent

import (
	"context"
	"strings"
)

// MaxCommands is how many slash commands are taken from an agent, and how many prompts from an MCP server.
const MaxCommands = 1000

// A Command is something that a prompt can start with, after a slash.
type Command struct {
	Name, Description string
	Hint              string // what may follow the name
}

// IsCommand reports whether a prompt starts with a slash and a name, as opposed to a path. An agent sees
// no command in a prompt that has anything put before it.
func IsCommand(prompt string) bool {
	for word := range strings.FieldsSeq(prompt) {
		return strings.LastIndexByte(word, '/') == 0
	}
	return false
}

// A Commander is a Backend whose agent has commands. They are sent as any prompt is.
type Commander interface {
	// Commands starts nothing. It waits a little for an agent that is starting.
	Commands(ctx context.Context) []Command
}
