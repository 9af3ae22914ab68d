// Package stream is the backend for agents that answer POST {endpoint}/stream with
// server-sent events. A run lasts as long as its connection, and is never repeated.
package stream

import (
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// drainTimeout is how long the stream may stay open after its done event. Closing it at once
// could abort the server while it saves the turn.
const drainTimeout = 2 * time.Second

// Protocol describes the stream backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind:      "stream",
		Label:     "Event stream (SSE)",
		Example:   "http://127.0.0.1:8484",
		Policy:    agent.Cancel,
		Abilities: func(agent.Profile) agent.Abilities { return agent.Abilities{Replace: true} },
		Open:      open,
	}
}

type backend struct {
	config    agent.Config
	client    agent.Client
	http      *wire.HTTP
	contextID string
}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	server, err := wire.NewHTTP(config.Target, config.Access)
	if err != nil {
		return nil, err
	}
	return &backend{config: config, client: client, http: server, contextID: config.Handle}, nil
}

func (b *backend) Close() error {
	b.http.Close()
	return nil
}

func (b *backend) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	if turn.Resume {
		return agent.Failf(agent.Cut, "The answer stopped when its connection closed, and this kind of agent cannot resume.")
	}
	err := b.play(ctx, turn.Prompt, emit)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (b *backend) play(ctx context.Context, prompt string, emit func(agent.Event)) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	events, err := b.http.Post(ctx, "stream", newBody(prompt, b.contextID))
	if err != nil {
		return err
	}
	defer events.Close()

	a := answer{backend: b, emit: emit}
	for err == nil && !a.done && ctx.Err() == nil {
		err = a.next(events)
	}
	switch {
	case a.done:
		defer time.AfterFunc(drainTimeout, hangUp).Stop()
		return a.drain(events, err)
	case err == nil || errors.Is(err, io.EOF):
		return agent.Failf(agent.Cut, "The stream ended before the agent had finished its answer.")
	}
	return err
}

// A body has the prompt twice: an agent server reads Params, and a proxy route the top
// level. An empty context id is left out, as a server would take it for a real one.
type body struct {
	JSONRPC   string `json:"jsonrpc"`
	ID        string `json:"id"`
	Method    string `json:"method"`
	Params    params `json:"params"`
	Text      string `json:"text"`
	ContextID string `json:"contextId,omitempty"`
}

type params struct {
	Message   message `json:"message"`
	ContextID string  `json:"contextId,omitempty"`
}

type message struct {
	Role  string `json:"role"`
	Parts []part `json:"parts"`
}

type part struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

func newBody(prompt, contextID string) body {
	return body{
		JSONRPC: "2.0", ID: "a2a-" + strconv.FormatInt(time.Now().UnixMilli(), 36), Method: "message/stream",
		Params: params{Message: message{Role: "user", Parts: []part{{Kind: "text", Text: prompt}}}, ContextID: contextID},
		Text:   prompt, ContextID: contextID,
	}
}
