package protocols_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/tools"
	"agentdesk/host/protocols"
)

// A canned stream is a protocol's answer, made beforehand, so that a figure is the client's alone.
type canned struct{ kind, first, token, last string }

func cannedStreams() []canned {
	const task = `{"jsonrpc":"2.0","id":"1","result":{%q:{"taskId":"7f3c1e52","contextId":"5b6f0a9d",%s}}}`
	const chunk = `{"id":"chatcmpl-7f3c1e52","object":"chat.completion.chunk","created":1760000000,"model":"small","choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`
	return []canned{
		{"openai", fmt.Sprintf(chunk, `{"reasoning":"Hm.","role":"assistant"}`, "null"), fmt.Sprintf(chunk, `{"content":"word "}`, "null"), fmt.Sprintf(chunk, `{}`, `"stop"`)},
		{"agui", `{"type":"RUN_STARTED"}`, `{"type":"TEXT_MESSAGE_CONTENT","messageId":"7f3c1e52-9a4b-4c0d-8e21-5b6f0a9d3c47","delta":"word "}`, `{"type":"RUN_FINISHED"}`},
		{"a2a", fmt.Sprintf(task, "statusUpdate", `"status":{"state":"TASK_STATE_WORKING"}`),
			fmt.Sprintf(task, "artifactUpdate", `"append":true,"artifact":{"artifactId":"a","parts":[{"text":"word "}]}`),
			fmt.Sprintf(task, "statusUpdate", `"status":{"state":"TASK_STATE_COMPLETED"}`)},
	}
}

func stream(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

// serveCanned answers a run's first post with the stream that is set, and refuses the others.
func serveCanned(t testing.TB) (url string, set func(string)) {
	var next atomic.Pointer[string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet { // a list of models and an agent's card in one
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"data":[{"id":"small"}],"capabilities":{"streaming":true},"supportedInterfaces":[{"url":"/","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]}`)
		} else if body := next.Swap(nil); body != nil {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, *body)
		} else {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func(body string) { next.Store(&body) }
}

func play(t testing.TB, address, prompt string) (agent.Message, error) {
	protocol, target, _ := protocols.All().For(address)
	config := agenttest.Config(t, target)
	client := agenttest.NewClient()
	config.Log, config.Tools = slog.New(slog.DiscardHandler), tools.New(tools.Options{Profile: agent.Profile{Tools: &[]string{}}, Client: client})
	backend, err := protocol.Open(config, client)
	if err != nil {
		t.Fatal(err)
	}
	defer backend.Close()
	run := agenttest.Start(t, backend, agent.Turn{RunID: "run", Prompt: prompt})
	go func() { // what asks would wait for ever
		for !run.Ended() {
			time.Sleep(time.Millisecond)
			if len(client.Queue.Waiting()) > 0 {
				run.Cancel(nil)
			}
		}
	}()
	return run.Wait(t)
}

func BenchmarkTokensIntoTheFold(b *testing.B) {
	const tokens = 200_000
	measure := func(b *testing.B, address, prompt string, prepare func()) {
		for b.Loop() {
			prepare()
			if m, err := play(b, address, prompt); err != nil || len(m.Text()) < tokens {
				b.Fatal(len(m.Text()), err)
			}
		}
		b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "events/s")
	}
	for _, c := range cannedStreams() {
		b.Run(c.kind, func(b *testing.B) {
			url, set := serveCanned(b)
			body := stream(c.first) + strings.Repeat(stream(c.token), tokens) + stream(c.last)
			measure(b, c.kind+":"+url, "go", func() { set(body) })
		})
	}
	b.Run("acp", func(b *testing.B) {
		measure(b, "acp:"+acptest.Target(b, acptest.Options{}), fmt.Sprint("raw flood ", tokens), func() {})
	})
}

// FuzzStreams gives each protocol that reads server-sent events any three of them.
func FuzzStreams(f *testing.F) {
	kinds := []string{"openai", "agui", "a2a", "stream"}
	for i, c := range cannedStreams() {
		f.Add(uint8(i), c.first, c.token, c.last)
	}
	f.Add(uint8(0), `{"choices":[{"delta":{"content":"<think>a</think>b\n</think>","reasoning_details":[{"type":"reasoning.text","text":"a"}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"1","function":{"name":"f","arguments":"{}"}}]}}],"usage":{"cost":1}}`, `{"error":{"code":400}}`)
	f.Add(uint8(1), `{"type":"TOOL_CALL_CHUNK","toolCallId":"c","toolCallName":"f","delta":"{}"}`,
		`{"type":"MESSAGES_SNAPSHOT","messages":[{"id":"run","role":"user"},{"id":"m","role":"assistant","toolCalls":[{"id":"c"}]}]}`,
		`{"type":"RUN_FINISHED","outcome":{"interrupts":[{"id":"i","toolCallId":"c","responseSchema":{"type":"string"}}]}}`)
	f.Add(uint8(1), `{"type":"STATE_SNAPSHOT","snapshot":{"a":[1]}}`, `{"type":"STATE_DELTA","delta":[{"op":"move","from":"/a/0","path":"/b"}]}`, `{"type":"RUN_FINISHED"}`)
	f.Add(uint8(2), `{"result":{"task":{"id":"t","history":[{"messageId":"run"},{"messageId":"m","parts":[{"data":{"request":{"callId":"c"}}}]}],"artifacts":[{"parts":[{"raw":"AA=="}]}]}}}`,
		`{"result":{"message":{"parts":[{"url":"u"}]}}}`, `{"error":{"code":-32001}}`)
	f.Add(uint8(3), `{"event":{"type":"token","delta":"a"},"context_id":"c"}`, `{"event":{"type":"tool_call","name":"f","args":{}}}`, `{"event":{"type":"done","text":"b"}}`)
	url, set := serveCanned(f)
	f.Fuzz(func(t *testing.T, kind uint8, first, second, third string) {
		set(stream(first, second, third))
		m, _ := play(t, kinds[int(kind)%len(kinds)]+":"+url, "go")
		m.ID, m.Role = "m", agent.Assistant
		if _, err := json.Marshal(m); errors.Join(err, m.Check()) != nil {
			t.Errorf("the answer cannot be stored or shown: %v, %v", err, m.Check())
		}
	})
}
