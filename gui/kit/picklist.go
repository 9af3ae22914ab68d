package kit

import (
	"slices"

	"fyne.io/fyne/v2"
)

// A PickList is a card of picks that takes no focus. The field that it belongs to passes it keys.
type PickList struct {
	*Box
	list  *List
	rows  Cells[*pickRow]
	picks []Pick
}

// NewPickList returns an empty list. Put its Box on top of what it may cover.
func NewPickList() *PickList {
	const padding, lines = 6, 8
	l := &PickList{}
	l.rows = Cells[*pickRow]{
		Frame: func(i int, width float32) Frame { return Frame{0, float32(i) * pickHeight, width, pickHeight} },
		New:   newPickRow,
		Bind:  func(i int, row *pickRow) { row.set(l.picks[i], func(pick Pick) { pick.Do() }) },
	}
	l.list = NewList("Completions", 0, &l.rows)
	l.list.Driven = func() bool { return true } // it shows only while its field has the focus
	body := Sized(l.list, func(float32) float32 { return float32(min(len(l.picks), lines)) * pickHeight })
	l.Box = NewBox(Inset(padding, padding, padding, padding, body), Framed)
	l.Radius = 10
	return l
}

// Set shows other picks. One that the user has moved to stays the current one, if it is among them.
// A pick with no Do is only a note.
func (l *PickList) Set(picks []Pick) {
	current := 0
	if l.list.Current() > 0 {
		was := l.picks[l.list.Current()]
		current = slices.IndexFunc(picks, func(p Pick) bool { return p.Label == was.Label && p.Detail == was.Detail })
	}
	l.picks, l.rows.Count = picks, len(picks)
	l.list.MoveTo(current)
}

// Move moves the choice as an arrow or a page key asks, and reports whether the key was one.
func (l *PickList) Move(key fyne.KeyName) bool { return l.list.MoveByKey(key) }

// Run does the current pick.
func (l *PickList) Run() {
	if len(l.picks) > 0 {
		call(l.picks[l.list.Current()].Do)
	}
}

// Hovered reports whether the pointer is on a pick.
func (l *PickList) Hovered() bool {
	return slices.ContainsFunc(l.rows.pool, func(row *pickRow) bool { return row.Hovered() })
}
