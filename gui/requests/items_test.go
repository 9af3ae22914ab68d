package requests

import (
	"testing"

	"agentdesk/approvals"
)

func TestAServersQuestionIsNotTheAgents(t *testing.T) {
	for tool, want := range map[string]string{"mcp:shop": "The server says: Log in", "mcp:shop/pay": "The agent says: Log in"} {
		if got := agentTitleItem(approvals.Request{Tool: tool, Title: "Log in"}).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyAToolIsCalledATool(t *testing.T) {
	for want, r := range map[string]approvals.Request{
		"":                      {Tool: "other", Broad: true},
		"Kind of action: fetch": {Tool: "fetch", Broad: true},
		"Tool: fetch":           {Tool: "fetch"},
		"MCP server: shop":      {Tool: "mcp:shop"},
		"Tool: mcp:shop/pay":    {Tool: "mcp:shop/pay"},
	} {
		var got string
		for _, item := range toolItem(r) {
			got += item.Text
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
