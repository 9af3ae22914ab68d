package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/look"
)

// Fill places and colours a rectangle, for a Panel's arrange function. A zero colour hides it.
func Fill(r *canvas.Rectangle, fill color.NRGBA, f Frame) {
	r.FillColor, r.Hidden = fill, fill.A == 0
	Place(r, f.X, f.Y, f.Width, f.Height)
}

// Cover is Fill for a large area. It takes a thick line, whose pixels Fyne shades at a third of the cost
// of a rectangle's. That matters without a graphics card.
func Cover(l *canvas.Line, fill color.NRGBA, f Frame) {
	l.StrokeColor, l.StrokeWidth = fill, f.Width
	Place(l, f.X+f.Width/2, f.Y, 0, f.Height)
}

// Highlight draws a tile's surface: filled while it is chosen or under the pointer, and
// ringed while it has the focus.
func (t *Tile) Highlight(surface *canvas.Rectangle, chosen bool, f Frame) {
	highlight(surface, t.Focused, chosen, t.Hovered, f)
}

// MarkChosen draws a bar at the start of a chosen row, whose fill alone would be too faint.
func MarkChosen(mark *canvas.Rectangle, chosen bool, row fyne.Size) {
	const width, margin = 3, 8
	mark.CornerRadius = width / 2.0
	Fill(mark, Accent.Color(), Frame{0, margin, width, row.Height - 2*margin})
	mark.Hidden = !chosen
}

func highlight(surface *canvas.Rectangle, focused, chosen, hovered bool, f Frame) {
	p := look.Current()
	fill := p.Chosen
	surface.CornerRadius, surface.StrokeColor, surface.StrokeWidth = 8, p.Accent, 0
	switch {
	case focused:
		surface.StrokeWidth = 2
	case chosen:
	case hovered:
		fill.A = 0x90
	default:
		fill.A = 0
	}
	Fill(surface, fill, f)
}

// An Outline is a rounded border. It is drawn in pieces, because a stroked rectangle has
// every pixel inside it shaded, which is dear without a graphics card.
type Outline struct {
	Panel
	// Field draws it in the stronger colour of a field's edge.
	Field bool

	strong bool
}

// NewOutline returns a border with corners of the given radius.
func NewOutline(radius float32) *Outline {
	o := &Outline{}
	var sides [4]canvas.Rectangle
	var corners [4]canvas.Arc
	var objects []fyne.CanvasObject
	for i := range 4 {
		objects = append(objects, &sides[i], &corners[i])
	}
	o.Init(o, func(size fyne.Size) {
		ink := look.Current().Line
		if o.strong {
			ink = Accent.Color()
		} else if o.Field {
			ink = look.Current().Edge
		}
		w, h, d := size.Width, size.Height, 2*radius
		for i, f := range [4]Frame{{radius, 0, w - d, 1}, {w - 1, radius, 1, h - d}, {radius, h - 1, w - d, 1}, {0, radius, 1, h - d}} {
			Fill(&sides[i], ink, f)
		}
		for i, at := range [4]fyne.Position{{X: w - d}, {X: w - d, Y: h - d}, {Y: h - d}, {}} {
			c := &corners[i]
			c.FillColor, c.CutoutRatio, c.StartAngle, c.EndAngle = ink, (radius-1)/radius, float32(90*i), float32(90*i+90)
			Place(c, at.X, at.Y, d, d)
		}
	}, objects...)
	return o
}

// SetStrong draws the border in the accent colour, or not.
func (o *Outline) SetStrong(strong bool) {
	if strong != o.strong {
		o.strong = strong
		o.Refresh()
	}
}

// A Meter is a thin bar that shows how much of a budget is spent.
type Meter struct {
	Panel
	share float64
}

// NewMeter returns an empty meter.
func NewMeter() *Meter {
	m := &Meter{}
	track, bar := &canvas.Rectangle{CornerRadius: 3}, &canvas.Rectangle{CornerRadius: 3}
	m.Init(m, func(size fyne.Size) {
		p := look.Current()
		Fill(track, p.Chosen, Frame{0, 0, size.Width, size.Height})
		Fill(bar, p.Accent, Frame{0, 0, max(size.Height, size.Width*float32(min(m.share, 1))), size.Height})
		bar.Hidden = m.share <= 0
	}, track, bar)
	return m
}

// SetShare fills the meter from 0 to 1.
func (m *Meter) SetShare(share float64) {
	if share != m.share {
		m.share = share
		m.Refresh()
	}
}
