package textedit

import "agentdesk/gui/typeset"

// A Field is a Buffer that is wrapped into rows, scrolled and edited. It belongs to its setter's goroutine.
type Field struct {
	Buffer
	// FindChips, if set, lists in order the parts of a paragraph that are set in the Chip style.
	FindChips func(paragraph string) []Range

	setter         *typeset.Setter
	format         Format
	layouts, older map[string]*layout // by their text

	top      int     // an offset in the first visible row
	shift    float32 // how far a line that does not wrap has scrolled to the left
	scrolled bool    // since the caret last moved
	atRowEnd bool    // the caret is where two rows meet, and shows in the first
	// goalX is where a run of moves up and down began, so that a short row does not lose the column.
	goalX    float32
	hasGoalX bool
}

// New returns an empty field.
func New(setter *typeset.Setter) *Field {
	return &Field{setter: setter, layouts: map[string]*layout{}, older: map[string]*layout{}}
}

// A Motion is a way in which the caret moves.
type Motion int

// The motions. Back and forward are in reading order. Left and right are back and forward, except in a
// paragraph that reads from right to left.
const (
	CharacterBack Motion = iota
	CharacterForward
	CharacterLeft
	CharacterRight
	WordBack
	WordForward
	WordLeft
	WordRight
	RowStart
	RowEnd
	TextStart
	TextEnd
)

// caretMoved forgets what was true only of the caret's last place.
func (f *Field) caretMoved() { f.scrolled, f.atRowEnd, f.hasGoalX = false, false, false }

// SetText replaces the text, puts the caret at its end, and forgets the history.
func (f *Field) SetText(text string) {
	f.reset(text)
	f.caretMoved()
}

// Replace puts text in the place of a range, as a step of its own.
func (f *Field) Replace(r Range, text string) {
	f.replace(r, text, false)
	f.caretMoved()
}

// Type puts what one key has written in the place of the selection.
func (f *Field) Type(text string) {
	f.replace(f.Selection(), text, true)
	f.caretMoved()
}

// Erase removes the selection, or else the text that a motion would pass.
func (f *Field) Erase(m Motion) {
	r := f.Selection()
	typed := r.Empty() && (m == CharacterBack || m == CharacterForward)
	if r.Empty() {
		target := f.target(m)
		r = Range{min(f.caret, target), max(f.caret, target)}
	}
	f.replace(r, "", typed)
	f.caretMoved()
}

// Undo takes back the last step.
func (f *Field) Undo() {
	f.undo()
	f.caretMoved()
}

// Redo does again what Undo took back.
func (f *Field) Redo() {
	f.redo()
	f.caretMoved()
}

// Select selects the text from anchor to caret.
func (f *Field) Select(anchor, caret int) {
	f.anchor, f.caret, f.typing = anchor, caret, false
	f.caretMoved()
}

func (f *Field) moveTo(offset int, extend bool) {
	if extend {
		f.Select(f.anchor, offset)
	} else {
		f.Select(offset, offset)
	}
}

// Move moves the caret. With extend, the other end of the selection stays.
func (f *Field) Move(m Motion, extend bool) {
	m = f.inReadingOrder(m)
	selection := f.Selection()
	collapses := !extend && !selection.Empty()
	switch {
	case collapses && m == CharacterBack:
		f.moveTo(selection.Start, false)
	case collapses && m == CharacterForward:
		f.moveTo(selection.End, false)
	case m == RowEnd:
		row := f.CaretRow()
		f.moveWithin(row, row.End, extend)
	default:
		f.moveTo(f.target(m), extend)
	}
}

// MoveToX puts the caret at the place in a row that is nearest to x.
func (f *Field) MoveToX(row Row, x float32, extend bool) { f.moveWithin(row, row.Offset(x), extend) }

func (f *Field) moveWithin(row Row, offset int, extend bool) {
	f.moveTo(offset, extend)
	f.atRowEnd = offset == row.End && row.wraps()
}

// MoveRows moves the caret down, or up if the number is negative. From the first or last row, it goes to
// that end of the text.
func (f *Field) MoveRows(down int, extend bool) {
	from, x := f.CaretRow(), f.CaretX()
	if f.hasGoalX {
		x = f.goalX
	}
	to := f.rowFrom(from, down)
	switch {
	case to.Start != from.Start:
		f.MoveToX(to, x, extend)
		f.goalX, f.hasGoalX = x, true
	case down < 0:
		f.Move(TextStart, extend)
	default:
		f.Move(TextEnd, extend)
	}
}

func (f *Field) inReadingOrder(m Motion) Motion {
	var back, forward Motion
	switch m {
	case CharacterLeft, CharacterRight:
		back, forward = CharacterBack, CharacterForward
	case WordLeft, WordRight:
		back, forward = WordBack, WordForward
	default:
		return m
	}
	left := m == CharacterLeft || m == WordLeft
	if left == f.CaretRow().Line.RightToLeft {
		return forward
	}
	return back
}

func (f *Field) target(m Motion) int {
	switch f.inReadingOrder(m) {
	case CharacterBack:
		return f.characterBefore(f.caret)
	case CharacterForward:
		return f.characterAfter(f.caret)
	case WordBack:
		return f.wordBefore(f.caret)
	case WordForward:
		return f.wordAfter(f.caret)
	case RowStart:
		return f.CaretRow().Start
	case RowEnd:
		return f.CaretRow().End
	case TextStart:
		return 0
	default:
		return f.Len()
	}
}
