//go:build unix

package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/tools/oauth/oauthtest"
	"agentdesk/storage/folders"
)

func newHomeWith(t *testing.T, settings string) *home {
	h := newHome(t)
	h.env = append(h.env, "XDG_CONFIG_HOME="+h.dir)
	h.must(folders.WriteFile(filepath.Join(h.dir, "agentdesk", "settings.toml"), []byte(settings)))
	return h
}

// expect runs a command, whose two outputs have to match a pattern.
func (h *home) expect(wantStatus int, pattern string, args ...string) {
	h.t.Helper()
	stdout, stderr, status := h.run("y\n", args...)
	if status != wantStatus || !regexp.MustCompile(pattern).MatchString(stdout+stderr) {
		h.t.Errorf("%q gives status %d, and nothing like %s:\n%s%s", args, status, pattern, stdout, stderr)
	}
}

func TestMCPServersAreListedTestedAndSwitched(t *testing.T) {
	shop := mcp.NewServer(&mcp.Implementation{Name: "shop"}, &mcp.ServerOptions{Instructions: "Be brief.\nLog:\x1b[2J"})
	mcp.AddTool(shop, &mcp.Tool{Name: "stock", Description: "Counts the stock\nat length"},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "41 jars"}}}, nil, nil
		})
	var requests atomic.Int32
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server {
		requests.Add(1)
		return shop
	}, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	h := newHomeWith(t, fmt.Sprintf(`
		agents = [{name = 'coder', address = %q}]
		mcp_servers = [
			{name = 'shop', url = %q},
			{name = 'broken', command = '/bin/sh', args = ['-c', 'echo no licence >&2'] },
			{name = 'parked', command = 'absent', off = true},
		]`, "acp:"+acptest.Target(t, acptest.Options{}), server.URL))

	h.expect(0, `^shop +Not started\nbroken +Not started\nparked +Switched off\n$`, "mcp")
	if requests.Load() > 0 {
		t.Error("the list started a server")
	}
	h.expect(0, `Tools:\n  \S*stock: Counts the stock\nInstructions for models:\n  Be brief.\n  Log:⟦U\+001B⟧`, "mcp", "test", "shop")
	h.expect(1, `Log:\n  no licence`, "mcp", "test", "broken")
	h.expect(0, `shop +(Ready|Connected)\nbroken +Not working`, "mcp")
	h.expect(1, `"parked" is switched off`, "mcp", "test", "parked")
	h.expect(1, `no MCP server named "other"`, "mcp", "test", "other")

	h.expect(1, `no MCP server named "other"`, "ask", "--mcp", "other", "hello")
	h.expect(0, `41 jars`, "ask", "--mcp", "shop", "call shop__stock {}")
	id := h.newest().ID
	if stdout, stderr, _ := h.run("y\n", "ask", "--conversation", id, "--no-mcp", "shop", "call shop__stock {}"); strings.Contains(stdout+stderr, "41 jars") {
		t.Errorf("a server that was switched off answered:\n%s%s", stdout, stderr)
	}
}

func TestMCPLoginPrintsItsAddressAndNoToken(t *testing.T) {
	h := newHomeWith(t, fmt.Sprintf("mcp_servers = [{name = 'private', url = %q}]", oauthtest.New(t).URL))
	h.expect(1, `(?i)log ?in`, "mcp", "test", "private")
	h.expect(0, `private +Needs a login`, "mcp")

	login := h.start("mcp", "login", "private")
	login.says("/authorize")
	oauthtest.Visit(t, regexp.MustCompile(`http://\S+`).FindString(login.stderr.String()))
	if status, said := login.wait(), login.stderr.String()+login.stdout.String(); status != 0 || !strings.Contains(said, "Logged in.") || strings.Contains(said, oauthtest.Marker) {
		t.Errorf("the login gives status %d:\n%s", status, said)
	}
	h.expect(0, `Logged out`, "mcp", "logout", "private")
	h.expect(1, `(?i)log ?in`, "mcp", "test", "private")
}
