// Package oauth logs the user in to an MCP server, and renews that login. It runs in a face, which has the
// user's browser and keyring.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const (
	// loginTime is how long the user has for the part in the browser.
	loginTime = 10 * time.Minute
	// requestTime bounds each request to the server and to the one that logs people in for it.
	requestTime = 30 * time.Second
)

// A Grant is a login: its tokens, and what is needed to renew them. All of it is secret.
type Grant struct {
	Client oauth2.Config
	Token  oauth2.Token
}

// LogIn has the user log in at the address that it gives to show, and waits for the browser to come back.
func LogIn(ctx context.Context, server agent.ServerAccess, show func(address string)) (Grant, error) {
	if server.URL == "" {
		return Grant{}, errors.New("it is a program, and only a server with an address has a login")
	}
	if server.Access.Header.Get("Authorization") != "" {
		return Grant{}, errors.New("it has an Authorization header, which takes the place of a login")
	}
	// With a secret, even an empty one, wire refuses an address to which tokens would travel unencrypted.
	server.Access.Secrets = append(agent.Secrets{""}, server.Access.Secrets...)
	transport, err := wire.NewHTTP(server.URL, server.Access)
	if err != nil {
		return Grant{}, err
	}
	defer transport.Close()
	back, err := listen(server.Login.Port, show)
	if err != nil {
		return Grant{}, err
	}
	defer back.close()

	ctx, cancel := context.WithTimeout(ctx, loginTime)
	defer cancel()
	grant, err := authorize(ctx, server.Server, transport, back)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return grant, fmt.Errorf("the login was not finished within %.0f minutes", loginTime.Minutes())
	case err != nil:
		return grant, errors.New(wire.Excerpt(err.Error(), server.Access.Secrets))
	}
	return grant, nil
}

func authorize(ctx context.Context, server agent.Server, transport *wire.HTTP, back *callback) (grant Grant, err error) {
	web := transport.Client()
	web.Timeout = requestTime
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: back.address, AuthorizationCodeFetcher: back.await,
		Client:              web,
		RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			grant = Grant{*client, *token}
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if id := server.Login.ClientID; id != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: id}
	} else {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "AgentDesk", RedirectURIs: []string{back.address}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}}}
	}
	if scopes := server.Login.Scopes; len(scopes) > 0 {
		config.ScopeFilter = func([]string) []string { return scopes }
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return grant, err
	}
	request, refusal, err := challenge(ctx, transport) //nolint:bodyclose // Authorize does
	if err != nil {
		return grant, err
	}
	err = handler.Authorize(ctx, request, refusal)
	return grant, err
}

// challenge gets the refusal that says where to log in. A server that refuses only its tools' calls gives
// none, and the SDK then looks in the usual places.
func challenge(ctx context.Context, transport *wire.HTTP) (*http.Request, *http.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	request, err := transport.NewRequest(ctx, http.MethodPost, "", map[string]string{"jsonrpc": "2.0", "id": "login", "method": "ping"})
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := transport.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	return request, &http.Response{StatusCode: http.StatusUnauthorized, Header: response.Header, Body: http.NoBody}, nil
}

// ErrEnded says that a login cannot be renewed, so that the user must log in again.
var ErrEnded = errors.New("the login has ended")

// Renewed exchanges the refresh token for new tokens. It reaches only the server that issued them.
func (g Grant) Renewed(ctx context.Context, network *agent.Network) (Grant, error) {
	if g.Token.RefreshToken == "" {
		return g, ErrEnded
	}
	secrets := agent.Secrets{g.Token.RefreshToken, g.Token.AccessToken, g.Client.ClientSecret}
	transport, err := wire.NewHTTP(g.Client.Endpoint.TokenURL, agent.Access{Secrets: secrets, Network: network})
	if err != nil {
		return g, err
	}
	defer transport.Close()
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, transport.Client()), requestTime)
	defer cancel()
	token, err := g.Client.TokenSource(ctx, &oauth2.Token{RefreshToken: g.Token.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if refusal.ErrorCode == "invalid_grant" || refusal.ErrorCode == "invalid_client" {
			return g, ErrEnded
		}
		return g, fmt.Errorf("its renewal was answered with HTTP %d", refusal.Response.StatusCode) // the body may hold a token
	}
	if err != nil {
		return g, fmt.Errorf("its renewal failed: %s", wire.Excerpt(err.Error(), secrets))
	}
	g.Token = *token
	return g, nil
}
