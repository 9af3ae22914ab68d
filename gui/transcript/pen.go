package transcript

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"agentdesk/agent/markdown"
	"agentdesk/agent/pattern"
	"agentdesk/gui/typeset"
)

// A passage is styled text that is ready to be set.
type passage struct {
	text    string
	spans   []typeset.Span
	leading float32
	wrap    typeset.Wrap
	align   markdown.Align
	base    int // where it starts in the sheet's text, or unselectable
}

func (p *passage) add(text string, look typeset.Style) {
	if text != "" {
		p.text += text
		p.spans = append(p.spans, typeset.Span{End: len(p.text), Style: look})
	}
}

// suffix is the passage from an offset on.
func (p passage) suffix(start int) passage {
	rest := p
	rest.text, rest.base, rest.spans = p.text[start:], p.base+start, nil
	for _, span := range p.spans {
		span.End -= start
		if span.End > 0 {
			rest.spans = append(rest.spans, span)
		}
	}
	return rest
}

// label returns a passage that cannot be selected, such as a caption.
func label(text string, look typeset.Style, leading float32) passage {
	p := passage{leading: leading, base: unselectable}
	p.add(text, look)
	return p
}

// A pen fills a sheet from the top down, between two margins.
type pen struct {
	*style
	view        *View
	part        *part // nil for an overlay
	sheet       *sheet
	left, right int
	y           int
	rtl         bool // the text starts at the right margin
}

func (v *View) newPen() pen {
	return pen{style: &v.style, view: v, sheet: &sheet{}, right: v.style.width}
}

// between returns a pen on the same sheet with other margins.
func (p *pen) between(left, right int) *pen {
	inner := *p
	inner.left, inner.right = left, right
	return &inner
}

func (p *pen) finish() *sheet {
	p.sheet.height = p.y
	p.sheet.slice(p.px(3))
	return p.sheet
}

func (p *pen) fill(box image.Rectangle, radius float32, colour color.NRGBA) {
	p.sheet.fills = append(p.sheet.fills, fill{box, p.px(radius), colour})
}

// backdrop is fill, behind all that is there already.
func (p *pen) backdrop(box image.Rectangle, radius float32, colour color.NRGBA) {
	p.sheet.fills = slices.Insert(p.sheet.fills, 0, fill{box, p.px(radius), colour})
}

// outlined fills a box that has a thin border.
func (p *pen) outlined(box image.Rectangle, radius float32, colour color.NRGBA) {
	p.fill(box, radius, p.Line)
	p.fill(box.Inset(p.hairline()), radius-1, colour)
}

// set writes text and moves down past it. The lines are valid until the next call.
func (p *pen) set(text passage) []line {
	if p.pane {
		text.spans = p.markInvisible(text)
	}
	first := len(p.sheet.lines)
	for _, set := range p.view.setter.Set(text.text, text.spans, float32(p.right-p.left), text.wrap) {
		width, x := ceil(set.Width), p.left
		switch {
		case text.align == markdown.Center:
			x = max(x, (p.left+p.right-width)/2)
		case text.align == markdown.Right || set.RightToLeft:
			x = max(x, p.right-width)
		}
		above, below := p.lineExtent(&set, text)
		box := image.Rect(x, p.y, min(x+width, p.style.width), p.y+above+below)
		p.sheet.lines = append(p.sheet.lines, line{Line: set, box: box, baseline: p.y + above, base: text.base})
		p.y = box.Max.Y
	}
	return p.sheet.lines[first:]
}

// lineExtent returns how far a line reaches above and below its baseline. It grows for tall formulas.
func (p *pen) lineExtent(l *typeset.Line, text passage) (above, below int) {
	const capHeight = 0.72
	size, leading := float32(0), p.px(text.leading)
	for _, span := range text.spans {
		size = max(size, span.Size)
	}
	above = typeset.Round((float32(leading) + capHeight*size) / 2)
	up, down := l.Reach()
	if up+down == 0 {
		return above, leading - above
	}
	return max(above, ceil(up)+p.px(formulaClearance)), max(leading-above, ceil(down)+p.px(formulaClearance))
}

func ceil(v float32) int { return int(math.Ceil(float64(v))) }

// measure returns the width of text when it is wrapped to at most limit.
func (p *pen) measure(text passage, limit int) int {
	var width float32
	for _, l := range p.view.setter.Set(text.text, text.spans, float32(limit), text.wrap) {
		width = max(width, l.Width)
	}
	return min(limit, int(width)+1)
}

var invisibleMark = pattern.Lazy(`⟦[^⟦⟧\n]{1,32}⟧`)

// markInvisible recolours the marks that stand in for invisible characters.
func (p *pen) markInvisible(text passage) []typeset.Span {
	if !strings.Contains(text.text, "⟦") {
		return text.spans
	}
	return recolour(text.spans, invisibleMark().FindAllStringIndex(text.text, -1), p.Bad)
}

// recolour returns spans in which some ranges, which are in order, have another colour.
func recolour(spans []typeset.Span, ranges [][]int, colour color.NRGBA) []typeset.Span {
	var pieces []typeset.Span
	at := 0
	for _, span := range spans {
		for at < span.End {
			piece := span
			switch {
			case len(ranges) == 0:
			case at < ranges[0][0]:
				piece.End = min(span.End, ranges[0][0])
			default:
				piece.End, piece.Color = min(span.End, ranges[0][1]), colour
				if piece.End == ranges[0][1] {
					ranges = ranges[1:]
				}
			}
			pieces, at = append(pieces, piece), piece.End
		}
	}
	return pieces
}
