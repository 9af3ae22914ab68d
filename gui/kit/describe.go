package kit

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"agentdesk/gui/access"
	"agentdesk/gui/look"
)

// Described wraps objects, which lie one above the other, in a container that tells a screen reader of itself.
func Described(describe func(*access.Node), objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(described{describe: describe}, objects...)
}

type described struct {
	either
	describe func(*access.Node)
}

func (described) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, o := range objects {
		size.Width = max(size.Width, o.MinSize().Width)
	}
	size.Height = either{}.MinSize(objects).Height
	return size
}

func (d described) Describe(n *access.Node) { d.describe(n) }

// Parts implements access.Holder.
func (p *Panel) Parts() []fyne.CanvasObject { return p.objects }

// Parts implements access.Holder.
func (b *Box) Parts() []fyne.CanvasObject { return []fyne.CanvasObject{b.content} }

// Parts implements access.Holder.
func (s *Scroll) Parts() []fyne.CanvasObject { return []fyne.CanvasObject{s.view} }

// Parts implements access.Holder.
func (m *Modal) Parts() []fyne.CanvasObject { return []fyne.CanvasObject{m.card} }

// Describe implements access.Describer. A dialog is named after its first heading.
func (m *Modal) Describe(n *access.Node) {
	n.Role, n.Name = access.Dialog, firstHeading(m.card)
	n.On("close", func() { m.typedKey(&fyne.KeyEvent{Name: fyne.KeyEscape}) })
}

func firstHeading(o fyne.CanvasObject) string {
	if self, ok := o.(access.Describer); ok {
		var n access.Node
		self.Describe(&n)
		if n.Role == access.Heading {
			return n.Name
		}
	}
	for _, child := range children(o) {
		if name := firstHeading(child); name != "" && child.Visible() {
			return name
		}
	}
	return ""
}

func describeText(n *access.Node, text string, style Style) {
	n.Role, n.Name = access.Label, text
	if text != "" && style.Bold && style.Size >= look.TitleSize {
		n.Role, n.Level = access.Heading, 1
	}
}

// Describe implements access.Describer. A reader gets the whole text, however little of it fits.
func (l *Label) Describe(n *access.Node) { describeText(n, l.Text, l.Style) }

// Describe implements access.Describer. Text in the tone of errors is announced.
func (t *Text) Describe(n *access.Node) {
	describeText(n, t.Text, t.Style)
	if t.Style.Tone == Bad || t.Announced {
		n.Role = access.Alert
	}
}

// Describe implements access.Describer.
func (b *Badge) Describe(n *access.Node) { describeText(n, b.Text, Style{}) }

// Describe implements access.Describer. A tooltip only repeats what its owner says.
func (*Tooltip) Describe(n *access.Node) { n.Role = access.Hidden }

// Describe implements access.Describer.
func (b *Button) Describe(n *access.Node) {
	n.Role, n.Name, n.Shortcut = access.Button, cmp.Or(b.Text, b.Tip), b.Hint
	if b.Tip != n.Name {
		n.Description = b.Tip
	}
	if b.Arrow {
		n.Role, n.Value = access.ComboBox, b.Text
	}
	n.Set(access.Disabled, b.Disabled())
	n.Set(access.Selected, b.Chosen)
	n.On(access.Click, func() { b.Tapped(nil) })
}

// Describe implements access.Describer. A tile is a button that is named after the labels on it.
func (t *Tile) Describe(n *access.Node) {
	n.Role = access.Button
	n.On(access.Click, t.OnTapped)
}

// Describe implements access.Describer.
func (b *IconButton) Describe(n *access.Node) {
	b.Tile.Describe(n)
	n.Name = b.Tip
	n.Set(access.Disabled, b.disabled)
}
