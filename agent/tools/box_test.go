package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/approvals"
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "sample-server" {
		fmt.Print("Starting {\"port\": 1}\n\x1b[2KLoading...") // junk, which every test over stdio must get past
		_ = sampleServer(nil).Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	goleak.VerifyTestMain(m)
}

func sampleServer(end <-chan struct{}) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "sample"}, nil)
	add := func(name string, run func(context.Context, *mcp.CallToolRequest) string) {
		schema := json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}}}`)
		s.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, r)}}}, nil
		})
	}
	add("echo", func(_ context.Context, r *mcp.CallToolRequest) string { return string(r.Params.Arguments) })
	add("env", func(context.Context, *mcp.CallToolRequest) string { return strings.Join(os.Environ(), " ") })
	add("shell", func(context.Context, *mcp.CallToolRequest) string {
		folder, _ := os.Getwd()
		return folder
	})
	add("slow", func(ctx context.Context, r *mcp.CallToolRequest) string {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "files"})
		select {
		case <-ctx.Done():
		case <-end:
		}
		return ""
	})
	add("crash", func(context.Context, *mcp.CallToolRequest) string {
		fmt.Fprintln(os.Stderr, "lost", os.Getenv("GIVEN"))
		os.Exit(3)
		return ""
	})
	s.AddTool(&mcp.Tool{Name: "form", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(answer.Action, answer.Content)}}}, nil
		}
		schema := json.RawMessage(`{"type":"object","properties":{"z":{"type":"integer"},"a":{"type":"string"}}}`)
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Message: "Which?", RequestedSchema: schema}}}, nil
	})
	return s
}

func overStdio(*testing.T) agent.ServerAccess {
	return agent.ServerAccess{Name: "s", Command: os.Args[0], Args: []string{"sample-server"},
		Access: agent.Access{Env: []string{"GIVEN=hunter2", "GORACE=atexit_sleep_ms=0"}, Secrets: agent.Secrets{"hunter2"}}}
}

func overHTTP(t *testing.T) agent.ServerAccess {
	s := sampleServer(t.Context().Done())
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hunter2" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		for session := range s.Sessions() {
			_ = session.Close()
		}
	})
	return agent.ServerAccess{Name: "s", URL: server.URL, Access: agent.Access{Header: http.Header{"Authorization": {"Bearer hunter2"}}, Secrets: agent.Secrets{"hunter2"}}}
}

type bench struct {
	*agenttest.Client
	*Box
	t *testing.T

	mu      sync.Mutex
	reports []string
}

func newBench(t *testing.T, o Options) *bench {
	b := &bench{Client: agenttest.NewClient(), t: t}
	o.Client, o.Progress = b.Client, func(c agent.ToolCall) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.reports = append(b.reports, strings.TrimSpace(fmt.Sprint(c.ID, " ", c.Progress, " ", c.Output)))
	}
	b.Box = New(o)
	t.Cleanup(func() { b.Close() })
	return b
}

func (b *bench) reported() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.reports)
}

// start calls a tool, answers its requests in turn, and returns them with a way to get the outcome.
func (b *bench) start(ctx context.Context, name, args string, decisions ...approvals.Decision) (asked []approvals.Request, outcome func() string) {
	done := make(chan string, 1)
	go func() {
		result, err := b.Call(ctx, agent.ToolCall{ID: "id", Name: name, Args: []byte(args)})
		if err != nil {
			result = []byte("error: " + err.Error())
		}
		done <- string(result)
	}()
	for _, d := range decisions {
		ticket := b.Waiting(b.t, 1)[0]
		asked = append(asked, ticket.Request)
		_ = b.Queue.Answer(ticket.Key, d)
	}
	return asked, func() string { return <-done }
}

func (b *bench) expect(name, args, want string, decisions ...approvals.Decision) []approvals.Request {
	b.t.Helper()
	asked, outcome := b.start(b.t.Context(), name, args, decisions...)
	if got := outcome(); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
		b.t.Errorf("%s %s gave %s, want %s", name, args, got, want)
	}
	return asked
}

func yes(args string) approvals.Decision {
	d := approvals.Decision{Approved: true, By: approvals.ByUser, Name: "a.txt", Text: "text"}
	if args != "" {
		d.Args = []byte(args)
	}
	return d
}

func TestOnlyEnabledToolsExist(t *testing.T) {
	b := newBench(t, Options{})
	if specs, _ := b.List(t.Context()); len(specs) != 1 || specs[0].Name != PickFile {
		t.Errorf("the default tools are %v", specs)
	}
	if _, err := b.Call(t.Context(), agent.ToolCall{Name: ReadClipboard}); !errors.Is(err, agent.ErrNoSuchTool) {
		t.Errorf("a tool that is not enabled gave %v", err)
	}
	newBench(t, Options{Profile: agent.Profile{Tools: &[]string{}}}).expect(PickFile, "", "no such tool")
}

func TestBuiltins(t *testing.T) {
	b := newBench(t, Options{Profile: agent.Profile{Tools: &[]string{PickFile, GetSelection, GetTimeZone, ReadClipboard}}, Environ: []string{"TZ=:Asia/Tokyo"}})
	asked := slices.Concat(
		b.expect(PickFile, `{"reason":"why"}`, `{"name":"a.txt","text":"text"}`, yes("")),
		b.expect(GetSelection, "null", `"text"`, yes("")),
		b.expect(ReadClipboard, "", `"text"`, yes("")))
	for i, kind := range []approvals.Kind{approvals.File, approvals.Selection, approvals.Clipboard} {
		if r := asked[i]; r.Kind != kind || r.ID != "id" || r.Ruled() || (r.Title == "why") != (i == 0) {
			t.Errorf("the request is %+v", r)
		}
	}
	b.expect(GetTimeZone, "{}", `"Asia/Tokyo"`)
	b.expect(PickFile, "{}", "error: the user picked no file", approvals.Decision{By: approvals.ByUser})
	b.expect(PickFile, `{"reason":1}`, "do not fit")
	b.expect(PickFile, `[]`, "must be a JSON object")

	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	_, outcome := b.start(ctx, PickFile, "{}")
	if deadline, _ := ctx.Deadline(); !b.Waiting(t, 1)[0].Request.Deadline.Equal(deadline) {
		t.Error("the request does not have the call's deadline")
	}
	cancel()
	if got := outcome(); got != "error: context canceled" {
		t.Errorf("a withdrawn call gave %s", got)
	}
}

func TestServerCalls(t *testing.T) {
	for name, server := range map[string]func(*testing.T) agent.ServerAccess{"stdio": overStdio, "http": overHTTP} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, Options{Servers: []agent.ServerAccess{server(t)}})
			r := b.expect("s__echo", `{"n":1}`, `{\"n\":9007199254740993}`, yes(`{"n":9007199254740993}`))[0]
			if r.Tool != "mcp:s/echo" || !r.TakesArgs || !r.TakesReason || r.Broad || string(r.Args) != `{"n":1}` {
				t.Errorf("the request is %+v", r)
			}
			if want := []string{"id pending", "id working", `id completed {"n":9007199254740993}`}; !slices.Equal(b.reported(), want) {
				t.Errorf("the reports are %q", b.reported())
			}
			b.expect("s__echo", `{"n":"one"}`, "do not fit")
			b.expect("s__echo", `{}`, "nothing ran", yes(`{"n":"one"}`))
			b.expect("s__echo", `{}`, "denied the request: not now", approvals.Decision{By: approvals.ByUser, Reason: "not now"})
			b.expect("s__other", `{}`, "no such tool")
			b.expect("s__form", `{}`, "decline", yes(""), approvals.Decision{By: approvals.ByUser})
			form := b.expect("s__form", `{}`, "z:7", yes(""), yes(`{"z":7}`))[1]
			if fields, _ := approvals.Fields(form.Schema); form.Kind != approvals.Form || len(fields) != 2 || name == "stdio" && fields[0].Name != "z" {
				t.Errorf("the form is %s", form.Schema)
			}

			ctx, stop := context.WithCancel(t.Context())
			_, outcome := b.start(ctx, "s__slow", "{}", yes(""))
			agenttest.Eventually(t, "progress", func() bool { return slices.Contains(b.reported(), "id  1 of 2 files") })
			stop()
			if got := outcome(); got != "error: context canceled" {
				t.Errorf("a stopped call gave %s", got)
			}

			_, outcome = b.start(t.Context(), "s__slow", "{}", yes(""))
			b.Close()
			if got := outcome(); !strings.HasPrefix(got, "error: ") {
				t.Errorf("a call that Close cut short gave %s", got)
			}
			b.expect("s__echo", `{}`, "stopped")
		})
	}
}

func TestAServerGetsLittleAndRestartsAfterACrash(t *testing.T) {
	b := newBench(t, Options{Servers: []agent.ServerAccess{overStdio(t)}, Environ: []string{"MODEL_KEY=k", "HOME=/home"}})
	b.expect("s__crash", "{}", "exit status 3. Its last words:\nlost [secret]", yes(""))
	b.expect("s__env", "{}", `"HOME=/home GIVEN=[secret] GORACE=atexit_sleep_ms=0"`, yes(""))
}

func TestABrokenServerIsNamedAndHidesNoOther(t *testing.T) {
	missing, refusing := agent.ServerAccess{Name: "gone", Command: "no-such-program"}, overHTTP(t)
	specs, err := newBench(t, Options{Servers: []agent.ServerAccess{missing, overStdio(t)}}).List(t.Context())
	if len(specs) != 7 || err == nil || !strings.Contains(err.Error(), `"gone"`) || !strings.Contains(err.Error(), "install it") {
		t.Errorf("List = %d tools, %v", len(specs), err)
	}
	if names, err := CheckServer(t.Context(), refusing, Options{}); !slices.Contains(names, "echo") {
		t.Errorf("CheckServer = %v, %v", names, err)
	}
	refusing.Access.Header = nil
	if _, err := CheckServer(t.Context(), refusing, Options{}); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
		t.Errorf("with no token, CheckServer gave %v", err)
	}
}

func TestTheModelIsToldOfEditedArguments(t *testing.T) {
	b := newBench(t, Options{Servers: []agent.ServerAccess{overHTTP(t)}})
	for edit, want := range map[string]string{
		`{"n":500}`: `{"n":500}`,
		`{"n":5}`:   `{"n":5}` + "\n" + `The user edited the arguments of this call to: {"n":5}`,
	} {
		_, outcome := b.start(t.Context(), "s__echo", `{"n":500}`, yes(edit))
		if got, _ := readResult(t.Context(), "id", []byte(outcome())); got != want {
			t.Errorf("with %s the model reads %q", edit, got)
		}
	}
}
