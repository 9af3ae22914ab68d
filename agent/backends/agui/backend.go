// Package agui is the backend for agents that speak AG-UI: each run is a POST of the whole
// conversation, answered with server-sent events. A run ends whenever the agent needs the user
// or a client tool, so one turn of ours may take several runs.
package agui

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/agent/wire"
)

const checkTimeout = 15 * time.Second

// runRoute is an agent's address in a CopilotKit runtime, whose runs go on without their
// client. Beside it are routes to rejoin and to stop them, which AG-UI itself lacks.
var runRoute = pattern.Lazy(`^[^?]*/agent/([^/?]+)/run/?(\?|$)`)

// Protocol describes the agui: backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: "agui", Label: "AG-UI agent", Example: "http://127.0.0.1:8000/agent",
		Policy: agent.Keep,
		Abilities: func(p agent.Profile) agent.Abilities {
			return agent.Abilities{Resume: true, Tethered: !runRoute().MatchString(p.Address), Branches: true, Images: true, Files: true, Tools: true}
		},
		Open: open,
	}
}

type backend struct {
	config agent.Config
	client agent.Client
	http   *wire.HTTP
	hosted string // the agent's name, if it is in a CopilotKit runtime
	handle string
}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	server, err := wire.NewHTTP(config.Target, config.Access)
	if err != nil {
		return nil, err
	}
	b := &backend{config: config, client: client, http: server, handle: config.Handle}
	if m := runRoute().FindStringSubmatch(config.Target); m != nil {
		b.hosted = m[1]
	}
	return b, nil
}

func (b *backend) Close() error {
	b.http.Close()
	return nil
}

// Check never posts, since that would run the agent.
func (b *backend) Check(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var info struct{ Agents map[string]json.RawMessage }
	if b.hosted != "" && b.http.Get(ctx, "../../../info", &info) == nil && info.Agents != nil {
		if info.Agents[b.hosted] == nil {
			names := wire.Excerpt(strings.Join(slices.Sorted(maps.Keys(info.Agents)), ", "), b.config.Access.Secrets)
			return "", agent.Failf(agent.Setup, "The runtime has no agent “%s”. It has: %s.", b.hosted, names)
		}
		return "Found the agent “" + b.hosted + "” in a CopilotKit runtime.", nil
	}
	err := b.http.Get(ctx, "", new(json.RawMessage))
	switch status := wire.Status(err); {
	case status == http.StatusMethodNotAllowed, status == http.StatusNotFound && b.http.AllowsPost(ctx, ""):
		return "Found a route that takes posts.", nil
	case err == nil:
		return "The server answers. Only a prompt can show whether it speaks AG-UI.", nil
	}
	return "", err
}

func (b *backend) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	a, err := b.newAnswer(ctx, turn, emit)
	if err != nil {
		return err
	}
	err = a.play(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
		if errors.Is(err, agent.ErrLeaving) {
			return err
		}
		err = cmp.Or(a.stop(ctx), err)
	}
	a.conclude()
	return err
}
