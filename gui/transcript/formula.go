package transcript

import (
	"image/color"
	"slices"

	"agentdesk/agent/markdown"
	"agentdesk/agent/tex"
	"agentdesk/gui/typeset"
)

const (
	formulaClearance = 2 // between a tall formula and the edge of its line
	displayMargin    = 3 // above and below a displayed one, beside the gap between blocks
)

// formula returns nil in a pane, such as that of a request: TeX can hide text, and there all must be seen.
func (s *style) formula(written string) *typeset.Formula {
	if s.pane {
		return nil
	}
	source, display := markdown.TeX(written)
	return &typeset.Formula{TeX: source, Display: display, Inks: &[tex.Colors]color.NRGBA{
		tex.Red: s.Bad, tex.Orange: s.Waiting, tex.Green: s.Good, tex.Teal: s.Cyan, tex.Blue: s.Accent, tex.Purple: s.Purple, tex.Gray: s.Muted,
	}}
}

func hasFormula(content markdown.Text) bool {
	return slices.ContainsFunc(content.Spans, func(span markdown.Span) bool { return span.Style&markdown.Formula != 0 })
}

// unbreakable returns the least width that the formulas of some text need.
func (p *pen) unbreakable(content markdown.Text, tone voice) int {
	if !hasFormula(content) {
		return 0
	}
	return ceil(p.view.setter.Unbreakable(p.styled(content, tone).spans))
}

// drops returns how far down each cell of a row must start, for all to share a baseline with its tallest formula.
func (p *pen) drops(cells []markdown.Text, widths []int, tone voice) []int {
	drops := make([]int, len(cells))
	if !slices.ContainsFunc(cells, hasFormula) {
		return drops
	}
	for i, cell := range cells {
		text := p.styled(cell, tone)
		drops[i], _ = p.lineExtent(&p.view.setter.Set(text.text, text.spans, float32(widths[i]), text.wrap)[0], text)
	}
	lowest := slices.Max(drops)
	for i := range drops {
		drops[i] = lowest - drops[i]
	}
	return drops
}

// paragraph is prose for a block of its own. It scrolls if a formula is too wide, and
// the markers of its list stay on the baseline of its first line.
func (b *blockPen) paragraph(content markdown.Text, tone voice, align markdown.Align) {
	if !hasFormula(content) {
		b.prose(content, tone, 0, align)
		return
	}
	markers := len(b.sheet.lines)
	b.sideways(b.unbreakable(content, tone), func(p *pen) { p.prose(content, tone, 0, align) })
	b.sidewaysBar()
	for i := range markers {
		marker := &b.sheet.lines[i]
		drop := max(0, b.sheet.lines[markers].baseline-marker.baseline)
		marker.baseline += drop
		marker.box.Max.Y += drop
	}
}

// displayed draws a Math block. It takes no room until some of it has arrived.
func (b *blockPen) displayed(content markdown.Text, tone voice) {
	if content.Plain != "" {
		b.y += b.px(displayMargin)
		b.paragraph(content, tone, markdown.Center)
		b.y += b.px(displayMargin)
	}
}

// formulaAround returns the ends of the formula that an offset is inside of, or else the offset twice.
func (s *sheet) formulaAround(offset int) (start, end int) {
	for i := range s.lines {
		if l := &s.lines[i]; l.selectable() {
			start, end = l.FormulaAround(offset - l.base)
			if start != end {
				return l.base + start, l.base + end
			}
		}
	}
	return offset, offset
}
