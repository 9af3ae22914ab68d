package acp

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

// bridgeName is what the agent knows our MCP server by.
const bridgeName = "agentdesk"

// keepWaiting is how often a slow call tells the agent that it is alive. Agents give up on
// a silent call after about a minute, which a person can easily take.
const keepWaiting = 10 * time.Second

// A bridge serves the user's tools to one agent, as an MCP server on loopback that takes
// only the token which that agent was given.
type bridge struct {
	tools   []string
	mcp     *mcp.Server
	http    *http.Server
	serving sync.WaitGroup
}

// offerTools starts the bridge, if there are tools and the agent can reach them.
func (p *program) offerTools(ctx context.Context) ([]sdk.McpServer, error) {
	none := []sdk.McpServer{}
	if p.config.Tools == nil || !p.hello.AgentCapabilities.McpCapabilities.Http {
		return none, nil
	}
	specs, err := p.config.Tools.List(ctx)
	if err != nil {
		p.note("Some tools are missing: " + wire.Excerpt(err.Error(), p.process.Secrets))
	}
	if len(specs) == 0 {
		return none, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, agent.Failf(agent.Setup, "The tools cannot be offered to the agent: %v.", err)
	}
	b := &bridge{mcp: mcp.NewServer(&mcp.Implementation{Name: bridgeName, Version: "1"}, &mcp.ServerOptions{Instructions: tools.System("", specs)})}
	for _, spec := range specs {
		if tools.ParseArguments(spec.Schema).Text("type") != "object" { // on which the SDK would panic
			spec.Schema = json.RawMessage(`{"type":"object"}`)
		}
		b.mcp.AddTool(&mcp.Tool{Name: spec.Name, Description: spec.Description, InputSchema: spec.Schema}, p.callTool)
		b.tools = append(b.tools, spec.Name)
	}
	bearer := "Bearer " + rand.Text()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return b.mcp }, nil)
	b.http = &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(bearer)) != 1 {
			http.Error(w, "this server is for one agent only", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	})}
	b.serving.Go(func() { _ = b.http.Serve(listener) }) // it ends with close
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bridge = b
	return []sdk.McpServer{{Http: &sdk.McpServerHttpInline{Type: "http", Name: bridgeName, Url: "http://" + listener.Addr().String() + "/mcp",
		Headers: []sdk.HttpHeader{{Name: "Authorization", Value: bearer}}}}}, nil
}

func (b *bridge) close() {
	_ = b.http.Close()
	for session := range b.mcp.Sessions() {
		_ = session.Close()
	}
	b.serving.Wait()
}

// isBridged reports whether the agent asks leave for a tool of ours, which asks for itself.
// It goes by names that the agent makes, never by text that its model wrote.
func (p *program) isBridged(c *call) bool {
	return p.bridge != nil && p.dialect.bridged != nil &&
		slices.ContainsFunc(p.bridge.tools, func(tool string) bool { return p.dialect.bridged(c, tool) })
}

// claim returns the ID of the agent's own entry for a call, so that the transcript has one
// entry and not two, and the context that ends with a Stop.
func (p *program) claim(tool string) (id string, live context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var matches []*call
	for _, c := range p.calls {
		if p.dialect.bridged != nil && !c.claimed && !c.over() && c.prompt == p.prompts && p.dialect.bridged(c, tool) {
			matches = append(matches, c)
		}
	}
	if len(matches) != 1 {
		return rand.Text(), p.requests.ctx
	}
	matches[0].claimed = true
	return matches[0].ID, p.requests.ctx
}

func (p *program) callTool(agentWaits context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	id, live := p.claim(r.Params.Name)
	ctx, cancel := context.WithCancelCause(live)
	var ticking sync.WaitGroup
	defer ticking.Wait()
	defer cancel(nil)
	defer context.AfterFunc(agentWaits, func() { cancel(approvals.ErrWithdrawn) })()
	if token := r.Params.GetProgressToken(); token != nil {
		ticking.Go(func() {
			for n := 1.0; wire.Pause(ctx, keepWaiting) == nil; n++ {
				_ = r.Session.NotifyProgress(agentWaits, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: n})
			}
		})
	}
	var result mcp.CallToolResult
	value, err := p.config.Tools.Call(ctx, agent.ToolCall{ID: id, Name: r.Params.Name, Args: r.Params.Arguments})
	if err != nil {
		result.SetError(err)
	} else if tools.ParseArguments(value)["content"] == nil || json.Unmarshal(value, &result) != nil {
		text := string(value) // not a server's own result, which goes on as it is
		decode(value, &text)
		result.Content = []mcp.Content{&mcp.TextContent{Text: text}}
	}
	return &result, nil
}
