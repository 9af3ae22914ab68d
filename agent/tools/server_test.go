package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/mention"
	"agentdesk/approvals"
)

func TestARuleOnAPrefixCoversAShellToolWhereItRuns(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no rule on a prefix covers a shell there")
	}
	project, _ := filepath.EvalSymlinks(t.TempDir())
	elsewhere, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.Mkdir(filepath.Join(project, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	local := func(folder string) agent.ServerAccess {
		server := overStdio(t)
		server.Command, _ = filepath.Abs(server.Command)
		server.Folder = folder
		return server
	}
	remote := overHTTP(t)
	for name, c := range map[string]struct {
		server  agent.ServerAccess
		named   string // the server that the rule names
		covered bool
		runsIn  string
	}{
		"a program":                         {server: local(""), covered: true, runsIn: project},
		"a program in the project":          {server: local("sub"), covered: true, runsIn: filepath.Join(project, "sub")},
		"a program in the placeholder":      {server: local("${workspaceFolder}/sub"), covered: true, runsIn: filepath.Join(project, "sub")},
		"a program outside the project":     {server: local(elsewhere), runsIn: elsewhere},
		"a program in the home folder":      {server: local("~"), runsIn: elsewhere},
		"over HTTP":                         {server: remote},
		"over HTTP, and named":              {server: remote, named: remote.Identity(), covered: true},
		"over HTTP, with another one named": {server: remote, named: agent.Server{Name: "s", URL: "https://example.com"}.Identity()},
	} {
		b := newBench(t, Options{Servers: []agent.ServerAccess{c.server}, Folder: project, Environ: []string{"HOME=" + elsewhere}})
		asked, outcome := b.start(t.Context(), "s__shell", `{"command":"go test ./..."}`, yes(""))
		if got, _ := readResult(t.Context(), "id", []byte(outcome())); c.runsIn != "" && got != c.runsIn {
			t.Errorf("%s ran in %s", name, got)
		}
		rule := approvals.Rule{Allow: true, Project: project, Server: c.named, Kind: approvals.CommandRule, Words: []string{"go", "test"}}
		d, _ := approvals.Examine(asked[0], approvals.Origin{Folder: project, Tree: project, Project: project}).Decide([]approvals.Rule{rule})
		if d.Approved != c.covered {
			t.Errorf("%s: the rule's decision is %+v", name, d)
		}
	}
}

func TestAPastedServerKeepsItsFolderAndClient(t *testing.T) {
	servers, err := ParseServers(`"a": {"command": "x", "cwd": "~/notes", "oauth": false},
		"b": {"url": "https://example.com", "oauth": {"clientId": "me", "callbackPort": 8123}}`)
	if err != nil || servers[0].Folder != "~/notes" || servers[1].Login.ClientID != "me" || servers[1].Login.Port != 8123 {
		t.Errorf("got %+v, %v", servers, err)
	}
}

func TestTheMonitorHasAServersStateAndLog(t *testing.T) {
	server, monitor := overStdio(t), &Monitor{}
	state := func() agent.ServerState { return monitor.States()[server.Identity()] }
	b := newBench(t, Options{Servers: []agent.ServerAccess{server}, Monitor: monitor})
	if got := state().Summary(); got != "Not started" {
		t.Errorf("at first it is %s", got)
	}
	b.expect("s__crash", "{}", "exit status 3", yes(""))
	agenttest.Eventually(t, "the crash", func() bool { return state().Summary() == "Not working" })
	b.expect("s__echo", "{}", "{}", yes(""))
	if s := state(); s.Summary() != "Connected" || len(s.Tools) != 6 || !strings.Contains(s.Log, "lost [secret]") {
		t.Errorf("after a restart it is %+v", s)
	}
	b.Close()
	if got := state().Summary(); got != "Ready" {
		t.Errorf("at last it is %s", got)
	}
}

func TestAQuestionThatOpensAnAddress(t *testing.T) {
	s := mcp.NewServer(&mcp.Implementation{Name: "sample"}, nil)
	text := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	schema := json.RawMessage(`{"type":"object"}`)
	s.AddTool(&mcp.Tool{Name: "ask", InputSchema: schema}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
			return text(answer.Action), nil
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{
			"q": &mcp.ElicitParams{Mode: "url", Message: "Pay.", URL: ParseArguments(r.Params.Arguments).Text("to")}}}, nil
	})
	var paid atomic.Bool
	s.AddTool(&mcp.Tool{Name: "refuse", InputSchema: schema}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if paid.Swap(true) {
			return text("bought"), nil
		}
		return nil, mcp.URLElicitationRequiredError([]*mcp.ElicitParams{{Mode: "url", Message: "Pay.", URL: "https://example.com/pay", ElicitationID: "1"}})
	})
	b, no := newBench(t, Options{Servers: []agent.ServerAccess{serve(t, s)}}), approvals.Decision{By: approvals.ByUser}

	r := b.expect("s__ask", `{"to":"https://example.com/pay"}`, "accept", yes(""), yes(""))[1]
	if r.Kind != approvals.Address || r.URL != "https://example.com/pay" || r.Title != "Pay." || r.Ruled() {
		t.Errorf("the request is %+v", r)
	}
	b.expect("s__ask", `{"to":"https://example.com/pay"}`, "decline", yes(""), no)
	b.expect("s__ask", `{"to":"file:///notes.txt"}`, "not a plain http or https", yes(""))
	b.expect("s__refuse", "{}", "the user did not", yes(""), no)
	paid.Store(false)
	b.expect("s__refuse", "{}", "bought", yes(""), yes(""), yes(""))
}

func TestResourcesAreListedAndRead(t *testing.T) {
	s := mcp.NewServer(&mcp.Implementation{Name: "sample"}, nil)
	s.AddResource(&mcp.Resource{Name: "plan", URI: "notes://plan.md"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "The key is hunter2."}}}, nil
	})
	server := serve(t, s)
	server.Name, server.Access.Secrets = "my notes", agent.Secrets{"hunter2"}
	b := newBench(t, Options{Servers: []agent.ServerAccess{server}})
	if got := fmt.Sprint(b.Resources(t.Context())); got != "[my-notes:notes://plan.md]" {
		t.Errorf("the resources are %s", got)
	}
	for prompt, want := range map[string]string{
		"See (@my-notes:notes://plan.md).": "The key is [secret].",
		"@my-notes:notes://other.md":       `the MCP server "my notes" cannot give notes://other.md`,
		"@nobody:notes://plan.md":          "no file",
	} {
		files, err := b.ReadResource(t.Context(), mention.Resources(prompt)[0], agent.Abilities{})
		got := "no file"
		if err != nil {
			got = err.Error()
		} else if files != nil {
			got = string(files[0].Data)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %s", prompt, got)
		}
	}
}
