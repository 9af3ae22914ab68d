package agent

import "strings"

// A Deduplicator passes a backend's events on, less those that only repeat the answer so far. It is
// for servers that have no offsets, and bring a client up to date by sending the answer again. Each
// such sending is a pass.
type Deduplicator struct {
	emit           func(Event)
	text, thinking cursor
	files, file    int             // how many were emitted, and how many this pass has had
	ended          map[string]bool // the calls that have their outcome
}

// A cursor is text that was emitted, and the position of the current pass in it.
type cursor struct {
	emitted []byte
	at      int
}

// advance returns what is new in piece. If piece differs from what was emitted, nothing moves.
func (c *cursor) advance(piece string) (fresh string, agrees bool) {
	n := min(len(piece), len(c.emitted)-c.at)
	if string(c.emitted[c.at:c.at+n]) != piece[:n] {
		return "", false
	}
	c.emitted, c.at = append(c.emitted, piece[n:]...), c.at+len(piece)
	return piece[n:], true
}

// NewDeduplicator starts a pass over an answer of which held has been emitted already.
func NewDeduplicator(held Message, emit func(Event)) *Deduplicator {
	d := &Deduplicator{emit: emit, ended: map[string]bool{}}
	for _, f := range held.Files() {
		if f.Call == "" { // the agent's own
			d.files++
		}
	}
	for _, p := range held.Parts {
		switch {
		case p.Kind == Text:
			d.text.emitted = append(d.text.emitted, p.Text...)
		case p.Kind == Thinking:
			d.thinking.emitted = append(d.thinking.emitted, p.Text...)
		case p.Tool != nil:
			d.ended[p.Tool.ID] = p.Tool.Progress.Final()
		}
	}
	return d
}

// Rewind starts another pass.
func (d *Deduplicator) Rewind() { d.text.at, d.thinking.at, d.file = 0, 0, 0 }

// SkipToEnd says that what follows is new. Whatever this pass left out is kept.
func (d *Deduplicator) SkipToEnd() {
	d.text.at, d.thinking.at, d.file = len(d.text.emitted), len(d.thinking.emitted), d.files
}

// Tail returns the last bytes of this pass's text.
func (d *Deduplicator) Tail(bytes int) string {
	return string(d.text.emitted[max(d.text.at-bytes, 0):d.text.at])
}

// Paragraph sets what follows apart from the text before it, if there is any.
func (d *Deduplicator) Paragraph() {
	if last := d.Tail(len(Paragraph)); last != "" && last != Paragraph {
		d.Text(strings.TrimPrefix(Paragraph, last[len(last)-1:]))
	}
}

// Text adds text. Where that differs from an earlier pass, it replaces the rest.
func (d *Deduplicator) Text(text string) {
	switch fresh, agrees := d.text.advance(text); {
	case !agrees:
		d.text.emitted = append(d.text.emitted[:d.text.at], text...)
		d.text.at = len(d.text.emitted)
		d.emit(Event{Kind: Final, Text: string(d.text.emitted)})
	case fresh != "":
		d.emit(Event{Kind: Text, Text: fresh})
	}
}

// Truncate drops the text that this pass has not reached.
func (d *Deduplicator) Truncate() {
	if 0 < d.text.at && d.text.at < len(d.text.emitted) {
		d.text.emitted = d.text.emitted[:d.text.at]
		d.emit(Event{Kind: Final, Text: string(d.text.emitted)})
	}
}

// Thinking adds reasoning. Where that differs from an earlier pass, the earlier stands.
func (d *Deduplicator) Thinking(text string) {
	if fresh, _ := d.thinking.advance(text); fresh != "" {
		d.emit(Event{Kind: Thinking, Text: fresh})
	}
}

// Call adds or updates a tool call, unless it has ended.
func (d *Deduplicator) Call(call ToolCall) {
	if !d.ended[call.ID] {
		d.ended[call.ID] = call.Progress.Final()
		d.emit(Event{Kind: Tool, Tool: &call})
	}
}

// File adds a file, unless an earlier pass has.
func (d *Deduplicator) File(f File) {
	d.file++
	if d.file > d.files {
		d.files = d.file
		d.emit(Event{Kind: Attached, File: &f})
	}
}
