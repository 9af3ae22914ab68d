package transcript

import (
	"fmt"
	"image"
	"strings"

	"agentdesk/agent/markdown"
	"agentdesk/gui/icons"
	"agentdesk/gui/typeset"
)

const (
	bubbleRadius, bubblePadding = 12, 14
	buttonHeight, buttonPadding = 32, 14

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
	b.sheet.text = text.text
	if text.text == "" {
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
	} else {
		inner.set(text)
		if buttons > 0 {
			inner.y += b.px(6)
			b.buttons(inner)
		}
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

// links draws an item's actions as a row of icons and small words.
func (b *blockPen) links() {
	const spacing = 12
	actions := b.part.item.Actions
	x, row := b.left, b.between(b.left, b.right)
	if b.part.item.Kind == Prompt || b.part.item.Right {
		width := -b.px(spacing)
		for _, action := range actions {
			width += b.markWidth(b.linkMark(action)) + b.px(spacing)
		}
		x = max(x, b.right-width)
	}
	for i, action := range actions {
		mark := b.linkMark(action)
		if x > b.left && x+b.markWidth(mark) > b.right {
			x, row.y = b.left, row.y+b.px(foldLeading)
		}
		width := row.mark(mark, x)
		area := image.Rect(x-b.px(spacing/2), row.y, x+width+b.px(spacing/2), row.y+b.px(foldLeading))
		if action.Copies {
			b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, do: func() { b.view.copyMessage(b.id()) }})
		} else if action.Do != nil {
			b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, do: b.action(i), repeats: action.Repeats})
		}
		x += width + b.px(spacing)
	}
	b.y = row.y + b.px(foldLeading)
}

func (b *blockPen) linkMark(action Action) Mark {
	mark := Mark{Text: action.Label, Icon: action.Icon, Tone: Muted}
	if action.Icon != "" {
		mark.Tip = action.Label
	}
	switch {
	case action.Copies && b.view.pointer.copied == b.id():
		mark.Icon, mark.Tone, mark.Tip = icons.Tick, Good, "Copied"
	case action.Primary:
		mark.Tone = Busy
	}
	return mark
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
