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

// Highlight draws a tile's surface: filled while it is chosen or under the pointer, and
// ringed while it has the focus.
func (t *Tile) Highlight(surface *canvas.Rectangle, chosen bool, f Frame) {
	p := look.Current()
	fill := p.Chosen
	surface.CornerRadius, surface.StrokeColor, surface.StrokeWidth = 8, p.Accent, 0
	switch {
	case t.Focused:
		surface.StrokeWidth = 2
	case chosen:
	case t.Hovered:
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

// A Shape is what an Icon shows.
type Shape int

// The shapes.
const (
	Dot Shape = iota
	Ring
	Tick
	Cross
	Dash
	Bars
	Ellipsis
)

// iconSide is the side of the square in which the shapes are measured.
const iconSide = 16

// geometry gives a shape's strokes as x1, y1, x2, y2, and its discs as x, y and radius.
func (s Shape) geometry() (strokes [][4]float32, discs [][3]float32) {
	switch s {
	case Tick:
		return [][4]float32{{3, 8.5, 6.5, 12}, {6, 12, 13, 4}}, nil
	case Cross:
		return [][4]float32{{4, 4, 12, 12}, {12, 4, 4, 12}}, nil
	case Dash:
		return [][4]float32{{4, 8, 12, 8}}, nil
	case Bars:
		return [][4]float32{{1, 3, 15, 3}, {1, 8, 15, 8}, {1, 13, 15, 13}}, nil
	case Ellipsis:
		return nil, [][3]float32{{2, 8, 2}, {8, 8, 2}, {14, 8, 2}}
	}
	return nil, [][3]float32{{8, 8, 4}}
}

// An Icon is a small sign. It is drawn and not typed, so that no font has to be found for it.
type Icon struct {
	Panel
	shape Shape
	tone  Tone
}

// NewIcon returns an icon.
func NewIcon(shape Shape, tone Tone) *Icon {
	i := &Icon{shape: shape, tone: tone}
	i.Least = fyne.NewSquareSize(iconSide)
	i.Init(i, func(fyne.Size) { i.draw() })
	return i
}

// Set changes the icon.
func (i *Icon) Set(shape Shape, tone Tone) {
	if shape != i.shape || tone != i.tone {
		i.shape, i.tone = shape, tone
		i.Refresh()
	}
}

func (i *Icon) draw() {
	ink := i.tone.Color()
	strokes, discs := i.shape.geometry()
	i.objects = nil
	for _, s := range strokes {
		i.objects = append(i.objects, &canvas.Line{StrokeColor: ink, StrokeWidth: 1.5,
			Position1: fyne.NewPos(s[0], s[1]), Position2: fyne.NewPos(s[2], s[3])})
	}
	for _, d := range discs {
		disc := &canvas.Circle{FillColor: ink, Position1: fyne.NewPos(d[0]-d[2], d[1]-d[2]), Position2: fyne.NewPos(d[0]+d[2], d[1]+d[2])}
		if i.shape == Ring {
			disc.FillColor, disc.StrokeColor, disc.StrokeWidth = color.Transparent, ink, 1
		}
		i.objects = append(i.objects, disc)
	}
}

// An IconButton is a square button that shows an icon.
type IconButton struct {
	Tile
	Icon *Icon
}

// NewIconButton returns a button in the muted tone.
func NewIconButton(shape Shape, tapped func()) *IconButton {
	const side = 30
	b, surface := &IconButton{Icon: NewIcon(shape, Muted)}, &canvas.Rectangle{}
	b.OnTapped, b.Least = tapped, fyne.NewSquareSize(side)
	b.Init(b, func(size fyne.Size) {
		b.Highlight(surface, false, Frame{0, 0, size.Width, size.Height})
		PlaceLeft(b.Icon, (size.Width-iconSide)/2, size.Height/2, iconSide)
	}, surface, b.Icon)
	return b
}
