package kit

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/access"
)

// A Cell is a row or a card of a List, and is meant to be embedded. It acts as a whole and draws its own
// highlight. It takes no focus, since it shows something else as the list scrolls: the list has the keyboard.
type Cell struct {
	Panel
	// OnTapped, OnMenu and Tip may each be nil.
	OnTapped func()
	OnMenu   func(at fyne.Position)
	Tip      func() string

	list                     *List // nil until it is mounted
	index                    int
	chosen, hovered, focused bool
	surface, mark            canvas.Rectangle
}

// A Celled is whatever embeds a Cell.
type Celled interface {
	fyne.CanvasObject
	cell() *Cell
}

func (c *Cell) cell() *Cell { return c }

// Init is Panel.Init. The objects lie above the highlight.
func (c *Cell) Init(self fyne.Widget, arrange func(fyne.Size), objects ...fyne.CanvasObject) {
	c.Panel.Init(self, func(size fyne.Size) {
		highlight(&c.surface, c.focused, c.chosen, c.hovered, Frame{0, 0, size.Width, size.Height})
		MarkChosen(&c.mark, c.chosen && !c.focused, size)
		arrange(size)
	}, append([]fyne.CanvasObject{&c.surface, &c.mark}, objects...)...)
}

// Hovered reports whether the pointer is on the cell.
func (c *Cell) Hovered() bool { return c.hovered }

// Focused reports whether the list has the keyboard, and is on this cell.
func (c *Cell) Focused() bool { return c.focused }

// SetChosen draws the cell as the one that is open, or not.
func (c *Cell) SetChosen(chosen bool) { c.change(&c.chosen, chosen) }

func (c *Cell) change(state *bool, to bool) {
	if *state != to {
		*state = to
		c.Refresh()
	}
}

// Tapped implements fyne.Tappable.
func (c *Cell) Tapped(*fyne.PointEvent) {
	HideTip(c.self)
	call(c.OnTapped)
}

// TappedSecondary implements fyne.SecondaryTappable.
func (c *Cell) TappedSecondary(e *fyne.PointEvent) {
	HideTip(c.self)
	if c.OnMenu != nil {
		c.OnMenu(e.AbsolutePosition)
	}
}

// MouseIn implements desktop.Hoverable.
func (c *Cell) MouseIn(*desktop.MouseEvent) {
	c.change(&c.hovered, true)
	c.showTip()
}

// MouseMoved implements desktop.Hoverable.
func (c *Cell) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (c *Cell) MouseOut() {
	c.change(&c.hovered, false)
	HideTip(c.self)
}

func (c *Cell) showTip() { ShowTip(c.self, c.tip()) }

func (c *Cell) tip() string {
	if c.Tip == nil {
		return ""
	}
	return c.Tip()
}

// Describe implements access.Describer. A cell is named after the labels on it.
func (c *Cell) Describe(n *access.Node) {
	l := c.list
	current := c.index == l.Current()
	n.Role, n.Key, n.Description = access.ListItem, strconv.Itoa(c.index), c.tip()
	n.Position, n.Count = c.index+1, l.count()
	n.Set(access.Selected, c.chosen)
	n.Set(access.Current, current)
	n.Set(access.Focused, current && l.Driven != nil && l.stepped && l.Driven())
	n.On(access.Click, c.OnTapped)
	if c.OnMenu != nil {
		n.On("menu", c.openMenu)
	}
	if l.Driven == nil {
		index := c.index
		n.Focus = func() {
			l.MoveTo(index)
			CanvasFor(l).Focus(l)
		}
	}
}

func (c *Cell) openMenu() {
	at := fyne.CurrentApp().Driver().AbsolutePositionForObject(c.self)
	c.TappedSecondary(&fyne.PointEvent{AbsolutePosition: at.AddXY(c.Size().Width/4, c.Size().Height)})
}
