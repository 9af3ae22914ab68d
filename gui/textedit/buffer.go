// Package textedit is the model behind every field of several lines: its text, selection and history,
// and the rows that the text wraps into. Only the text near the caret and on screen is ever looked at,
// so a key costs the same in a text of any length. kit.Area draws it. Offsets count bytes.
package textedit

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// maxUndo is how many steps can be undone.
const maxUndo = 500

// A Range is the text from Start up to End.
type Range struct{ Start, End int }

// Empty reports whether the range holds no text.
func (r Range) Empty() bool { return r.Start == r.End }

// A Buffer is text with a selection and a history. The zero value is empty.
type Buffer struct {
	text          []byte
	anchor, caret int // the selection lies between them
	done, undone  []step
	typing        bool // the last step may still grow
}

// A step is one change that Undo takes back.
type step struct {
	at                int
	removed, inserted string
	anchor, caret     int // before the change
}

// Text returns a copy of the whole text.
func (b *Buffer) Text() string { return string(b.text) }

// Len is the length of the text.
func (b *Buffer) Len() int { return len(b.text) }

// Slice returns the part of the text that lies within r.
func (b *Buffer) Slice(r Range) string {
	return string(b.text[max(r.Start, 0):min(r.End, len(b.text))])
}

// Blank reports whether the text is only white space.
func (b *Buffer) Blank() bool { return len(bytes.TrimLeftFunc(b.text, unicode.IsSpace)) == 0 }

// Caret is the end of the selection that moves.
func (b *Buffer) Caret() int { return b.caret }

// Selection is empty, and at the caret, while nothing is selected.
func (b *Buffer) Selection() Range { return Range{min(b.anchor, b.caret), max(b.anchor, b.caret)} }

// CanUndo reports whether Undo would change anything.
func (b *Buffer) CanUndo() bool { return len(b.done) > 0 }

// CanRedo reports whether Redo would change anything.
func (b *Buffer) CanRedo() bool { return len(b.undone) > 0 }

func (b *Buffer) reset(text string) {
	text = strings.ToValidUTF8(text, "\ufffd")
	*b = Buffer{text: []byte(text), anchor: len(text), caret: len(text)}
}

// replace puts text in the place of r, and the caret after it. If that was one key's work, it joins
// the step of the keys before it.
func (b *Buffer) replace(r Range, text string, typed bool) {
	next := step{r.Start, b.Slice(r), strings.ToValidUTF8(text, "\ufffd"), b.anchor, b.caret}
	if next.removed == "" && next.inserted == "" {
		return
	}
	b.apply(next)
	joined := typed && b.typing && b.done[len(b.done)-1].absorb(next)
	if !joined {
		b.done = append(b.done, next)
		b.done = slices.Delete(b.done, 0, max(0, len(b.done)-maxUndo))
	}
	b.undone, b.typing = nil, typed
}

func (b *Buffer) apply(s step) {
	b.text = slices.Replace(b.text, s.at, s.at+len(s.removed), []byte(s.inserted)...)
	b.caret = s.at + len(s.inserted)
	b.anchor = b.caret
}

// absorb adds the next step to s if it goes on typing the same word, or goes on erasing.
func (s *step) absorb(next step) bool {
	erasing := s.inserted == "" && next.inserted == ""
	switch {
	case erasing && next.at == s.at:
		s.removed += next.removed
	case erasing && next.at+len(next.removed) == s.at:
		s.at, s.removed = next.at, next.removed+s.removed
	case s.inserted == "" || next.removed != "":
		return false
	case endsInSpace(s.inserted) && !endsInSpace(next.inserted):
		return false
	default:
		s.inserted += next.inserted
	}
	return true
}

func endsInSpace(text string) bool { return strings.TrimRightFunc(text, unicode.IsSpace) != text }

func (b *Buffer) undo() {
	if !b.CanUndo() {
		return
	}
	last := b.done[len(b.done)-1]
	b.done, b.undone, b.typing = b.done[:len(b.done)-1], append(b.undone, last), false
	b.apply(step{at: last.at, removed: last.inserted, inserted: last.removed})
	b.anchor, b.caret = last.anchor, last.caret
}

func (b *Buffer) redo() {
	if !b.CanRedo() {
		return
	}
	last := b.undone[len(b.undone)-1]
	b.undone, b.done, b.typing = b.undone[:len(b.undone)-1], append(b.done, last), false
	b.apply(last)
}
