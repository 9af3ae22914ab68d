package agent

import (
	"slices"
	"strings"
	"time"

	"agentdesk/approvals"
)

// A Fold builds one message from events. Live, replayed and stored events all pass
// through it, and an event costs the same however long the message already is.
// It is not safe for concurrent use.
type Fold struct {
	msg   Message
	size  int
	index map[Key]int // the parts that later events update
	// tail backs the last part's text, so that snapshots share it and appending copies nothing.
	tail strings.Builder
	// outputs do the same for the calls whose output is growing.
	outputs map[string]*strings.Builder
	footers map[string]footer // that Reduce holds back, by call
}

// A Key names a part that later events update or, with no Kind, the Origin of parts.
type Key struct {
	Kind Kind
	ID   string
}

// NewFold continues m.
func NewFold(m Message) *Fold {
	f := &Fold{msg: m, footers: map[string]footer{}}
	f.restate(m.Parts)
	return f
}

// Message returns a snapshot that later events do not change.
func (f *Fold) Message() Message {
	m := f.msg
	m.Parts = slices.Clone(m.Parts)
	return m
}

// Usage returns what the run has spent so far.
func (f *Fold) Usage() Usage { return f.msg.Usage }

// Tool returns a call as its events have left it.
func (f *Fold) Tool(id string) ToolCall {
	_, part := f.mergedTool(Event{Tool: &ToolCall{ID: id}})
	return *part.Tool
}

// Apply folds e in. It refuses an event that would take the answer past MaxAnswer.
// Events of unknown kinds, and those that lack their payload, change nothing. That includes
// the End with no State by which a backend marks where its turn ends.
func (f *Fold) Apply(e Event) error {
	if f.sizeAfter(e) > MaxAnswer {
		return Failf(Limit, "The answer passed the limit of %d MiB.", MaxAnswer>>20)
	}
	switch e.Kind {
	case Text, Thinking:
		f.extend(e)
	case Final:
		f.reconcile(e)
	case Tool:
		f.updateTool(e)
	case Plan:
		f.put(Part{Kind: Plan, Plan: e.Plan, Started: e.At, Ended: e.At})
	case Notice, Summarized:
		f.add(Part{Kind: e.Kind, Text: e.Text, Started: e.At, Ended: e.At})
	case Attached, Carded, Cited, Custom:
		if p := e.whole(); p.filled() {
			f.add(p)
		}
	case Connect:
		if p := e.whole(); p.filled() {
			f.put(p)
		}
	case Request:
		f.updateRequest(e)
	case Spent:
		f.updateUsage(e.Usage)
	case Restate:
		clear(f.footers)
		f.restate(e.Parts)
	case End:
		f.end(e)
	}
	f.keep(e.Opaque)
	return nil
}

// whole is the part of an event that brings all of one.
func (e Event) whole() Part {
	return Part{Kind: e.Kind, File: e.File, Connection: e.Connection, Card: e.Card, Source: e.Source, Datum: e.Datum,
		Origin: e.Origin, Started: e.At, Ended: e.At}
}

func (p Part) filled() bool {
	return p.Kind == Attached && p.File != nil || p.Kind == Connect && p.Connection != nil || p.Kind == Carded && p.Card != nil ||
		p.Kind == Cited && p.Source != nil || p.Kind == Custom && p.Datum != nil
}

func (f *Fold) keep(opaque []byte) {
	if last := f.last(); opaque != nil && last != nil {
		last.Opaque = opaque
	}
}

func (f *Fold) sizeAfter(e Event) int {
	switch {
	case e.Kind == Text || e.Kind == Thinking || e.Kind == Notice || e.Kind == Summarized:
		return f.size + len(e.Text)
	case e.whole().filled():
		return f.size + e.whole().size()
	case e.Kind == Restate:
		size := 0
		for _, p := range e.Parts {
			size += p.size()
		}
		return size
	case e.Kind == Tool && e.Tool != nil:
		before, after := f.mergedTool(e)
		return f.size - before.size() + after.size() + len(e.Text)
	}
	return 0
}

func (p Part) size() int {
	if p.Tool != nil {
		return p.Tool.size() + p.Omitted
	}
	if p.File != nil {
		return len(p.File.Data)
	}
	return len(p.Text) + len(p.Plain()) + p.Omitted
}

// Key names the part, if it is of a kind that is updated.
func (p Part) Key() (key Key, updatable bool) {
	switch {
	case p.Tool != nil:
		return Key{Tool, p.Tool.ID}, true
	case p.Connection != nil:
		return Key{Connect, p.Connection.ID}, true
	case p.Request != nil:
		return Key{Request, p.Request.Request.ID}, true
	}
	return Key{Kind: p.Kind}, p.Kind == Plan
}

func (f *Fold) restate(parts []Part) {
	f.msg.Parts, f.size, f.index = slices.Clone(parts), 0, map[Key]int{}
	f.tail.Reset()
	f.outputs = map[string]*strings.Builder{}
	for i, p := range parts {
		f.size += p.size()
		if key, ok := p.Key(); ok {
			f.index[key] = i
		}
	}
}

// add closes the text or thinking before p, and appends p.
func (f *Fold) add(p Part) {
	if last := f.last(); last != nil && (last.Kind == Text || last.Kind == Thinking) && last.Ended.IsZero() {
		last.Ended = p.Started
	}
	f.tail.Reset()
	if key, ok := p.Key(); ok {
		f.index[key] = len(f.msg.Parts)
	}
	f.msg.Parts = append(f.msg.Parts, p)
	f.size += p.size()
}

// put replaces the part that has p's key, or adds p.
func (f *Fold) put(p Part) {
	key, _ := p.Key()
	i, ok := f.index[key]
	if !ok {
		f.add(p)
		return
	}
	f.size += p.size() - f.msg.Parts[i].size()
	f.msg.Parts[i] = p
}

func (f *Fold) last() *Part {
	if len(f.msg.Parts) == 0 {
		return nil
	}
	return &f.msg.Parts[len(f.msg.Parts)-1]
}

func (f *Fold) extend(e Event) {
	if e.Text == "" {
		return
	}
	if last := f.last(); last == nil || last.Kind != e.Kind || last.Origin != e.Origin {
		f.add(Part{Kind: e.Kind, Origin: e.Origin, Started: e.At})
	}
	last := f.last()
	if f.tail.Len() == 0 {
		f.tail.WriteString(last.Text)
	}
	f.write(&f.tail, e.Text)
	last.Text = f.tail.String()
	f.size += len(e.Text)
}

// write appends text. A buffer that grows in steps leaves a copy of itself behind at each, so a
// large one takes all the room that the answer has left. Pages that are never written cost nothing.
func (f *Fold) write(b *strings.Builder, text string) {
	const large = MaxAnswer / 8
	if size := b.Len() + len(text); size > b.Cap() && size > large && b.Len() > f.size/2 {
		held := b.String()
		b.Reset()
		b.Grow(len(held) + max(MaxAnswer-f.size, len(text)))
		b.WriteString(held)
	}
	b.WriteString(text)
}

// reconcile makes e.Text the answer's whole text. Streamed text that agrees stays in place.
func (f *Fold) reconcile(e Event) {
	if e.Text == "" {
		return
	}
	rest, agrees := strings.CutPrefix(e.Text, f.msg.Text())
	if !agrees {
		f.restate(slices.DeleteFunc(f.msg.Parts, func(p Part) bool { return p.Kind == Text }))
	}
	f.extend(Event{Kind: Text, Text: rest, At: e.At})
}

func (f *Fold) mergedTool(e Event) (before, after Part) {
	after = Part{Kind: Tool, Origin: e.Origin, Started: e.At}
	call := ToolCall{ID: e.Tool.ID, Progress: Working}
	if i, ok := f.index[Key{Tool, call.ID}]; ok {
		before = f.msg.Parts[i]
		after, call = before, *before.Tool
	}
	if call.Progress == Pending && e.Tool.Progress == Working {
		after.Started = e.At // the wait for an approval is not the tool's time
	}
	call.update(e.Tool)
	if e.Tool.Output != "" {
		after.Omitted = 0
	}
	after.Tool = &call
	if call.Progress.Final() && after.Ended.IsZero() {
		after.Ended = e.At
	}
	return before, after
}

func (f *Fold) updateTool(e Event) {
	if e.Tool == nil {
		return
	}
	_, after := f.mergedTool(e)
	call := after.Tool
	if e.Tool.Output != "" {
		delete(f.outputs, call.ID)
	}
	if e.Text != "" {
		output := f.outputs[call.ID]
		if output == nil {
			output = new(strings.Builder)
			output.WriteString(call.Output)
			f.outputs[call.ID] = output
		}
		f.write(output, e.Text)
		call.Output = output.String()
	}
	f.put(after)
}

// updateRequest reuses the part of a repeated request, unless someone has answered it:
// an answer stays on record even when the agent uses the id again.
func (f *Fold) updateRequest(e Event) {
	if e.Request == nil {
		return
	}
	p := Part{Kind: Request, Request: e.Request, Started: e.At}
	if e.Request.Decision != nil {
		p.Ended = e.At
	}
	key, _ := p.Key()
	if i, ok := f.index[key]; ok {
		if old := f.msg.Parts[i].Request.Decision; old == nil || old.By == approvals.ByDisconnect || old.By == approvals.ByExpiry ||
			e.Request.Key != "" && e.Request.Key == f.msg.Parts[i].Request.Key {
			f.put(p)
			return
		}
	}
	f.add(p)
}

func (f *Fold) updateUsage(u *Usage) {
	if u != nil {
		f.msg.Usage.update(*u)
	}
}

func (f *Fold) end(e Event) {
	if e.State == "" {
		return
	}
	for id, foot := range f.footers {
		f.updateTool(Event{Tool: &ToolCall{ID: id}, Text: foot.text, At: e.At})
	}
	clear(f.footers)
	f.msg.State, f.msg.Failure, f.msg.Ended = e.State, e.Failure, e.At
	for i, p := range f.msg.Parts {
		if p.Ended.IsZero() {
			f.msg.Parts[i] = p.closed(e.At)
		}
	}
}

func (p Part) closed(at time.Time) Part {
	p.Ended = at
	if p.Tool != nil && !p.Tool.Progress.Final() {
		call := *p.Tool
		call.Progress = Abandoned
		p.Tool = &call
	}
	if p.Request != nil && p.Request.Decision == nil {
		record := *p.Request
		record.Decision = &approvals.Decision{By: approvals.ByExpiry, At: at}
		p.Request = &record
	}
	return p
}

// Replay gives events that fold to parts.
func Replay(parts []Part) []Event {
	events := make([]Event, len(parts))
	for i, p := range parts {
		events[i] = Event{Kind: p.Kind, At: p.Started, Text: p.Text, Tool: p.Tool, Plan: p.Plan, File: p.File, Request: p.Request,
			Connection: p.Connection, Card: p.Card, Source: p.Source, Datum: p.Datum, Origin: p.Origin, Opaque: p.Opaque}
	}
	return events
}
