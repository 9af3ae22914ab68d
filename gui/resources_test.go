package gui

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/host/hosttest"
)

func TestAResourceOfAnMCPServerIsCompletedAndSent(t *testing.T) {
	notes := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	notes.AddResource(&mcp.Resource{Name: "plan", URI: "notes://plan.md"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "Make marmalade."}}}, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return notes }, nil))
	t.Cleanup(server.Close)
	service := modeltest.Start(t, modeltest.Options{Models: []string{"small"}})
	paths := home(t, fmt.Sprintf(`no_titles = true
		agents = [{name = 'near', address = %q, servers = ['notes']}]
		mcp_servers = [{name = 'notes', url = %q}]`, service.Address(), server.URL))
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: paths, Protocols: agent.Protocols{model.OpenAI(), demo.Protocol()}}), "")
	s.ui.Until("the start screen", s.chat.Starting)
	s.settle()

	s.write("Follow @plan")
	s.see("plan.md")
	s.enter()
	s.ui.Until("the completion", func() bool { return s.typed() == "Follow @notes:notes://plan.md " })
	s.send("now")
	if body := service.Requests()[0].Body; !strings.Contains(body, "Make marmalade.") {
		t.Errorf("the model was sent %s", body)
	}
}
