// Package modeltest is a scripted model service, on loopback, for tests. It speaks one of four dialects,
// and fails the test for a request that the dialect's maker would refuse. The fields that it allows are
// among those of openai-go 3.111, anthropic-sdk-go 2.27 and Ollama 0.24.
package modeltest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Dialect is an API that a Server speaks.
type Dialect string

// The dialects.
const (
	Chat      Dialect = "chat"
	Responses Dialect = "responses" // it refuses chat completions, as OpenAI's newer models do
	Messages  Dialect = "messages"
	Ollama    Dialect = "ollama"
)

// Dialects lists them all.
func Dialects() []Dialect { return []Dialect{Chat, Responses, Messages, Ollama} }

// Options say how a Server behaves.
type Options struct {
	Dialect Dialect // Chat if empty
	// Model plays each request. When it returns, a reply that has not ended completes. Nil
	// answers "You said: " and the prompt.
	Model func(*Reply)
	// Titles passes requests for a title to Model too. Otherwise they are refused, and not counted.
	Titles bool
	// Models are listed in this order. Nil lists "small" and "large".
	Models []string
	// Context is the size that each is said to have.
	Context int
	// NoList answers the list of models with 404.
	NoList bool
}

// A Request is a reply that was asked for, in the terms of chat completions.
type Request struct {
	Model    string
	Messages []Message
	Tools    []Tool

	Body    string
	Header  http.Header
	Aborted bool // the client left before the reply ended
}

// A Tool is one of a Request's.
type Tool struct{ Function struct{ Name string } }

// A Message is one of a Request's.
type Message struct {
	Role       string
	ToolCallID string
	Calls      []string // their ids
	Files      int      // how many pictures and PDFs it has
	Reasoned   bool     // it came with the thinking that this server gave it
	text       string
}

// Text is the message's, without its files.
func (m Message) Text() string { return m.text }

// Last is the prompt, or the last tool's result.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// AsksForTitle reports whether the request is AgentDesk's own, for a title.
func (r Request) AsksForTitle() bool { return r.instructed("You write the title") }

// AsksForSummary reports whether the request is AgentDesk's own, for a summary.
func (r Request) AsksForSummary() bool { return r.instructed("You summarise") }

func (r Request) instructed(start string) bool {
	return r.Messages[0].Role == "system" && strings.HasPrefix(r.Messages[0].text, start)
}

// A Server serves until its test ends.
type Server struct {
	URL string // ends in /v1

	t       testing.TB
	options Options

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
	o.Dialect = cmp.Or(o.Dialect, Chat)
	s, mux := &Server{t: t, options: o}, http.NewServeMux()
	if !o.NoList {
		mux.HandleFunc("GET /v1/models", s.list)
	}
	switch o.Dialect {
	case Chat:
		mux.Handle("POST /v1/chat/completions", s.route(readChat, func() writer { return chatWriter{} }))
	case Responses:
		mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
			send(w, http.StatusBadRequest, object{"error": object{"type": "invalid_request_error",
				"message": "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. Please use /v1/responses instead."}})
		})
		mux.Handle("POST /v1/responses", s.route(readResponses, func() writer { return &responsesWriter{} }))
	case Messages:
		mux.Handle("POST /v1/messages", s.route(readMessages, func() writer { return &messagesWriter{} }))
	case Ollama:
		mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, _ *http.Request) {
			send(w, http.StatusOK, object{"capabilities": []string{"completion", "tools", "thinking", "vision"},
				"model_info": object{"general.architecture": "llama", "llama.context_length": o.Context}})
		})
		mux.Handle("POST /api/chat", s.route(readOllama, func() writer { return ollamaWriter{} }))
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
func (s *Server) Address() string {
	if s.options.Dialect == Messages {
		return "anthropic:" + s.URL
	}
	return "openai:" + s.URL
}

// Requests returns the replies that were asked for so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	o := s.options
	if o.Dialect == Messages && r.Header.Get("Anthropic-Version") == "" {
		send(w, http.StatusBadRequest, object{"error": object{"message": "anthropic-version: header is required"}})
		return
	}
	var data []object
	for _, name := range o.Models {
		entry := object{"id": name, "object": "model"}
		switch yes := (object{"supported": true}); o.Dialect {
		case Ollama:
			entry["owned_by"] = "library"
		case Messages:
			entry["max_input_tokens"], entry["max_tokens"] = o.Context, 128_000
			entry["capabilities"] = object{"image_input": yes, "effort": object{"low": yes, "high": yes},
				"thinking": object{"supported": true, "types": object{"adaptive": yes}}}
		default:
			entry["context_length"], entry["supported_parameters"] = o.Context, []string{"tools", "reasoning"}
		}
		data = append(data, entry)
	}
	send(w, http.StatusOK, object{"object": "list", "data": data})
}

// A reader checks a request's body and fills in the rest. seal signs thinking for a model.
type reader func(r *Request, seal func(model, thinking string) string) error

func (s *Server) route(read reader, newWriter func() writer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := &Reply{Body: string(body), Header: r.Header, Input: 100, server: s, writer: newWriter(), w: w, left: r.Context().Done()}
		if r.Context().Err() != nil {
			return
		}
		err := read(&reply.Request, s.seal)
		if err == nil {
			err = reply.checkOrder()
		}
		if err != nil {
			s.t.Errorf("the %s API would refuse this request: %v\n%.2000s", s.options.Dialect, err, body)
			reply.Refuse(http.StatusBadRequest, "The request is not valid.")
			return
		}
		if reply.AsksForTitle() && !s.options.Titles {
			reply.Refuse(http.StatusNotFound, "This server writes no titles.")
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, reply.Request)
		reply.N = len(s.requests)
		s.mu.Unlock()
		s.options.Model(reply)
		s.mu.Lock()
		s.requests[reply.N-1].Aborted = r.Context().Err() != nil
		s.mu.Unlock()
		reply.Finish("stop")
	}
}

func (s *Server) seal(model, thinking string) string { return s.URL + " " + model + " " + thinking }

func send(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(body))
}

func encode(v object) string {
	data, _ := json.Marshal(v)
	return string(data)
}
