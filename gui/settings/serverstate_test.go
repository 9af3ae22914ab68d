package settings

import (
	"fmt"
	"strings"
	"testing"

	"agentdesk/agent/tools/oauth/oauthtest"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

func TestLogInToAServerAndSeeItsState(t *testing.T) {
	remote := oauthtest.New(t)
	b := newBench(t, fmt.Sprintf("[[mcp_servers]]\nname = 'private'\nurl = %q\n", remote.URL))
	b.d.Open()
	b.Click("MCP servers")
	b.See("Not started")
	b.Click("Test")
	b.See("Needs a login")
	b.Fits("server-needs-login", "Log in…", "Details")
	b.Click("Log in…")
	b.See("/authorize?")
	b.Fits("server-login", "Open the address", "Cancel")
	for _, text := range kittest.All[*kit.Text](b.Desk) {
		if strings.Contains(text.Text, "/authorize?") {
			oauthtest.Visit(t, text.Text)
		}
	}
	b.See("Ready · logged in · 1 tool")
	b.Click("Details")
	b.Until("the details", func() bool { return b.Button("Log out") != nil })
	b.Fits("server-details", "Log out", "Refresh")
	b.Click("Log out")
	b.See("Needs a login")
}
