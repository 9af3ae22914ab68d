package transcript

import (
	"fmt"
	"image"
	"strings"
	"unicode/utf8"

	"agentdesk/agent"
	"agentdesk/agent/markdown"
	"agentdesk/gui/icons"
	"agentdesk/gui/syntax"
	"agentdesk/gui/typeset"
)

// A listing is the colouring of one code block.
type listing struct {
	syntax.Colours
	offset int // of the code in its document
}

func (p *part) colours(b markdown.Block) []syntax.Run {
	if l := p.derived.listings[b.First]; l != nil {
		return l.Runs(int(b.Start)-l.offset, int(b.End)-l.offset)
	}
	return nil
}

// colourCode asks for the colours of the code on screen.
func (v *View) colourCode() {
	var last blockID
	for _, shown := range v.frame {
		p, b := shown.part, shown.stamp.block
		id := blockID{p, int(b.First)}
		if b.Kind != markdown.CodeLine || id == last || p.item.Kind != Markdown && p.item.Language == "" {
			continue
		}
		last = id
		code := p.doc.Listing(b)
		if p.item.Kind != Markdown {
			code.Language = p.item.Language
		}
		if p.derived.listings == nil {
			p.derived.listings = map[int32]*listing{}
		}
		if p.derived.listings[b.First] == nil {
			p.derived.listings[b.First] = &listing{offset: code.Offset}
		}
		v.highlighter.Want(&p.derived.listings[b.First].Colours, code.Language, code.Text, code.Growing)
	}
	v.highlighter.Start()
}

// codeTop starts a box of code, with its label and buttons. In a pane, one without a label has neither.
func (b *blockPen) codeTop(title string, buttons ...iconButton) {
	if b.pane && title == "" {
		b.boxTop(cornerRadius, b.px(8))
		return
	}
	row := *b
	row.y += b.px(5)
	words := row.between(b.left+b.px(boxPadding), row.iconButtons(b.right-b.px(6), buttons))
	words.y += b.px(2)
	words.set(label(clip(title), b.font(0, smallSize, b.Muted), smallLeading))
	b.boxTop(cornerRadius, words.y-b.y+b.px(2))
}

func copyButton(code func() string) iconButton {
	return iconButton{icon: icons.Copy, name: "Copy", copies: code}
}

// codeButtons lists what can be done with the Markdown code block that the pen's block starts.
func (b *blockPen) codeButtons() (buttons []iconButton) {
	view, p, start, id := b.view, b.part, b.block, b.choiceID()
	if b.sheet.stamp.long {
		buttons = append(buttons, b.foldButton())
	}
	wrap := iconButton{icon: icons.Unwrap, name: "Do not wrap lines", repeats: true, do: func() { view.toggleWrap(id) }}
	if view.place.choices[id].unwrapped {
		wrap.icon, wrap.name = icons.Wrap, "Wrap lines"
	}
	buttons = append(buttons, wrap)
	if view.OnSave != nil {
		buttons = append(buttons, iconButton{icon: icons.Save, name: "Save as a file", do: func() { view.saveCode(p, start) }})
	}
	return append(buttons, copyButton(func() string { return p.doc.Code(start) }))
}

func (b *blockPen) foldButton() iconButton {
	view, id, clicked, folded := b.view, b.choiceID(), b.id(), b.view.content.codeFolded(b.part, b.block)
	button := iconButton{icon: icons.Collapse, name: "Show fewer lines", do: func() { view.setOpen(id, folded, clicked) }}
	if folded {
		button.icon, button.name = icons.Expand, "Show all lines"
	}
	return button
}

func (v *View) toggleWrap(id choiceID) {
	chosen := v.place.choices[id]
	chosen.unwrapped = !chosen.unwrapped
	v.place.choices[id] = chosen
	v.place.following = false
	clear(v.sheets)
	v.scrollBy(0)
}

func (v *View) saveCode(p *part, b markdown.Block) {
	code, newline := p.doc.Code(b), "\n"
	if strings.Contains(code, "\r\n") {
		newline = "\r\n"
	}
	v.OnSave(agent.File{Name: syntax.FileName(p.doc.Listing(b).Language), Data: []byte(code + newline)})
}

// codeBottom ends a Markdown code block, with its scroll bar and the way to the rest of its lines.
func (b *blockPen) codeBottom() {
	padding := b.px(10)
	if w := b.viewportFor(b.sheet.stamp.width); w != nil {
		b.barBetween(b.left+b.px(4), b.right-b.px(4))
		b.y, padding = b.y+b.px(foldLeading), b.px(2)
	}
	if b.part.doc.IsLong(b.block) {
		button := b.foldButton()
		if button.icon == icons.Expand {
			button.name = fmt.Sprintf("Show all %d lines", b.index-int(b.block.First)-1)
		}
		b.y += b.px(4)
		left := b.left + b.px(boxPadding)
		area := image.Rect(left-b.px(6), b.y, left+b.mark(Mark{Text: button.name, Tone: Busy}, left)+b.px(6), b.y+b.px(foldLeading))
		b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, hint: button.name, do: button.do})
		b.y, padding = area.Max.Y, b.px(5)
	}
	b.boxBottom(cornerRadius, padding)
}

func (b *blockPen) codeLine() {
	text, padding := b.colouredLine(), b.px(boxPadding)
	if b.part.item.Kind != Markdown || b.view.unwrappedWidth(b.part, b.block) == 0 {
		b.markWrapped(b.boxed(b.Raised, padding, text))
		return
	}
	const endless = 1 << 24
	top, widest := b.y, b.part.derived.widest[b.block.First]
	widest.width = max(widest.width, float32(b.measure(text, endless)+1)/b.unit)
	b.sheet.text = text.text
	b.sideways(b.view.unwrappedWidth(b.part, b.block), func(p *pen) {
		inner := p.between(p.left+padding, p.right)
		b.markWrapped(inner.setLinked(text))
		p.y = inner.y
	})
	b.backdrop(image.Rect(b.left, top, b.right, b.y), 0, b.Raised)
}

// A widestLine is what is known of the width of some code: an estimate, corrected as lines are laid out.
type widestLine struct {
	width float32 // in units
	next  int     // the first line that may be new or have grown
}

// unwrappedWidth returns the width of the box that the code around b would need, or 0 if it wraps.
func (v *View) unwrappedWidth(p *part, b markdown.Block) int {
	const columnWidth, tabColumns = 0.602 * codeSize, 4
	if !v.place.choices[p.choiceID(int(b.First))].unwrapped {
		return 0
	}
	if p.derived.widest == nil {
		p.derived.widest = map[int32]*widestLine{}
	}
	widest := p.derived.widest[b.First]
	if widest == nil {
		widest = &widestLine{next: int(b.First) + 1}
		p.derived.widest[b.First] = widest
	}
	for i, end := widest.next, p.doc.SeriesEnd(b)-1; i < end; i++ {
		line := p.doc.Source(p.doc.Block(i))
		columns := utf8.RuneCountInString(line) + (tabColumns-1)*strings.Count(line, "\t")
		widest.width, widest.next = max(widest.width, float32(columns)*columnWidth), i
	}
	return v.style.px(widest.width + 2*boxPadding)
}

func (b *blockPen) colouredLine() passage {
	source := b.part.doc.Source(b.block)
	text := passage{text: source, leading: codeLeading, wrap: typeset.Exact}
	look := b.font(typeset.Mono, codeSize, b.Text)
	for _, run := range b.sheet.colours {
		end := int(run.End-b.block.Start) + b.part.derived.listings[b.block.First].offset
		look.Color = b.syntax(run.Class)
		text.spans = append(text.spans, typeset.Span{End: end, Style: look})
	}
	// Text that is newer than its colours takes the last one.
	text.spans = append(text.spans, typeset.Span{End: len(source), Style: look})
	return text
}

// markWrapped puts a dash before each line that only continues the one above, so that
// a long command cannot pass for two.
func (b *blockPen) markWrapped(lines []line) {
	for i, l := range lines {
		if i > 0 || b.block.Join == markdown.SameLine {
			x, y := l.box.Min.X-b.px(8), (l.box.Min.Y+l.box.Max.Y)/2
			b.fill(image.Rect(x, y-b.px(4), x+b.hairline(), y), 0, b.Muted)
			b.fill(image.Rect(x, y, x+b.px(5), y+b.hairline()), 0, b.Muted)
		}
	}
}
