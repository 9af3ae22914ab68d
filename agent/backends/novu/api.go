package novu

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const requestTimeout = 30 * time.Second

// An api is the HTTP side, signed in as the subscriber. It is safe for concurrent use.
type api struct {
	account
	anonymous *wire.HTTP

	mu      sync.Mutex
	current *session
}

// A session is one token, and a client that sends it.
type session struct {
	token string
	http  *wire.HTTP
}

func newAPI(a account) (*api, error) {
	anonymous, err := wire.NewHTTP(a.base, a.with(""))
	return &api{account: a, anonymous: anonymous}, err
}

// with is the access that a token gives. Even before there is one it counts as having a secret, so
// that none is fetched unencrypted.
func (a account) with(token string) agent.Access {
	access := a.access
	access.Secrets = append(slices.Clone(access.Secrets), a.subscriberHash, a.agentHash, token)
	access.Header = http.Header{"Novu-Api-Version": {"2024-06-26"}}
	maps.Copy(access.Header, a.access.Header)
	if token != "" {
		access.Header.Set("Authorization", "Bearer "+token)
	}
	return access
}

func (a *api) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.anonymous.Close()
	if a.current != nil {
		a.current.http.Close()
	}
}

// signIn returns the session, which it renews if that is the stale one.
func (a *api) signIn(ctx context.Context, stale *session) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.current != stale && a.current != nil {
		return a.current, nil
	}
	var body struct {
		App        string `json:"applicationIdentifier"`
		Hash       string `json:"subscriberHash,omitempty"`
		Subscriber struct {
			ID string `json:"subscriberId"`
		} `json:"subscriber"`
	}
	body.App, body.Hash, body.Subscriber.ID = a.app, a.subscriberHash, a.subscriber
	var answer struct{ Data struct{ Token string } }
	if err := exchange(ctx, a.anonymous, "inbox/session", nil, body, &answer); err != nil {
		return nil, explain(err, map[int]string{
			http.StatusBadRequest: "Novu refused to sign in. Check the application's identifier and the subscriberHash.",
			http.StatusNotFound:   "The application has no active in-app integration, or this is not Novu's API.",
		})
	}
	if answer.Data.Token == "" {
		return nil, agent.Failf(agent.Transport, "The server gave no token. Check that the address is Novu's API.")
	}
	client, err := wire.NewHTTP(a.base, a.with(answer.Data.Token))
	if err != nil {
		return nil, err
	}
	if a.current != nil {
		a.current.http.Close()
	}
	a.current = &session{answer.Data.Token, client}
	return a.current, nil
}

// signedIn tries once more with a new token if the server refuses the one that it has.
func (a *api) signedIn(ctx context.Context, try func(*session) error) (err error) {
	var s *session
	for range 2 {
		if s, err = a.signIn(ctx, s); err != nil {
			return err
		}
		err = try(s)
		if wire.Status(err) != http.StatusUnauthorized {
			break
		}
	}
	return err
}

// exchange posts body, or gets if that is nil.
func exchange(ctx context.Context, server *wire.HTTP, path string, query url.Values, body, result any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := server.NewRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	request.URL.RawQuery = query.Encode()
	return server.JSON(request, result)
}

func (a *api) call(ctx context.Context, path string, query url.Values, body, result any) error {
	err := a.signedIn(ctx, func(s *session) error {
		return exchange(ctx, s.http, a.prefix+"/conversations"+path, query, body, result)
	})
	return explain(err, map[int]string{
		http.StatusBadRequest:         "Novu refused the request. Check that the agent is active and linked to chat, and its agentHash.",
		http.StatusUnauthorized:       "Novu refused a token that it had just given. Check the subscriber and the subscriberHash.",
		http.StatusPaymentRequired:    "Novu wants payment for this.",
		http.StatusNotFound:           "Novu has no such conversation for this subscriber, or chat is not enabled for the account.",
		http.StatusConflict:           "Novu is still working on the same message. Try again in a moment.",
		http.StatusServiceUnavailable: "Novu cannot take messages just now. Try again in a moment.",
	})
}

// A refusal is a status in our words, which can still be told by its number.
type refusal struct{ failure, status error }

func (r refusal) Error() string   { return r.failure.Error() }
func (r refusal) Unwrap() []error { return []error{r.failure, r.status} }

func explain(err error, meanings map[int]string) error {
	status, ok := errors.AsType[*wire.StatusError](err)
	if _, worded := errors.AsType[refusal](err); !ok || worded || meanings[status.Status] == "" {
		return err
	}
	var body struct{ Reason, Message string }
	_ = json.Unmarshal([]byte(status.Body), &body) // a gateway's page has neither
	cause, meaning := agent.Setup, meanings[status.Status]
	switch {
	case status.Status == http.StatusPaymentRequired && slices.Contains([]string{"agents", "channels", "conversations"}, body.Reason):
		cause, meaning = agent.Limit, "The Novu plan's limit on "+body.Reason+" is reached."
	case status.Status == http.StatusConflict || status.Status == http.StatusServiceUnavailable:
		cause = agent.Transport
	}
	said := cmp.Or(wire.Excerpt(body.Message, nil), http.StatusText(status.Status))
	return refusal{agent.Failf(cause, "%s (HTTP %d: %s)", meaning, status.Status, said), status}
}

// A submission is a message, or an action on a request or a card.
type submission struct {
	Agent        string `json:"agentId"`
	AgentHash    string `json:"agentHash,omitempty"`
	Conversation string `json:"conversationIdentifier,omitempty"`

	Text    string `json:"text,omitempty"`
	Message string `json:"messageId,omitempty"`

	Action string `json:"actionId,omitempty"`
	Source string `json:"sourceMessageId,omitempty"`
	Value  string `json:"value,omitempty"`
	Key    string `json:"idempotencyKey,omitempty"`
}

type receipt struct{ Identifier, MessageID string }

// submit gives an action a key of its content, so that the server takes a repeat for the same one.
func (a *api) submit(ctx context.Context, s submission) (receipt, error) {
	s.Agent, s.AgentHash = a.agent, a.agentHash
	if s.Action != "" {
		s.Key = idOf("idem_", s.Conversation, s.Action, s.Source, s.Value)
	}
	var answer struct{ Data receipt }
	err := a.call(ctx, "", nil, s, &answer)
	if err == nil && answer.Data.Identifier == "" {
		err = agent.Failf(agent.Transport, "The server named no conversation. Check that the address is Novu's API.")
	}
	return answer.Data, err
}

// idOf makes an id of the one form that the server takes.
func idOf(prefix string, content ...string) string {
	const alphabet, length = "0123456789abcdefghijklmnopqrstuvwxyz", 12
	sum := sha256.Sum256([]byte(strings.Join(content, "\x00")))
	for i, b := range sum {
		sum[i] = alphabet[int(b)%len(alphabet)]
	}
	return prefix + string(sum[:length])
}

// page fetches the history before a cursor, or its newest page for "". older is "" at the beginning.
func (a *api) page(ctx context.Context, conversation, before string) (envelopes []*envelope, older string, err error) {
	query := url.Values{"limit": {"100"}}
	if before != "" {
		query.Set("before", before)
	}
	var answer struct {
		Data struct {
			Events      []json.RawMessage
			OlderCursor string
		}
	}
	if err := a.call(ctx, "/"+url.PathEscape(conversation)+"/events", query, nil, &answer); err != nil {
		return nil, "", err
	}
	for _, raw := range answer.Data.Events {
		if e, err := decodeEnvelope(raw); err == nil {
			envelopes = append(envelopes, e)
		}
	}
	return envelopes, answer.Data.OlderCursor, nil
}

// A listed conversation is one as the server describes it.
type listed struct {
	Identifier, Title, Status, AgentIdentifier string
	LastActivityAt                             time.Time
}

func (l listed) resolved() bool { return l.Status == "resolved" }
