package kit

import (
	"slices"

	"fyne.io/fyne/v2"
)

// A Finder is a picker for a list that may still grow while it is open. It always has its search field.
type Finder struct {
	*Modal
	picker *picker
}

// ShowFinder opens a finder under an object that is on screen. The footer stays below the list.
func ShowFinder(under fyne.CanvasObject, placeholder string, picks []Pick, footer fyne.CanvasObject) *Finder {
	const width, lines = 600, 8
	p := newPicker(canvasOf(under), width, lines, placeholder, picks, footer)
	p.anchorTo(under)
	return &Finder{p.open(), p}
}

// SetPicks shows other picks. What was typed stays, and so does a pick that the user has moved to.
func (f *Finder) SetPicks(picks []Pick) {
	p := f.picker
	wanted := func(pick Pick) bool { return pick.Chosen && p.search.Entry.Text() == "" }
	if p.moved && len(p.matches) > 0 {
		was := p.matches[p.list.Current()]
		wanted = func(pick Pick) bool { return pick.Label == was.Label && pick.Detail == was.Detail }
	}
	p.all = picks
	p.narrow(p.search.Entry.Text())
	p.list.MoveTo(slices.IndexFunc(p.matches, wanted))
}

// Search types a text into the search field.
func (f *Finder) Search(text string) {
	if text != "" {
		f.picker.search.Entry.Change(text)
	}
}

// Focus gives the search field the keyboard again.
func (f *Finder) Focus() { f.canvas.Focus(f.picker.search.Entry) }
