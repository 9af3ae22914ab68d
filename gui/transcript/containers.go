package transcript

import (
	"image"
	"image/color"
	"strconv"
	"unicode/utf8"

	"agentdesk/agent/markdown"
	"agentdesk/gui/icons"
	"agentdesk/gui/typeset"
)

const quoteIndent, listIndent = 16, 24

// leading returns a pen for a stretch of the line, measured from the margin at which the text starts.
func (p *pen) leading(from, to int) *pen {
	if p.rtl {
		return p.between(p.right-to, p.right-from)
	}
	return p.between(p.left+from, p.left+to)
}

// indent moves the margin past the bars and markers of in and its parents, and draws them.
func (b *blockPen) indent(in *markdown.Container, tone *voice) {
	if in == nil {
		return
	}
	b.indent(in.Parent, tone)
	room := b.right - b.left
	step := min(b.px(listIndent), max(b.px(4), room/10))
	switch {
	case in.IsQuote():
		b.quoteBar(in)
		step = min(step, b.px(quoteIndent))
		if in.Alert == markdown.NoAlert {
			tone.ink = b.Muted
		}
	case in.IsDetails():
		if in.First == b.index {
			b.detailsArrow(in, *tone)
		}
	default:
		step = b.marked(in, tone, step)
	}
	rest := b.leading(min(step, max(0, room-b.style.width/4)), room)
	b.left, b.right = rest.left, rest.right
}

func (b *blockPen) quoteBar(quote *markdown.Container) {
	edge := b.leading(0, b.px(3))
	bar := image.Rect(edge.left, 0, edge.right, 1<<30)
	if quote.First == b.index {
		bar.Min.Y = b.y
	}
	_, colour := b.alertLook(quote.Alert)
	b.fill(bar, 0, colour)
}

func (s *style) alertLook(alert markdown.Alert) (icons.Icon, color.NRGBA) {
	switch alert {
	case markdown.Note:
		return icons.Info, s.Accent
	case markdown.Tip:
		return icons.Bulb, s.Good
	case markdown.Important:
		return icons.Chat, s.Purple
	case markdown.Warning:
		return icons.Warning, s.Waiting
	case markdown.Caution:
		return icons.Stop, s.Bad
	}
	return "", s.Line
}

func (b *blockPen) alertTitle(title markdown.Text, tone voice) {
	icon, ink := b.alertLook(b.block.In.Alert)
	b.leadingIcon(icon, ink, tone)
	words := b.leading(b.px(icons.Side+iconGap), b.right-b.left)
	words.prose(title, voice{typeset.Bold, tone.size, tone.leading, ink}, 0, markdown.Left)
	b.y = words.y
}

func (p *pen) leadingIcon(icon icons.Icon, ink color.NRGBA, tone voice) {
	slot := p.leading(0, p.px(icons.Side))
	p.icon(icon, ink, image.Rect(slot.left, p.y, slot.right, p.y+p.px(tone.leading)))
}

func (b *blockPen) detailsArrow(details *markdown.Container, tone voice) {
	arrow := icons.Right
	if b.view.content.detailsOpen(b.part, details) {
		arrow = icons.Down
	} else if b.rtl {
		arrow = icons.Left
	}
	b.leadingIcon(arrow, b.Muted, tone)
}

// summary draws the line that opens and closes details. A link in it comes first.
func (b *blockPen) summary(title markdown.Text, tone voice) {
	area := image.Rect(b.left, b.y, b.right, b.y)
	b.prose(title, tone, 0, markdown.Left)
	area.Max.Y = b.y
	width := 0
	for _, l := range b.sheet.lines {
		width = max(width, l.box.Dx())
	}
	words := b.leading(-b.px(listIndent+2), width+b.px(4))
	area.Min.X, area.Max.X = words.left, words.right

	view, id, clicked := b.view, b.choiceID(), b.id()
	open, hint := view.content.detailsOpen(b.part, b.block.In), "Show details"
	if open {
		hint = "Hide details"
	}
	b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, hint: hint, repeats: true, do: func() { view.setOpen(id, !open, clicked) }})
}

// marked draws the marker of an item or a footnote that starts here, and returns the room that it needs.
func (b *blockPen) marked(in *markdown.Container, tone *voice, step int) int {
	if in.IsFootnote() {
		tone.size, tone.leading, tone.ink = asideSize, smallLeading, b.Muted
	}
	text := b.marker(in, *tone)
	if in.IsNumbered() || in.Task || in.IsFootnote() {
		step = max(step, b.px(float32(utf8.RuneCountInString(text.text))*tone.size*0.57+2))
	}
	if in.First != b.index {
		return step
	}
	slot := b.leading(-b.px(6), step-b.px(6))
	slot.set(text)
	if view, p := b.view, b.part; in.IsFootnote() {
		area := image.Rect(slot.left, b.y, slot.right, slot.y)
		b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, hint: "Back to the text", do: func() {
			if index, ok := p.doc.Referrer(in); ok {
				view.goTo(p, index)
			}
		}})
	}
	return step
}

func (b *blockPen) marker(in *markdown.Container, tone voice) passage {
	sign, look := "", b.font(0, tone.size, b.Muted)
	switch {
	case in.IsFootnote():
		sign, look.Color = b.numbered(b.part.doc.FootnoteNumber(in)), b.Accent
	case in.IsNumbered():
		sign = b.numbered(strconv.Itoa(in.Number))
	case !in.Task:
		sign, look.Font = []string{" ◦ ", " • "}[in.Lists()%2], typeset.Bold
	}
	box, boxLook := "", b.font(0, tone.size*1.4, b.Muted)
	boxLook.Rise = 2 * b.unit
	if in.Done {
		box, boxLook.Color = "☑", b.Good
	} else if in.Task {
		box = "☐"
	}
	text := passage{leading: tone.leading, base: unselectable, wrap: typeset.Exact}
	if b.rtl {
		text.add(box, boxLook)
		text.add(sign, look)
		return text
	}
	text.align = markdown.Right
	text.add(sign, look)
	text.add(box, boxLook)
	return text
}

// numbered puts a full stop between a number and its text.
func (p *pen) numbered(number string) string {
	if p.rtl {
		return "." + number
	}
	return number + "."
}

// footnoteAt returns the footnote that b is in, or nil.
func footnoteAt(b markdown.Block) *markdown.Container {
	in := b.In
	for in != nil && !in.IsFootnote() {
		in = in.Parent
	}
	return in
}

// footnoteZone has a click on a reference go to its footnote, whose start shows as the hint.
func (p *pen) footnoteZone(reference string, box image.Rectangle) {
	const longestHint = 300
	view, part := p.view, p.part
	index, ok := part.doc.Footnote(reference)
	if !ok {
		return
	}
	hint := []rune(reference + " " + part.doc.Content(part.doc.Block(index)).Plain)
	if len(hint) > longestHint {
		hint = append(hint[:longestHint], '…')
	}
	p.sheet.zones = append(p.sheet.zones, zone{Rectangle: box, hint: string(hint), do: func() { view.goTo(part, index) }})
}
