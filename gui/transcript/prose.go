package transcript

import (
	"cmp"
	"image"
	"image/color"
	"slices"

	"agentdesk/agent/markdown"
	"agentdesk/gui/typeset"
)

const (
	blockGap, headingGap, tightGap = 10, 18, 3
	keyPadding                     = 7 // of which a little lies outside the key
)

// A voice is the look of a block's text before any inline style.
type voice struct {
	font          typeset.Font
	size, leading float32
	ink           color.NRGBA
}

func (v *View) voice(p *part) voice {
	if p.item.Tone == Muted {
		return voice{0, asideSize, asideLeading - 1, v.style.Muted}
	}
	return voice{0, bodySize, bodyLeading, v.style.ink(p.item.Tone)}
}

func (b *blockPen) markdown() {
	doc, tone := &b.part.doc, b.view.voice(b.part)
	var content markdown.Text
	if kind := b.block.Kind; kind < markdown.CodeStart {
		content = doc.Content(b.block)
		b.sheet.text = content.Plain
	}
	if content.Plain == "" && b.isBareParagraph() {
		b.y = 1 + len(doc.Source(b.block))/100 // only link definitions; with no height, a screen could hold any number
		return
	}
	b.spaceAbove()
	b.rtl = b.sheet.stamp.rtl
	b.indent(b.block.In, &tone)
	b.rtl = b.rtl && !readsFromLeft(b.block.Kind)
	b.markdownBody(content, tone)
}

// markdownBody draws the block inside the markers of its containers.
func (b *blockPen) markdownBody(content markdown.Text, tone voice) {
	switch b.block.Kind {
	case markdown.Heading:
		scale := [...]float32{1.5, 1.28, 1.14, 1, 1, 1}[b.block.Level-1]
		b.paragraph(content, voice{typeset.Bold, float32(typeset.Round(tone.size * scale)), tone.leading * scale, tone.ink}, markdown.Left)
	case markdown.Math:
		b.displayed(content, tone)
	case markdown.Literal:
		b.prose(content, voice{typeset.Mono, codeSize, codeLeading, tone.ink}, 0, markdown.Left)
	case markdown.Rule:
		b.y += b.px(12)
		b.fill(image.Rect(b.left, b.y-b.px(6), b.right, b.y-b.px(6)+b.hairline()), 0, b.Line)
	case markdown.CodeStart:
		b.codeTop(b.part.doc.Listing(b.block).Language, b.codeButtons()...)
	case markdown.CodeLine:
		b.codeLine()
	case markdown.CodeEnd:
		b.codeBottom()
	case markdown.Summary:
		b.summary(content, tone)
	case markdown.AlertTitle:
		b.alertTitle(content, tone)
	case markdown.TableHeader, markdown.TableRow:
		b.tableRow(tone)
	default:
		b.paragraph(content, tone, markdown.Left)
	}
}

// isBareParagraph reports whether the block is a paragraph with no marker of a list before it.
func (b *blockPen) isBareParagraph() bool {
	return b.block.Kind == markdown.Paragraph && (b.block.In == nil || b.block.In.First != b.index)
}

// readsFromLeft reports whether a kind of block does so in a right-to-left list too.
func readsFromLeft(kind markdown.Kind) bool {
	return slices.Contains([]markdown.Kind{markdown.Math, markdown.Literal, markdown.CodeStart, markdown.CodeLine, markdown.CodeEnd}, kind)
}

// spaceAbove parts the block from the one before it. A rule goes before the first of some footnotes.
func (b *blockPen) spaceAbove() {
	if b.index == 0 || b.block.Join >= markdown.NextLine {
		return
	}
	before, inNote := b.part.doc.Block(b.index-1), footnoteAt(b.block) != nil
	switch {
	case inNote && footnoteAt(before) == nil:
		b.fill(image.Rect(b.left, b.px(headingGap), b.right, b.px(headingGap)+b.hairline()), 0, b.Line)
		b.y = b.px(headingGap + blockGap)
	case b.block.Kind == markdown.Heading:
		b.y = b.px(headingGap)
	case b.block.Kind == markdown.Paragraph && (b.block.Join == markdown.Tight || inNote || before.Kind == markdown.AlertTitle):
		b.y = b.px(tightGap)
	default:
		b.y = b.px(blockGap)
	}
}

// styled turns parsed text into a passage.
func (s *style) styled(content markdown.Text, tone voice) passage {
	text := passage{text: content.Plain, leading: tone.leading, spans: make([]typeset.Span, len(content.Spans))}
	start := 0
	for i, span := range content.Spans {
		text.spans[i] = typeset.Span{End: span.End, Style: s.inline(span, tone)}
		if span.Style&markdown.Formula != 0 {
			text.spans[i].Formula = s.formula(content.Plain[start:span.End])
		}
		start = span.End
	}
	return text
}

func (s *style) inline(span markdown.Span, tone voice) typeset.Style {
	look := s.font(tone.font, tone.size, tone.ink)
	if span.Style&markdown.Bold != 0 {
		look.Font |= typeset.Bold
	}
	if span.Style&markdown.Italic != 0 {
		look.Font |= typeset.Italic
	}
	if _, ok := markdown.Openable(span.Link); ok || span.Style&markdown.Footnote != 0 {
		look.Color = s.Accent
	}
	switch {
	case span.Style&markdown.Image != 0:
		look.Font, look.Size, look.Pad, look.Color = 0, asideSize*s.unit, 6*s.unit, s.Accent
	case span.Style&markdown.Key != 0:
		look.Size, look.Pad = look.Size*smallSize/bodySize, keyPadding*s.unit
	case span.Style&markdown.Code != 0:
		look.Font, look.Size, look.Pad = typeset.Mono, look.Size*codeSize/bodySize, 3*s.unit
	case span.Style&markdown.Superscript != 0:
		look.Size, look.Rise = look.Size*0.74, look.Size*0.38
	case span.Style&markdown.Subscript != 0:
		look.Size, look.Rise = look.Size*0.74, look.Size*-0.2
	}
	return look
}

// prose sets parsed text, which starts at base in the sheet's text, with its boxes, rules and links.
func (p *pen) prose(content markdown.Text, tone voice, base int, align markdown.Align) {
	text := p.styled(content, tone)
	text.base, text.align = base, align
	if align == markdown.Center && len(text.spans) == 1 && text.spans[0].Formula != nil {
		text.spans[0].Formula.Alone = true
	}
	if p.rtl {
		text.wrap = typeset.RightProse
		text.align = cmp.Or(align, markdown.Right)
	}
	lines, start := p.setLinked(text, linkedFiles(content)...), 0
	for i, span := range content.Spans {
		if span.Link != "" || span.Style&(markdown.Code|markdown.Struck|markdown.Image|markdown.Key|markdown.Footnote) != 0 {
			for j := range lines {
				for _, box := range lines[j].extents(base+start, base+span.End) {
					p.decorate(span, box, lines[j].baseline, text.spans[i].Style)
					if span.Style&markdown.Footnote != 0 {
						p.footnoteZone(content.Plain[start:span.End], box)
					}
				}
			}
		}
		start = span.End
	}
	p.showPictures(content)
}

// linkedFiles lists the links of some text that may lead to files.
func linkedFiles(content markdown.Text) (links []mention) {
	start := 0
	for _, span := range content.Spans {
		if _, web := markdown.Openable(span.Link); span.Link != "" && !web && span.Style&markdown.Image == 0 {
			links = append(links, mention{start, span.End, linkedPlace(span.Link)})
		}
		start = span.End
	}
	return links
}

func (p *pen) decorate(span markdown.Span, box image.Rectangle, baseline int, look typeset.Style) {
	rule := func(y int, colour color.NRGBA) {
		p.fill(image.Rect(box.Min.X, y, box.Max.X, y+p.hairline()), 0, colour)
	}
	if span.Style&markdown.Key != 0 {
		key := image.Rect(box.Min.X+p.px(1), baseline-typeset.Round(look.Size*1.15), box.Max.X-p.px(1), baseline+typeset.Round(look.Size*0.4))
		p.backdrop(key.Inset(p.hairline()), 4, p.Raised)
		key.Max.Y += p.hairline()
		p.backdrop(key, 5, blend(p.Line, p.Edge, 0.4))
	} else if span.Style&(markdown.Code|markdown.Image) != 0 {
		p.backdrop(image.Rect(box.Min.X, baseline-typeset.Round(look.Size*1.1), box.Max.X, baseline+typeset.Round(look.Size*0.35)), 4, p.Raised)
	}
	if span.Style&markdown.Struck != 0 {
		rule(baseline-typeset.Round(look.Size*0.32), look.Color)
	}
	view, address := p.view, span.Link
	switch target, ok := markdown.Openable(address); {
	case span.Style&markdown.Image != 0:
		p.sheet.zones = append(p.sheet.zones, zone{Rectangle: box, address: address, hint: "Load " + Describe(address), do: func() { view.fetch(address) }})
	case ok:
		look.Color.A = 0x70
		rule(baseline+p.px(2), look.Color)
		p.sheet.zones = append(p.sheet.zones, zone{Rectangle: box, address: address, hint: Describe(address), do: func() { view.openLink(target) }})
	case address != "":
		p.sheet.zones = append(p.sheet.zones, zone{Rectangle: box, address: address, hint: "Not a web or mail address: " + Describe(address)})
	}
}
