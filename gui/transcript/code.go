package transcript

import (
	"image"
	"math"
	"strconv"
	"strings"

	"agentdesk/gui/markdown"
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
		if b.Kind != markdown.CodeLine || id == last || p.item.Kind != Markdown && p.item.Kind != Code {
			continue
		}
		last = id
		code := p.doc.Listing(b)
		if p.item.Kind == Code {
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
	id, small := blockID{b.part, b.index + 1}, b.font(0, smallSize, b.Muted)
	button := label("Copy", small, smallLeading)
	if b.view.pointer.copied == id {
		button = label("Copied", b.font(0, smallSize, b.Good), smallLeading)
	}
	button.align = markdown.Right
	row := b.between(b.left+b.px(boxPadding), b.right-b.px(boxPadding))
	row.y += b.px(7)
	words := row.between(row.left, row.right-b.px(48))
	row.control(button, func() { b.view.copyCode(id, code()) })
	words.set(label(clip(title), small, smallLeading))
	b.boxTop(cornerRadius, words.y-b.y+b.px(1))
}

func (b *blockPen) codeLine() {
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
	b.markWrapped(b.boxed(b.Raised, b.px(boxPadding), text))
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

// diffLines numbers the lines of a unified diff, as far as they have been needed.
type diffLines struct {
	lines        []diffLine
	old, current int // the next numbers on each side
	inHunk       bool
}

type diffLine struct {
	sign   byte // '+', '-' or ' '; 0 for a header
	number int
}

func (d *diffLines) line(doc *markdown.Document, index int) diffLine {
	if last := doc.Len() - 1; index == last { // it may not be whole yet
		ahead := *d.readTo(doc, last)
		return ahead.next(doc, last)
	}
	return d.readTo(doc, index+1).lines[index]
}

func (d *diffLines) readTo(doc *markdown.Document, end int) *diffLines {
	for i := len(d.lines); i < end; i++ {
		d.lines = append(d.lines, d.next(doc, i))
	}
	return d
}

func (d *diffLines) next(doc *markdown.Document, index int) diffLine {
	b := doc.Block(index)
	text := doc.Source(b)
	switch {
	case b.Join == markdown.SameLine:
		return diffLine{sign: d.lines[index-1].sign}
	case strings.HasPrefix(text, "@@"):
		d.inHunk, d.old, d.current = true, numberAfter(text, "-"), numberAfter(text, "+")
		return diffLine{}
	case !d.inHunk && (strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "+++ ")):
		return diffLine{}
	case strings.HasPrefix(text, "-"):
		d.old++
		return diffLine{'-', d.numbered(d.old - 1)}
	case strings.HasPrefix(text, "+"):
		d.current++
		return diffLine{'+', d.numbered(d.current - 1)}
	case text == "" || text[0] == ' ':
		d.old, d.current = d.old+1, d.current+1
		return diffLine{' ', d.numbered(d.current - 1)}
	}
	d.inHunk = d.inHunk && text[0] == '\\' // "\ No newline at end of file"
	return diffLine{}
}

func (d *diffLines) numbered(n int) int {
	if d.inHunk {
		return n
	}
	return 0
}

func numberAfter(header, sign string) int {
	_, rest, _ := strings.Cut(header, sign)
	n, _ := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
	return n
}

func (b *blockPen) diffLine() {
	const gutter, signWidth = 46, 16
	info := b.part.derived.diff.line(&b.part.doc, b.index)
	paper, ink, sign := b.Raised, b.Text, ""
	switch info.sign {
	case '+':
		paper, sign = b.GoodFill, "+"
	case '-':
		paper, sign = b.BadFill, "−"
	case 0:
		ink = b.Muted
	}
	source, look := b.part.doc.Source(b.block), b.font(typeset.Mono, codeSize, ink)
	text := passage{leading: codeLeading, wrap: typeset.Exact}
	edge := b.left + b.px(gutter)
	if info.sign != 0 && b.block.Join != markdown.SameLine {
		text.base = min(1, len(source))
		b.between(edge+b.px(5), b.right).set(label(sign, look, codeLeading))
	}
	if info.number > 0 {
		digits := strconv.Itoa(info.number)
		number := label(digits, b.font(typeset.Mono, min(codeSize, codeSize*5.5/float32(len(digits))), b.Muted), codeLeading)
		number.align = markdown.Right
		b.between(b.left, edge).set(number)
	}
	text.add(source[text.base:], look)
	b.backdrop(image.Rect(b.left, 0, edge+b.px(signWidth), math.MaxInt32), 0, paper)
	b.left = edge + b.px(signWidth+4-boxPadding)
	b.markWrapped(b.boxed(paper, b.px(boxPadding), text))
}
