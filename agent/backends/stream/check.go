package stream

import (
	"context"
	"errors"
	"net/http"
	"time"

	"agentdesk/agent/wire"
)

const (
	checkTimeout = 15 * time.Second
	foundRoute   = "Found the stream route."
)

// Check never posts, since a server runs its agent even on a body that it cannot use. It
// tries the stream route first, because a gateway may guard that and leave health open.
func (b *backend) Check(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	request, err := b.http.NewRequest(ctx, http.MethodGet, "stream", nil)
	if err != nil {
		return "", err
	}
	events, err := b.http.Events(request)
	if err == nil {
		return foundRoute, events.Close()
	}
	refusal, answered := errors.AsType[*wire.StatusError](err)
	switch {
	case !answered || refusal.Denied():
		return "", err
	case refusal.Status == http.StatusMethodNotAllowed:
		return foundRoute, nil
	case b.healthy(ctx):
		return b.introduction(ctx), nil
	case b.http.AllowsPost(ctx, "stream"):
		return foundRoute, nil
	}
	return "", err
}

func (b *backend) healthy(ctx context.Context) bool {
	var health struct{ OK bool }
	return b.http.Get(ctx, "health", &health) == nil && health.OK
}

func (b *backend) introduction(ctx context.Context) string {
	var card struct{ Name string }
	if b.http.Get(ctx, ".well-known/agent-card.json", &card) == nil && card.Name != "" {
		return "Found the agent “" + wire.Excerpt(card.Name, b.config.Access.Secrets) + "”."
	}
	return "Found an agent server."
}
