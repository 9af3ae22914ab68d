package kit

import (
	"image"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/look"
	"agentdesk/gui/textedit"
	"agentdesk/gui/typeset"
)

// Lengths in an Area, before the user's scaling of text.
const (
	areaPadding = 10 // left and right of the text
	areaMargin  = 7  // above and below it
	codeSize    = 12.5
)

// An areaScreen holds an Area's canvas objects.
type areaScreen struct {
	frame        *Outline
	placeholder  *Label
	caret, thumb *canvas.Rectangle
	wheel        *wheel
	strips       []*strip
	fills        []*canvas.Rectangle // chips and the selection
	filled       int                 // how many of them show

	rows []textedit.Row
	display
}

func (s *areaScreen) init(a *Area) {
	s.frame, s.placeholder, s.scale = NewOutline(8), NewShrinkingLabel("", Style{Tone: Muted}), 1
	s.frame.Field = true
	s.caret, s.thumb = &canvas.Rectangle{}, &canvas.Rectangle{CornerRadius: 2}
	s.wheel = &wheel{area: a}
	s.wheel.Init(s.wheel, func(fyne.Size) {})
}

// A strip paints one row, and keeps its texture for as long as the row looks the same.
type strip struct {
	raster      *canvas.Raster
	line        *typeset.Line
	size        image.Point
	origin      image.Point
	inset       int // pixels at both ends that stay empty
	fingerprint uint64
}

func newStrip() *strip {
	s := &strip{}
	s.raster = &canvas.Raster{ScaleMode: canvas.ImageScalePixels, Generator: func(int, int) image.Image {
		pixels := image.NewRGBA(image.Rectangle{Max: s.size})
		inside := pixels.SubImage(image.Rect(s.inset, 0, s.size.X-s.inset, s.size.Y))
		typeset.Shared().Paint(inside.(*image.RGBA), s.line, s.origin)
		return pixels
	}}
	return s
}

func (a *Area) textStyle() Style {
	if a.code {
		return Style{Size: codeSize, Mono: true}
	}
	return Style{}
}

// rowHeight is a whole number of device pixels, so that no row is blurred.
func (a *Area) rowHeight() float32 {
	const leading = 1.57
	return float32(a.pixels(a.textStyle().size()*leading)) / a.screen.scale
}

func (a *Area) pixels(units float32) int { return typeset.Round(units * a.screen.scale) }

// format tells the field how to set its text at a width.
func (a *Area) format(width float32) {
	a.screen.display = currentDisplay()
	scale := a.screen.scale
	format := textedit.Format{
		Width: (width - 2*areaPadding) * scale, Fonts: a.screen.fonts, OneLine: a.oneLine,
		Text: typeset.Style{Size: a.textStyle().size() * scale, Color: Normal.Color(), Secret: a.Secret},
		Chip: typeset.Style{Font: typeset.Mono, Size: Style{Size: codeSize}.size() * scale, Pad: 4 * scale, Color: Accent.Color()},
	}
	if a.code {
		format.Text.Font, format.Wrap = typeset.Mono, typeset.Exact
	}
	if a.disabled {
		format.Text.Color = Muted.Color()
	}
	a.field.SetFormat(format)
}

// HeightFor implements Wrapper.
func (a *Area) HeightFor(width float32) float32 {
	a.format(width)
	rows := max(a.MinRows, a.field.CountRows(a.MaxRows))
	return float32(math.Ceil(float64(float32(rows)*a.rowHeight()))) + 2*areaMargin
}

// MinSize is asked before every frame, which makes it the only place to learn that the window has
// moved to a screen of another scale, or that a font has been found.
func (a *Area) MinSize() fyne.Size {
	if a.screen.display != currentDisplay() {
		a.Refresh()
	}
	return a.Least
}

func (a *Area) draw(size fyne.Size) {
	s := &a.screen
	a.Least.Height = a.HeightFor(size.Width)
	s.rows = a.field.Visible(max(1, int((size.Height-2*areaMargin+1)/a.rowHeight())))

	a.objects, s.filled = a.objects[:0], 0
	if !a.Bare {
		s.frame.SetStrong(a.focused)
		a.add(s.frame, Frame{0, 0, size.Width, size.Height})
	}
	if a.field.Len() == 0 {
		style := a.textStyle()
		style.Tone = Muted
		s.placeholder.Set(a.Placeholder, style)
		a.add(s.placeholder, Frame{areaPadding, areaMargin, size.Width - 2*areaPadding, a.rowHeight()})
	}
	for i, row := range s.rows {
		a.drawFills(i, row)
		a.drawText(i, row, size.Width)
	}
	a.drawCaret()
	a.drawThumb(size)
}

func (a *Area) add(o fyne.CanvasObject, f Frame) {
	Place(o, f.X, f.Y, f.Width, f.Height)
	a.objects = append(a.objects, o)
}

// span is the frame of a stretch of the visible row i, whose ends are in the field's pixels.
func (a *Area) span(i int, left, right float32) Frame {
	scale := a.screen.scale
	return Frame{areaPadding + left/scale, areaMargin + float32(i)*a.rowHeight(), (right - left) / scale, a.rowHeight()}
}

func (a *Area) drawFills(i int, row textedit.Row) {
	const chipRadius, chipAlpha, lineEnd = 5, 0x22, 5
	palette, width := look.Current(), (a.Size().Width-2*areaPadding)*a.screen.scale
	fill := func(left, right float32, ink color.NRGBA, radius float32) {
		s := &a.screen
		if s.filled == len(s.fills) {
			s.fills = append(s.fills, &canvas.Rectangle{})
		}
		r := s.fills[s.filled]
		s.filled++
		r.FillColor, r.CornerRadius = ink, radius
		f := a.span(i, min(max(left, 0), width), min(max(right, 0), width))
		if radius > 0 {
			f.Y, f.Height = f.Y+1, f.Height-2
		}
		a.add(r, f)
	}
	tint := palette.Accent
	tint.A = chipAlpha
	for _, chip := range row.Chips() {
		for left, right := range row.Extents(chip) {
			fill(left, right, tint, chipRadius)
		}
	}
	selection := a.field.Selection()
	for left, right := range row.Extents(selection) {
		fill(left, right, palette.Selection, 0)
	}
	if row.Empty() && selection.Start <= row.Start && row.End < selection.End {
		fill(0, lineEnd*a.screen.scale, palette.Selection, 0)
	}
}

func (a *Area) drawText(i int, row textedit.Row, width float32) {
	const capHeight = 0.72
	const bias = 0.01 // so that both edges round the same way when the area lies between pixels
	if row.Empty() {
		return
	}
	s := &a.screen
	for len(s.strips) <= i {
		s.strips = append(s.strips, newStrip())
	}
	// Marks and emoji may reach beyond their row, so a strip takes in the margins.
	st, height, margin := s.strips[i], a.pixels(a.rowHeight()), a.pixels(areaMargin)
	st.inset = a.pixels(areaPadding / 2)
	st.line, st.size = row.Line, image.Pt(a.pixels(width), height+2*margin)
	st.origin = image.Pt(a.pixels(areaPadding+row.Left/s.scale), margin+a.pixels((a.rowHeight()+capHeight*a.textStyle().size())/2))
	fingerprint := row.Line.Fingerprint()
	for _, n := range []int{st.size.X, st.size.Y, st.origin.X, s.fonts} {
		fingerprint = typeset.Mix(fingerprint, uint64(n))
	}
	a.add(st.raster, Frame{bias, float32(i*height)/s.scale + bias, float32(st.size.X) / s.scale, float32(st.size.Y) / s.scale})
	if c := CanvasFor(a); c != nil && fingerprint != st.fingerprint {
		st.fingerprint = fingerprint
		c.Refresh(st.raster)
	}
}

func (a *Area) drawCaret() {
	const width, inset = 1.5, 2
	if !a.focused {
		return
	}
	caretRow := a.field.CaretRow()
	for i, row := range a.screen.rows {
		if row.Start == caretRow.Start {
			f := a.span(i, float32(math.Round(float64(a.field.CaretX()))), 0)
			a.screen.caret.FillColor = Accent.Color()
			a.add(a.screen.caret, Frame{f.X - width/2, f.Y + inset, width, f.Height - 2*inset})
		}
	}
}

// drawThumb goes by bytes, since most of a long text has no rows yet.
func (a *Area) drawThumb(size fyne.Size) {
	const width, shortest, alpha = 4, 16, 0x80
	s := &a.screen
	before, after := float32(s.rows[0].Start), float32(a.field.Len()-s.rows[len(s.rows)-1].End)
	s.thumb.Hidden = before+after == 0 || a.oneLine
	if s.thumb.Hidden {
		return
	}
	track := size.Height - 2*areaMargin
	length := max(shortest, track*(1-(before+after)/float32(a.field.Len())))
	ink := Muted.Color()
	ink.A = alpha
	s.thumb.FillColor = ink
	a.add(s.thumb, Frame{size.Width - width - 3, areaMargin + (track-length)*before/(before+after), width, length})
	a.add(s.wheel, Frame{0, 0, size.Width, size.Height})
}
