package textedit

import (
	"iter"
	"math"
	"slices"

	"agentdesk/gui/typeset"
)

// A Format says how text is set, in device pixels.
type Format struct {
	Width      float32
	Text, Chip typeset.Style
	Wrap       typeset.Wrap
	OneLine    bool // the text does not wrap, and scrolls sideways to show the caret
	Fonts      int  // the edition of the setter's fonts
}

// A layout is a block as it is set. Its offsets count from the block's start.
type layout struct {
	lines []typeset.Line
	chips []Range
}

// A Row is one line on screen.
type Row struct {
	Range
	Line *typeset.Line
	Left float32 // where Line starts

	base  int // the offset from which Line and chips count
	next  int // where the next row starts
	chips []Range
}

// wraps reports whether the row ends at the very offset where the next one starts.
func (r Row) wraps() bool { return r.next == r.End }

// Extents yields the left and right edges of the pieces of a range that lie in the row.
func (r Row) Extents(of Range) iter.Seq2[float32, float32] {
	return func(yield func(left, right float32) bool) {
		if of.Empty() {
			return
		}
		for left, right := range r.Line.Extents(of.Start-r.base, of.End-r.base) {
			if !yield(r.Left+left, r.Left+right) {
				return
			}
		}
	}
}

// Chips lists those of the row's block.
func (r Row) Chips() (chips []Range) {
	for _, chip := range r.chips {
		chips = append(chips, Range{r.base + chip.Start, r.base + chip.End})
	}
	return chips
}

// Offset is the boundary between characters that is nearest to x.
func (r Row) Offset(x float32) int { return r.base + r.Line.Offset(x-r.Left) }

// Character is the offset of the character that is nearest to x.
func (r Row) Character(x float32) int { return r.base + r.Line.Character(x-r.Left) }

// SetFormat changes how the text is set.
func (f *Field) SetFormat(format Format) {
	if format != f.format {
		f.format = format
		f.Reformat()
	}
}

// Reformat has the text set again, as when FindChips would find others.
func (f *Field) Reformat() {
	clear(f.layouts)
	clear(f.older)
}

func (f *Field) layoutOf(b block) *layout {
	content := f.text[b.Start:b.End]
	if known := f.layouts[string(content)]; known != nil {
		return known
	}
	text := string(content)
	l := f.older[text]
	if l == nil {
		l = f.set(text)
	}
	f.layouts[text] = l
	return l
}

func (f *Field) set(text string) *layout {
	l := &layout{}
	if f.FindChips != nil {
		l.chips = f.FindChips(text)
	}
	var spans []typeset.Span
	for _, chip := range l.chips {
		spans = append(spans, typeset.Span{End: chip.Start, Style: f.format.Text}, typeset.Span{End: chip.End, Style: f.format.Chip})
	}
	spans = append(spans, typeset.Span{End: len(text), Style: f.format.Text})
	width := f.format.Width
	if f.format.OneLine {
		width = math.MaxFloat32
	}
	l.lines = f.setter.Set(text, spans, width, f.format.Wrap)
	return l
}

// rowAt is the row that holds an offset. Where two rows meet, it is the later one.
func (f *Field) rowAt(offset int) Row {
	b := f.blockAt(offset)
	l := f.layoutOf(b)
	i := len(l.lines) - 1
	for b.Start+l.lines[i].Start > offset {
		i--
	}
	line := &l.lines[i]
	row := Row{Range: Range{b.Start + line.Start, b.Start + line.End}, Line: line, base: b.Start, next: b.next, chips: l.chips}
	if i < len(l.lines)-1 {
		row.next = row.End
	}
	if line.RightToLeft {
		row.Left = f.format.Width - line.Width
	}
	row.Left -= f.shift
	return row
}

// shiftToCaret scrolls a line that does not wrap sideways, no further than it takes to show the caret.
func (f *Field) shiftToCaret() {
	row := f.CaretRow()
	left, width := row.Left+f.shift, f.format.Width
	caret := left + row.Line.Caret(f.caret-row.base)
	f.shift = min(max(f.shift, caret-width), caret)
	f.shift = min(max(f.shift, min(left, 0)), max(left+row.Line.Width-width, 0))
}

// rowFrom goes down by a number of rows, or up if that is negative, as far as the text goes.
func (f *Field) rowFrom(row Row, down int) Row {
	for ; down > 0 && row.next <= f.Len(); down-- {
		row = f.rowAt(row.next)
	}
	for ; down < 0 && row.Start > 0; down++ {
		row = f.rowAt(row.Start - 1)
	}
	return row
}

func (f *Field) rowsFrom(offset, limit int) (rows []Row) {
	for len(rows) < limit && offset <= f.Len() {
		row := f.rowAt(offset)
		rows, offset = append(rows, row), row.next
	}
	return rows
}

// CountRows counts the rows of the text, up to a limit.
func (f *Field) CountRows(limit int) int { return len(f.rowsFrom(0, limit)) }

// CaretRow is the row that shows the caret.
func (f *Field) CaretRow() Row {
	row := f.rowAt(f.caret)
	if f.atRowEnd && row.Start == f.caret {
		return f.rowFrom(row, -1)
	}
	return row
}

// CaretX is where the caret lies in its row.
func (f *Field) CaretX() float32 {
	row := f.CaretRow()
	return min(max(row.Left+row.Line.Caret(f.caret-row.base), 0), f.format.Width)
}

// Visible returns the rows that a view of that many shows. They include the caret's, unless the
// user has scrolled since it moved.
func (f *Field) Visible(count int) []Row {
	// Layouts that go unused between two calls are dropped.
	f.layouts, f.older = f.older, f.layouts
	clear(f.layouts)

	if f.format.OneLine {
		f.shiftToCaret()
	}
	f.top = min(f.top, f.Len())
	if !f.scrolled {
		caret := f.CaretRow()
		f.top = min(max(f.top, f.rowFrom(caret, 1-count).Start), caret.Start)
	}
	rows := f.rowsFrom(f.top, count)
	for len(rows) < count && rows[0].Start > 0 {
		rows = slices.Insert(rows, 0, f.rowFrom(rows[0], -1))
	}
	f.top = rows[0].Start
	return rows
}

// RowFromTop is the row that lies a number of rows below the first visible one, or above it.
func (f *Field) RowFromTop(down int) Row { return f.rowFrom(f.rowAt(min(f.top, f.Len())), down) }

// ScrollTo makes the row that holds an offset the first visible one.
func (f *Field) ScrollTo(offset int) { f.top, f.scrolled = max(offset, 0), true }
