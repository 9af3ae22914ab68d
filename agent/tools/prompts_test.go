package tools

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
)

func TestPromptsAreListedAndFilledIn(t *testing.T) {
	s := mcp.NewServer(&mcp.Implementation{Name: "sample"}, nil)
	weather := &mcp.Prompt{Name: "weather", Description: "The forecast", Arguments: []*mcp.PromptArgument{{Name: "city", Required: true}, {Name: "when"}}}
	s.AddPrompt(weather, func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: fmt.Sprint(r.Params.Arguments)}}}}, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	b := newBench(t, Options{Servers: []agent.ServerAccess{{Name: "my server", URL: server.URL}, {Name: "broken", Command: "no-such-program"}}})

	if got := fmt.Sprint(b.Prompts(t.Context())); got != "[{my-server:weather The forecast <city> [when]}]" {
		t.Errorf("the prompts are %s", got)
	}
	for typed, want := range map[string]string{
		"Oslo":                 "map[city:Oslo]",
		`"New York" next week`: "map[city:New York when:next week]",
		"":                     "the prompt needs a value for city: /my-server:weather <city> [when]",
	} {
		got, err := b.Prompt(t.Context(), "my-server:weather", typed)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gave %q", typed, got)
		}
	}
}
