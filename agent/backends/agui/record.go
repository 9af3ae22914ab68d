package agui

import (
	"cmp"
	"encoding/json"
	"slices"

	"agentdesk/agent"
)

// A record is one answer in the agent's own terms, with the shared state after it.
type record struct {
	Entries []*entry        `json:"entries,omitempty"`
	State   json.RawMessage `json:"state,omitempty"`
}

// An entry is an assistant's or a reasoning message.
type entry struct {
	ID        string  `json:"id"`
	Role      string  `json:"role"`
	Text      buffer  `json:"text,omitempty"`
	Encrypted string  `json:"encrypted,omitempty"`
	Calls     []*call `json:"calls,omitempty"`
}

type call struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	Args      buffer  `json:"args,omitempty"`
	Encrypted string  `json:"encrypted,omitempty"`
	Result    *result `json:"result,omitempty"`
	// Decided stands in for the result of an interrupted call, which some servers never send.
	Decided *result `json:"decided,omitempty"`

	shown string // its id in the answer, where none may be used twice
}

type result struct {
	ID     string `json:"id,omitempty"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// A buffer is text that grows by appending.
type buffer []byte

func (b buffer) MarshalText() ([]byte, error) { return b, nil }

func (b *buffer) UnmarshalText(text []byte) error {
	*b = slices.Clone(text)
	return nil
}

// messages gives each call a result, as models demand, except those that the run resumes.
func (r *record) messages(resumed []interrupt) (messages []message) {
	for _, e := range r.Entries {
		if len(e.Text)+len(e.Calls)+len(e.Encrypted) == 0 {
			continue
		}
		m := message{ID: e.ID, Role: e.Role, Content: content{text: string(e.Text)}, Encrypted: e.Encrypted}
		var results []message
		for _, c := range e.Calls {
			m.ToolCalls = append(m.ToolCalls, toolCall{c.ID, "function", function{c.Name, cmp.Or(string(c.Args), "{}")}, c.Encrypted})
			if c.Result != nil || !c.in(resumed) {
				results = append(results, c.resultMessage(e))
			}
		}
		messages = append(append(messages, m), results...)
	}
	return messages
}

func (c *call) resultMessage(parent *entry) message {
	r := cmp.Or(c.Result, c.Decided, &result{Text: agent.ToolCall{}.Result(), Failed: true})
	m := message{ID: cmp.Or(r.ID, parent.ID+"-"+c.ID), Role: toolRole, ToolCallID: c.ID, Content: content{text: r.Text}}
	if r.Failed {
		m.Error = r.Text
	}
	return m
}

func (c *call) in(interrupts []interrupt) bool {
	return slices.ContainsFunc(interrupts, func(i interrupt) bool { return i.ToolCallID == c.ID })
}

func (r *record) calls() (calls []*call) {
	for _, e := range r.Entries {
		calls = append(calls, e.Calls...)
	}
	return calls
}
