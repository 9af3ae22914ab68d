package agent

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// AbridgedSize is how many bytes an abridged answer keeps of its text, and as many again of its
// thinking and tool output. Memory and the time to open an answer then do not grow with its length.
const AbridgedSize = 1 << 20

// Abridged keeps every part of an answer, but only the newest AbridgedSize bytes of their content.
// Each part counts what it lost in Omitted.
func (m Message) Abridged() Message {
	if m.Role != Assistant {
		return m
	}
	m.Parts = slices.Clone(m.Parts)
	textLeft, otherLeft := AbridgedSize, AbridgedSize
	for i := range slices.Backward(m.Parts) {
		switch p := &m.Parts[i]; {
		case p.Kind == Text:
			p.Omitted += keepEnd(&p.Text, &textLeft)
		case p.Kind == Thinking:
			p.Omitted += keepEnd(&p.Text, &otherLeft)
		case p.Tool != nil:
			call := *p.Tool
			if cut := keepEnd(&call.Output, &otherLeft); cut > 0 {
				p.Tool, p.Omitted = &call, p.Omitted+cut
			}
		}
	}
	return m
}

// keepEnd shortens text to at most *left bytes, from the start of a line if one is near. It takes
// them from *left, and returns how many it cut.
func keepEnd(text *string, left *int) (cut int) {
	const near = 4096
	cut = len(*text) - *left
	if cut <= 0 {
		*left = -cut
		return 0
	}
	cut += 1 + strings.IndexByte((*text)[cut:min(cut+near, len(*text))], '\n')
	for cut < len(*text) && !utf8.RuneStart((*text)[cut]) {
		cut++
	}
	*text, *left = strings.Clone((*text)[cut:]), 0 // a copy lets go of the long string
	return cut
}

// Omitted counts the bytes that Abridged has left out.
func (m Message) Omitted() (bytes int) {
	for _, p := range m.Parts {
		bytes += p.Omitted
	}
	return bytes
}

// An AbridgingFold is a Fold that abridges its message as that grows.
type AbridgingFold struct {
	*Fold
	// Cut says that something has been left out.
	Cut   bool
	grown int // since it was last abridged
}

// NewAbridgingFold continues m.
func NewAbridgingFold(m Message) *AbridgingFold {
	m = m.Abridged()
	return &AbridgingFold{Fold: NewFold(m), Cut: m.Omitted() > 0}
}

// Apply is Fold.Apply.
func (f *AbridgingFold) Apply(e Event) error {
	err := f.Fold.Apply(e)
	f.grown += e.Size()
	if f.grown > AbridgedSize || e.Kind == End {
		short := f.msg.Abridged()
		f.restate(short.Parts)
		f.Cut, f.grown = f.Cut || short.Omitted() > 0, 0
	}
	return err
}

// Size is roughly how many bytes the event takes as JSON.
func (e Event) Size() int {
	const envelope = 100
	size := envelope + len(e.Text)
	if e.Tool != nil {
		size += e.Tool.size()
	}
	if e.File != nil {
		size += len(e.File.Data)
	}
	if e.Request != nil {
		size += e.Request.Request.Size()
	}
	for _, part := range Replay(e.Parts) {
		size += part.Size()
	}
	return size
}

// pieceSize keeps an event's text under MaxFrame, even if JSON makes six bytes of each.
const pieceSize = 2 << 20

// Split cuts an event into ones that each fit a frame, and fold to the same answer.
func Split(e Event) (pieces []Event) {
	switch {
	case e.Kind == Restate && e.Size() > pieceSize:
		pieces = []Event{{Kind: Restate}}
		for _, part := range Replay(e.Parts) {
			pieces = append(pieces, Split(part)...)
		}
		return pieces
	case e.Kind == Final, e.Kind == Text, e.Kind == Thinking:
		for len(e.Text) > pieceSize {
			cut := pieceSize
			for cut > pieceSize-utf8.UTFMax && !utf8.RuneStart(e.Text[cut]) {
				cut--
			}
			pieces = append(pieces, Event{Kind: e.Kind, At: e.At, Text: e.Text[:cut]})
			e.Text = e.Text[cut:]
			if e.Kind == Final {
				e.Kind = Text
			}
		}
	}
	return append(pieces, e)
}
