package socket

import (
	"encoding/json"
	"errors"
	"strconv"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

// A Type says what a Frame means.
type Type string

// The types that a client sends.
const (
	TypeHello       Type = "hello"       // ChatID; a cue to repeat unanswered calls
	TypeRun         Type = "run"         // RunID, ChatID, Prompt, Policy
	TypeResume      Type = "resume"      // RunID, After
	TypePrompt      Type = "prompt"      // ID, Text: a one-off prompt
	TypeStop        Type = "stop"        // ID of a one-off prompt
	TypeResult      Type = "result"      // ID of a call, and Result or Error
	TypeSubscribe   Type = "subscribe"   // Topic, After
	TypeUnsubscribe Type = "unsubscribe" // Topic
)

// The types that both sides send.
const (
	TypeCancel  Type = "cancel"  // from a client, RunID; from a server, the ID of a call
	TypeHistory Type = "history" // ID and ChatID, answered by ID and Messages
)

// The types that a server sends. The events of a run have RunID and Offset; the answers to
// a one-off prompt have its ID.
const (
	TypeToken    Type = "token"    // Text
	TypeText     Type = "text"     // the other dialect's token
	TypeTool     Type = "tool"     // Label
	TypeDone     Type = "done"     // ends a run, perhaps with a last Text
	TypeEnd      Type = "end"      // ends a one-off answer
	TypeFailed   Type = "failed"   // Error
	TypeError    Type = "error"    // read as failed, which one dialect leaves unnamed
	TypeCall     Type = "call"     // ID, Method, Params, Timeout
	TypeWithdraw Type = "withdraw" // the other dialect's cancel of a call
	TypeEvent    Type = "event"    // Topic, Seq, Message
	TypeSnapshot Type = "snapshot" // Topic, Seq, Messages
	TypeUsage    Type = "usage"    // RunID, CostUSD
)

// A Frame is one message, in either direction and either dialect.
type Frame struct {
	Type Type `json:"type"`
	ID   ID   `json:"id,omitempty"`

	RunID  string       `json:"runId,omitempty"`
	ChatID string       `json:"chatId,omitempty"`
	Prompt string       `json:"prompt,omitempty"`
	Policy agent.Policy `json:"policy,omitempty"`
	Offset int64        `json:"offset,omitempty"` // counts from 1
	After  int64        `json:"after,omitempty"`

	Text    string   `json:"text,omitempty"`
	Label   string   `json:"label,omitempty"`
	Error   string   `json:"error,omitempty"`
	CostUSD *float64 `json:"costUsd,omitempty"` // the run's total

	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Timeout *float64        `json:"timeout,omitempty"` // milliseconds; zero or less is no limit
	Result  json.RawMessage `json:"result,omitempty"`

	Topic    string `json:"topic,omitempty"`
	Seq      int64  `json:"seq,omitempty"`
	Message  *Item  `json:"message,omitempty"`
	Messages []Item `json:"messages,omitzero"`

	// Full, from a client, asks AgentDesk's own host for what the published dialects cannot say:
	// Event beside a run's event, and Request beside a call. Other servers ignore it.
	Full    bool               `json:"full,omitempty"`
	Event   *agent.Event       `json:"event,omitempty"`
	Request *approvals.Request `json:"request,omitempty"`
}

// An Item is a message in a history, or a payload on a topic.
type Item struct {
	ID    ID         `json:"id,omitempty"`
	Role  agent.Role `json:"role,omitempty"`
	Text  string     `json:"text,omitempty"`
	RunID string     `json:"runId,omitempty"` // in a history, set while the answer is being written

	Type    Type     `json:"type,omitempty"`
	CostUSD *float64 `json:"costUsd,omitempty"`
}

// An ID is a JSON string or number, kept as written so that it is echoed unchanged.
// Compare ids by their String.
type ID string

// NumberID returns the id that is the number n.
func NumberID(n int64) ID { return ID(strconv.FormatInt(n, 10)) }

// TextID returns the id that is the string s.
func TextID(s string) ID {
	quoted, _ := json.Marshal(s) // a string always can be
	return ID(quoted)
}

// String is the id as text, the same for 7 and "7".
func (id ID) String() string {
	var text string
	if id == "" || id[0] != '"' || json.Unmarshal([]byte(id), &text) != nil {
		return string(id)
	}
	return text
}

// MarshalJSON implements json.Marshaler.
func (id ID) MarshalJSON() ([]byte, error) { return []byte(id), nil }

// UnmarshalJSON implements json.Unmarshaler. Null is no id.
func (id *ID) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*id = ID(data)
	}
	return nil
}

// A received frame keeps its bytes, for the log, and for an error that has no known shape.
type received struct {
	Frame
	raw []byte // valid until the next frame is read
	// badField names a field of the wrong type. The others are set, so that such a frame can
	// still take up its offset, or get its reply.
	badField string
}

func decode(data []byte) (f *received, ok bool) {
	f = &received{raw: data}
	err := json.Unmarshal(data, &f.Frame)
	if mistyped, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		f.badField, err = mistyped.Field, nil
	}
	return f, err == nil && f.Type != ""
}

func (f *received) failed() bool { return f.Type == TypeFailed || f.Type == TypeError }

func (f *received) hasText() bool {
	return (f.Type == TypeToken || f.Type == TypeText) && f.badField != "text" && f.badField != "offset"
}

// reason is what a failed frame says.
func (f *received) reason(secrets agent.Secrets) string {
	if f.Error == "" {
		return wire.Excerpt(string(f.raw), secrets)
	}
	return secrets.Redact(f.Error)
}
