package stream_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/stream"
	"agentdesk/agent/backends/stream/streamtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t testing.TB, config agent.Config) (agent.Backend, *agenttest.Client) {
	t.Helper()
	client := agenttest.NewClient()
	b, err := stream.Protocol().Open(config, client)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b, client
}

func start(t *testing.T, options streamtest.Options) (*agenttest.Run, *streamtest.Server) {
	server := streamtest.Start(t, options)
	b, _ := open(t, agenttest.Config(t, server.URL))
	return agenttest.Start(t, b, agent.Turn{Prompt: "hi"}), server
}

func causeOf(err error) agent.Cause {
	if failure, ok := err.(*agent.Failure); ok { //nolint:errorlint // the contract is the type itself
		return failure.Cause
	}
	return agent.Cause(fmt.Sprint(err))
}

func outline(m agent.Message) string {
	var parts []string
	for _, p := range m.Parts {
		if c := p.Tool; c != nil {
			parts = append(parts, fmt.Sprintf("%s(%s)=%s %s", c.Name, c.Args, c.Output, c.Progress))
		} else {
			parts = append(parts, string(p.Kind)+":"+p.Text)
		}
	}
	return strings.Join(parts, " | ")
}

func TestAnswers(t *testing.T) {
	const completed = agent.Cause("<nil>")
	for name, test := range map[string]struct {
		script func(*streamtest.Run)
		want   string
		cause  agent.Cause
	}{
		"every event": {func(r *streamtest.Run) {
			r.Think("Hm.")
			r.ToolCall("weather", map[string]string{"city": "Oslo"})
			r.ToolResult("weather", map[string]int{"celsius": 4})
			r.ToolCall("weather", 2)
			r.ToolResult("weather", "a\nb")
			r.ToolCall("log", 3)
			r.ToolResult("log", nil)
			r.Token("4 ", "°C.")
		}, `thinking:Hm. | weather({"city":"Oslo"})={"celsius":4} completed | weather(2)=a` + "\nb completed | log(3)= completed | text:4 °C.", completed},
		"done replaces":       {func(r *streamtest.Run) { r.Token("draft"); r.Done("final") }, "text:final", completed},
		"done alone":          {func(r *streamtest.Run) { r.Done("all") }, "text:all", completed},
		"empty done keeps":    {func(r *streamtest.Run) { r.Token("kept"); r.Done("") }, "text:kept", completed},
		"done frame alone":    {func(r *streamtest.Run) { r.Raw(`data: {"done":true,"text":"t"}` + "\n\n"); r.Cut() }, "text:t", completed},
		"left open when done": {func(r *streamtest.Run) { r.Event(map[string]string{"type": "done", "text": "t"}); r.Wait(nil) }, "text:t", completed},
		"junk is skipped": {func(r *streamtest.Run) {
			r.Raw("data: not JSON\n\ndata: 7\n\ndata: {\"error\":null,\"event\":{\"type\":\"token\",\"delta\":5}}\n\n")
			r.Event(map[string]string{"type": "novel", "delta": "x"})
			r.Token("fine")
			r.Done("")
		}, "text:fine", completed},
		"own error":        {func(r *streamtest.Run) { r.Token("so"); r.Fail("boom") }, "text:so", agent.Own},
		"error after done": {func(r *streamtest.Run) { r.Event(map[string]string{"type": "done", "text": "t"}); r.Fail("unsaved") }, "text:t", agent.Own},
		"no final event":   {func(r *streamtest.Run) { r.Token("so"); r.Cut() }, "text:so", agent.Cut},
		"bare terminator":  {func(r *streamtest.Run) { r.Token("so"); r.Raw("data: [DONE]\n\n"); r.Wait(nil) }, "text:so", agent.Cut},
		"the server dies":  {func(r *streamtest.Run) { r.Token("so"); panic(http.ErrAbortHandler) }, "text:so", agent.Cut},
	} {
		for _, proxy := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " proxy=", proxy), func(t *testing.T) {
				t.Parallel()
				run, server := start(t, streamtest.Options{Agent: test.script, Proxy: proxy})
				m, err := run.Wait(t)
				if got := outline(m); got != test.want || causeOf(err) != test.cause {
					t.Errorf("got %q, %v; want %q, %s", got, err, test.want, test.cause)
				}
				if sent := server.Requests(); len(sent) != 1 || sent[0].Prompt != "hi" {
					t.Errorf("the server got %+v", sent)
				}
			})
		}
	}
}

func TestLargeResultsArriveWhole(t *testing.T) {
	sizes := []int{70_000, 5_000_000}
	run, _ := start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		for _, size := range sizes {
			r.ToolCall("read", nil)
			r.ToolResult("read", strings.Repeat("x", size))
		}
		r.Token("after")
		r.Raw("data: " + strings.Repeat("x", agent.MaxFrame))
		r.Wait(nil)
	}})
	m, err := run.Wait(t)
	if causeOf(err) != agent.Limit || !strings.Contains(err.Error(), "32 MiB") || m.Text() != "after" {
		t.Fatalf("got %q, %v", m.Text(), err)
	}
	for i, size := range sizes {
		if got := len(m.Parts[i].Tool.Output); got != size {
			t.Errorf("got %d bytes of %d", got, size)
		}
	}
}

func TestTheContextIsKeptAcrossSendsAndLaunches(t *testing.T) {
	for _, proxy := range []bool{false, true} {
		server := streamtest.Start(t, streamtest.Options{Proxy: proxy})
		config := agenttest.Config(t, server.URL+"/")
		for range 2 {
			b, client := open(t, config)
			for range 2 {
				if _, err := agenttest.Start(t, b, agent.Turn{Prompt: "hi"}).Wait(t); err != nil {
					t.Fatal(err)
				}
			}
			config.Handle = client.Handle()
		}
		for i, r := range server.Requests() {
			if (i == 0 && strings.Contains(r.Body, "contextId")) || (i > 0 && r.ContextID != "ctx-1") {
				t.Errorf("request %d was %s", i, r.Body)
			}
		}
	}
}

func TestStoppingClosesTheConnection(t *testing.T) {
	run, server := start(t, streamtest.Options{Agent: func(r *streamtest.Run) { r.Token("so"); r.Wait(nil) }})
	agenttest.Eventually(t, "the first token", func() bool { return run.Message().Text() == "so" })
	run.Cancel(nil)
	if _, err := run.Wait(t); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	agenttest.Eventually(t, "the server to notice", func() bool { return server.Requests()[0].Aborted })
}

func TestResumingNeverSendsThePrompt(t *testing.T) {
	server := streamtest.Start(t, streamtest.Options{})
	b, _ := open(t, agenttest.Config(t, server.URL))
	if _, err := agenttest.Start(t, b, agent.Turn{Prompt: "hi", Resume: true}).Wait(t); causeOf(err) != agent.Cut || len(server.Requests()) > 0 {
		t.Errorf("got %v after %d requests", err, len(server.Requests()))
	}
}

func TestCheckAgreesWithARun(t *testing.T) {
	for _, proxy := range []bool{false, true} {
		server := streamtest.Start(t, streamtest.Options{Proxy: proxy, Token: "key"})
		for _, test := range []struct{ path, token, refusal string }{{"", "key", ""}, {"", "stale", "401"}, {"/wrong", "key", "404"}} {
			config := agenttest.Config(t, server.URL+test.path)
			config.Access.Header = http.Header{"Authorization": {"Bearer " + test.token}}
			b, _ := open(t, config)
			before := len(server.Requests())
			found, checkErr := b.Check(t.Context())
			if len(server.Requests()) > before || (found == "") == (checkErr == nil) {
				t.Errorf("Check ran a prompt, or gave %q, %v", found, checkErr)
			}
			_, runErr := agenttest.Start(t, b, agent.Turn{Prompt: "hi"}).Wait(t)
			for _, err := range []error{checkErr, runErr} {
				failure, failed := errors.AsType[*agent.Failure](err)
				if failed != (test.refusal != "") || (failed && (failure.Cause != agent.Transport || !strings.Contains(failure.Text, test.refusal))) {
					t.Errorf("proxy=%v %+v: got %v", proxy, test, err)
				}
			}
		}
	}
}

func TestCheckOnOtherServers(t *testing.T) {
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		passes  bool
	}{
		"a site that answers everything": {func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Hello") }, false},
		"a route known only to OPTIONS": {func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodOptions {
				http.NotFound(w, r)
				return
			}
			w.Header().Set("Allow", "POST")
		}, true},
	} {
		server := httptest.NewServer(test.handler)
		b, _ := open(t, agenttest.Config(t, server.URL))
		if _, err := b.Check(t.Context()); (err == nil) != test.passes {
			t.Errorf("%s: got %v", name, err)
		}
		server.Close()
	}
}

func BenchmarkTokensIntoTheFold(b *testing.B) {
	const tokens = 200_000
	text := strings.Repeat(`data: {"contextId":"ctx-m5x1k0zz","event":{"type":"token","delta":"word "}}`+"\n\n", tokens)
	server := streamtest.Start(b, streamtest.Options{Agent: func(r *streamtest.Run) { r.Raw(text) }})
	backend, _ := open(b, agenttest.Config(b, server.URL))
	for b.Loop() {
		if m, err := agenttest.Start(b, backend, agent.Turn{}).Wait(b); err != nil || len(m.Text()) != tokens*len("word ") {
			b.Fatal(len(m.Text()), err)
		}
	}
	b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "events/s")
}
