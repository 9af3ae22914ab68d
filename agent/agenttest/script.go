package agenttest

import (
	"context"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// A Play is one turn of a scripted agent.
type Play struct {
	agent.Turn
	Ctx    context.Context
	Config agent.Config
	Client agent.Client
	Emit   func(agent.Event)
}

// Say emits text.
func (p Play) Say(texts ...string) {
	for _, text := range texts {
		p.Emit(agent.Event{Kind: agent.Text, Text: text})
	}
}

// Shell asks for leave to run a command, and waits for the decision.
func (p Play) Shell(command string) approvals.Decision {
	return <-p.Client.Ask(p.Ctx, approvals.Request{ID: command, Kind: approvals.Approval, Tool: "shell", Command: command})
}

// Wait holds the turn until gate yields or closes, or the run is stopped. A nil gate waits for the latter.
func (p Play) Wait(gate <-chan struct{}) error {
	select {
	case <-gate:
		return nil
	case <-p.Ctx.Done():
		return context.Cause(p.Ctx)
	}
}

// Scripted returns the protocol "script", with the policy keep and no resume of its own, whose
// turns are played by a function.
func Scripted(play func(Play) error) agent.Protocol {
	return agent.Protocol{
		Kind: "script", Policy: agent.Keep,
		Abilities: func(agent.Profile) agent.Abilities { return agent.Abilities{Tools: true} },
		Open: func(config agent.Config, client agent.Client) (agent.Backend, error) {
			return scripted{config, client, play}, nil
		},
	}
}

type scripted struct {
	config agent.Config
	client agent.Client
	play   func(Play) error
}

func (s scripted) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	return s.play(Play{turn, ctx, s.config, s.client, emit})
}

func (scripted) Check(context.Context) (string, error) { return "scripted", nil }

func (scripted) Close() error { return nil }
