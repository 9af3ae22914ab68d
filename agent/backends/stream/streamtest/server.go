// Package streamtest is a scripted server of the stream protocol, on loopback, for tests.
package streamtest

import (
	"cmp"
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
	// Agent plays each run. When it returns, a run that has not ended completes with the
	// text of its last step. Nil answers "You said: " and the prompt.
	Agent func(*Run)
	// Proxy makes it a proxy route, which reads other fields, ends its streams
	// differently and has no route but /stream.
	Proxy bool
	// Token, if set, must come as a bearer token, as at a gateway. Others get 401.
	Token string
}

// A Request is a prompt that the server received.
type Request struct {
	Prompt    string
	ContextID string // as sent: empty for a new conversation
	Header    http.Header
	Body      string
	Aborted   bool // the client closed the connection before the run ended
}

// A Server serves until its test ends.
type Server struct {
	URL string

	options Options
	http    *httptest.Server

	mu       sync.Mutex
	requests []Request
}

// Start returns a listening server.
func Start(t testing.TB, options Options) *Server {
	if options.Agent == nil {
		options.Agent = func(r *Run) { r.Token("You said: ", r.Prompt) }
	}
	s := &Server{options: options}
	s.http = httptest.NewServer(http.HandlerFunc(s.route))
	s.URL = s.http.URL
	t.Cleanup(func() {
		s.Drop()
		s.http.Close()
	})
	return s
}

// Address is the server as an agent's address.
func (s *Server) Address() string { return "stream:" + s.URL }

// Drop breaks every connection, as when the server dies.
func (s *Server) Drop() { s.http.CloseClientConnections() }

// Requests returns the prompts so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	switch route := r.Method + " " + r.RequestURI; {
	case s.options.Token != "" && r.Header.Get("Authorization") != "Bearer "+s.options.Token:
		reply(w, http.StatusUnauthorized, `{"error":"unauthorized"}`)
	case route == "POST /stream":
		s.stream(w, r)
	case s.options.Proxy && r.URL.Path == "/stream":
		w.WriteHeader(http.StatusMethodNotAllowed)
	case s.options.Proxy:
		http.NotFound(w, r)
	case route == "GET /ok" || route == "GET /health":
		reply(w, http.StatusOK, `{"ok":true}`)
	case route == "GET /.well-known/agent-card.json":
		reply(w, http.StatusOK, `{"name":"Scripted agent"}`)
	default:
		reply(w, http.StatusNotFound, `{"error":"not found"}`)
	}
}

func reply(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	request, err := s.read(r)
	if err != nil {
		reply(w, http.StatusOK, `{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"malformed request"}}`)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	n := len(s.requests)
	s.mu.Unlock()

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	run := &Run{
		Prompt: request.Prompt, ContextID: cmp.Or(request.ContextID, fmt.Sprint("ctx-", n)),
		ctx: r.Context(), w: w, proxy: s.options.Proxy,
	}
	run.Step()
	s.options.Agent(run)
	s.mu.Lock()
	s.requests[n-1].Aborted = !run.ended && r.Context().Err() != nil
	s.mu.Unlock()
	run.Done(run.stepText.String())
}

// read takes the prompt from the one place where this kind of server looks.
func (s *Server) read(r *http.Request) (Request, error) {
	var body struct {
		Text, ContextID string
		Params          struct {
			ContextID string
			Message   struct{ Parts []struct{ Text string } }
		}
	}
	raw, _ := io.ReadAll(r.Body)
	err := json.Unmarshal(raw, &body)
	request := Request{Prompt: body.Text, ContextID: body.ContextID, Header: r.Header, Body: string(raw)}
	if !s.options.Proxy {
		request.Prompt, request.ContextID = "", body.Params.ContextID
		for _, part := range body.Params.Message.Parts {
			request.Prompt += part.Text
		}
	}
	return request, err
}
