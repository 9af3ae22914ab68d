package novu

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// A message is one of the server's. Its id is the Origin of its parts.
type message struct {
	id   string
	fold *agent.Fold
	// live says that it is part of a run's answer, and so reaches the store by the run's events.
	live  bool
	dirty bool
}

// An approval is a request that the server has not settled.
type approval struct {
	Message string   `json:"message"`
	Details *Details `json:"details"`
	Call    string   `json:"call,omitempty"` // the id of the tool use
	// Answered says that we have sent a decision, which is on our own record.
	Answered bool `json:"answered,omitempty"`
	// Approved is that decision.
	Approved *bool `json:"approved,omitempty"`
}

// notes are what must outlast a timeline. They are kept in the copy's Place.
type notes struct {
	Running bool        `json:"running,omitempty"`
	Open    []*approval `json:"open,omitempty"`
	// Later are changes to messages that lie on older pages than the copy has.
	Later []*envelope `json:"later,omitempty"`
}

// A timeline folds envelopes into messages.
type timeline struct {
	notes
	// find looks among the stored messages.
	find func(agent.Key) (agent.Message, bool)
	// answer, if set, takes the assistant's new messages.
	answer *answer

	at       time.Time
	messages []*message
	changed  bool // some message is dirty
	index    map[agent.Key]*message
	current  *message
	inputs   map[string][]byte // of the tool calls that are being written
	resolved bool
}

func newTimeline(kept notes, find func(agent.Key) (agent.Message, bool)) *timeline {
	return &timeline{notes: kept, find: find, index: map[agent.Key]*message{}, inputs: map[string][]byte{}}
}

func (t *timeline) take(e *envelope) {
	t.at = e.Timestamp
	if t.answer != nil {
		t.at = time.Now() // parts are ordered among our own records
	}
	switch e.Event.Type {
	case "message", "message-start", "message-delta", "message-end":
		t.takeMessage(&e.Event)
	case "run-start", "run-finish", "run-error":
		t.takeRun(e)
	case "thinking-delta":
		t.apply(t.currentOr(e), agent.Event{Kind: agent.Thinking, Text: e.Event.Delta})
	case "tool-use-start", "tool-use-delta", "tool-use-done", "tool-use-result":
		t.takeTool(e)
	default:
		t.takeOther(e)
	}
}

func (t *timeline) takeRun(e *envelope) {
	t.Running, t.current = e.Event.Type == "run-start", nil
	if e.Event.Type == "run-error" && t.answer == nil {
		t.touch(t.add(agent.Message{ID: madeUpID(e), Role: agent.Assistant, Created: t.at, Failure: e.Event.failure()}))
	}
}

func (t *timeline) takeMessage(e *event) {
	role := cmp.Or(e.details().Role, agent.Assistant)
	m := t.named(e.Message, role)
	if role == agent.Assistant {
		t.current = m
	}
	if e.Type == "message-delta" {
		t.apply(m, agent.Event{Kind: agent.Text, Text: e.Delta})
	} else if e.Details != nil {
		t.fill(m, e.Details)
	}
}

// fill applies a message's content and files. What it has already is not added again, since the
// end of a stream and the whole message may both bring it.
func (t *timeline) fill(m *message, d *Details) {
	var c content
	_ = json.Unmarshal(d.Content, &c) // an end may have none, and a card keeps what can be read of it
	t.setText(m, c.Markdown)
	held := m.fold.Message().Parts
	if c.Card != nil {
		if card := c.Card.card(); !slices.ContainsFunc(held, func(p agent.Part) bool { return reflect.DeepEqual(p.Card, card) }) {
			t.apply(m, agent.Event{Kind: agent.Carded, Card: card})
		}
	}
	for _, listed := range d.Files {
		f := listed.file()
		same := func(p agent.Part) bool {
			return p.File != nil && p.File.Name == f.Name && p.File.URL == f.URL && p.File.Size == f.Size
		}
		if !slices.ContainsFunc(held, same) {
			t.apply(m, agent.Event{Kind: agent.Attached, File: f})
		}
	}
}

func (t *timeline) setText(m *message, text string) {
	held := m.fold.Message()
	if rest, agrees := strings.CutPrefix(text, held.Text()); agrees || text == "" {
		t.apply(m, agent.Event{Kind: agent.Text, Text: rest})
		return
	}
	isText := func(p agent.Part) bool { return p.Kind == agent.Text }
	at := slices.IndexFunc(held.Parts, isText)
	part := held.Parts[at]
	part.Text = text
	t.apply(m, agent.Event{Kind: agent.Restate, Parts: slices.Insert(slices.DeleteFunc(held.Parts, isText), at, part)})
}

func (t *timeline) takeTool(e *envelope) {
	id, d := e.Event.ToolUse, e.Event.details()
	call := &agent.ToolCall{ID: id, Name: d.ToolName, Args: d.Input}
	switch e.Event.Type {
	case "tool-use-start":
		call.Progress, t.inputs[id] = agent.Pending, []byte{}
	case "tool-use-delta":
		if input, known := t.inputs[id]; known {
			t.inputs[id] = append(input, e.Event.Delta...)
		}
		return
	case "tool-use-done":
		call.Progress = agent.Working
		if call.Args == nil && json.Valid(t.inputs[id]) {
			call.Args = t.inputs[id]
		}
		delete(t.inputs, id)
	case "tool-use-result":
		call.Progress, call.Output = agent.Completed, d.output()
		if d.IsError {
			call.Progress = agent.Errored
		}
	}
	*call = tools.Describe(*call)
	key := agent.Key{Kind: agent.Tool, ID: id}
	m := t.lookUp(key)
	if m == nil && call.Progress.Final() {
		return // the history has results, but not their calls
	}
	if m == nil {
		m = t.currentOr(e)
	}
	t.index[key] = m
	t.apply(m, agent.Event{Kind: agent.Tool, Tool: call})
}

func (t *timeline) takeOther(e *envelope) {
	d, found := e.Event.details(), true
	switch e.Event.Type {
	case "tool-approval-request":
		t.request(e)
	case "tool-approval-response":
		found = t.settle(d.Approval, approvals.Decision{Approved: d.Decision == "approved", By: approvals.ByOther, Reason: d.Reason})
	case "mcp-connection-request":
		if t.current == nil {
			t.current = t.named(d.Action, agent.Assistant)
		}
		t.index[agent.Key{Kind: agent.Connect, ID: d.Action}] = t.current
		t.apply(t.current, agent.Event{Kind: agent.Connect, Connection: &agent.Connection{ID: d.Action, Name: d.DisplayName, URL: d.AuthorizeURL, Progress: agent.Pending}})
	case "mcp-connection-result":
		found = t.connected(d)
	case "source":
		t.current = t.named(e.Event.Message, agent.Assistant)
		t.apply(t.current, agent.Event{Kind: agent.Cited, Source: &agent.Source{Title: d.Title, URL: d.URL, Filename: d.Filename}})
	case "custom":
		t.apply(t.currentOr(e), agent.Event{Kind: agent.Custom, Datum: &agent.Datum{Name: d.Name, Value: d.Data}})
	case "channel.edit", "channel.delete":
		m := t.lookUp(agent.Key{ID: e.Event.Message})
		found = m != nil
		if found {
			t.apply(m, agent.Event{Kind: agent.Restate})
			t.fill(m, d)
		}
	case "resolve":
		t.resolved = true
	}
	if !found {
		t.Later = append(t.Later, e)
	}
}

func (t *timeline) request(e *envelope) {
	d := e.Event.details()
	if slices.ContainsFunc(t.Open, func(a *approval) bool { return a.Details.Approval == d.Approval }) {
		return
	}
	if e.Event.Message != "" {
		t.current = t.named(e.Event.Message, agent.Assistant)
	}
	t.Open = append(t.Open, &approval{Message: t.currentOr(e).id, Details: d, Call: e.Event.ToolUse})
}

// settle closes an approval, and puts the decision on record unless it was ours.
func (t *timeline) settle(id string, d approvals.Decision) (found bool) {
	i := slices.IndexFunc(t.Open, func(a *approval) bool { return a.Details.Approval == id })
	if i < 0 {
		return false
	}
	a := t.Open[i]
	t.Open, d.At = slices.Delete(t.Open, i, i+1), t.at
	if t.answer != nil {
		t.answer.settled(a)
	}
	record := &approvals.Record{Asked: t.at, Request: a.request(), Decision: &d}
	switch {
	case !a.Answered:
		t.apply(t.named(a.Message, agent.Assistant), agent.Event{Kind: agent.Request, Request: record})
	case a.Approved != nil && *a.Approved != d.Approved:
		// Ours came too late. What counted follows it in the transcript and, having a key, in the log.
		record.Key = rand.Text()
		t.apply(t.named(record.Key, agent.Assistant), agent.Event{Kind: agent.Request, Request: record})
	}
	return true
}

func (t *timeline) connected(d *Details) (found bool) {
	m := t.lookUp(agent.Key{Kind: agent.Connect, ID: d.Action})
	if m == nil {
		return false
	}
	for _, p := range m.fold.Message().Parts {
		if p.Connection != nil && p.Connection.ID == d.Action {
			c := *p.Connection
			c.Progress, c.Note = agent.Errored, d.Said
			if d.Status == "connected" {
				c.Progress = agent.Completed
			}
			t.apply(m, agent.Event{Kind: agent.Connect, Connection: &c})
		}
	}
	return true
}

// madeUpID names a message that has no id. The run's alone would not do: the history may give all runs the same.
func madeUpID(e *envelope) string { return e.Run + "/" + strconv.FormatInt(e.Sequence, 10) }

func (t *timeline) currentOr(e *envelope) *message {
	if t.current == nil {
		t.current = t.named(madeUpID(e), agent.Assistant)
	}
	return t.current
}

func (t *timeline) named(id string, role agent.Role) *message {
	if m := t.lookUp(agent.Key{ID: id}); m != nil {
		return m
	}
	m := t.add(agent.Message{ID: id, Role: role, Created: t.at})
	m.live = t.answer != nil && role == agent.Assistant
	return m
}

// lookUp gives the message that has a key, or nil.
func (t *timeline) lookUp(key agent.Key) *message {
	if m := t.index[key]; m != nil {
		return m
	}
	stored, found := t.find(key)
	if !found {
		return nil
	}
	if m := t.index[agent.Key{ID: stored.ID}]; m != nil {
		return m
	}
	return t.add(stored)
}

func (t *timeline) add(held agent.Message) *message {
	m := &message{id: held.ID, fold: agent.NewFold(held)}
	t.messages, t.index[agent.Key{ID: m.id}] = append(t.messages, m), m
	for _, p := range held.Parts {
		if key, updatable := p.Key(); updatable {
			t.index[key] = m
		}
	}
	return m
}

func (t *timeline) apply(m *message, e agent.Event) {
	e.Origin, e.At = m.id, t.at
	_ = m.fold.Apply(e) // past the limit a message keeps what it has, and a run ends
	if m.live {
		t.answer.forward(e)
	} else {
		t.touch(m)
	}
}

func (t *timeline) touch(m *message) {
	m.dirty, t.changed = true, true
}

// takeChanged returns the messages to be stored, in the order in which they began.
func (t *timeline) takeChanged() (changed []agent.Message) {
	if !t.changed {
		return nil
	}
	for _, m := range t.messages {
		if !m.dirty {
			continue
		}
		held := m.fold.Message()
		end := agent.Event{Kind: agent.End, At: t.at, State: agent.Done, Failure: held.Failure}
		if held.Failure != nil {
			end.State = agent.Failed
		}
		ended := agent.NewFold(held)
		_ = ended.Apply(end) // Apply fails only on oversized text, and an end event has none
		changed, m.dirty = append(changed, ended.Message()), false
	}
	t.changed = false
	return changed
}

// failure is why a run's last event leaves its answer unfinished, or nil.
func (e *event) failure() *agent.Failure {
	switch d := e.details(); {
	case e.Type == "run-error":
		return &agent.Failure{Cause: agent.Own, Text: cmp.Or(d.Said, "The agent gave no reason.")}
	case d.Outcome == "aborted":
		return &agent.Failure{Cause: agent.Own, Text: "The run was aborted on the agent's side."}
	case d.FinishReason == "length":
		return &agent.Failure{Cause: agent.Own, Text: "The answer was cut off at the model's output limit."}
	}
	return nil
}
