// Package novutest is a scripted Novu server, on loopback, for tests. It shares no code with the
// client, and Novu's own client is run against it.
package novutest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// Fields are those of an event.
type Fields = map[string]any

// Options say how a Server behaves.
type Options struct {
	// Agent answers each message, between the start and the finish of a run. Nil answers
	// "You said: " and the prompt.
	Agent func(*Run)
	// SocketIO serves that framing in place of the plain one.
	SocketIO bool
	// SubscriberHash and AgentHash, if set, must come with a sign-in and a post.
	SubscriberHash, AgentHash string
	// PageSize, if set, is the most events that a page of history has.
	PageSize int
	// Relay, if set, is given each live envelope, for a socket server that runs elsewhere.
	Relay func(envelope []byte)
}

// A Post is a message or an action that the server received.
type Post struct {
	AgentID, AgentHash, ConversationIdentifier string
	Text, MessageID                            string
	ActionID, SourceMessageID, Value           string
	IdempotencyKey                             string
}

// A Server serves the agent "support" until its test ends.
type Server struct {
	URL     string
	options Options
	ended   <-chan struct{}

	mu       sync.Mutex
	token    int
	signIns  int
	chats    []*Chat
	posts    []Post
	receipts map[string]Fields
	refusals []func(http.ResponseWriter)
	offline  bool
	closed   bool // the history
	losses   int
	unheard  bool // the next post's reply
	sockets  map[*websocket.Conn]bool
}

// Start returns a listening server.
func Start(t testing.TB, o Options) *Server {
	if o.Agent == nil {
		o.Agent = func(r *Run) { r.Text("You said: ", r.Prompt) }
	}
	s := &Server{options: o, ended: t.Context().Done(), receipts: map[string]Fields{}, sockets: map[*websocket.Conn]bool{}}
	mux, chats := http.NewServeMux(), "/v1/web-chat/conversations"
	mux.HandleFunc("POST /v1/inbox/session", s.signIn)
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request){
		"POST " + chats: s.post, "GET " + chats: s.list, "GET " + chats + "/{id}": s.item, "GET " + chats + "/{id}/events": s.history,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if r.Header.Get("Authorization") != "Bearer "+s.validToken() {
				reply(w, http.StatusUnauthorized, Fields{"message": "Unauthorized"})
				return
			}
			handle(w, r)
		})
	}
	if o.SocketIO {
		mux.HandleFunc("GET /socket.io/", s.socket)
	} else {
		mux.HandleFunc("GET /{$}", s.socket)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		s.SetOffline(true)
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Address is the server as an agent's address.
func (s *Server) Address() string {
	return "novu:" + s.URL + "?app=app&subscriber=user-1&agent=support"
}

func reply(w http.ResponseWriter, status int, body Fields) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) validToken() string { return fmt.Sprint("test-token-", s.token) }

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var body struct{ ApplicationIdentifier, SubscriberHash string }
	s.signIns++
	if json.NewDecoder(r.Body).Decode(&body) != nil || body.ApplicationIdentifier != "app" || body.SubscriberHash != s.options.SubscriberHash {
		reply(w, http.StatusBadRequest, Fields{"message": "Please provide a valid HMAC hash, not " + body.SubscriberHash})
		return
	}
	reply(w, http.StatusCreated, Fields{"data": Fields{"token": s.validToken(), "totalUnreadCount": 0}})
}

var validID = regexp.MustCompile(`^((conv|msg|idem)_[0-9a-z]{12})?$`)

func (p Post) valid(agentHash string) bool {
	return p.AgentID == "support" && p.AgentHash == agentHash && (p.Text == "") != (p.ActionID == "") &&
		validID.MatchString(p.ConversationIdentifier) && validID.MatchString(p.MessageID) && validID.MatchString(p.IdempotencyKey)
}

func (s *Server) post(w http.ResponseWriter, r *http.Request) {
	var p Post
	err := json.NewDecoder(r.Body).Decode(&p)
	s.posts = append(s.posts, p)
	chat, key := s.find(p.ConversationIdentifier), p.MessageID+p.IdempotencyKey
	switch {
	case len(s.refusals) > 0:
		s.refusals[0](w)
		s.refusals = s.refusals[1:]
		return
	case err != nil || !p.valid(s.options.AgentHash):
		reply(w, http.StatusBadRequest, Fields{"message": "Bad Request"})
		return
	case chat == nil && p.ConversationIdentifier+p.ActionID != "":
		reply(w, http.StatusNotFound, Fields{"message": "Conversation not found"})
		return
	case s.receipts[key] != nil:
	case p.ActionID != "":
		s.receipts[key] = Fields{"identifier": chat.ID}
		chat.actions <- p
	default:
		if chat == nil {
			chat = s.newChat(p.Text)
		}
		s.receipts[key] = Fields{"identifier": chat.ID, "messageId": p.MessageID}
		chat.send(Fields{"type": "message", "role": "user", "messageId": p.MessageID, "content": Fields{"markdown": strings.TrimSpace(p.Text)}})
		go chat.Play(p.Text, s.options.Agent)
	}
	if s.unheard {
		s.unheard = false
		reply(w, http.StatusGatewayTimeout, Fields{"message": "Gateway Timeout"})
		return
	}
	reply(w, http.StatusCreated, Fields{"data": s.receipts[key]})
}

func (s *Server) find(id string) *Chat {
	if i := slices.IndexFunc(s.chats, func(c *Chat) bool { return c.ID == id }); i >= 0 {
		return s.chats[i]
	}
	return nil
}

func (s *Server) list(w http.ResponseWriter, _ *http.Request) {
	items := []Fields{{"identifier": "conv_another00000", "title": "With another agent", "agentIdentifier": "sales", "lastActivityAt": time.Now()}}
	for _, c := range slices.Backward(s.chats) {
		items = append(items, c.item())
	}
	reply(w, http.StatusOK, Fields{"data": items, "next": nil, "previous": nil})
}

func (s *Server) item(w http.ResponseWriter, r *http.Request) {
	if c := s.find(r.PathValue("id")); c != nil {
		reply(w, http.StatusOK, Fields{"data": c.item()})
		return
	}
	reply(w, http.StatusNotFound, Fields{"message": "Conversation not found"})
}

func (s *Server) history(w http.ResponseWriter, r *http.Request) {
	if s.closed {
		reply(w, http.StatusForbidden, Fields{"message": "Forbidden"})
		return
	}
	c := s.find(r.PathValue("id"))
	if c == nil {
		reply(w, http.StatusNotFound, Fields{"message": "Conversation not found"})
		return
	}
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	before, _ := strconv.Atoi(r.FormValue("before"))
	end := cmp.Or(before, len(c.history))
	start := max(end-cmp.Or(s.options.PageSize, limit, 50), 0)
	page := Fields{"events": c.history[start:end], "olderCursor": nil}
	if start > 0 {
		page["olderCursor"] = strconv.Itoa(start)
	}
	reply(w, http.StatusOK, Fields{"data": page})
}

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	status := http.StatusOK
	if s.offline {
		status = http.StatusServiceUnavailable
	} else if r.FormValue("token") != s.validToken() {
		status = http.StatusUnauthorized
	}
	s.mu.Unlock()
	if status != http.StatusOK {
		w.WriteHeader(status)
		return
	}
	s.mu.Lock() // a plain socket misses nothing that is sent once the client has it
	ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err == nil && !s.options.SocketIO {
		s.sockets[ws] = true
	}
	s.mu.Unlock()
	if err != nil {
		return
	}
	defer ws.Close()
	if s.options.SocketIO {
		_ = ws.WriteMessage(websocket.TextMessage, []byte(`0{"sid":"a","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}`))
		if _, join, _ := ws.ReadMessage(); string(join) != "40" {
			return
		}
		s.locked(func() {
			s.sockets[ws] = true
			_ = ws.WriteMessage(websocket.TextMessage, []byte(`40{"sid":"b"}`))
		})
	}
	for err == nil {
		_, _, err = ws.ReadMessage()
	}
	s.locked(func() { delete(s.sockets, ws) })
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// SetOffline drops the sockets and refuses new ones, or ends that. HTTP goes on.
func (s *Server) SetOffline(offline bool) {
	s.locked(func() {
		s.offline = offline
		for ws := range s.sockets {
			_ = ws.Close()
		}
		clear(s.sockets)
	})
}

// SetHistoryClosed refuses the history, or ends that.
func (s *Server) SetHistoryClosed(closed bool) { s.locked(func() { s.closed = closed }) }

// Lose keeps the next n events off the sockets.
func (s *Server) Lose(n int) { s.locked(func() { s.losses = n }) }

// LoseReceipt takes the next post, but answers as a gateway that has given up on it.
func (s *Server) LoseReceipt() { s.locked(func() { s.unheard = true }) }

// ExpireToken makes the server refuse the tokens that it has given.
func (s *Server) ExpireToken() { s.locked(func() { s.token++ }) }

// RefuseNext answers the next post with a status and a JSON body.
func (s *Server) RefuseNext(status int, body string) {
	s.locked(func() {
		s.refusals = append(s.refusals, func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		})
	})
}

// Posts returns the posts that had a valid token, oldest first.
func (s *Server) Posts() (posts []Post) {
	s.locked(func() { posts = slices.Clone(s.posts) })
	return posts
}

// SignIns counts the tokens that were asked for.
func (s *Server) SignIns() (n int) {
	s.locked(func() { n = s.signIns })
	return n
}

// Sockets counts those that are open.
func (s *Server) Sockets() (n int) {
	s.locked(func() { n = len(s.sockets) })
	return n
}

// Chats returns the conversations, oldest first.
func (s *Server) Chats() (chats []*Chat) {
	s.locked(func() { chats = slices.Clone(s.chats) })
	return chats
}
