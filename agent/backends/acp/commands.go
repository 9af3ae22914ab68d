package acp

import (
	"context"
	"encoding/json"
	"time"

	"agentdesk/agent"
)

// commandsTime is how long an agent may take to start and to list its commands.
const commandsTime = 30 * time.Second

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

// Commands implements agent.Commander.
func (b *backend) Commands(ctx context.Context) []agent.Command {
	ctx, cancel := context.WithTimeout(ctx, commandsTime)
	defer cancel()
	p := b.current()
	if p == nil { // a Warm may be starting it
		select {
		case b.turns <- struct{}{}:
			b.endTurn()
		case <-ctx.Done():
		}
		if p = b.current(); p == nil {
			return nil
		}
	}
	p.mu.Lock()
	listed := p.commands.whenListed()
	p.mu.Unlock()
	select {
	case <-listed:
	case <-ctx.Done(): // not every agent has any
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.commands.commands
}
