package markdown

import "strings"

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
	Footnote // the number of the footnote whose label is the span's Link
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

// A writer builds a Text.
type writer struct {
	plain strings.Builder
	spans []Span
}

func (w *writer) write(text string, look Span) {
	if text == "" {
		return
	}
	w.plain.WriteString(text)
	look.End = w.plain.Len()
	if n := len(w.spans); n > 0 && w.spans[n-1].Style == look.Style && w.spans[n-1].Link == look.Link {
		w.spans[n-1] = look
		return
	}
	w.spans = append(w.spans, look)
}

func (w *writer) append(t Text) {
	start := 0
	for _, span := range t.Spans {
		w.write(t.Plain[start:span.End], span)
		start = span.End
	}
}

func (w *writer) text() Text { return Text{w.plain.String(), w.spans} }
