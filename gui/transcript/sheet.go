package transcript

import (
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"agentdesk/gui/syntax"
	"agentdesk/gui/typeset"
)

// A sheet is one block, laid out. Its origin is the top left of the column. It does not
// change once it is finished.
type sheet struct {
	height int
	text   string // what can be selected
	fills  []fill
	lines  []line
	plates []plate
	zones  []zone
	tips   []tip
	bands  []band

	viewport *viewport // nil unless it scrolls sideways

	stamp   stamp
	colours []syntax.Run
	used    int // in which frame
}

// A fill is a rectangle with round corners. It may run past the sheet, to continue in the next.
type fill struct {
	image.Rectangle
	radius int
	colour color.NRGBA
}

// A line is a line of text in its place.
type line struct {
	typeset.Line
	box      image.Rectangle
	baseline int
	base     int  // of its offsets, in the sheet's text
	scrolls  bool // in the sheet's viewport
}

const unselectable = -1

func (l *line) selectable() bool { return l.base != unselectable }

// A plate is a picture in its place.
type plate struct {
	*image.RGBA
	at image.Point
}

func (p plate) box() image.Rectangle { return p.Rect.Add(p.at) }

// A zone answers the pointer.
type zone struct {
	image.Rectangle
	hint    string
	address string // of a link or an image
	do      func()
	repeats bool               // a double click counts twice
	slide   func(from, to int) // in place of do: is told where a drag began and where it is, from the left of the column
}

// A tip says what an icon means while the pointer is on it.
type tip struct {
	image.Rectangle
	text string
}

// A band is a slice across a sheet that becomes one image: a line, or the space between two.
type band struct {
	image.Rectangle
	first, last int // its lines
	fingerprint uint64
}

// A tint colours the background of some of a sheet's text.
type tint struct {
	start, end int
	colour     color.NRGBA
	underline  color.NRGBA // zero for none
}

// lineTop returns where the line that holds offset starts.
func (s *sheet) lineTop(offset int) int {
	top, best := 0, -1
	for i := range s.lines {
		if l := &s.lines[i]; l.selectable() && best < l.base+l.Start && l.base+l.Start <= offset {
			top, best = l.box.Min.Y, l.base+l.Start
		}
	}
	return top
}

// extents returns the rectangles that hold the given part of the sheet's text in l.
func (l *line) extents(start, end int) []image.Rectangle {
	var boxes []image.Rectangle
	for left, right := range l.Extents(start-l.base, end-l.base) {
		boxes = append(boxes, image.Rect(l.box.Min.X+typeset.Round(left), l.box.Min.Y, l.box.Min.X+typeset.Round(right), l.box.Max.Y))
	}
	return boxes
}

// slice cuts the sheet into bands, between lines. Ink may reach overhang pixels beyond a line's ends.
func (s *sheet) slice(overhang int) {
	slices.SortStableFunc(s.lines, func(a, b line) int { return a.box.Min.Y - b.box.Min.Y })
	for y, next := 0, 0; y < s.height; {
		b := band{first: next, last: next}
		bottom := s.height
		if next < len(s.lines) {
			bottom = s.lines[next].box.Min.Y
		}
		if bottom <= y {
			for bottom = y + 1; next < len(s.lines) && s.lines[next].box.Min.Y < bottom; next++ {
				bottom = max(bottom, s.lines[next].box.Max.Y)
			}
			b.last = next
		}
		s.measure(&b, image.Rect(math.MinInt32, y, math.MaxInt32, bottom), overhang)
		if !b.Empty() {
			s.bands = append(s.bands, b)
		}
		y = bottom
	}
}

// measure finds how much of row has ink, and takes its fingerprint.
func (s *sheet) measure(b *band, row image.Rectangle, overhang int) {
	note := func(box image.Rectangle, value uint64) {
		box = box.Sub(image.Pt(0, row.Min.Y))
		for _, edge := range [...]int{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y} {
			value = typeset.Mix(value, uint64(edge))
		}
		b.fingerprint = typeset.Mix(b.fingerprint, value)
	}
	for _, f := range s.fills {
		if f.Overlaps(row) {
			b.Rectangle = b.Union(f.Intersect(row))
			note(f.Intersect(row.Inset(-f.radius)), packed(f.colour)<<16|uint64(f.radius))
		}
	}
	for _, p := range s.plates {
		if p.box().Overlaps(row) {
			b.Rectangle = b.Union(p.box().Intersect(row))
			note(p.box(), uint64(crc32.ChecksumIEEE(p.Pix)))
		}
	}
	for i := b.first; i < b.last; i++ {
		l := &s.lines[i]
		b.Rectangle = b.Union(s.clipped(l, image.Rect(l.box.Min.X-overhang, l.box.Min.Y, l.box.Max.X+overhang, l.box.Max.Y)))
		note(l.box, l.Fingerprint())
	}
	if w := s.viewport; w != nil {
		note(w.Intersect(row), uint64(min(w.offset, 1)+2*min(w.slack()-w.offset, 1)))
	}
	note(b.Rectangle, 0)
}

func packed(c color.NRGBA) uint64 {
	return uint64(c.R)<<24 | uint64(c.G)<<16 | uint64(c.B)<<8 | uint64(c.A)
}

// highlights turns tints into rectangles, for the lines of b.
func (s *sheet) highlights(b band, tints []tint) []fill {
	var fills []fill
	for _, t := range tints {
		for i := b.first; i < b.last; i++ {
			if l := &s.lines[i]; l.selectable() {
				for _, box := range l.extents(t.start, t.end) {
					box = s.clipped(l, box)
					fills = append(fills, fill{Rectangle: box, colour: t.colour})
					if t.underline.A > 0 {
						box.Min.Y = box.Max.Y - max(2, box.Dy()/10)
						fills = append(fills, fill{Rectangle: box, colour: t.underline})
					}
				}
			}
		}
	}
	return fills
}

// paint draws b into dst, which has the same bounds.
func (s *sheet) paint(dst *image.RGBA, b band, highlights []fill, setter *typeset.Setter) {
	for _, f := range s.fills {
		f.paint(dst)
	}
	for _, f := range highlights {
		f.paint(dst)
	}
	for _, p := range s.plates {
		draw.Draw(dst, p.box(), p.RGBA, p.Rect.Min, draw.Over)
	}
	for i := b.first; i < b.last; i++ {
		l := &s.lines[i]
		area := dst
		if l.scrolls {
			area = dst.SubImage(s.viewport.Rectangle).(*image.RGBA)
		}
		setter.Paint(area, &l.Line, image.Pt(l.box.Min.X, l.baseline))
	}
	if s.viewport != nil {
		s.viewport.fadeEdges(dst)
	}
}

func (f fill) paint(dst *image.RGBA) {
	if !f.Overlaps(dst.Rect) {
		return
	}
	op, source, r := draw.Over, image.NewUniform(f.colour), min(f.radius, f.Dx()/2, f.Dy()/2)
	if f.colour.A == 0xff {
		op = draw.Src
	}
	draw.Draw(dst, image.Rect(f.Min.X, f.Min.Y+r, f.Max.X, f.Max.Y-r), source, image.Point{}, op)
	draw.Draw(dst, image.Rect(f.Min.X+r, f.Min.Y, f.Max.X-r, f.Min.Y+r), source, image.Point{}, op)
	draw.Draw(dst, image.Rect(f.Min.X+r, f.Max.Y-r, f.Max.X-r, f.Max.Y), source, image.Point{}, op)
	for y := range r {
		for x := range r {
			inside := float64(r) + 0.5 - math.Hypot(float64(r-x)-0.5, float64(r-y)-0.5)
			coverage := uint8(min(max(inside, 0), 1) * float64(f.colour.A))
			left, right, top, bottom := f.Min.X+x, f.Max.X-1-x, f.Min.Y+y, f.Max.Y-1-y
			for _, p := range [...]image.Point{{left, top}, {right, top}, {left, bottom}, {right, bottom}} {
				if p.In(dst.Rect) {
					typeset.Blend(dst.Pix[dst.PixOffset(p.X, p.Y):], f.colour, coverage)
				}
			}
		}
	}
}
