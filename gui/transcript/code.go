package transcript

import (
	"image"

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

// codeTop starts a box of code, with its label and Copy. In a pane, one without a label has neither.
func (b *blockPen) codeTop(title string, code func() string) {
	if b.pane && title == "" {
		b.boxTop(cornerRadius, b.px(8))
		return
	}
	row := b.between(b.left+b.px(boxPadding), b.right-b.px(boxPadding+icons.Side))
	row.y += b.px(5)
	row.mark(b.linkMark(Action{Label: "Copy", Icon: icons.Copy, Copies: true}), row.right)
	button := image.Rect(row.right-b.px(6), row.y, b.right-b.px(6), row.y+b.px(foldLeading))
	b.sheet.zones = append(b.sheet.zones, zone{Rectangle: button, do: func() { b.view.copyCode(b.id(), code()) }})
	words := row.between(row.left, button.Min.X)
	words.y += b.px(2)
	words.set(label(clip(title), b.font(0, smallSize, b.Muted), smallLeading))
	b.boxTop(cornerRadius, words.y-b.y+b.px(2))
}

func (b *blockPen) codeLine() {
	b.markWrapped(b.boxed(b.Raised, b.px(boxPadding), b.colouredLine()))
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
