// Package oauthtest is an MCP server behind an OAuth login, for tests. Its refresh tokens work once each.
package oauthtest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// Marker starts each token.
const Marker = "dummy-token-"

// A Server has one tool, whoami, which gives back the Authorization header.
type Server struct {
	URL    string
	issuer string
	// TokensMovedTo, if set before a login, is where requests for tokens are redirected.
	TokensMovedTo string

	mu              sync.Mutex
	challenge       string
	access, refresh string
	renewals        int
}

// New starts the MCP server, and on another port the one that logs people in.
func New(t testing.TB) *Server {
	s := &Server{}
	logins := http.NewServeMux()
	issuer := httptest.NewServer(logins)
	t.Cleanup(issuer.Close)
	s.issuer = issuer.URL
	logins.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, oauthex.AuthServerMeta{Issuer: s.issuer, AuthorizationEndpoint: s.issuer + "/authorize", TokenEndpoint: s.issuer + "/token",
			RegistrationEndpoint: s.issuer + "/register", ResponseTypesSupported: []string{"code"}, CodeChallengeMethodsSupported: []string{"S256"}})
	})
	logins.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, json.RawMessage(`{"client_id":"client","token_endpoint_auth_method":"none"}`))
	})
	logins.HandleFunc("/authorize", s.authorize)
	logins.HandleFunc("/token", s.token)

	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/mcp"
	routes.Handle("/about", auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{Resource: s.URL, AuthorizationServers: []string{s.issuer}}))
	tools := mcp.NewServer(&mcp.Implementation{Name: "private"}, nil)
	tools.AddTool(&mcp.Tool{Name: "whoami", Description: "Says who is logged in", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.Extra.Header.Get("Authorization")}}}, nil
		})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true})
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if s.admits(r) {
			handler.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", server.URL+"/about"))
		w.WriteHeader(http.StatusUnauthorized)
	})
	return s
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func (s *Server) admits(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.access != "" && r.Header.Get("Authorization") == "Bearer "+s.access
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.challenge = r.FormValue("code_challenge")
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {"code"}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.TokensMovedTo != "":
		http.Redirect(w, r, s.TokensMovedTo, http.StatusTemporaryRedirect)
		return
	case s.refresh != "" && r.FormValue("refresh_token") == s.refresh:
		s.renewals++
	case oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != s.challenge:
		reply(w, http.StatusBadRequest, json.RawMessage(`{"error":"invalid_grant"}`))
		return
	}
	// The access token is as long as a signed one, which some keyrings cannot hold in one piece.
	s.access, s.refresh = Marker+strings.Repeat(rand.Text(), 100), Marker+rand.Text()
	reply(w, http.StatusOK, oauth2.Token{AccessToken: s.access, RefreshToken: s.refresh, TokenType: "Bearer", ExpiresIn: 3600})
}

// Expire refuses the access token from now on.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.access = ""
}

// Revoke refuses both tokens from now on.
func (s *Server) Revoke() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.access, s.refresh = "", ""
}

// Renewals counts the refresh tokens that were used.
func (s *Server) Renewals() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.renewals
}

// Visit does what a browser does with a login address.
func Visit(t testing.TB, address string) {
	response, err := http.Get(address)
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("the browser got %s", response.Status)
	}
}
