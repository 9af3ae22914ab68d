package tools

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/oauth2"

	"agentdesk/agent"
)

// A TokenFunc gives the access token of the user's login to a server, or "" if there is no login. It
// renews a token that has expired or is the refused one.
type TokenFunc func(ctx context.Context, server agent.Server, refused string) (string, error)

// loginNeeded is the failure of a server that takes no token that we have.
type loginNeeded struct{ server string }

func (e loginNeeded) Error() string {
	name := e.server
	if unsafeInName().MatchString(name) { // the line may be pasted into a shell
		name = "SERVER"
	}
	return "it needs a login (401 Unauthorized). Log in under MCP servers in the settings, or run: agentdesk mcp login " + name
}

// A bearer is the SDK's auth.OAuthHandler for one server. It sends the token of a login that the user has
// made, and never starts one.
type bearer struct {
	server agent.Server
	token  TokenFunc
	record *record

	mu sync.Mutex
	// wanted says that the server has asked for a token. Until then the keyring is left alone.
	wanted bool
	last   string
}

// TokenSource asks for the token each time, so that a logout takes effect at once. If nobody can be
// asked, as when the window has closed, the last one serves for as long as the server takes it.
func (b *bearer) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.wanted {
		_ = b.fetch(ctx, "") // a refusal leads to Authorize, which reports the failure
	}
	if b.last == "" {
		return nil, nil
	}
	return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: b.last}), nil
}

// Authorize is called after a refusal. The SDK sends the request once more if it returns nil.
func (b *bearer) Authorize(ctx context.Context, request *http.Request, refusal *http.Response) error {
	defer refusal.Body.Close()
	if refusal.StatusCode != http.StatusUnauthorized {
		return fmt.Errorf("it answers %s", refusal.Status)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wanted = true
	refused := ""
	if sent := request.Header.Get("Authorization"); sent == "Bearer "+b.last {
		refused = b.last
	}
	if err := b.fetch(ctx, refused); err != nil {
		return fmt.Errorf("its login cannot be used: %w", err)
	}
	if b.last == "" || b.last == refused {
		return loginNeeded{b.server.Name}
	}
	return nil
}

// fetch updates last. b.mu is held.
func (b *bearer) fetch(ctx context.Context, refused string) error {
	if b.token == nil {
		return nil
	}
	token, err := b.token(ctx, b.server, refused)
	if err != nil {
		return err
	}
	b.last = token
	b.record.addSecrets(token)
	b.record.update(func(s *agent.ServerState) { s.LoggedIn = token != "" })
	return nil
}

// withoutWrapping drops the SDK's account of the request around a need to log in.
func withoutWrapping(err error) error {
	if needed, ok := errors.AsType[loginNeeded](err); ok {
		return needed
	}
	return err
}
