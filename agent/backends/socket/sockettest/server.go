// Package sockettest is a scripted server of the socket protocol, on loopback, for tests.
// It shares no code with the client, so that neither hides a mistake of the other's.
package sockettest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent/agenttest"
)

// A Dialect is one of the two published forms of the protocol.
type Dialect int

const (
	// Recipe has chats, history and tool labels, and closes with 1003 on what it does not know.
	Recipe Dialect = iota
	// Guide has one-off prompts, hello, heartbeats and topics, and ignores what it does not know.
	Guide
)

// Options say how a Server behaves.
type Options struct {
	Dialect Dialect
	// Agent plays each run or one-off prompt, once, whatever becomes of the connections.
	// When it returns, the run completes. Nil answers "You said: " and the prompt.
	Agent func(*Run)
	// Token, if set, must come as ?token= or as a bearer token. Without it, Recipe upgrades
	// and closes with 1008, and Guide answers 401.
	Token string
}

// A Frame is a message that the server received.
type Frame struct {
	Type, RunID, ChatID, Prompt, Policy, Text, Topic string

	After  int64
	ID     json.RawMessage
	Result json.RawMessage
	Error  string

	Raw        string `json:"-"`
	Connection int    `json:"-"` // counts from 1
}

// A Server serves until its test ends.
type Server struct {
	URL string

	options Options
	working sync.WaitGroup

	mu          sync.Mutex // also makes each connection's writer the only one
	offline     bool
	peers       map[*peer]bool
	connections int
	received    []Frame
	runs        map[string]*Run
	started     []*Run
	calls       []*Call // unanswered, oldest first
	lastCall    int
}

type peer struct {
	ws     *websocket.Conn
	number int
	topics map[string]bool
}

// Start returns a listening server.
func Start(t testing.TB, options Options) *Server {
	if options.Agent == nil {
		options.Agent = func(r *Run) { r.Text("You said: ", r.Prompt) }
	}
	s := &Server{options: options, peers: map[*peer]bool{}, runs: map[string]*Run{}}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = "ws" + strings.TrimPrefix(listener.URL, "http") + "/chat"
	t.Cleanup(func() {
		listener.Close()
		s.SetOffline(true)
		s.Restart()
		s.working.Wait()
	})
	return s
}

// Address is the server as an agent's address.
func (s *Server) Address() string { return "socket:" + s.URL }

// Drop breaks every connection, with no close frame. Runs go on.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop()
}

func (s *Server) drop() {
	for p := range s.peers {
		_ = p.ws.Close()
	}
	clear(s.peers)
}

// SetOffline drops the connections and answers new ones with 503, or ends that. Runs go on.
func (s *Server) SetOffline(offline bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offline = offline
	if offline {
		s.drop()
	}
}

// Restart drops the connections and forgets every run, call and chat.
func (s *Server) Restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop()
	for _, r := range s.started {
		r.ended, r.forgotten = true, true
		r.stop()
	}
	clear(s.runs)
	s.calls = nil
}

// CloseWith sends every connection a close frame.
func (s *Server) CloseWith(code int, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for p := range s.peers {
		p.close(code, reason)
	}
}

// Send gives every connection these frames as they are.
func (s *Server) Send(frames ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for p := range s.peers {
		for _, frame := range frames {
			p.send([]byte(frame))
		}
	}
}

// Connections counts the connections that were ever accepted.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

// Topics lists the topics that the connections are subscribed to, in sorted order.
func (s *Server) Topics() (topics []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for p := range s.peers {
		topics = slices.AppendSeq(topics, maps.Keys(p.topics))
	}
	slices.Sort(topics)
	return topics
}

// Runs returns each run that the Agent was given, also before a restart, oldest first.
func (s *Server) Runs() []*Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.started)
}

// Received returns the frames of these types so far, or with no type all of them.
func (s *Server) Received(types ...string) []Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.received), func(f Frame) bool {
		return len(types) > 0 && !slices.Contains(types, f.Type)
	})
}

// Await returns the frames of a type once there are at least n.
func (s *Server) Await(t testing.TB, frameType string, n int) (frames []Frame) {
	t.Helper()
	agenttest.Eventually(t, "the server to receive "+frameType, func() bool {
		frames = s.Received(frameType)
		return len(frames) >= n
	})
	return frames
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	p := s.accept(w, r)
	if p == nil {
		return
	}
	defer s.working.Done()
	defer s.leave(p)
	for {
		_, data, err := p.ws.ReadMessage()
		if err != nil {
			return
		}
		frame := Frame{Raw: string(data), Connection: p.number}
		if json.Unmarshal(data, &frame) != nil {
			frame.Type = frame.Raw // such as the heartbeat's "ping"
		}
		s.receive(p, frame)
	}
}

func (s *Server) accept(w http.ResponseWriter, r *http.Request) *peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := s.options.Token
	allowed := token == "" || r.URL.Query().Get("token") == token || r.Header.Get("Authorization") == "Bearer "+token
	switch {
	case s.offline:
		http.Error(w, "offline", http.StatusServiceUnavailable)
	case r.URL.Path != "/chat":
		http.NotFound(w, r)
	case !allowed && s.options.Dialect == Guide:
		http.Error(w, "unauthorized", http.StatusUnauthorized)
	default:
		ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return nil
		}
		s.connections++
		s.working.Add(1)
		p := &peer{ws: ws, number: s.connections, topics: map[string]bool{}}
		s.peers[p] = allowed
		if !allowed {
			p.close(websocket.ClosePolicyViolation, "bad token")
		}
		return p
	}
	return nil
}

// leave stops the runs that were not to outlive this connection.
func (s *Server) leave(p *peer) {
	_ = p.ws.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, p)
	for _, r := range s.started {
		if r.followers[p] && (r.oneOff != nil || (r.Policy == "cancel" && s.options.Dialect == Guide)) {
			r.cancel()
		}
		delete(r.followers, p)
	}
}

func (p *peer) send(frame []byte) {
	_ = p.ws.SetWriteDeadline(time.Now().Add(agenttest.Patience))
	_ = p.ws.WriteMessage(websocket.TextMessage, frame)
}

func (p *peer) close(code int, reason string) {
	_ = p.ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(agenttest.Patience))
}

type object = map[string]any

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
