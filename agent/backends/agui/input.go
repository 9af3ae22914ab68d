package agui

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agentdesk/agent"
)

// An input starts a run. Servers refuse null for any of its lists.
type input struct {
	ThreadID       string          `json:"threadId"`
	RunID          string          `json:"runId"`
	Messages       []message       `json:"messages"`
	Tools          []tool          `json:"tools"`
	Context        []note          `json:"context"`
	State          json.RawMessage `json:"state"`
	ForwardedProps struct{}        `json:"forwardedProps"`
	Resume         []response      `json:"resume,omitempty"`
}

// A note is an entry of a run's context.
type note struct {
	Description string `json:"description"`
	Value       string `json:"value"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// The roles of messages.
const (
	user      = "user"
	assistant = "assistant"
	reasoning = "reasoning"
	toolRole  = "tool"
)

type message struct {
	ID         string     `json:"id"`
	Role       string     `json:"role"`
	Content    content    `json:"content"`
	ToolCalls  []toolCall `json:"toolCalls,omitempty"`
	ToolCallID string     `json:"toolCallId,omitempty"`
	Error      string     `json:"error,omitempty"`
	Encrypted  string     `json:"encryptedValue,omitempty"`
}

type toolCall struct {
	ID        string   `json:"id"`
	Type      string   `json:"type"`
	Function  function `json:"function"`
	Encrypted string   `json:"encryptedValue,omitempty"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// A content is a string, or a list of parts.
type content struct {
	text  string
	media []part
}

type part struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitempty"`
	Source struct {
		Type     string `json:"type"`
		Value    []byte `json:"value"`
		MimeType string `json:"mimeType"`
	} `json:"source,omitzero"`
}

func (c content) MarshalJSON() ([]byte, error) {
	switch {
	case c.media == nil:
		return json.Marshal(c.text)
	case c.text == "":
		return json.Marshal(c.media)
	}
	return json.Marshal(append([]part{{Type: "text", Text: c.text}}, c.media...))
}

// UnmarshalJSON keeps the text, and names any other part. What has neither form stays JSON.
func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct{ Type, Text string }
	_ = json.Unmarshal(data, &parts)
	var lines []string
	for _, p := range parts {
		if p.Type == "text" {
			lines = append(lines, p.Text)
		} else if p.Type != "" {
			lines = append(lines, "["+p.Type+"]")
		}
	}
	c.text = strings.Join(lines, "\n")
	if len(lines) == 0 || len(lines) < len(parts) {
		c.text = string(data)
	}
	return nil
}

func prompt(m agent.Message) message {
	text, files := m.Spoken()
	c := content{text: text}
	for _, f := range files {
		p := part{Type: "document"}
		if kind, _, _ := strings.Cut(f.MediaType, "/"); f.IsImage() || kind == "audio" || kind == "video" {
			p.Type = kind
		}
		p.Source.Type, p.Source.Value, p.Source.MimeType = "data", f.Data, f.BareType()
		c.media = append(c.media, p)
	}
	return message{ID: m.ID, Role: user, Content: c}
}

// A receipt is the Opaque of an answer: the answer as its agent knows it. Servers that keep the
// thread go by the ids of their messages, and would take any other for a new one.
type receipt struct {
	AGUI *record `json:"agui"`
}

// toMessages words a conversation for the agent, and finds the state that its last answer left.
func toMessages(conversation []agent.Message) (messages []message, state json.RawMessage) {
	state = json.RawMessage("{}")
	for _, m := range conversation {
		if m.Role == agent.User {
			messages = append(messages, prompt(m))
			continue
		}
		r := recordOf(m)
		messages = append(messages, r.messages(nil)...)
		if r.State != nil {
			state = r.State
		}
	}
	return messages, state
}

// recordOf makes one up for an answer that was stopped, or came from elsewhere.
func recordOf(m agent.Message) *record {
	var kept receipt
	for _, p := range m.Parts {
		_ = json.Unmarshal(p.Opaque, &kept) // most parts have none
	}
	if kept.AGUI != nil {
		return kept.AGUI
	}
	var r record
	for i, round := range m.Rounds() {
		e := &entry{ID: fmt.Sprint(m.ID, "-", i), Role: assistant, Text: buffer(round.Text)}
		for _, c := range round.Calls {
			e.Calls = append(e.Calls, &call{ID: c.ID, Name: c.Name, Args: buffer(c.Arguments()), Result: &result{Text: c.Result()}})
		}
		r.Entries = append(r.Entries, e)
	}
	return &r
}

// withUniqueCallIDs renames each call whose id a later one has too, as with models that count their calls from
// zero. A server would take the old result for the new call's.
func withUniqueCallIDs(messages []message) []message {
	later := map[string]int{}
	renamed := func(id string) string {
		if later[id] == 0 {
			return id
		}
		return fmt.Sprint(id, "-", later[id])
	}
	for i := len(messages) - 1; i >= 0; i-- {
		m := &messages[i]
		m.ToolCallID, m.ToolCalls = renamed(m.ToolCallID), slices.Clone(m.ToolCalls)
		for j, c := range m.ToolCalls {
			m.ToolCalls[j].ID = renamed(c.ID)
			later[c.ID]++
		}
	}
	return messages
}
