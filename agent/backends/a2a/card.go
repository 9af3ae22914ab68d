package a2a

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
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
	b.card = card
	b.remote, err = newRemote(ctx, card, &http.Client{Transport: wireTransport{b.http}})
	if err != nil {
		return agent.Failf(agent.Setup, "The agent offers neither JSON-RPC nor HTTP+JSON in A2A 1.0 or 0.3 (%v).", err)
	}
	return nil
}

// newRemote prefers version 1.0.
func newRemote(ctx context.Context, card *a2a.AgentCard, web *http.Client) (remote, error) {
	client, err := a2aclient.NewFromCard(ctx, card, a2aclient.WithJSONRPCTransport(web), a2aclient.WithRESTTransport(web), a2aclient.WithDefaultsDisabled())
	if err == nil {
		return client, nil
	}
	for _, offered := range card.SupportedInterfaces {
		at, badURL := url.Parse(offered.URL)
		rest := offered.ProtocolBinding == a2a.TransportProtocolHTTPJSON
		if badURL == nil && strings.HasPrefix(strings.TrimPrefix(string(offered.ProtocolVersion), "v"), "0.") && (rest || offered.ProtocolBinding == a2a.TransportProtocolJSONRPC) {
			return &legacyClient{web: web, url: at, rest: rest, streams: card.Capabilities.Streaming}, nil
		}
	}
	return nil, err
}

// A cardFile is what we use of a card of either version.
type cardFile struct {
	Name, Description   string
	Capabilities        struct{ Streaming bool }
	SupportedInterfaces []*a2a.AgentInterface
	// Version 0.3 has these instead of SupportedInterfaces.
	URL                  string
	ProtocolVersion      a2a.ProtocolVersion
	PreferredTransport   a2a.TransportProtocol
	AdditionalInterfaces []struct {
		URL       string
		Transport a2a.TransportProtocol
	}
}

func (f cardFile) interfaces() []*a2a.AgentInterface {
	if len(f.SupportedInterfaces) > 0 {
		return f.SupportedInterfaces
	}
	var all []*a2a.AgentInterface
	version := cmp.Or(f.ProtocolVersion, legacyVersion)
	switch {
	case f.URL != "" && f.PreferredTransport != "":
		all = append(all, &a2a.AgentInterface{URL: f.URL, ProtocolBinding: f.PreferredTransport, ProtocolVersion: version})
	case f.URL != "":
		all = append(all, &a2a.AgentInterface{URL: f.URL, ProtocolBinding: a2a.TransportProtocolJSONRPC, ProtocolVersion: legacyVersion})
	}
	for _, other := range f.AdditionalInterfaces {
		all = append(all, &a2a.AgentInterface{URL: other.URL, ProtocolBinding: other.Transport, ProtocolVersion: version})
	}
	return all
}

// parseCard keeps only the path of each address in the card. Cards often name a host that works
// only where they were made, and prompts must go to no server but the one that the user chose.
func parseCard(raw []byte, target string) (*a2a.AgentCard, error) {
	var file cardFile
	if err := json.Unmarshal(raw, &file); err != nil {
		return nil, err
	}
	card := &a2a.AgentCard{Name: file.Name, Description: file.Description, SupportedInterfaces: file.interfaces()}
	card.Capabilities.Streaming = file.Capabilities.Streaming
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
		if refusal.Status == http.StatusNotFound && json.Valid([]byte(refusal.Body)) && noTaskWords().MatchString(refusal.Body) {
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
var noTaskWords = pattern.Lazy(`(?i)task[^"]*not[ _-]?found|-32001`)

var errForgotten = &agent.Failure{Cause: agent.Cut, Text: "The agent no longer has this task. It may have restarted."}
