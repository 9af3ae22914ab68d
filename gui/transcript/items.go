package transcript

import (
	"fmt"
	"image"
	"strings"

	"agentdesk/gui/markdown"
	"agentdesk/gui/typeset"
)

const (
	bubbleRadius, bubblePadding = 12, 14
	buttonHeight, buttonPadding = 32, 14
	foldLeading                 = 24

	maxHeadText = 16 << 10 // bytes; a head is one block, so it is laid out all at once
)

// clip shortens a very long title, and says that it did.
func clip(text string) string {
	if len(text) <= maxHeadText {
		return text
	}
	kept := strings.ToValidUTF8(text[:maxHeadText], "")
	return fmt.Sprintf("%s… (%d more bytes)", kept, len(text)-len(kept))
}

func (b *blockPen) plainLine() passage { return b.plain(b.part.doc.Source(b.block)) }

func (b *blockPen) plain(line string) passage {
	text, size := passage{leading: bodyLeading}, float32(bodySize)
	if b.part.item.Tone == Muted && b.part.item.Kind == Plain {
		size = asideSize
	}
	if b.pane {
		text.wrap = typeset.Exact
	}
	text.add(line, b.font(0, size, b.ink(b.part.item.Tone)))
	return text
}

// enterBubble narrows the margins to those of a prompt's bubble.
func (b *blockPen) enterBubble() {
	const longPrompt = 2048 // bytes; a longer one is not worth measuring
	d, text := &b.part.derived, b.part.item.Text
	if key := (bubbleKey{*b.style, b.part.revision}); d.bubbleFor != key {
		padding := 2 * b.px(bubblePadding)
		d.bubbleFor, d.bubble = key, (b.right-b.left)*85/100
		if len(text) < longPrompt {
			d.bubble = b.measure(b.plain(text), d.bubble-padding) + padding
		}
	}
	b.left = b.right - d.bubble
}

type bubbleKey struct {
	style    style
	revision int
}

func foldLine(s style, item Item) passage {
	text := passage{leading: foldLeading}
	text.add(clip(item.Title), s.font(0, asideSize, s.Muted))
	if item.Subject != "" && item.Title != "" {
		text.add(" ", s.font(0, asideSize, s.Muted))
	}
	text.add(clip(item.Subject), s.font(typeset.Mono, codeSize-0.5, s.Muted))
	if item.Note != "" {
		text.add(" · "+clip(item.Note), s.font(0, asideSize, s.Muted))
	}
	return text
}

func (b *blockPen) fold() {
	item, open, top := b.part.item, b.part.outer.open, b.y
	mark, ink := item.Mark, b.ink(item.Tone)
	if mark == "" {
		if mark = "▸"; open {
			mark = "▾"
		}
		if item.Tone == Normal {
			ink = b.Muted
		}
	}
	width := b.between(b.left, b.right).set(label(mark, b.font(0, asideSize+1, ink), foldLeading))[0].box.Dx()

	inner := b.between(b.left+max(b.px(childIndent-2), width+b.px(5)), b.right)
	text, shortened := foldLine(*b.style, item), false
	if b.sheet.text = text.text; b.pane || open {
		text.wrap = typeset.Exact
	} else {
		text, shortened = inner.oneLine(text, item.Note)
	}
	area := image.Rect(b.left, top, b.left+1, top+1)
	for _, l := range inner.set(text) {
		area = area.Union(l.box)
	}
	b.y = inner.y
	if shortened || open || len(item.Children) > 0 {
		b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, repeats: true, do: func() { b.view.toggle(b.part) }})
	}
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

func noticeText(s style, item Item) passage {
	text := passage{leading: bodyLeading}
	if s.pane {
		text.wrap = typeset.Exact
	}
	text.add(clip(item.Title), s.font(typeset.Bold, bodySize, s.ink(item.Tone)))
	body := s.font(0, bodySize, s.Text)
	if item.Title != "" && (item.Text != "" || item.Subject != "") {
		text.add("\n", body)
	}
	text.add(clip(strings.TrimRight(item.Text, "\n")), body)
	if item.Text != "" && item.Subject != "" {
		text.add(" ", body)
	}
	text.add(clip(item.Subject), s.font(typeset.Mono, codeSize, s.Text))
	if item.Lines.Added+item.Lines.Removed > 0 {
		text.add(fmt.Sprint(" +", item.Lines.Added), s.font(0, bodySize, s.ink(Good)))
		text.add(fmt.Sprint(" −", item.Lines.Removed), s.font(0, bodySize, s.ink(Bad)))
	}
	if item.Note != "" {
		text.add(" · "+clip(item.Note), s.font(0, asideSize, s.Muted))
	}
	return text
}

// notice draws a banner. Its buttons go beside the text if they leave it room, and else below.
func (b *blockPen) notice() {
	item, top, padding := b.part.item, b.y, b.px(bubblePadding)
	inner := b.between(b.left+padding, b.right-padding)
	inner.y += b.px(10)
	buttons, room := 0, inner.right-inner.left
	for _, action := range item.Actions {
		buttons += b.buttonWidth(action) + b.px(8)
	}
	text := noticeText(*b.style, item)
	if b.sheet.text = text.text; text.text == "" {
		b.buttons(&b.pen)
		return
	}
	if buttons > 0 && buttons < room/2 {
		beside, words := *inner, inner.between(inner.left, inner.right-buttons)
		words.set(text)
		beside.left = inner.right - buttons + b.px(8)
		beside.y = (inner.y + words.y - b.px(buttonHeight)) / 2
		b.buttons(&beside)
		inner.y = words.y
	} else if inner.set(text); buttons > 0 {
		inner.y += b.px(6)
		b.buttons(inner)
	}
	b.y = inner.y + b.px(10)
	b.backdrop(image.Rect(b.left, top, b.right, b.y), cornerRadius, b.paper(item.Tone))
}

func (b *blockPen) buttonLabel(action Action) passage {
	look := b.font(0, bodySize, b.Text)
	if action.Primary {
		look = b.font(typeset.Bold, bodySize, b.OnAccent)
	} else if action.Do == nil {
		look = b.font(0, bodySize, b.Muted)
	}
	text := label(clip(action.Label), look, bodyLeading)
	text.align = markdown.Center
	return text
}

func (b *blockPen) buttonWidth(action Action) int {
	return b.measure(b.buttonLabel(action), b.right-b.left-4*b.px(buttonPadding)) + 2*b.px(buttonPadding)
}

func (b *blockPen) buttons(row *pen) {
	x, top, margin := row.left, row.y, b.px(buttonHeight-bodyLeading)/2
	for i, action := range b.part.item.Actions {
		width := b.buttonWidth(action)
		if x > row.left && x+width > row.right {
			x, top = row.left, row.y+b.px(8)
		}
		words := row.between(x+b.px(buttonPadding), x+width-b.px(buttonPadding))
		words.y = top + margin
		words.set(b.buttonLabel(action))
		box := image.Rect(x, top, x+width, words.y+margin)
		if action.Primary {
			b.fill(box, cornerRadius, b.Accent)
		} else {
			b.outlined(box, cornerRadius, b.Page)
		}
		b.sheet.zones = append(b.sheet.zones, zone{Rectangle: box, do: b.action(i)})
		x, row.y = box.Max.X+b.px(8), max(row.y, box.Max.Y)
	}
}

// links draws an item's actions as a row of small words.
func (b *blockPen) links() {
	const spacing = 14
	var labels []passage
	width := -b.px(spacing)
	for _, action := range b.part.item.Actions {
		ink := b.Muted
		if action.Primary {
			ink = b.Accent
		}
		labels = append(labels, label(clip(action.Label), b.font(0, smallSize, ink), smallLeading))
		width += b.measure(labels[len(labels)-1], b.right) + b.px(spacing)
	}
	x, top := b.left, b.y+b.px(2)
	if b.part.item.Kind == Prompt || b.part.item.Right {
		x = max(x, b.right-width)
	}
	for i, text := range labels {
		if x > b.left && x+b.measure(text, b.right) > b.right {
			x, top = b.left, b.y
		}
		word := b.between(x, b.right)
		word.y = top
		if action := b.part.item.Actions[i]; action.Do == nil {
			x += word.set(text)[0].box.Dx() + b.px(spacing)
		} else {
			x += word.control(text, b.action(i)) + b.px(spacing)
			z := &b.sheet.zones[len(b.sheet.zones)-1]
			z.Min.X, z.Max.X, z.repeats = z.Min.X-b.px(3), z.Max.X+b.px(3), action.Repeats
		}
		b.y = max(b.y, word.y)
	}
}

// action looks the function up at the click, because each snapshot brings a new one.
func (b *blockPen) action(i int) func() {
	p := b.part
	return func() {
		if i < len(p.item.Actions) && p.item.Actions[i].Do != nil {
			p.item.Actions[i].Do()
		}
	}
}
