package transcript

import (
	"image"
	"image/color"
	"slices"
	"strings"

	"agentdesk/gui/icons"
	"agentdesk/gui/typeset"
)

const (
	foldLeading = 24
	iconGap     = 8 // between an icon and its words
	markGap     = 7
)

// foldLine is the text of a fold's line. The head of a box leaves out a title that its icon tells.
func foldLine(s style, item Item, headsBox bool) passage {
	text := passage{leading: foldLeading}
	if !headsBox {
		text.add(clip(item.Title), s.font(0, asideSize, s.Muted))
	}
	if item.Subject != "" && text.text != "" {
		text.add("  ", s.font(0, asideSize, s.Muted))
	}
	text.add(clip(item.Subject), s.font(typeset.Mono, codeSize, s.Text))
	if item.Note != "" {
		text.add(" · "+clip(item.Note), s.font(0, asideSize, s.Muted))
	}
	return text
}

// fold draws a fold's line: an icon, the words, the marks, and an arrow if it opens.
func (b *blockPen) fold() {
	if b.part.item.Framed {
		b.fileHead()
		return
	}
	if b.part.headsBox() {
		b.boxHead()
		return
	}
	item, open := b.part.item, b.part.outer.open
	row := b.between(b.left, b.right)
	if b.part.outer.inBox {
		row = b.between(b.left+b.px(boxPadding), b.right-b.px(boxPadding))
	}
	arrow := Mark{Icon: icons.Right, Tone: Muted}
	if open {
		arrow.Icon = icons.Down
	}
	lead, marks := arrow, item.Marks
	if item.Icon != "" {
		lead = leadingMark(item)
		if len(item.Children) > 0 {
			marks = append(slices.Clip(marks), arrow)
		}
	}
	left := row.left + row.mark(lead, row.left) + b.px(iconGap)
	words := row.between(left, max(left+b.px(minColumn), row.right-row.marksWidth(marks)))
	text, shortened := foldLine(*b.style, item, false), false
	b.sheet.text = text.text
	if b.pane || open {
		text.wrap = typeset.Exact
	} else {
		text, shortened = words.oneLine(text, item.Note)
	}
	end := left
	for _, l := range words.set(text) {
		end = max(end, l.box.Max.X)
	}
	end = row.marks(marks, end)
	if shortened || open || len(item.Children) > 0 {
		b.togglesIn(image.Rect(row.left, row.y, end, words.y))
	}
	b.y = words.y
}

func leadingMark(item Item) Mark {
	if item.Tone == Normal {
		item.Tone = Muted
	}
	return Mark{Icon: item.Icon, Tone: item.Tone, Tip: item.Tip}
}

func (b *blockPen) togglesIn(area image.Rectangle) {
	b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, repeats: true, do: func() { b.view.toggle(b.part) }})
}

// boxHead draws the line of an open fold as the top of a box, which its children continue.
func (b *blockPen) boxHead() {
	const margin = 4
	item, top := b.part.item, b.y
	row := b.between(b.left+b.px(boxPadding), b.right-b.px(boxPadding))
	row.y += b.px(margin)
	left := row.left + row.mark(leadingMark(item), row.left) + b.px(iconGap)
	words := row.between(left, max(left+b.px(minColumn), row.right-row.marksWidth(item.Marks)))
	text := foldLine(*b.style, item, true)
	text.wrap, b.sheet.text = typeset.Exact, text.text
	lines := words.set(text)
	if b.view.exists(item.Place.Path) {
		b.fileZones(lines, 0, len(text.text), item.Place)
	}
	row.marks(item.Marks, words.right)
	b.y = words.y + b.px(margin) + b.hairline()

	head := image.Rect(b.left, top, b.right, b.y)
	b.togglesIn(head)
	head.Max.Y += b.px(2 * cornerRadius) // its lower corners lie beyond the sheet
	b.backdrop(head.Inset(b.hairline()), cornerRadius-1, blend(b.Page, b.Raised, 0.7))
	b.backdrop(head, cornerRadius, b.Line)
	b.fill(image.Rect(b.left, b.y-b.hairline(), b.right, b.y), 0, b.Line)
}

// boxSides draws this block's stretch of the box that it is in, and the bottom if that ends here.
func (b *blockPen) boxSides(left int, ends bool) {
	if ends {
		b.y += b.px(cornerRadius)
		bottom := image.Rect(left, -b.px(2*cornerRadius), b.right, b.y)
		b.backdrop(bottom.Inset(b.hairline()), cornerRadius-1, b.Page)
		b.backdrop(bottom, cornerRadius, b.Line)
		return
	}
	b.fill(image.Rect(left, 0, left+b.hairline(), b.y), 0, b.Line)
	b.fill(image.Rect(b.right-b.hairline(), 0, b.right, b.y), 0, b.Line)
}

// blend goes a share of the way from one opaque colour to another.
func blend(from, to color.NRGBA, share float32) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8(typeset.Round(float32(a) + (float32(b)-float32(a))*share)) }
	return color.NRGBA{R: channel(from.R, to.R), G: channel(from.G, to.G), B: channel(from.B, to.B), A: 0xff}
}

func (p *pen) markLabel(m Mark) passage {
	return label(clip(m.Text), p.font(0, smallSize, p.ink(m.Tone)), foldLeading)
}

func (p *pen) markWidth(m Mark) int {
	if m.Icon != "" {
		return p.px(icons.Side)
	}
	return p.measure(p.markLabel(m), p.style.width)
}

// marksWidth includes the gap before each mark.
func (p *pen) marksWidth(marks []Mark) (width int) {
	for _, m := range marks {
		width += p.px(markGap) + p.markWidth(m)
	}
	return width
}

// marks draws marks after x on the pen's line, and returns where they end.
func (p *pen) marks(marks []Mark, x int) int {
	for _, m := range marks {
		x += p.px(markGap)
		x += p.mark(m, x)
	}
	return x
}

// mark draws m at x on the pen's line, and returns its width.
func (p *pen) mark(m Mark, x int) int {
	box := image.Rect(x, p.y, x+p.markWidth(m), p.y+p.px(foldLeading))
	if m.Icon != "" {
		p.icon(m.Icon, p.ink(m.Tone), box)
	} else {
		p.between(x, x+p.style.width).set(p.markLabel(m))
	}
	if m.Tip != "" {
		p.sheet.tips = append(p.sheet.tips, tip{box, m.Tip})
	}
	return box.Dx()
}

// icon draws an icon in the middle of box.
func (p *pen) icon(icon icons.Icon, ink color.NRGBA, box image.Rectangle) {
	side := p.px(icons.Side)
	at := box.Min.Add(box.Size().Sub(image.Pt(side, side)).Div(2))
	p.sheet.plates = append(p.sheet.plates, plate{icon.Image(ink, side), at})
}

// oneLine shortens a fold's line to fit, keeping the note at its end.
func (p *pen) oneLine(text passage, note string) (short passage, shortened bool) {
	room := p.right - p.left
	if len(p.view.setter.Set(text.text, text.spans, float32(room), typeset.Exact)) == 1 {
		return text, false
	}
	ending := label("…", p.font(0, asideSize, p.Muted), text.leading)
	if note != "" {
		ending.add(" · "+clip(note), ending.spans[0].Style)
	}
	room -= p.measure(ending, room/2)
	end := p.view.setter.Set(text.text, text.spans, float32(p.right), typeset.Anywhere)[0].Character(float32(room))
	if first, _, several := strings.Cut(text.text, "\n"); several && p.measure(text.prefix(len(first)), p.right) < room {
		end = len(first)
	}
	short = text.prefix(end)
	short.add(ending.text, ending.spans[0].Style)
	return short, true
}

func (p passage) prefix(end int) passage {
	short, start := passage{leading: p.leading}, 0
	for _, span := range p.spans {
		short.add(p.text[min(start, end):min(span.End, end)], span.Style)
		start = span.End
	}
	return short
}
