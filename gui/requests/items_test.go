package requests

import (
	"testing"

	"agentdesk/approvals"
)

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
