package novutest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/gorilla/websocket"
)

// A Chat is a conversation on the server.
type Chat struct {
	ID       string
	server   *Server
	title    string
	status   string
	sequence int
	history  []json.RawMessage
	actions  chan Post
}

// NewChat starts a conversation, as another client would.
func (s *Server) NewChat(title string) (c *Chat) {
	s.locked(func() { c = s.newChat(title) })
	return c
}

func (s *Server) newChat(title string) *Chat {
	c := &Chat{ID: fmt.Sprintf("conv_%012d", len(s.chats)+1), server: s, title: title, status: "active", history: []json.RawMessage{}, actions: make(chan Post, 16)}
	s.chats = append(s.chats, c)
	return c
}

func (c *Chat) item() Fields {
	return Fields{"identifier": c.ID, "title": c.title, "status": c.status, "agentIdentifier": "support", "lastActivityAt": time.Now(), "createdAt": time.Now()}
}

// Send sends an event, and keeps it if it is of a type that the history has.
func (c *Chat) Send(event Fields) { c.server.locked(func() { c.send(event) }) }

func (c *Chat) send(event Fields) {
	c.sequence++
	envelope, _ := json.Marshal(Fields{"version": 1, "conversationId": "665f00000000000000000001", "conversationIdentifier": c.ID, "agentId": "support",
		"runId": "history", "turnId": "turn", "sequence": c.sequence, "timestamp": time.Now().UTC(), "event": event})
	if slices.Contains([]any{"message", "run-start", "run-finish", "run-error", "tool-approval-request", "tool-approval-response", "tool-use-result",
		"mcp-connection-request", "mcp-connection-result", "channel.edit", "channel.delete", "custom"}, event["type"]) {
		c.history = append(c.history, envelope)
	}
	if event["type"] == "resolve" {
		c.status = "resolved"
	}
	if c.server.losses > 0 {
		c.server.losses--
		return
	}
	format := `{"event":"agent_event","data":%s}`
	if c.server.options.SocketIO {
		format = `42["agent_event",%s]`
	}
	for ws := range c.server.sockets {
		_ = ws.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, format, envelope))
	}
	if relay := c.server.options.Relay; relay != nil {
		relay(envelope)
	}
}

// Say sends a whole message.
func (c *Chat) Say(role, id, markdown string) {
	c.Send(Fields{"type": "message", "role": role, "messageId": id, "content": Fields{"markdown": markdown}})
}

// Request asks for an approval, whose actions are "approve:", "deny:" and "trust:" followed by id.
func (c *Chat) Request(id, tool string, input Fields) {
	c.Send(Fields{"type": "tool-approval-request", "approvalId": id, "toolUseId": "use-" + id, "toolName": tool, "input": input,
		"approveActionId": "approve:" + id, "denyActionId": "deny:" + id, "trustToolActionId": "trust:" + id})
}

// Action waits for the next action. It is empty if the test ends first.
func (c *Chat) Action() (p Post) {
	select {
	case p = <-c.actions:
	case <-c.server.ended:
	}
	return p
}

// Play wraps a script in a run.
func (c *Chat) Play(prompt string, script func(*Run)) {
	r := &Run{Chat: c, Prompt: prompt}
	c.Send(Fields{"type": "run-start"})
	script(r)
	r.finish(Fields{"type": "run-finish", "outcome": "completed", "usage": Fields{"inputTokens": 100, "outputTokens": 10}})
}

// A Run is one answer, as the script writes it.
type Run struct {
	*Chat
	Prompt  string
	message string
	text    []byte
	ended   bool
}

// Text streams answer text, one event for each piece. The whole message follows at the run's end.
func (r *Run) Text(pieces ...string) {
	if r.message == "" {
		r.message = "act_" + rand.Text()[:12]
		r.Send(Fields{"type": "message-start", "messageId": r.message})
	}
	for _, piece := range pieces {
		r.text = append(r.text, piece...)
		r.Send(Fields{"type": "message-delta", "messageId": r.message, "delta": piece})
	}
}

func (r *Run) finish(event Fields) {
	if r.ended {
		return
	}
	if r.message != "" {
		r.Say("assistant", r.message, string(r.text))
	}
	r.message, r.text, r.ended = "", nil, true
	r.Send(event)
}

// Fail ends the run with the agent's own error.
func (r *Run) Fail(message string) { r.finish(Fields{"type": "run-error", "message": message}) }

// Approve pauses the run for an approval, and goes on in another once it has the answer.
func (r *Run) Approve(tool string, input Fields) bool {
	id := rand.Text()
	r.Request(id, tool, input)
	r.finish(Fields{"type": "run-finish", "outcome": "paused"})
	action, decision := r.Action().ActionID, "denied"
	if action == "approve:"+id || action == "trust:"+id {
		decision = "approved"
	}
	r.Send(Fields{"type": "tool-approval-response", "approvalId": id, "decision": decision})
	r.Send(Fields{"type": "run-start"})
	r.ended = false
	return decision == "approved"
}

// Wait holds the run until gate yields or closes, and reports false if the test ended first.
func (r *Run) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-r.server.ended:
		return false
	}
}
