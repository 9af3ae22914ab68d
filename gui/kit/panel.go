package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"agentdesk/gui/access"
)

// A Panel places its objects by hand, and is meant to be embedded. Refresh only arranges them:
// a container's would refresh every descendant, and have its texture made again.
type Panel struct {
	widget.BaseWidget
	access.Annotation
	Least fyne.Size

	self    fyne.Widget
	objects []fyne.CanvasObject
	arrange func(fyne.Size)
}

// Init makes self, which embeds the panel, a widget.
func (p *Panel) Init(self fyne.Widget, arrange func(fyne.Size), objects ...fyne.CanvasObject) {
	p.self, p.arrange, p.objects = self, arrange, objects
	p.ExtendBaseWidget(self)
}

// CreateRenderer implements fyne.Widget.
func (p *Panel) CreateRenderer() fyne.WidgetRenderer { return panelRenderer{p} }

type panelRenderer struct{ *Panel }

func (r panelRenderer) Destroy()                     {}
func (r panelRenderer) MinSize() fyne.Size           { return r.Least }
func (r panelRenderer) Objects() []fyne.CanvasObject { return r.objects }

// Layout must not ask for a repaint: Fyne may call it during each one.
func (r panelRenderer) Layout(size fyne.Size) {
	if size.Width > 0 {
		r.arrange(size)
	}
}

func (r panelRenderer) Refresh() {
	r.Layout(r.Size())
	repaint(canvasOf(r.self))
}

func repaint(c fyne.Canvas) {
	if c, ok := c.(interface{ SetDirty() }); ok {
		c.SetDirty()
	}
}

func repaintWindows() {
	for _, w := range fyne.CurrentApp().Driver().AllWindows() {
		repaint(w.Canvas())
	}
}

// PlaceLeft puts an object, at its own size but no wider than room, with the middle of its
// left edge at x and y. It returns the right edge.
func PlaceLeft(o fyne.CanvasObject, x, y, room float32) float32 {
	size := wholeSize(o)
	size.Width = max(0, min(size.Width, room))
	Place(o, x, float32(int(y-size.Height/2)), size.Width, size.Height)
	return x + size.Width
}

// PlaceRight puts an object, at its own size, with the middle of its right edge at x and y.
// It returns the left edge. A hidden object takes no room.
func PlaceRight(o fyne.CanvasObject, x, y float32) float32 {
	if !o.Visible() {
		return x
	}
	width := wholeSize(o).Width
	PlaceLeft(o, x-width, y, width)
	return x - width
}

// wholeSize is rounded up, since text that starts between pixels is blurred.
func wholeSize(o fyne.CanvasObject) fyne.Size {
	size := o.MinSize()
	return fyne.NewSize(float32(int(size.Width+0.99)), float32(int(size.Height+0.99)))
}

// SetVisible shows or hides an object, and reports whether that changed it.
func SetVisible(o fyne.CanvasObject, visible bool) (changed bool) {
	switch {
	case visible == o.Visible():
		return false
	case visible:
		o.Show()
		restoreRenderers(o)
		repaintWindows() // an object that was never painted has no canvas yet, so showing it asks for no repaint
	default:
		o.Hide()
	}
	return true
}

// A Tile is a Panel that acts as a whole, on a click, or on Space or Enter.
type Tile struct {
	Panel
	OnTapped         func()
	Hovered, Focused bool
}

// Tapped implements fyne.Tappable.
func (t *Tile) Tapped(*fyne.PointEvent) { t.OnTapped() }

// TypedKey implements fyne.Focusable.
func (t *Tile) TypedKey(key *fyne.KeyEvent) {
	if IsEnter(key.Name) {
		t.press()
	} else {
		PassKey(t.self, key)
	}
}

func (t *Tile) press() {
	c := canvasOf(t.self)
	t.OnTapped()
	RecoverFocus(c)
}

// TypedRune implements fyne.Focusable.
func (t *Tile) TypedRune(r rune) {
	if r == ' ' {
		t.press()
	} else {
		PassRune(t.self, r)
	}
}

// FocusGained implements fyne.Focusable.
func (t *Tile) FocusGained() {
	t.Focused = true
	t.Refresh()
	reveal(t.self)
}

// KeyDown implements desktop.Keyable.
func (t *Tile) KeyDown(key *fyne.KeyEvent) { PassHeld(t.self, key, true) }

// KeyUp implements desktop.Keyable.
func (t *Tile) KeyUp(key *fyne.KeyEvent) { PassHeld(t.self, key, false) }

// FocusLost implements fyne.Focusable.
func (t *Tile) FocusLost() {
	t.Focused = false
	t.Refresh()
}

// MouseIn implements desktop.Hoverable.
func (t *Tile) MouseIn(*desktop.MouseEvent) {
	t.Hovered = true
	t.Refresh()
}

// MouseMoved implements desktop.Hoverable.
func (t *Tile) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (t *Tile) MouseOut() {
	t.Hovered = false
	t.Refresh()
}

// A Side says whether a side panel shows. In a narrow window it is folded away until asked for,
// whatever the user chose for a wide one.
type Side struct {
	Closed bool // the choice for a wide window

	narrow, peeking bool
}

// Fit takes in whether the window is too narrow for the panel, and reports whether it shows.
func (s *Side) Fit(narrow bool) bool {
	if narrow != s.narrow {
		s.narrow, s.peeking = narrow, false
	}
	return s.Shown()
}

// Shown reports whether the panel shows.
func (s *Side) Shown() bool { return s.peeking || !s.narrow && !s.Closed }

// Toggle shows or hides the panel.
func (s *Side) Toggle() {
	if s.narrow {
		s.peeking = !s.peeking
	} else {
		s.Closed = !s.Closed
	}
}

// Fold puts the panel away, if the window is narrow.
func (s *Side) Fold() { s.peeking = false }
