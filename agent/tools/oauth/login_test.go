package oauth

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/tools/oauth/oauthtest"
)

func TestOnlyTheAnswerToOurOwnLoginCounts(t *testing.T) {
	server := agent.ServerAccess{URL: oauthtest.New(t).URL, Login: agent.Login{ClientID: "registered", Scopes: []string{"read"}}}
	_, err := LogIn(t.Context(), server, func(address string) {
		login, _ := url.Parse(address)
		asked := login.Query()
		if asked.Get("client_id") != "registered" || asked.Get("scope") != "read" {
			t.Errorf("the address is %s", address)
		}
		stale, err := http.Get(asked.Get("redirect_uri") + "?code=code&state=earlier")
		if err != nil || stale.Body.Close() != nil || stale.StatusCode != http.StatusBadRequest {
			t.Errorf("the page of an earlier login got %v, %v", stale, err)
		}
		oauthtest.Visit(t, asked.Get("redirect_uri")+"?error=access_denied&state="+asked.Get("state"))
	})
	if err == nil || !strings.Contains(err.Error(), "refused: access_denied") {
		t.Errorf("a login that the user refused gave %v", err)
	}
}

func TestTheCodeIsNotRedirectedToAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server got the code %q", r.FormValue("code"))
	}))
	defer other.Close()
	server := oauthtest.New(t)
	server.TokensMovedTo = other.URL
	_, err := LogIn(t.Context(), agent.ServerAccess{URL: server.URL}, func(address string) { oauthtest.Visit(t, address) })
	if err == nil || !strings.Contains(err.Error(), "307") {
		t.Errorf("the login gave %v", err)
	}
}
