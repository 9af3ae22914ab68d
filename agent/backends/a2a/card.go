package a2a

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const cardTimeout = 15 * time.Second

// cardPath takes the address of the card itself too.
func cardPath(target string) string {
	if base, _, _ := strings.Cut(target, "?"); strings.HasSuffix(base, ".json") {
		return ""
	}
	return ".well-known/agent-card.json"
}

// connect reads the agent's card, once.
func (b *backend) connect(ctx context.Context) error {
	if b.remote != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cardTimeout)
	defer cancel()
	var raw json.RawMessage
	if err := b.http.Get(ctx, b.cardAt, &raw); err != nil {
		return err
	}
	card, err := parseCard(raw, b.config.Target)
	if err != nil {
		return agent.Failf(agent.Transport, "The agent's card cannot be read: %v.", err)
	}
	web := &http.Client{Transport: wireTransport{b.http}}
	b.remote, err = a2aclient.NewFromCard(ctx, card, a2aclient.WithDefaultsDisabled(),
		a2aclient.WithJSONRPCTransport(web), a2aclient.WithRESTTransport(web),
		a2av0.WithJSONRPCTransport(a2av0.JSONRPCTransportConfig{Client: web}), a2av0.WithRESTTransport(a2av0.RESTTransportConfig{Client: web}))
	if err != nil {
		return agent.Failf(agent.Setup, "The agent offers neither JSON-RPC nor HTTP+JSON in A2A 1.0 or 0.3 (%v).", err)
	}
	return nil
}

// parseCard keeps only the path of each address in the card. Cards often name a host that works
// only where they were made, and prompts must go to no server but the one that the user chose.
func parseCard(raw []byte, target string) (*a2a.AgentCard, error) {
	card, err := a2av0.NewAgentCardParser()(raw)
	if err != nil {
		return nil, err
	}
	var old struct{ URL string }
	_ = json.Unmarshal(raw, &old)
	if len(card.SupportedInterfaces) == 0 && old.URL != "" { // it names no transport
		card.SupportedInterfaces = []*a2a.AgentInterface{{URL: old.URL, ProtocolBinding: a2a.TransportProtocolJSONRPC, ProtocolVersion: a2av0.Version}}
	}
	own, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	for _, offered := range card.SupportedInterfaces {
		if offered == nil {
			return nil, errors.New("one of its interfaces is null")
		}
		if at, err := url.Parse(offered.URL); err == nil {
			offered.URL = (&url.URL{Scheme: own.Scheme, Host: own.Host, Path: at.Path, RawQuery: at.RawQuery}).String()
		}
	}
	return card, nil
}

// wireTransport gives the SDK our client, with its secrets, its patience and its words for a refusal.
type wireTransport struct{ server *wire.HTTP }

func (w wireTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := w.server.Do(r)
	if err == nil && resp.StatusCode != http.StatusOK {
		return nil, w.server.Refusal(r, resp, "an A2A response")
	}
	return resp, err
}

// explain words an error of the SDK's.
func (b *backend) explain(err error) error {
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok {
		if refusal.Status == http.StatusNotFound && json.Valid([]byte(refusal.Body)) && noTaskWords.MatchString(refusal.Body) {
			return errForgotten
		}
		return refusal
	}
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure
	}
	said := wire.Excerpt(err.Error(), b.config.Access.Secrets)
	switch _, own := errors.AsType[*a2a.Error](err); {
	case errors.Is(err, a2a.ErrTaskNotFound):
		return errForgotten
	case errors.Is(err, bufio.ErrTooLong):
		return agent.Failf(agent.Limit, "The agent sent an event larger than the A2A library's limit of 10 MiB.")
	case own:
		return agent.Failf(agent.Own, "%s", said)
	}
	return agent.Failf(agent.Transport, "The server did not answer as an A2A agent: %s", said)
}

// noTaskWords tell a missing task from a missing route over HTTP+JSON, where 0.3 has no one form for errors.
var noTaskWords = regexp.MustCompile(`(?i)task[^"]*not[ _-]?found|-32001`)

var errForgotten = &agent.Failure{Cause: agent.Cut, Text: "The agent no longer has this task. It may have restarted."}
