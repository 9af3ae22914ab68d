package acp

import (
	"encoding/json"
	"time"

	"agentdesk/agent"
)

// commandsTime is how long after its session has opened an agent may take to list its commands.
const commandsTime = 10 * time.Second

// A commandList holds the agent's slash commands. The program's lock guards it.
type commandList struct {
	commands []agent.Command
	listed   chan struct{} // closed by the first update
}

func (l *commandList) whenListed() chan struct{} {
	if l.listed == nil {
		l.listed = make(chan struct{})
	}
	return l.listed
}

// read takes in an available_commands_update, which replaces the list.
func (l *commandList) read(update json.RawMessage) {
	var u struct {
		AvailableCommands []struct {
			Name, Description string
			Input             struct{ Hint string }
		}
	}
	decode(update, &u)
	if l.commands == nil {
		close(l.whenListed())
	}
	l.commands = []agent.Command{}
	for _, c := range u.AvailableCommands[:min(len(u.AvailableCommands), agent.MaxCommands)] {
		l.commands = append(l.commands, agent.Command{Name: c.Name, Description: c.Description, Hint: c.Input.Hint})
	}
}
