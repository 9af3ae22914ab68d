package agui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/tools"
)

// A recorder writes what the agent sends into a record, and emits it to the user.
type recorder struct {
	record
	dedup *agent.Deduplicator
	ours  func(tool string) bool

	byID  map[entryKey]*entry
	calls map[string]*call // the latest with each id
	uses  map[string]int   // of each id: some models count their calls from zero in each reply
	last  *call            // which a chunk with no id continues
	fresh []*call          // whose arguments have not been emitted
}

type entryKey struct{ role, id string }

// restart takes r for the answer so far, and emits it from its start.
func (s *recorder) restart(r record) {
	s.record, s.last, s.fresh = record{State: r.State}, nil, nil
	s.byID, s.calls, s.uses = map[entryKey]*entry{}, map[string]*call{}, map[string]int{}
	s.dedup.Rewind()
	for _, old := range r.Entries {
		e := s.add(old.Role, old.ID)
		e.Encrypted = old.Encrypted
		s.write(e, string(old.Text))
		for _, c := range old.Calls {
			s.show(s.attach(e, *c))
		}
	}
}

func (s *recorder) add(role, id string) *entry {
	e := &entry{ID: id, Role: role}
	if id == "" || s.byID[entryKey{role, id}] != nil {
		e.ID = agent.NewID()
	}
	s.Entries, s.byID[entryKey{role, id}] = append(s.Entries, e), e
	return e
}

// entry finds a message, or else starts it. With no id, it is the last one. A message whose
// calls have results is over, though some servers go on using its id.
func (s *recorder) entry(role, id string) *entry {
	e := s.byID[entryKey{role, id}]
	if id == "" {
		e = nil
		if n := len(s.Entries); n > 0 && s.Entries[n-1].Role == role {
			e = s.Entries[n-1]
		}
	}
	if e == nil || len(e.Calls) > 0 && cmp.Or(e.Calls[0].Result, e.Calls[0].Decided) != nil {
		return s.add(role, id)
	}
	return e
}

func (s *recorder) write(e *entry, text string) {
	switch {
	case text == "":
	case e.Role == reasoning:
		s.dedup.Thinking(text)
	default:
		if len(e.Text) == 0 {
			s.dedup.Paragraph()
		}
		s.dedup.Text(text)
	}
	e.Text = append(e.Text, text...)
}

func (s *recorder) attach(e *entry, c call) *call {
	c.shown = c.ID
	if s.uses[c.ID] > 0 {
		c.shown = fmt.Sprint(c.ID, "#", s.uses[c.ID]+1)
	}
	s.uses[c.ID]++
	e.Calls, s.calls[c.ID] = append(e.Calls, &c), &c
	return &c
}

// begin starts a call, or takes up one that has no result yet. With no id, it is the last one.
func (s *recorder) begin(id, name, parent string) *call {
	c := s.calls[id]
	switch {
	case id == "" && name == "":
		return s.last
	case c == nil || c.Result != nil:
		c = s.attach(s.entry(assistant, parent), call{ID: cmp.Or(id, agent.NewID()), Name: name})
		s.dedup.Call(agent.ToolCall{ID: c.shown, Name: name, Progress: agent.Pending})
		s.fresh = append(s.fresh, c)
	case c.Decided != nil && name != "": // a resumed run announces it again
		c.Args, c.Decided = nil, nil
		s.fresh = append(s.fresh, c)
	}
	s.last = c
	return c
}

// settle emits the calls whose arguments must be whole by now.
func (s *recorder) settle() {
	for _, c := range s.fresh {
		s.show(c)
	}
	s.fresh = nil
}

func (s *recorder) show(c *call) {
	emitted := c.asShown()
	switch {
	case c.Result != nil && c.Result.Failed:
		emitted.Progress, emitted.Output = agent.Errored, c.Result.Text
	case c.Result != nil:
		emitted.Progress, emitted.Output = agent.Completed, c.Result.Text
	case s.ours(c.Name):
		emitted.Progress = agent.Pending
	}
	s.dedup.Call(emitted)
}

// asShown gives arguments that are no object as a string, since the agent may run them all the same.
func (c *call) asShown() agent.ToolCall {
	shown := tools.Written(c.shown, c.Name, string(c.Args))
	shown.Progress, shown.Output = agent.Working, ""
	if shown.Args == nil {
		shown.Args, _ = json.Marshal(c.Args)
	}
	return shown
}

// replace takes a snapshot's account of the answer to a prompt. What only we know is kept:
// the reasoning, if it has none, and the outcomes that it lacks.
func (s *recorder) replace(snapshot []message, prompt message) {
	at := slices.IndexFunc(snapshot, func(m message) bool { return m.ID == prompt.ID })
	if at < 0 { // the server gave it an id of its own
		for i, m := range snapshot {
			if m.Role == user {
				at = i
			}
		}
		if at < 0 || snapshot[at].Content.text != prompt.Content.text {
			return
		}
	}
	entries := s.entriesIn(snapshot[at+1:])
	if len(entries) == 0 {
		return
	}
	thinks := func(e *entry) bool { return e.Role == reasoning }
	if !slices.ContainsFunc(entries, thinks) {
		entries = append(slices.DeleteFunc(s.Entries, func(e *entry) bool { return !thinks(e) }), entries...)
	}
	s.restart(record{entries, s.State})
	s.dedup.SkipToEnd()
}

func (s *recorder) entriesIn(messages []message) (entries []*entry) {
	calls := map[string]*call{}
	for _, m := range messages {
		if c := calls[m.ToolCallID]; c != nil && m.Role == toolRole {
			c.Result = &result{m.ID, cmp.Or(m.Content.text, m.Error), m.Error != ""}
		}
		if m.Role != assistant && m.Role != reasoning {
			continue
		}
		e := &entry{ID: m.ID, Role: m.Role, Text: buffer(m.Content.text), Encrypted: m.Encrypted}
		for _, listed := range m.ToolCalls {
			c := &call{ID: listed.ID, Name: listed.Function.Name, Args: buffer(listed.Function.Arguments), Encrypted: listed.Encrypted}
			if known := s.calls[c.ID]; known != nil {
				c.Result, c.Decided, c.Encrypted = known.Result, known.Decided, cmp.Or(c.Encrypted, known.Encrypted)
			}
			e.Calls, calls[c.ID] = append(e.Calls, c), c
		}
		entries = append(entries, e)
	}
	return entries
}
