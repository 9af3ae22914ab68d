package kit

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/look"
)

// A MenuItem is a line of a menu. One with no Do is a heading.
type MenuItem struct {
	Label      string
	Do         func()
	Chosen     bool
	Deliberate bool // as for a Button
}

// An anchor is the rectangle that a menu opens beside.
type anchor struct {
	at   fyne.Position
	size fyne.Size
}

// position is below the anchor, or above it where there is no room, and inside the window.
func (a anchor) position(menu, window fyne.Size) fyne.Position {
	const gap = 4
	y := a.at.Y + a.size.Height + gap
	if y+menu.Height > window.Height-gap {
		y = a.at.Y - gap - menu.Height
	}
	return fyne.NewPos(max(gap, min(a.at.X, window.Width-menu.Width-gap)), max(gap, y))
}

// ShowMenu opens a menu under an object that is on screen.
func ShowMenu(under fyne.CanvasObject, items ...MenuItem) *Modal {
	at := fyne.CurrentApp().Driver().AbsolutePositionForObject(under)
	return showMenu(canvasOf(under), anchor{at, under.Size()}, items)
}

// ShowMenuAt opens a menu at a point of the canvas.
func ShowMenuAt(c fyne.Canvas, at fyne.Position, items ...MenuItem) *Modal {
	return showMenu(c, anchor{at: at}, items)
}

func showMenu(c fyne.Canvas, a anchor, items []MenuItem) *Modal {
	const padding = 5
	var m *Modal
	rows, width := Column(1), max(a.size.Width-2*padding, 140)
	for _, item := range items {
		var row fyne.CanvasObject = Inset(6, 10, 2, 10, NewLabel(item.Label, Small()))
		if item.Do != nil {
			b := NewButton(item.Label, Item, func() { m.Close(); item.Do() })
			b.Chosen, b.Deliberate = item.Chosen, item.Deliberate
			row = b
		}
		rows.Objects, width = append(rows.Objects, row), max(width, row.MinSize().Width)
	}
	// The width is measured, so it must not be scaled with the text a second time.
	width = (width + 2*padding) * look.BodySize / Style{}.size()
	m = NewBareModal(c, width, Inset(padding, padding, padding, padding, NewScroll(rows)))
	m.anchor, m.card.Radius = &a, 10
	m.OnKey = func(key *fyne.KeyEvent) {
		switch key.Name {
		case fyne.KeyDown:
			c.FocusNext()
		case fyne.KeyUp:
			c.FocusPrevious()
		}
	}
	m.Open()
	return m
}
