package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
)

// serve puts a server on loopback.
func serve(t *testing.T, s *mcp.Server) agent.ServerAccess {
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	return agent.ServerAccess{Name: "s", URL: server.URL}
}

// answering is a server with one tool, which always has this result.
func answering(tool string, options *mcp.ServerOptions, content ...mcp.Content) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "sample"}, options)
	s.AddTool(&mcp.Tool{Name: tool, InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: content}, nil
	})
	return s
}

func TestPicturesReachTheTranscriptAndTheModel(t *testing.T) {
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4)))
	const header = 33 // the signature and the first chunk
	damaged := slices.Insert(slices.Clone(picture.Bytes()), header, []byte("\x00\x00\x00\x01tEXtx????")...)
	server := serve(t, answering("shot", nil, &mcp.TextContent{Text: "Here:"},
		&mcp.ImageContent{MIMEType: "image/jpeg", Data: damaged},
		&mcp.ImageContent{MIMEType: "image/png", Data: []byte("no picture")},
		&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "x:y", MIMEType: "image/png", Blob: picture.Bytes()}}))
	b := newBench(t, Options{Servers: []agent.ServerAccess{server}})
	var shown agent.ToolCall
	b.options.Progress = func(c agent.ToolCall) { shown = c }
	sent := make(chan agent.ToolCall)
	go func() { sent <- run(t.Context(), b, Written("id", "s__shot", "")) }()
	_ = b.Queue.Answer(b.Waiting(t, 1)[0].Key, yes(""))

	outcome := <-sent
	stored := agent.Message{Parts: []agent.Part{{Tool: &agent.ToolCall{ID: "id", Output: shown.Output}}, {Tool: &agent.ToolCall{ID: "next"}}}}
	for _, f := range shown.Pictures {
		stored.Parts = append(stored.Parts, agent.Part{Kind: agent.Attached, File: &f})
	}
	for _, call := range []agent.ToolCall{outcome, shown, stored.Rounds()[0].Calls[0]} {
		if call.Output != "Here:\n[picture.png]\n[A picture is left out: its content is text/plain]\n[picture-2.png]" {
			t.Errorf("the output is %q", call.Output)
		}
		if len(call.Pictures) != 2 || call.Pictures[0].MediaType != "image/png" || !bytes.Equal(call.Pictures[0].Data, picture.Bytes()) {
			t.Errorf("the pictures are %v", call.Pictures)
		}
	}
}

// notes is a client that keeps what it is told.
type notes struct {
	agent.Client
	lasting, passing []string
}

func (n *notes) Emit(e agent.Event) { n.lasting = append(n.lasting, e.Text) }
func (n *notes) Status(note string) { n.passing = append(n.passing, note) }

func TestWhatAModelIsOffered(t *testing.T) {
	server := serve(t, answering("ping", &mcp.ServerOptions{Instructions: "Ping first."}))
	b := newBench(t, Options{Profile: agent.Profile{Tools: &[]string{}}, Servers: []agent.ServerAccess{server, {Name: "gone", Command: "no-such-program"}}})
	config, told := agent.Config{Tools: b, Log: slog.New(slog.DiscardHandler)}, &notes{}
	Offered(t.Context(), config, told)
	specs := Offered(t.Context(), config, told)

	if len(specs) != 1 || string(specs[0].Schema) != `{"properties":{},"type":"object"}` {
		t.Fatalf("the tools are %s", specs)
	}
	if got := System("Be brief.", append(specs, specs...)); got != "Be brief.\n\nThe MCP server \"s\" says this about its tools:\nPing first." {
		t.Errorf("the system prompt is %q", got)
	}
	if len(told.lasting) != 1 || len(told.passing) != 1 || !strings.Contains(told.lasting[0], `"gone"`) || !strings.Contains(told.lasting[0], "install it") {
		t.Errorf("over two turns, the user was told %q, and in passing %q", told.lasting, told.passing)
	}
}
