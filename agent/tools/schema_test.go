package tools

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
)

func TestBranchesAreMergedIntoTheOfferedSchema(t *testing.T) {
	for original, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"oneOf":[{"properties":{"k":{"const":1},"a":{}},"required":["a"]},{"properties":{"k":{"const":2},"a":{}}}]}`:                                   `{"properties":{"a":{},"k":{"anyOf":[{"const":1},{"const":2}]}},"type":"object"}`,
		`{"$defs":{"A":{"$ref":"#/$defs/A","properties":{"a":{}},"required":["a"]}},"allOf":[{"$ref":"#/$defs/A"},{"anyOf":[{"properties":{"b":{}}}]}]}`: `{"$defs":{"A":{"$ref":"#/$defs/A","properties":{"a":{}},"required":["a"]}},"properties":{"a":{},"b":{}},"required":["a"],"type":"object"}`,
		`{"anyOf":[{"properties":{"a":{},"b":{"$ref":"#/anyOf/0/properties/a"}}}]}`:                                                                      `{"$defs":{"_root":{"anyOf":[{"properties":{"a":{},"b":{"$ref":"#/$defs/_root/anyOf/0/properties/a"}}}]}},"properties":{"a":{},"b":{"$ref":"#/$defs/_root/anyOf/0/properties/a"}},"type":"object"}`,
	} {
		if got := offeredSchema([]byte(original)); string(got) != want {
			t.Errorf("%s is offered as\n%s", original, got)
		}
	}
}

func TestArgumentsMustFitTheOriginalSchema(t *testing.T) {
	s := mcp.NewServer(&mcp.Implementation{Name: "sample"}, nil)
	schema := json.RawMessage(`{"type":"object","oneOf":[{"required":["id"]},{"required":["name"]}]}`)
	s.AddTool(&mcp.Tool{Name: "find", InputSchema: schema}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "found"}}}, nil
	})
	b := newBench(t, Options{Profile: agent.Profile{Tools: &[]string{}}, Servers: []agent.ServerAccess{serve(t, s)}})
	if specs, err := b.List(t.Context()); err != nil || ParseArguments(specs[0].Schema)["oneOf"] != nil {
		t.Fatalf("the tools are %s, %v", specs, err)
	}
	b.expect("s__find", `{"id":1,"name":"a"}`, "do not fit")
	b.expect("s__find", `{"id":1}`, "found", yes(""))
}
