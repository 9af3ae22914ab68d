package transcript

import (
	"image"
	"image/color"
	"maps"
	"slices"

	"agentdesk/agent/markdown"
	"agentdesk/gui/icons"
)

const (
	fadeWidth    = 24 // at an edge that has more beyond it
	sidewaysStep = 60 // for a key
)

// A viewport is the stretch of a sheet through which something wider shows. The rows of a
// table, or the lines of some code, have one each and scroll together.
type viewport struct {
	image.Rectangle
	id     choiceID
	width  int // of all that scrolls
	offset int // how much of that lies beyond the left edge
	rtl    bool
	fade   int
	paper  color.NRGBA
}

func (w *viewport) slack() int { return w.width - w.Dx() }

// sideways has draw lay out something of the given width, and moves down past it. If that does
// not fit between the margins, it scrolls; the block that ends it should call sidewaysBar.
func (b *blockPen) sideways(width int, draw func(*pen)) {
	inner := b.pen
	w := b.viewportFor(width)
	if w == nil {
		draw(&inner)
		b.y = inner.y
		return
	}
	wide := *b.style
	inner.left = w.Min.X - w.offset
	inner.right = inner.left + width
	wide.width = inner.right
	inner.style = &wide

	s, fixed := b.sheet, *b.sheet
	s.fills, s.lines, s.plates, s.zones = nil, nil, nil, nil
	draw(&inner)
	b.y, w.Max.Y = inner.y, inner.y
	s.clipTo(w)
	s.fills, s.lines = append(fixed.fills, s.fills...), append(fixed.lines, s.lines...)
	s.plates, s.zones = append(fixed.plates, s.plates...), append(fixed.zones, s.zones...)
}

// viewportFor gives the sheet a viewport at the pen's place, unless width fits between the margins.
func (b *blockPen) viewportFor(width int) *viewport {
	if width <= b.right-b.left {
		return nil
	}
	w := &viewport{Rectangle: image.Rect(b.left, b.y, b.right, b.y), id: b.choiceID(), width: width, rtl: b.rtl, fade: b.px(fadeWidth), paper: b.Page}
	if b.block.Kind == markdown.CodeLine {
		w.paper = b.Raised
	}
	w.offset = min(b.px(b.view.place.choices[w.id].scrolled), w.slack())
	if w.rtl {
		w.offset = w.slack() - w.offset
	}
	b.sheet.viewport = w
	return w
}

// clipTo cuts all that is on the sheet at the edges of w. Lines are cut as they are painted.
func (s *sheet) clipTo(w *viewport) {
	for i := range s.fills {
		s.fills[i].Rectangle = s.fills[i].Intersect(w.Rectangle)
	}
	for i := range s.zones {
		s.zones[i].Rectangle = s.zones[i].Intersect(w.Rectangle)
	}
	for i := range s.lines {
		s.lines[i].scrolls = true
	}
	for i, p := range s.plates {
		s.plates[i].RGBA = p.SubImage(w.Sub(p.at)).(*image.RGBA)
	}
}

// clipped returns the part of a box in l that shows.
func (s *sheet) clipped(l *line, box image.Rectangle) image.Rectangle {
	if l.scrolls {
		return box.Intersect(s.viewport.Rectangle)
	}
	return box
}

// fadeEdges shows on which sides there is more.
func (w *viewport) fadeEdges(dst *image.RGBA) {
	for i := range w.fade {
		paper := w.paper
		paper.A = uint8(0xff * (w.fade - i) / (w.fade + 1))
		if w.offset > 0 {
			fill{Rectangle: image.Rect(w.Min.X+i, w.Min.Y, w.Min.X+i+1, w.Max.Y), colour: paper}.paint(dst)
		}
		if w.offset < w.slack() {
			fill{Rectangle: image.Rect(w.Max.X-i-1, w.Min.Y, w.Max.X-i, w.Max.Y), colour: paper}.paint(dst)
		}
	}
}

// sidewaysBar draws a scroll bar and moves down past it, if the block scrolls.
func (b *blockPen) sidewaysBar() {
	if b.sheet.viewport != nil {
		b.barBetween(b.left, b.right)
		b.y += b.px(foldLeading)
	}
}

// barBetween draws the scroll bar of the sheet's viewport on the pen's line, with a button at each end.
func (b *blockPen) barBetween(left, right int) {
	view, w, side := b.view, b.sheet.viewport, b.px(buttonSide)
	page := w.Dx() * 2 / 3
	b.iconButton(left, iconButton{icon: icons.Left, name: "Scroll left", repeats: true, do: func() { view.scrollSideways(w, w.offset-page) }})
	b.iconButton(right-side, iconButton{icon: icons.Right, name: "Scroll right", repeats: true, do: func() { view.scrollSideways(w, w.offset+page) }})

	track := image.Rect(left+side, b.y, max(left+side, right-side), b.y+b.px(foldLeading))
	length := min(track.Dx(), max(b.px(minThumb), track.Dx()*w.Dx()/w.width))
	travel := max(1, track.Dx()-length)
	start, top := track.Min.X+travel*w.offset/w.slack(), b.y+b.px(foldLeading-barWidth)/2
	b.fill(image.Rect(track.Min.X, top, track.Max.X, top+b.px(barWidth)), barWidth/2.0, b.Line)
	b.fill(image.Rect(start, top, start+length, top+b.px(barWidth)), barWidth/2.0, b.Edge)
	b.sheet.zones = append(b.sheet.zones, zone{Rectangle: track, slide: func(from, to int) {
		if from < start || from > start+length { // a press beside the thumb brings its middle there
			from = start + length/2
		}
		view.scrollSideways(w, w.offset+(to-from)*w.slack()/travel)
	}})
}

// scrollSideways scrolls until offset pixels lie beyond the left edge of w.
func (v *View) scrollSideways(w *viewport, offset int) {
	offset = min(max(offset, 0), w.slack())
	if w.rtl {
		offset = w.slack() - offset
	}
	chosen := v.place.choices[w.id]
	chosen.scrolled = float32(offset) / v.style.unit
	v.place.choices[w.id] = chosen
	maps.DeleteFunc(v.sheets, func(_ blockID, s *sheet) bool { return s.viewport != nil && s.viewport.id == w.id })
	v.update()
}

// wheelSideways scrolls what is at a height in the view, if that can.
func (v *View) wheelSideways(y, distance int) {
	for _, p := range v.frame {
		if w := p.viewport; w != nil && p.origin.Y <= y && y < p.origin.Y+p.height {
			v.scrollSideways(w, w.offset+distance)
			return
		}
	}
}

// keySideways scrolls the block that has the cursor, or else the last one in sight that can.
func (v *View) keySideways(direction int) {
	var chosen *viewport
	for _, p := range slices.Backward(v.frame) {
		if p.viewport != nil && (chosen == nil || v.cursor.on && v.cursor.at.block == blockID{p.part, p.at.block}) {
			chosen = p.viewport
		}
	}
	if chosen != nil {
		v.scrollSideways(chosen, chosen.offset+direction*v.style.px(sidewaysStep))
	}
}

// bringSideways scrolls a position into its block's viewport.
func (v *View) bringSideways(at position) {
	s := v.sheet(at)
	at.offset = min(at.offset, len(s.text)-1)
	for i := range s.lines {
		l, w := &s.lines[i], s.viewport
		if !l.scrolls || !l.selectable() {
			continue
		}
		for _, box := range l.extents(at.offset, at.offset+1) {
			if box.Min.X < w.Min.X+w.fade || box.Max.X > w.Max.X-w.Dx()/4 {
				v.scrollSideways(w, w.offset+box.Min.X-w.Min.X-w.Dx()/3)
			}
			return
		}
	}
}
