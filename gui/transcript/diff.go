package transcript

import (
	"image"
	"image/color"
	"strconv"
	"strings"

	"agentdesk/agent/markdown"
	"agentdesk/gui/icons"
	"agentdesk/gui/typeset"
)

// diffLines numbers the lines of a unified diff, as far as they have been needed.
type diffLines struct {
	lines        []diffLine
	old, current int // the next numbers on each side
	inHunk       bool
	words        map[int][][]int // the changed ranges, by line
}

type diffLine struct {
	sign         byte // '+', '-' or ' '; 0 for a header
	old, current int  // its numbers; 0 on a side that lacks it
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
		return diffLine{sign: '-', old: d.numbered(d.old - 1)}
	case strings.HasPrefix(text, "+"):
		d.current++
		return diffLine{sign: '+', current: d.numbered(d.current - 1)}
	case text == "" || text[0] == ' ':
		d.old, d.current = d.old+1, d.current+1
		return diffLine{' ', d.numbered(d.old - 1), d.numbered(d.current - 1)}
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

// isHunkHeader reports whether a block of a diff is an @@ line for which only a gap is drawn.
func (p *part) isHunkHeader(b markdown.Block) bool {
	return p.item.Kind == Diff && b.Join != markdown.SameLine && strings.HasPrefix(p.doc.Source(b), "@@")
}

func (b *blockPen) diffLine() {
	const numberWidth, signWidth = 40, 25
	paper, emphasis, sign := b.Raised, b.Chosen, ""
	if b.part.outer.inBox {
		paper = b.Page
	}
	if b.part.isHunkHeader(b.block) {
		b.hunkGap(paper)
		return
	}
	info := b.part.derived.diff.line(&b.part.doc, b.index)
	text := b.colouredLine()
	switch info.sign {
	case '+':
		paper, emphasis, sign = b.GoodFill, b.AddedWord, "+"
	case '-':
		paper, emphasis, sign = b.BadFill, b.RemovedWord, "−"
	case 0:
		text.spans = []typeset.Span{{End: len(text.text), Style: b.font(typeset.Mono, codeSize, b.Muted)}}
	}
	left, edge := b.left, b.left
	for _, number := range [...]int{info.old, info.current} {
		b.between(edge, edge+b.px(numberWidth)).lineNumber(number)
		edge += b.px(numberWidth)
	}
	if info.sign != 0 && b.block.Join != markdown.SameLine {
		text = text.suffix(min(1, len(text.text)))
		b.between(edge+b.px(9), b.right).set(label(sign, b.font(typeset.Mono, codeSize, b.Text), codeLeading))
	}
	b.left = edge + b.px(signWidth-boxPadding)
	lines := b.boxed(paper, b.px(boxPadding), text)
	b.backdrop(image.Rect(left, 0, b.left, b.y), 0, paper)
	b.lineZone(info, image.Rect(left, 0, b.left+b.px(boxPadding), b.y))
	for _, changed := range b.part.changedWords(b.index) {
		for i := range lines {
			for _, box := range lines[i].extents(changed[0], changed[1]) {
				b.fill(image.Rect(box.Min.X, box.Min.Y+b.px(1), box.Max.X, box.Max.Y-b.px(1)), 2, emphasis)
			}
		}
	}
	b.markWrapped(lines)
}

// hunkGap stands for the lines that a diff leaves out between two changes.
func (b *blockPen) hunkGap(paper color.NRGBA) {
	if b.index > 0 {
		b.y = b.px(icons.Side)
		b.backdrop(image.Rect(b.left, 0, b.right, b.y), 0, paper)
		b.icon(icons.Ellipsis, b.Muted, image.Rect(b.left, 0, b.left+b.px(80), b.y))
	}
}

func (p *pen) lineNumber(number int) {
	const fullSizeDigits = 4.2
	if number > 0 {
		digits := strconv.Itoa(number)
		text := label(digits, p.font(typeset.Mono, codeSize*min(1, fullSizeDigits/float32(len(digits))), p.Muted), codeLeading)
		text.align = markdown.Right
		p.set(text)
	}
}
