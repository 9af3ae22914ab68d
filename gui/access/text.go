package access

import (
	"strings"

	"github.com/rivo/uniseg"
)

// A Text is what can be read by line, word and character. Its offsets count bytes.
type Text struct {
	Content     string
	Placeholder string
	// Anchor and Caret are the ends of the selection.
	Anchor, Caret int
	// Lines are those that are laid out, in order. Elsewhere a line is a whole paragraph.
	Lines []Line
	// Runs are the stretches that are not plain, in order.
	Runs []Run
	// Select moves the caret and the selection.
	Select func(anchor, caret int)
	// Replace is nil unless the text can be edited.
	Replace func(start, end int, text string)
}

// A Span is the text from Start up to End.
type Span struct{ Start, End int }

// A Line is one line on screen. Its bounds count from the corner of its node.
type Line struct {
	Span
	Bounds Rect
}

// A Run is a stretch of text in one style.
type Run struct {
	Span
	Bold, Italic, Code, Struck bool
}

// Mask is what stands for each character of a secret.
const Mask = "●"

// LineAt returns the line that holds an offset, with the line break that ends it.
func (t *Text) LineAt(offset int) Span {
	line := t.ParagraphAt(offset)
	for _, l := range t.Lines {
		if l.Start > offset {
			line.End = min(line.End, l.Start)
			break
		}
		line.Start = max(line.Start, l.Start)
	}
	return line
}

// ParagraphAt returns the text between the line breaks around an offset, with the one that ends it.
func (t *Text) ParagraphAt(offset int) Span {
	around := Span{strings.LastIndexByte(t.Content[:offset], '\n') + 1, len(t.Content)}
	if i := strings.IndexByte(t.Content[offset:], '\n'); i >= 0 {
		around.End = offset + i + 1
	}
	return around
}

// SentenceAt returns the sentence that holds an offset.
func (t *Text) SentenceAt(offset int) Span {
	within := t.ParagraphAt(offset)
	for state := -1; ; {
		var sentence string
		sentence, _, state = uniseg.FirstSentenceInString(t.Content[within.Start:within.End], state)
		end := within.Start + len(sentence)
		if end > offset || end == within.End {
			return Span{within.Start, end}
		}
		within.Start = end
	}
}

// WordAt returns the word that holds an offset, with the spaces that follow it.
func (t *Text) WordAt(offset int) Span {
	within := t.ParagraphAt(offset)
	word := Span{within.Start, within.Start}
	for state := -1; word.End < within.End; {
		var piece string
		piece, _, state = uniseg.FirstWordInString(t.Content[word.End:within.End], state)
		if strings.TrimSpace(piece) != "" {
			if word.End > offset {
				break
			}
			word.Start = word.End
		}
		word.End += len(piece)
	}
	return word
}

// RunAt returns the stretch of one style that holds an offset, which may be plain.
func (t *Text) RunAt(offset int) Run {
	plain := Run{End: len(t.Content)}
	for _, run := range t.Runs {
		switch {
		case run.End <= offset:
			plain.Start = run.End
		case run.Start <= offset:
			return run
		default:
			plain.End = run.Start
			return plain
		}
	}
	return plain
}

// BoundsOf says where a stretch of the node's text lies in the window. Within a line it takes all bytes to be
// equally wide, which is near enough to order words and to point a magnifier.
func (n *Node) BoundsOf(s Span) Rect {
	if n.Text == nil || n.Text.Lines == nil {
		return n.Bounds
	}
	var left, top, right, bottom float32
	found := false
	for _, l := range n.Text.Lines {
		if s.Start > l.End || s.Start == l.End && s.End > l.End || s.End <= l.Start && s.Start < l.Start {
			continue
		}
		x := func(offset int) float32 {
			return l.Bounds.X + l.Bounds.Width*float32(min(max(offset, l.Start), l.End)-l.Start)/float32(max(l.End-l.Start, 1))
		}
		if !found {
			left, top, found = x(s.Start), l.Bounds.Y, true
		}
		left, right, bottom = min(left, x(s.Start)), max(right, x(s.End)), l.Bounds.Y+l.Bounds.Height
	}
	return Rect{n.Bounds.X + left, n.Bounds.Y + top, right - left, bottom - top}
}
