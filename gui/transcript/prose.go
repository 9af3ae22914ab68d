package transcript

import (
	"image"
	"image/color"
	"strconv"
	"unicode/utf8"

	"agentdesk/agent/markdown"
	"agentdesk/gui/typeset"
)

const (
	blockGap, headingGap, tightGap = 10, 18, 3
	quoteIndent, listIndent        = 16, 24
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
	if in := b.block.In; b.block.Kind == markdown.Paragraph && content.Plain == "" && (in == nil || in.First != b.index) {
		b.y = 1 + len(doc.Source(b.block))/100 // only link definitions; with no height, a screen could hold any number
		return
	}
	b.y = b.px(b.gap())
	b.indent(b.block.In, &tone)

	switch b.block.Kind {
	case markdown.Heading:
		scale := [...]float32{1.5, 1.28, 1.14, 1, 1, 1}[b.block.Level-1]
		b.prose(content, voice{typeset.Bold, float32(round(tone.size * scale)), tone.leading * scale, tone.ink}, 0, markdown.Left)
	case markdown.Math:
		b.prose(content, voice{0, tone.size + 2, tone.leading + 6, tone.ink}, 0, markdown.Center)
	case markdown.Literal:
		b.prose(content, voice{typeset.Mono, codeSize, codeLeading, tone.ink}, 0, markdown.Left)
	case markdown.Rule:
		b.y += b.px(12)
		b.fill(image.Rect(b.left, b.y-b.px(6), b.right, b.y-b.px(6)+b.hairline()), 0, b.Line)
	case markdown.CodeStart:
		block := b.block
		b.codeTop(doc.Listing(block).Language, func() string { return doc.Code(block) })
	case markdown.CodeLine:
		b.codeLine()
	case markdown.CodeEnd:
		b.boxBottom(cornerRadius, b.px(10))
	case markdown.TableHeader, markdown.TableRow:
		b.tableRow(tone)
	default:
		b.prose(content, tone, 0, markdown.Left)
	}
}

func (b *blockPen) gap() float32 {
	switch {
	case b.index == 0 || b.block.Join >= markdown.NextLine:
		return 0
	case b.block.Kind == markdown.Heading:
		return headingGap
	case b.block.Join == markdown.Tight && b.block.Kind == markdown.Paragraph:
		return tightGap
	}
	return blockGap
}

// indent moves the left margin past the bars and markers of in and its parents, and draws them.
func (b *blockPen) indent(in *markdown.Container, tone *voice) {
	if in == nil {
		return
	}
	b.indent(in.Parent, tone)
	step := min(b.px(listIndent), max(b.px(4), (b.right-b.left)/10))
	switch starts := in.First == b.index; {
	case in.IsQuote():
		bar := image.Rect(b.left, 0, b.left+b.px(3), 1<<30)
		if starts {
			bar.Min.Y = b.y
		}
		b.fill(bar, 0, b.Line)
		step, tone.ink = min(step, b.px(quoteIndent)), b.Muted
	case in.IsNumbered() || in.Task:
		text := b.marker(in, *tone)
		step = max(step, b.px(float32(utf8.RuneCountInString(text.text))*tone.size*0.57+2))
		fallthrough
	default:
		if starts {
			b.between(b.left-b.px(6), b.left+step-b.px(6)).set(b.marker(in, *tone))
		}
	}
	b.left = min(b.left+step, b.right*3/4)
}

func (b *blockPen) marker(item *markdown.Container, tone voice) passage {
	text := passage{leading: tone.leading, base: unselectable, align: markdown.Right, wrap: typeset.Exact}
	look := b.font(0, tone.size, b.Muted)
	if item.IsNumbered() {
		text.add(strconv.Itoa(item.Number)+".", look)
	} else if !item.Task {
		text.add([]string{"◦ ", "• "}[item.Depth%2], b.font(typeset.Bold, tone.size, b.Muted))
	}
	look.Size, look.Rise = look.Size*1.4, 2*b.unit
	if item.Done {
		look.Color = b.Good
		text.add("☑", look)
	} else if item.Task {
		text.add("☐", look)
	}
	return text
}

// styled turns parsed text into a passage.
func (s *style) styled(content markdown.Text, tone voice) passage {
	text := passage{text: content.Plain, leading: tone.leading, spans: make([]typeset.Span, len(content.Spans))}
	for i, span := range content.Spans {
		text.spans[i] = typeset.Span{End: span.End, Style: s.inline(span, tone)}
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
	if _, ok := Openable(span.Link); ok {
		look.Color = s.Accent
	}
	switch {
	case span.Style&markdown.Image != 0:
		look.Font, look.Size, look.Pad, look.Color = 0, asideSize*s.unit, 6*s.unit, s.Accent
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
	lines, start := p.setLinked(text, linkedFiles(content)...), 0
	for i, span := range content.Spans {
		if span.Link != "" || span.Style&(markdown.Code|markdown.Struck|markdown.Image) != 0 {
			for j := range lines {
				for _, box := range lines[j].extents(base+start, base+span.End) {
					p.decorate(span, box, lines[j].baseline, text.spans[i].Style)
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
		if _, web := Openable(span.Link); span.Link != "" && !web && span.Style&markdown.Image == 0 {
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
	if span.Style&(markdown.Code|markdown.Image) != 0 {
		p.backdrop(image.Rect(box.Min.X, baseline-round(look.Size*1.1), box.Max.X, baseline+round(look.Size*0.35)), 4, p.Raised)
	}
	if span.Style&markdown.Struck != 0 {
		rule(baseline-round(look.Size*0.32), look.Color)
	}
	view, address := p.view, span.Link
	switch target, ok := Openable(address); {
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
