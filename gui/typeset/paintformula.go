package typeset

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/go-text/typesetting/font"

	"agentdesk/agent/tex"
)

// paintPiece draws the piece of a formula that g stands for. The line starts at origin.
func (s *Setter) paintPiece(dst *image.RGBA, p *piece, g *glyph, look *Span, origin image.Point) {
	em := look.Size * tex.Scale
	origin.Y -= Round(g.dy)
	s.paintMarks(dst, p.Marks, look, origin, g.x+g.dx)
	s.paintMarks(dst, p.tag.Marks, look, origin, g.x+g.advance-p.tag.Width*em)
}

func (s *Setter) paintMarks(dst *image.RGBA, marks []tex.Mark, look *Span, origin image.Point, left float32) {
	em := look.Size * tex.Scale
	var sign joinedSign
	for i := range marks {
		m, ink := &marks[i], look.Color
		if m.Color != tex.Ink {
			ink = look.Formula.Inks[m.Color]
		}
		x, y := float32(origin.X)+left+m.X*em, float32(origin.Y)-m.Y*em
		switch m.Kind {
		case tex.Glyph:
			sign = append(sign, s.symbol(m, x, y, em))
			if i+1 == len(marks) || !marks[i+1].Joined {
				sign.paint(dst, ink)
				sign = sign[:0]
			}
		case tex.Rule:
			draw.Draw(dst, ruleOnPixels(x, y, m.Width*em, m.Height*em), image.NewUniform(ink), image.Point{}, draw.Over)
		case tex.Stroke:
			paintStroke(dst, x, y, m.Width*em, -m.Height*em, m.Size*em, ink)
		case tex.Text:
			s.Paint(dst, s.foreign(m.Text, Style{Size: m.Size * em, Color: ink}), image.Pt(Round(x), Round(y)))
		}
	}
}

// symbol returns the mask of a glyph, moved to where it is drawn. It is empty for a space.
func (s *Setter) symbol(m *tex.Mark, x, y, em float32) image.Alpha {
	if s.mathFace == nil {
		s.mathFace = font.NewFace(tex.Font())
	}
	// In 64ths of a pixel, so that rounding errors do not make several sprites of one.
	edge := float32(Round(m.Edge*em*64)) / 64
	column, phase := splitPhase(x)
	mask := s.sprite(spriteKey{face: s.mathFace, id: m.Glyph, size: m.Size * em, phase: phase, edge: edge}).mask
	if mask == nil {
		return image.Alpha{}
	}
	moved := *mask
	moved.Rect = mask.Rect.Add(image.Pt(column, Round(y-m.Edge*em)))
	return moved
}

// A joinedSign is the parts of a long bracket or arrow, or a single glyph.
type joinedSign []image.Alpha

// paint draws the parts as one shape. Drawn in turn, their soft edges would be darker where they overlap.
func (parts joinedSign) paint(dst *image.RGBA, ink color.NRGBA) {
	if len(parts) == 1 {
		stamp(dst, &parts[0], image.Point{}, ink)
		return
	}
	var bounds image.Rectangle
	for _, part := range parts {
		bounds = bounds.Union(part.Rect)
	}
	whole := image.NewAlpha(bounds.Intersect(dst.Rect))
	for _, part := range parts {
		area := part.Rect.Intersect(whole.Rect)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				coverage := &whole.Pix[whole.PixOffset(x, y)]
				*coverage = max(*coverage, part.AlphaAt(x, y).A)
			}
		}
	}
	stamp(dst, whole, image.Point{}, ink)
}

// darken strengthens the thin strokes of the maths font, which was drawn for paper.
func darken(mask *image.Alpha) {
	for i, coverage := range mask.Pix {
		mask.Pix[i] = coverage + uint8(int(coverage)*int(0xff-coverage)/0x180)
	}
}

// ruleOnPixels makes a rule sharp, given its lower left corner. Equally thick rules stay so, and the sides of a frame meet.
func ruleOnPixels(x, y, width, height float32) image.Rectangle {
	thickness := min(width, height)
	if thickness <= 0 {
		return image.Rectangle{}
	}
	pixels := max(1, Round(thickness))
	return image.Rect(Round(x), Round(y-height), Round(x+width-thickness)+pixels, Round(y-thickness)+pixels)
}

// paintStroke draws a smooth line from x, y to x+dx, y+dy, one row or column at a time.
func paintStroke(dst *image.RGBA, x, y, dx, dy, thickness float32, ink color.NRGBA) {
	steep := dy*dy > dx*dx
	if steep {
		x, y, dx, dy = y, x, dy, dx
	}
	if dx == 0 {
		return
	}
	slope := dy / dx
	half := max(1, thickness) * float32(math.Hypot(1, float64(slope))) / 2
	for along := Round(min(x, x+dx)); along < Round(max(x, x+dx)); along++ {
		middle := y + (float32(along)+0.5-x)*slope
		for across := Round(middle-half) - 1; across <= Round(middle+half); across++ {
			coverage := min(float32(across+1), middle+half) - max(float32(across), middle-half)
			at := image.Pt(along, across)
			if steep {
				at = image.Pt(across, along)
			}
			if coverage > 0 && at.In(dst.Rect) {
				Blend(dst.Pix[dst.PixOffset(at.X, at.Y):], ink, uint8(0xff*min(coverage, 1)))
			}
		}
	}
}
