package agent

import "strings"

// A Teller passes a backend's events on, less those that only repeat the answer so far. It is
// for servers that have no offsets, and bring a client up to date by telling it all again.
type Teller struct {
	emit           func(Event)
	text, thinking track
	files, file    int             // how many were passed on, and how many this telling has had
	ended          map[string]bool // the calls that have their outcome
}

// A track is text that was passed on, and how far the present telling has come in it.
type track struct {
	told []byte
	at   int
}

// advance returns what is new in piece. If piece differs from what was told, nothing moves.
func (t *track) advance(piece string) (fresh string, agrees bool) {
	n := min(len(piece), len(t.told)-t.at)
	if string(t.told[t.at:t.at+n]) != piece[:n] {
		return "", false
	}
	t.told, t.at = append(t.told, piece[n:]...), t.at+len(piece)
	return piece[n:], true
}

// NewTeller starts rewound, at the beginning of an answer of which held is known.
func NewTeller(held Message, emit func(Event)) *Teller {
	t := &Teller{emit: emit, files: len(held.Files()), ended: map[string]bool{}}
	for _, p := range held.Parts {
		switch {
		case p.Kind == Text:
			t.text.told = append(t.text.told, p.Text...)
		case p.Kind == Thinking:
			t.thinking.told = append(t.thinking.told, p.Text...)
		case p.Tool != nil:
			t.ended[p.Tool.ID] = p.Tool.Progress.Final()
		}
	}
	return t
}

// Rewind says that the answer is now told from its start.
func (t *Teller) Rewind() { t.text.at, t.thinking.at, t.file = 0, 0, 0 }

// CatchUp says that what follows is new. Whatever the telling left out is kept.
func (t *Teller) CatchUp() {
	t.text.at, t.thinking.at, t.file = len(t.text.told), len(t.thinking.told), t.files
}

// Last returns the end of the text, as far as this telling has come.
func (t *Teller) Last(bytes int) string {
	return string(t.text.told[max(t.text.at-bytes, 0):t.text.at])
}

// Paragraph sets what follows apart from the text before it, if there is any.
func (t *Teller) Paragraph() {
	if last := t.Last(len(Paragraph)); last != "" && last != Paragraph {
		t.Say(strings.TrimPrefix(Paragraph, last[len(last)-1:]))
	}
}

// Say tells text. Where that differs from what was told before, it replaces the rest.
func (t *Teller) Say(text string) {
	switch fresh, agrees := t.text.advance(text); {
	case !agrees:
		t.text.told = append(t.text.told[:t.text.at], text...)
		t.text.at = len(t.text.told)
		t.emit(Event{Kind: Final, Text: string(t.text.told)})
	case fresh != "":
		t.emit(Event{Kind: Text, Text: fresh})
	}
}

// Cut says that the text ends where this telling has come to.
func (t *Teller) Cut() {
	if 0 < t.text.at && t.text.at < len(t.text.told) {
		t.text.told = t.text.told[:t.text.at]
		t.emit(Event{Kind: Final, Text: string(t.text.told)})
	}
}

// Think tells reasoning. Where that differs from what was told before, the earlier stands.
func (t *Teller) Think(text string) {
	if fresh, _ := t.thinking.advance(text); fresh != "" {
		t.emit(Event{Kind: Thinking, Text: fresh})
	}
}

// Call tells how a tool call stands, unless it has ended.
func (t *Teller) Call(call ToolCall) {
	if !t.ended[call.ID] {
		t.ended[call.ID] = call.Progress.Final()
		t.emit(Event{Kind: Tool, Tool: &call})
	}
}

// Attach tells a file.
func (t *Teller) Attach(f File) {
	if t.file++; t.file > t.files {
		t.files = t.file
		t.emit(Event{Kind: Attached, File: &f})
	}
}
