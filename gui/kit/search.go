package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/icons"
)

// A SearchField is an entry with a magnifier in place of a frame.
type SearchField struct {
	Panel
	Entry *Area

	note *Label
}

// NewSearchField returns a field that is underlined while it has the focus.
func NewSearchField(placeholder string) *SearchField {
	f := &SearchField{Entry: NewEntry(placeholder), note: NewLabel("", Small())}
	sign, rule := NewIcon(icons.Search, Normal), &canvas.Rectangle{}
	f.Entry.Bare = true
	f.Entry.OnCaret = f.Refresh
	f.Least = fyne.NewSize(0, f.Entry.MinSize().Height)
	f.Init(f, func(size fyne.Size) {
		const margin, entryLeft = 10, 24 // the entry has padding of its own
		middle := size.Height / 2
		PlaceLeft(sign, margin, middle, size.Width)
		right := PlaceRight(f.note, size.Width-margin, middle)
		Place(f.Entry, entryLeft, float32(int(middle-f.Least.Height/2)), right-entryLeft, f.Least.Height)
		Fill(rule, Accent.Color(), Frame{0, size.Height - 1, size.Width, 1})
		rule.Hidden = !f.Entry.Focused()
	}, sign, f.Entry, f.note, rule)
	return f
}

// SetNote shows a few words at the right end, such as a count.
func (f *SearchField) SetNote(text string) {
	f.note.SetText(text)
	f.Refresh()
}
