// Package aguitest is a scripted AG-UI agent, on loopback, for tests.
package aguitest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Fields are those of an event.
type Fields = map[string]any

// Options say how a Server behaves.
type Options struct {
	// Agent plays each run. When it returns, a run that has not ended finishes.
	Agent func(*Run)
	// Runtime serves it as CopilotKit does: a run outlives its request, and can be rejoined and stopped.
	Runtime bool
	// Refuse gives the status with which to turn a request away, or 0.
	Refuse func(*http.Request) int
}

// A Server serves until its test ends.
type Server struct {
	*httptest.Server
	options Options
	ended   <-chan struct{}

	mu      sync.Mutex
	changed chan struct{} // closed and replaced at each event
	events  [][]byte      // of all runs
	live    *Run
}

// Start returns a listening server.
func Start(t testing.TB, o Options) *Server {
	s, mux := &Server{options: o, ended: t.Context().Done(), changed: make(chan struct{})}, http.NewServeMux()
	mux.HandleFunc("POST /plain", s.run)
	mux.HandleFunc("POST /api/agent/default/run", s.run)
	mux.HandleFunc("POST /api/agent/default/connect", func(w http.ResponseWriter, r *http.Request) { s.follow(w, r, 0) })
	mux.HandleFunc("POST /api/agent/default/stop/{thread}", func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.live != nil {
			s.live.stop()
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"stopped":true}`))
	})
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o.Refuse != nil {
			if status := o.Refuse(r); status != 0 {
				w.WriteHeader(status)
				return
			}
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// Address is the server as an agent's address.
func (s *Server) Address() string {
	if s.options.Runtime {
		return "agui:" + s.URL + "/api/agent/default/run"
	}
	return "agui:" + s.URL + "/plain"
}

func (s *Server) run(w http.ResponseWriter, request *http.Request) {
	r := &Run{server: s, stopped: make(chan struct{})}
	if err := json.NewDecoder(request.Body).Decode(&r.Input); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.stop = sync.OnceFunc(func() { close(r.stopped) })
	s.mu.Lock()
	from := len(s.events)
	s.live = r
	s.mu.Unlock()
	go func() {
		r.Send(Fields{"type": "RUN_STARTED", "threadId": r.ThreadID, "runId": r.RunID})
		s.options.Agent(r)
		r.End(Fields{"type": "RUN_FINISHED", "usage": []Fields{{"inputTokens": 100, "outputTokens": 10}}})
	}()
	s.follow(w, request, from)
	if !s.options.Runtime {
		r.stop()
	}
}

// follow sends the events from an index on, until no run is live.
func (s *Server) follow(w http.ResponseWriter, r *http.Request, next int) {
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		s.mu.Lock()
		events, changed, over := s.events[next:], s.changed, s.live == nil
		s.mu.Unlock()
		for _, e := range events {
			fmt.Fprintf(w, "data: %s\n\n", e)
		}
		next += len(events)
		if http.NewResponseController(w).Flush() != nil || over {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

// An Input is what a run was started with.
type Input struct {
	ThreadID, RunID string
	Messages        []struct {
		ID, Role, ToolCallID string
		Content              json.RawMessage
	}
	Tools  []struct{ Name string }
	State  json.RawMessage
	Resume []struct {
		InterruptID, Status string
		Payload             json.RawMessage
	}
}

// Last is the text of the last message.
func (in Input) Last() (text string) {
	_ = json.Unmarshal(in.Messages[len(in.Messages)-1].Content, &text) // a list of parts gives none
	return text
}

// A Run is one run, as the script writes it. After its end, nothing more is sent.
type Run struct {
	Input
	server  *Server
	stopped chan struct{}
	stop    func()
	ended   bool
}

// Send sends any event.
func (r *Run) Send(event Fields) { r.send(event, false) }

// End sends the last event.
func (r *Run) End(event Fields) { r.send(event, true) }

func (r *Run) send(event Fields, last bool) {
	if r.ended {
		return
	}
	encoded, _ := json.Marshal(event)
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events, r.ended = append(s.events, encoded), last
	if last && s.live == r {
		s.live = nil
	}
	close(s.changed)
	s.changed = make(chan struct{})
}

// Text sends answer text, one event for each piece.
func (r *Run) Text(pieces ...string) {
	for _, piece := range pieces {
		r.Send(Fields{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m-" + r.RunID, "delta": piece})
	}
}

// Call sends a whole tool call.
func (r *Run) Call(id, name, arguments string) {
	r.Send(Fields{"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name})
	r.Send(Fields{"type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": arguments})
	r.Send(Fields{"type": "TOOL_CALL_END", "toolCallId": id})
}

// Interrupt ends the run with questions.
func (r *Run) Interrupt(interrupts ...Fields) {
	r.End(Fields{"type": "RUN_FINISHED", "outcome": Fields{"type": "interrupt", "interrupts": interrupts}})
}

// Wait holds the run until gate yields or closes, and reports false if it was stopped first.
func (r *Run) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-r.stopped:
	case <-r.server.ended:
	}
	return false
}
