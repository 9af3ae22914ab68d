// Package a2a is the backend for agents that speak A2A 1.0 (through the official SDK) or 0.3. A
// conversation is a context on the agent's server, and a turn is a task there, or one more message
// to a task that asked for input.
package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/log"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// Protocol describes the a2a: backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: "a2a", Label: "A2A agent", Example: "http://127.0.0.1:9999",
		Policy:    agent.Keep,
		Abilities: func(agent.Profile) agent.Abilities { return agent.Abilities{Resume: true, Images: true, Files: true} },
		Open:      open,
	}
}

type backend struct {
	config agent.Config
	client agent.Client
	http   *wire.HTTP
	cardAt string // the card's path below the target
	card   *a2a.AgentCard
	remote remote
	handle handle
}

// A remote is a client of one version of the protocol.
type remote interface {
	SendStreamingMessage(context.Context, *a2a.SendMessageRequest) iter.Seq2[a2a.Event, error]
	SubscribeToTask(context.Context, *a2a.SubscribeToTaskRequest) iter.Seq2[a2a.Event, error]
	GetTask(context.Context, *a2a.GetTaskRequest) (*a2a.Task, error)
	CancelTask(context.Context, *a2a.CancelTaskRequest) (*a2a.Task, error)
}

// A handle is the conversation's place on the server.
type handle struct {
	Context string     `json:"context,omitempty"`
	Task    a2a.TaskID `json:"task,omitempty"`
	Waits   bool       `json:"waits,omitempty"` // the task takes the next prompt
	// Question is the id of the message with which it asked, which some servers file after the reply.
	Question string `json:"question,omitempty"`
	// Turn is the id of the run, and of the message, that the task is working on.
	Turn string `json:"turn,omitempty"`
	// Earlier and Parts count the parts that each of the task's artifacts had before and after that turn.
	Earlier map[a2a.ArtifactID]int `json:"earlier,omitempty"`
	Parts   map[a2a.ArtifactID]int `json:"parts,omitempty"`
	// Gemini says that the server is Gemini CLI's. Only its live events show that.
	Gemini bool `json:"gemini,omitempty"`
}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	server, err := wire.NewHTTP(config.Target, config.Access)
	if err != nil {
		return nil, err
	}
	b := &backend{config: config, client: client, http: server, cardAt: cardPath(config.Target)}
	_ = json.Unmarshal([]byte(config.Handle), &b.handle) // a new conversation has none
	return b, nil
}

func (b *backend) remember() {
	encoded, _ := json.Marshal(b.handle) // strings and numbers always encode
	b.client.Remember(string(encoded))
}

func (b *backend) Check(ctx context.Context) (string, error) {
	if err := b.connect(ctx); err != nil {
		return "", err
	}
	return wire.Excerpt(fmt.Sprintf("Found “%s”. %s", cmp.Or(b.card.Name, "an agent with no name"), b.card.Description), b.config.Access.Secrets), nil
}

func (b *backend) Close() error {
	b.http.Close()
	return nil
}

func (b *backend) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	ctx = log.AttachLogger(ctx, b.config.Log)
	a := &answer{backend: b, turn: turn, assembler: newAssembler(turn.Held, emit)}
	a.gemini = b.handle.Gemini
	err := a.play(ctx)
	if err != nil && ctx.Err() != nil {
		return cmp.Or(a.stop(ctx), context.Cause(ctx))
	}
	return err
}
