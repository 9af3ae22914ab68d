package kit

import (
	"image/color"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/access"
	"agentdesk/gui/look"
)

// A MenuItem is a line of a menu. One with no Do is a heading.
type MenuItem struct {
	Label      string
	Hint       string // its keys
	Do         func()
	Chosen     bool
	Deliberate bool // as for a Button
}

// describer gives a line the heading above it, which the arrows pass over.
func (item MenuItem) describer(heading string) func(*access.Node) {
	return func(n *access.Node) {
		notes := []string{heading}
		if item.Chosen {
			notes = append(notes, "Chosen")
		}
		if item.Deliberate {
			notes = append(notes, "Press "+ApprovalKeys())
		}
		n.Role, n.Description = access.MenuItem, strings.TrimPrefix(strings.Join(notes, ". "), ". ")
	}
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
	return fyne.NewPos(max(gap, min(a.at.X, window.Width-menu.Width-gap)), max(gap, min(y, window.Height-menu.Height-gap)))
}

// anchorAt makes a modal a pop-up. Nothing is dimmed behind one, so its edge is stronger.
func (m *Modal) anchorAt(a anchor) {
	m.anchor, m.card.Radius = &a, 10
	m.card.colors = func(p look.Palette) (fill, edge color.NRGBA) { return p.Page, p.Edge }
}

// ShowMenu opens a menu under an object that is on screen.
func ShowMenu(under fyne.CanvasObject, items ...MenuItem) *Modal {
	return ShowMenuWith(under, &fyne.Container{}, items...)
}

// ShowMenuWith is ShowMenu with something above the items.
func ShowMenuWith(under, head fyne.CanvasObject, items ...MenuItem) *Modal {
	at := fyne.CurrentApp().Driver().AbsolutePositionForObject(under)
	return showMenu(canvasOf(under), anchor{at, under.Size()}, head, items)
}

// ShowMenuAt opens a menu at a point of the canvas.
func ShowMenuAt(c fyne.Canvas, at fyne.Position, items ...MenuItem) *Modal {
	return showMenu(c, anchor{at: at}, &fyne.Container{}, items)
}

func showMenu(c fyne.Canvas, a anchor, head fyne.CanvasObject, items []MenuItem) *Modal {
	const padding, widestAnchor = 5, 600
	var m *Modal
	rows, width := Column(1), max(min(a.size.Width-2*padding, widestAnchor), head.MinSize().Width, 140)
	var first *Button // takes the focus
	var heading string
	for _, item := range items {
		var row fyne.CanvasObject
		if item.Do == nil {
			heading, row = item.Label, Inset(6, 10, 2, 10, NewLabel(item.Label, Small()))
		} else {
			b := NewButton(item.Label, Item, func() {
				m.Close()
				item.Do()
			})
			b.Hint, b.Chosen, b.Deliberate = item.Hint, item.Chosen, item.Deliberate
			b.Annotate = item.describer(heading)
			if first == nil || item.Chosen {
				first = b
			}
			row = b
		}
		rows.Objects, width = append(rows.Objects, row), max(width, row.MinSize().Width)
	}
	// The width is measured, so it must not be scaled with the text a second time.
	width = (width + 2*padding) * look.BodySize / Style{}.size()
	scroll := NewScroll(rows)
	m = NewBareModal(c, width, Inset(padding, padding, padding, padding, FlexColumn(0, scroll, head, scroll)))
	m.anchorAt(a)
	m.Passing = true
	m.Annotate = access.As(access.Menu, "Menu")
	m.OnKey = func(key *fyne.KeyEvent) { moveInMenu(c, key.Name) }
	// A click has taken the focus away by now. A key that repeats must choose nothing beside what is deliberate.
	byKey := c.Focused() != nil && !slices.ContainsFunc(items, func(item MenuItem) bool { return item.Deliberate })
	m.Open()
	if byKey && first != nil {
		c.Focus(first)
	}
	return m
}

func moveInMenu(c fyne.Canvas, key fyne.KeyName) {
	if key == fyne.KeyHome || key == fyne.KeyEnd {
		c.Unfocus()
	}
	switch key {
	case fyne.KeyDown, fyne.KeyHome:
		c.FocusNext()
	case fyne.KeyUp, fyne.KeyEnd:
		c.FocusPrevious()
	}
}

// A Tab is a name at the top of a menu. It takes no focus, so that Up and Down stay among the items.
type Tab struct {
	Panel
	chosen bool
	tapped func()
}

// NewTab returns a tab, underlined if it is the chosen one.
func NewTab(name string, chosen bool, tapped func()) *Tab {
	const padding = 8
	t, label, line := &Tab{chosen: chosen, tapped: tapped}, NewLabel(name, Style{Size: 13, Tone: Muted}), &canvas.Rectangle{}
	if chosen {
		label.Style.Tone = Normal
	}
	t.Least = wholeSize(label).AddWidthHeight(2*padding, 12)
	t.Init(t, func(size fyne.Size) {
		PlaceLeft(label, padding, size.Height/2, size.Width)
		Fill(line, Accent.Color(), Frame{padding, size.Height - 2, size.Width - 2*padding, 2})
		line.Hidden = !chosen
	}, label, line)
	return t
}

// Tapped implements fyne.Tappable.
func (t *Tab) Tapped(*fyne.PointEvent) { t.tapped() }

// Describe implements access.Describer.
func (t *Tab) Describe(n *access.Node) {
	n.Role = access.Tab
	n.Set(access.Selected, t.chosen)
	n.On(access.Click, t.tapped)
}
