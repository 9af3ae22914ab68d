// Package openaitest is a scripted server of the chat completions API, on loopback, for tests.
package openaitest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Options say how a Server behaves.
type Options struct {
	// Model plays each request. When it returns, a reply that has not ended completes. Nil
	// answers "You said: " and the prompt.
	Model func(*Reply)
	// Models are listed in this order. Nil lists "small" and "large".
	Models []string
	// NoList answers the list of models with 404.
	NoList bool
}

// A Request is a completion that was asked for.
type Request struct {
	Model    string
	Messages []Message
	Tools    []struct{ Function struct{ Name string } }

	Body    string      `json:"-"`
	Header  http.Header `json:"-"`
	Aborted bool        `json:"-"` // the client left before the reply ended
}

// A Message is one of a Request's.
type Message struct {
	Role       string
	Content    json.RawMessage
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// Text is the content if that is a string, and otherwise its JSON.
func (m Message) Text() (text string) {
	if json.Unmarshal(m.Content, &text) != nil {
		return string(m.Content)
	}
	return text
}

// Last is the prompt, or the last tool's result.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// A Server serves until its test ends.
type Server struct {
	URL string // ends in /v1

	mu       sync.Mutex
	requests []Request
}

type object = map[string]any

// Start returns a listening server.
func Start(t testing.TB, o Options) *Server {
	if o.Model == nil {
		o.Model = func(r *Reply) { r.Text("You said: ", r.Last().Text()) }
	}
	if o.Models == nil {
		o.Models = []string{"small", "large"}
	}
	s, mux := &Server{}, http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) { s.complete(w, r, o.Model) })
	if !o.NoList {
		mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
			var data []object
			for _, name := range o.Models {
				data = append(data, object{"id": name, "object": "model"})
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(object{"object": "list", "data": data})
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Address is the server as an agent's address.
func (s *Server) Address() string { return "openai:" + s.URL }

// Requests returns the completions that were asked for so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request, model func(*Reply)) {
	body, _ := io.ReadAll(r.Body)
	reply := &Reply{Body: string(body), Header: r.Header, w: w, left: r.Context().Done()}
	if err := json.Unmarshal(body, &reply.Request); err != nil {
		reply.Refuse(http.StatusBadRequest, err.Error())
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, reply.Request)
	reply.N = len(s.requests)
	s.mu.Unlock()
	model(reply)
	s.mu.Lock()
	s.requests[reply.N-1].Aborted = r.Context().Err() != nil
	s.mu.Unlock()
	reply.Finish("stop")
}

// A Reply is one completion, as the script writes it. After its end, nothing more is sent.
type Reply struct {
	Request
	N int // counts the server's requests from 1

	w     http.ResponseWriter
	left  <-chan struct{}
	calls int
	ended bool
}

// Raw sends bytes as they are.
func (r *Reply) Raw(text string) {
	if !r.ended {
		r.w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(r.w, text)
		_ = http.NewResponseController(r.w).Flush()
	}
}

// Chunk sends JSON as one event.
func (r *Reply) Chunk(data string) { r.Raw("data: " + data + "\n\n") }

// Delta sends a chunk with this JSON as its delta.
func (r *Reply) Delta(delta string) {
	r.Chunk(`{"id":"c1","object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}]}`)
}

// Text sends answer text, one chunk for each piece.
func (r *Reply) Text(pieces ...string) {
	for _, piece := range pieces {
		r.Delta(encode(object{"content": piece}))
	}
}

// Call sends a whole tool call. Its id is "call_N" for the reply's Nth, counted from 0.
func (r *Reply) Call(name, arguments string) {
	r.Delta(encode(object{"tool_calls": []object{{"index": r.calls, "id": fmt.Sprint("call_", r.calls), "type": "function",
		"function": object{"name": name, "arguments": arguments}}}}))
	r.calls++
}

// Finish ends the reply for a reason. It took 100 input and 10 output tokens, and cost $0.25.
func (r *Reply) Finish(reason string) {
	r.Chunk(encode(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}}}))
	r.Chunk(`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10,"cost":0.25}}`)
	r.Chunk("[DONE]")
	r.Cut()
}

// Cut ends the reply with nothing more.
func (r *Reply) Cut() { r.ended = true }

// RetryAfter sets that header for Refuse.
func (r *Reply) RetryAfter(value string) { r.w.Header().Set("Retry-After", value) }

// Refuse answers with an error in the API's form.
func (r *Reply) Refuse(status int, message string) {
	r.w.Header().Set("Content-Type", "application/json")
	r.w.WriteHeader(status)
	_, _ = io.WriteString(r.w, encode(object{"error": object{"message": message}}))
	r.Cut()
}

// Wait holds the reply until gate yields or closes, and reports false if the client left first.
func (r *Reply) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-r.left:
		return false
	}
}

func encode(v object) string {
	data, _ := json.Marshal(v)
	return string(data)
}
