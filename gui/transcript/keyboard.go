package transcript

import (
	"cmp"
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/kit"
)

// A cursor is the keyboard's pointer. Left and Right move it over all that answers a click.
type cursor struct {
	on   bool
	at   stop
	ring *canvas.Rectangle
	// focused says that the view has the keyboard, and not from a click. Until the cursor is in sight, outline shows that.
	focused bool
	outline *kit.Outline
	around  *kit.Outline // takes the place of outline, outside a view that is Fitted
}

// A stop is a zone on screen.
type stop struct {
	zone
	block   blockID
	message int
	index   int // among the block's zones
}

func (v *View) stops() (stops []stop) {
	for _, p := range v.frame {
		for i, z := range p.zones {
			z.Rectangle = z.Add(p.origin)
			if z.do != nil && !z.Empty() && z.Min.Y >= 0 && z.Max.Y <= v.extent.Y {
				stops = append(stops, stop{z, blockID{p.part, p.at.block}, p.at.message, i})
			}
		}
	}
	return stops
}

// among finds the cursor, also on another version of its message, or gives -1.
func (c *cursor) among(stops []stop) int {
	if !c.on || c.at.block.part == nil {
		return -1
	}
	return slices.IndexFunc(stops, func(s stop) bool {
		was, is := c.at.block.part, s.block.part
		replaced := is.message != was.message && s.message == c.at.message && is.key == was.key
		return s.index == c.at.index && (s.block == c.at.block || replaced)
	})
}

// Browse gives the view the keyboard, with the cursor on the last button or link in sight, unless it has a caret.
func (v *View) Browse() {
	if c := v.canvas(); c != nil {
		c.Focus(v)
	}
	v.cursor.on = false
	if !v.usesCaret() {
		v.moveCursor(-1)
	}
}

// cursorKey reports whether the key was for the cursor.
func (v *View) cursorKey(key fyne.KeyName) bool {
	switch {
	case key == fyne.KeyLeft && kit.Shifted():
		v.keySideways(-1)
	case key == fyne.KeyRight && kit.Shifted():
		v.keySideways(1)
	case key == fyne.KeyLeft:
		v.moveCursor(-1)
	case key == fyne.KeyRight:
		v.moveCursor(1)
	case v.cursor.on && kit.IsEnter(key):
		if s, ok := v.underCursor(); ok {
			v.activated = image.Pt(s.Min.X, s.Max.Y)
			s.do()
		}
	default:
		return false
	}
	return true
}

// moveCursor goes to the next stop, and scrolls half a page if there is none in sight.
func (v *View) moveCursor(direction int) {
	if !v.cursor.step(v.stops(), direction) {
		v.scrollBy(direction * v.extent.Y / 2)
		v.cursor.step(v.stops(), direction)
	}
	v.cursor.on = true
	v.update()
}

func (c *cursor) step(stops []stop, direction int) (moved bool) {
	i := c.among(stops)
	if i < 0 && direction < 0 {
		i = len(stops)
	}
	i += direction
	if i < 0 || i >= len(stops) {
		return false
	}
	c.at, c.on = stops[i], true
	return true
}

func (v *View) underCursor() (s stop, ok bool) {
	if !v.cursor.on {
		return s, false
	}
	stops := v.stops()
	if i := v.cursor.among(stops); i >= 0 {
		return stops[i], true
	}
	return s, false
}

// cursorRing is the outline to draw, or nil.
func (v *View) cursorRing() fyne.CanvasObject {
	if v.cursor.around != nil {
		kit.SetVisible(v.cursor.around, v.cursor.focused)
	}
	s, ok := v.underCursor()
	if !ok {
		return cmp.Or(v.caretMark(), v.focusOutline())
	}
	if v.cursor.ring == nil {
		v.cursor.ring = &canvas.Rectangle{StrokeWidth: 2, CornerRadius: 6}
	}
	units := func(p image.Point) fyne.Position { return fyne.NewPos(float32(p.X)/v.scale, float32(p.Y)/v.scale) }
	ring, size := v.cursor.ring, units(s.Size())
	ring.StrokeColor = v.style.Accent
	ring.Move(units(s.Min))
	ring.Resize(fyne.NewSize(size.X, size.Y))
	return ring
}

func (v *View) focusOutline() fyne.CanvasObject {
	c := &v.cursor
	if !c.focused || c.around != nil {
		return nil
	}
	if c.outline == nil {
		c.outline = kit.NewOutline(cornerRadius)
		c.outline.SetStrong(true)
	}
	c.outline.Resize(v.Size())
	return c.outline
}
