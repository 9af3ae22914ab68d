package markdown

import (
	"iter"
	"strings"
)

// A Style is a set of inline styles.
type Style uint16

// The styles.
const (
	Bold Style = 1 << iota
	Italic
	Struck
	Code
	Superscript
	Subscript
	Image    // the text stands in for the image at the span's Link
	Key      // of a keyboard
	Footnote // a reference to one: its number, in square brackets
	Formula  // one formula as it was written, with its delimiters; see TeX
)

// A Span styles the text between the span before it and End.
type Span struct {
	End   int
	Style Style
	Link  string
}

func (s Span) with(style Style) Span {
	s.Style |= style
	return s
}

// Text is what a reader sees of a block. Its spans cover all of it.
type Text struct {
	Plain string
	Spans []Span
}

// Pieces yields each span with its text.
func (t Text) Pieces() iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		start := 0
		for _, span := range t.Spans {
			if !yield(t.Plain[start:span.End], span) {
				return
			}
			start = span.End
		}
	}
}

// A writer builds a Text.
type writer struct {
	plain strings.Builder
	spans []Span
	ended int // how many spans take no more text
}

// endSpan keeps the next text out of the last span, even if it looks the same.
func (w *writer) endSpan() { w.ended = len(w.spans) }

func (w *writer) write(text string, look Span) {
	if text == "" {
		return
	}
	w.plain.WriteString(text)
	look.End = w.plain.Len()
	if n := len(w.spans); n > w.ended && w.spans[n-1].Style == look.Style && w.spans[n-1].Link == look.Link {
		w.spans[n-1] = look
		return
	}
	w.spans = append(w.spans, look)
}

func (w *writer) append(t Text) {
	for words, span := range t.Pieces() {
		if span.Style&(Key|Footnote|Formula) != 0 {
			w.endSpan()
		}
		w.write(words, span)
	}
}

func (w *writer) text() Text { return Text{w.plain.String(), w.spans} }
