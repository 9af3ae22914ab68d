package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/access"
	"agentdesk/gui/icons"
)

// A Check is a check box with its label. A click or Space toggles it.
type Check struct {
	Tile
	Text    string
	Checked bool

	changed func(bool)
}

// NewCheck returns a check box. Its changed function may be nil.
func NewCheck(text string, checked bool, changed func(bool)) *Check {
	const margin, gap, padding = 4, 8, 6
	c := &Check{Text: text, Checked: checked, changed: changed}
	surface, box, label := &canvas.Rectangle{}, NewIcon(icons.Box, Muted), NewLabel(text, Style{})
	c.Least = fyne.NewSize(0, wholeSize(label).Height+2*padding)
	c.OnTapped = func() { c.SetChecked(!c.Checked) }
	c.Init(c, func(size fyne.Size) {
		if c.Checked {
			box.Set(icons.TickedBox, Accent)
		} else {
			box.Set(icons.Box, Muted)
		}
		left := PlaceLeft(box, margin, size.Height/2, size.Width) + gap
		right := PlaceLeft(label, left, size.Height/2, size.Width-left)
		c.Highlight(surface, false, Frame{0, 0, min(right+gap, size.Width), size.Height})
	}, surface, box, label)
	return c
}

// SetChecked ticks or clears the box, and reports a change.
func (c *Check) SetChecked(checked bool) {
	if checked == c.Checked {
		return
	}
	c.Checked = checked
	c.Refresh()
	if c.changed != nil {
		c.changed(checked)
	}
}

// TypedKey implements fyne.Focusable. Enter belongs to the form.
func (c *Check) TypedKey(key *fyne.KeyEvent) { PassKey(c, key) }

// Describe implements access.Describer.
func (c *Check) Describe(n *access.Node) {
	c.Tile.Describe(n)
	n.Role, n.Name = access.CheckBox, c.Text
	n.Set(access.Checked, c.Checked)
}
