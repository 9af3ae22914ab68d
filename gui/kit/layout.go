package kit

import (
	"cmp"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"agentdesk/gui/access"
	"agentdesk/gui/look"
)

// A Wrapper is an object whose height depends on its width, which Fyne's layouts cannot ask.
type Wrapper interface {
	HeightFor(width float32) float32
}

// HeightFor is the height that o would like at the given width.
func HeightFor(o fyne.CanvasObject, width float32) float32 {
	if w, ok := o.(Wrapper); ok {
		return float32(math.Ceil(float64(w.HeightFor(width))))
	}
	if c, ok := o.(*fyne.Container); ok {
		if l, ok := c.Layout.(wrappingLayout); ok {
			return l.heightFor(c.Objects, width)
		}
	}
	return float32(math.Ceil(float64(o.MinSize().Height)))
}

type wrappingLayout interface {
	heightFor(objects []fyne.CanvasObject, width float32) float32
}

// Column stacks objects at full width with a gap between them. Hidden and empty ones take no room.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return FlexColumn(gap, nil, objects...)
}

// FlexColumn is a Column in which flex, one of the objects, takes whatever height is left.
func FlexColumn(gap float32, flex fyne.CanvasObject, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(column{gap, flex}, objects...)
}

type column struct {
	gap  float32
	flex fyne.CanvasObject
}

func (c column) sum(objects []fyne.CanvasObject, height func(fyne.CanvasObject) float32) float32 {
	total := -c.gap
	for _, o := range objects {
		if !o.Visible() {
			continue
		}
		if h := height(o); h > 0 {
			total += h + c.gap
		}
	}
	return max(total, 0)
}

func (c column) heightFor(objects []fyne.CanvasObject, width float32) float32 {
	return c.sum(objects, func(o fyne.CanvasObject) float32 { return HeightFor(o, width) })
}

func (c column) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, c.sum(objects, func(o fyne.CanvasObject) float32 { return float32(math.Ceil(float64(o.MinSize().Height))) }))
}

func (c column) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	if size.Width <= 0 {
		return
	}
	var y float32
	for _, o := range objects {
		if !o.Visible() {
			continue
		}
		height := HeightFor(o, size.Width)
		if o == c.flex {
			height = max(0, height+size.Height-c.heightFor(objects, size.Width))
		}
		Place(o, 0, y, size.Width, height)
		if height > 0 {
			y += height + c.gap
		}
	}
}

// Row sets objects side by side, centred in its height. Flex, which is one of them or nil,
// takes whatever width is left.
func Row(gap float32, flex fyne.CanvasObject, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(row{gap, flex}, objects...)
}

// Buttons is a row with buttons at its right end, and lead, which may be nil, filling the left.
func Buttons(lead fyne.CanvasObject, buttons ...fyne.CanvasObject) *fyne.Container {
	if lead == nil {
		lead = &fyne.Container{}
	}
	return Row(8, lead, append([]fyne.CanvasObject{lead}, buttons...)...)
}

type row struct {
	gap  float32
	flex fyne.CanvasObject
}

// each visits the visible objects with the width that they get.
func (r row) each(objects []fyne.CanvasObject, width float32, visit func(o fyne.CanvasObject, width float32)) {
	spare := width - r.MinSize(objects).Width
	for _, o := range objects {
		switch {
		case !o.Visible():
		case o == r.flex:
			visit(o, max(0, spare))
		default:
			visit(o, o.MinSize().Width)
		}
	}
}

func (r row) heightFor(objects []fyne.CanvasObject, width float32) (height float32) {
	r.each(objects, width, func(o fyne.CanvasObject, width float32) { height = max(height, HeightFor(o, width)) })
	return height
}

func (r row) MinSize(objects []fyne.CanvasObject) fyne.Size {
	size := fyne.NewSize(-r.gap, 0)
	for _, o := range objects {
		if !o.Visible() {
			continue
		}
		least := o.MinSize()
		if o == r.flex {
			least.Width = 0
		}
		size = fyne.NewSize(size.Width+least.Width+r.gap, max(size.Height, least.Height))
	}
	return size.Max(fyne.Size{})
}

func (r row) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var x float32
	r.each(objects, size.Width, func(o fyne.CanvasObject, width float32) {
		height := HeightFor(o, width)
		Place(o, x, float32(int(size.Height-height)/2), width, height)
		x += width + r.gap
	})
}

// Inset puts a margin round an object.
func Inset(top, right, bottom, left float32, o fyne.CanvasObject) *fyne.Container {
	return container.New(inset{fyne.NewPos(left, top), fyne.NewSize(left+right, top+bottom)}, o)
}

type inset struct {
	at     fyne.Position
	margin fyne.Size
}

func (i inset) heightFor(objects []fyne.CanvasObject, width float32) float32 {
	return HeightFor(objects[0], width-i.margin.Width) + i.margin.Height
}

func (i inset) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[0].MinSize().Add(i.margin)
}

func (i inset) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	Place(objects[0], i.at.X, i.at.Y, size.Width-i.margin.Width, size.Height-i.margin.Height)
}

// A Box draws a rounded surface behind its content.
type Box struct {
	widget.BaseWidget
	access.Annotation
	Radius float32
	Strong bool // doubles the edge

	content fyne.CanvasObject
	colors  func(look.Palette) (fill, edge color.NRGBA)
}

// NewBox returns a box whose colours are picked from the palette; a zero colour is not drawn.
func NewBox(content fyne.CanvasObject, colors func(look.Palette) (fill, edge color.NRGBA)) *Box {
	b := &Box{Radius: 8, content: content, colors: colors}
	b.ExtendBaseWidget(b)
	return b
}

// Framed picks the colours of a card: the page, with a line round it.
func Framed(p look.Palette) (fill, edge color.NRGBA) { return p.Page, p.Line }

// HeightFor implements Wrapper.
func (b *Box) HeightFor(width float32) float32 { return HeightFor(b.content, width) }

// CreateRenderer implements fyne.Widget.
func (b *Box) CreateRenderer() fyne.WidgetRenderer {
	surface := &canvas.Rectangle{}
	return &renderer{
		owner: b, objects: []fyne.CanvasObject{surface, b.content}, minSize: b.content.MinSize,
		draw: func(size fyne.Size) {
			fill, edge := b.colors(look.Current())
			surface.FillColor, surface.StrokeColor, surface.StrokeWidth = fill, edge, float32(min(edge.A, 1))
			if b.Strong {
				surface.StrokeWidth *= 2
			}
			surface.CornerRadius = b.Radius
			surface.Resize(size)
			surface.Refresh()
			b.content.Resize(size)
		},
	}
}

// Either gives all of its room to whichever of objects is not hidden.
func Either(objects ...fyne.CanvasObject) *fyne.Container { return container.New(either{}, objects...) }

type either struct{}

func (either) heightFor(objects []fyne.CanvasObject, width float32) float32 {
	return column{}.heightFor(objects, width)
}

func (either) MinSize(objects []fyne.CanvasObject) fyne.Size { return column{}.MinSize(objects) }

func (either) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, o := range objects {
		o.Resize(size)
	}
}

// Sized gives o the height that heightFor asks for at each width, or less where there is no room.
func Sized(o fyne.CanvasObject, heightFor func(width float32) float32) *fyne.Container {
	return container.New(sized{height: heightFor}, o)
}

type sized struct {
	either
	height func(width float32) float32
}

func (s sized) heightFor(_ []fyne.CanvasObject, width float32) float32 { return s.height(width) }

// Split gives left a fixed width, and right what remains after the gap. Both get the full height.
func Split(width, gap float32, left, right fyne.CanvasObject) *fyne.Container {
	return container.New(split{width, gap}, left, right)
}

// Halves is a Split in the middle.
func Halves(gap float32, left, right fyne.CanvasObject) *fyne.Container {
	return Split(0, gap, left, right)
}

type split struct{ width, gap float32 }

func (s split) left(whole float32) float32 { return cmp.Or(s.width, float32(int(whole-s.gap)/2)) }

func (s split) heightFor(objects []fyne.CanvasObject, width float32) float32 {
	left := s.left(width)
	return max(HeightFor(objects[0], left), HeightFor(objects[1], width-left-s.gap))
}

func (s split) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(s.width, max(objects[0].MinSize().Height, objects[1].MinSize().Height))
}

func (s split) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	left := s.left(size.Width)
	Place(objects[0], 0, 0, left, size.Height)
	Place(objects[1], left+s.gap, 0, size.Width-left-s.gap, size.Height)
}
