package transcript

import (
	"image"
	"slices"
	"strings"

	"agentdesk/agent/markdown"
	"agentdesk/gui/typeset"
)

const (
	cellGap, cellPadding = 24, 4
	minColumn            = 56
)

// columns holds the widths that a table's cells ask for. They only grow as rows arrive.
type columns struct {
	widths   []int
	aligns   []markdown.Align
	revision int

	unit     float32
	fonts    int
	header   markdown.Block
	last     markdown.Block
	measured int // of the table's samples
}

func (v *View) columns(p *part, row markdown.Block) *columns {
	d, table, header := &p.derived, p.doc.Table(row), p.doc.Block(int(row.First))
	if d.columns == nil {
		d.columns = map[int32]*columns{}
	}
	c := d.columns[row.First]
	if c == nil {
		c = &columns{}
		d.columns[row.First] = c
	}
	if c.header != header || c.unit != v.style.unit || c.fonts != v.style.fonts {
		*c = columns{
			widths: make([]int, len(table.Columns)), aligns: table.Columns, revision: c.revision + 1,
			unit: v.style.unit, fonts: v.style.fonts, header: header,
		}
		v.widen(c.widths, p, header)
	}
	for ; c.measured < len(table.Samples); c.measured++ {
		if v.widen(c.widths, p, p.doc.Block(table.Samples[c.measured])) {
			c.revision++
		}
	}
	// A last row with no newline after it never becomes a sample.
	if last := p.doc.Block(p.doc.Len() - 1); !p.item.Growing && last.Kind == markdown.TableRow && last.First == row.First && last != c.last {
		if c.last = last; v.widen(c.widths, p, last) {
			c.revision++
		}
	}
	return c
}

// widen makes room for the cells of row, and reports whether that took any.
func (v *View) widen(widths []int, p *part, row markdown.Block) (grew bool) {
	const widest = 1 << 14
	ruler := pen{style: &v.style, view: v}
	for i, cell := range p.doc.Cells(row) {
		if width := ruler.measure(v.style.styled(cell, rowVoice(v.voice(p), row)), widest); width > widths[i] {
			widths[i], grew = width, true
		}
	}
	return grew
}

func rowVoice(tone voice, row markdown.Block) voice {
	if row.Kind == markdown.TableHeader {
		tone.font = typeset.Bold
	}
	return tone
}

// squeeze narrows the widest columns until all fit in room, but none to less than least.
func squeeze(widths []int, room, least int) {
	limit := 0
	for i, width := range slices.Sorted(slices.Values(widths)) {
		if limit = room / (len(widths) - i); width > limit {
			break
		}
		room -= width
	}
	for i := range widths {
		widths[i] = min(widths[i], max(limit, least))
	}
}

// tableRow draws a row. If the columns do not fit even when narrow, it continues on further lines.
func (b *blockPen) tableRow(tone voice) {
	c, cells := b.view.columns(b.part, b.block), b.part.doc.Cells(b.block)
	widths, gap, room := slices.Clone(c.widths), b.px(cellGap), b.right-b.left
	if b.block.Unfinished {
		b.view.widen(widths, b.part, b.block)
	}
	if len(widths)*(gap+b.px(minColumn)) > room {
		gap /= 2
	}
	squeeze(widths, room-gap*(len(widths)-1), min(room, b.px(minColumn)))

	var texts []string
	x, top, right, base := b.left, b.y+b.px(cellPadding), b.left, 0
	for i, width := range widths {
		if x > b.left && x+width > b.right {
			x, top = b.left, max(top, b.y)
		}
		if i < len(cells) {
			cell := b.between(x, x+width)
			cell.y = top
			cell.prose(cells[i], rowVoice(tone, b.block), base, c.aligns[i])
			b.y, base, texts = max(b.y, cell.y), base+len(cells[i].Plain)+1, append(texts, cells[i].Plain)
		}
		x, right = x+width+gap, max(right, x+width)
	}
	b.sheet.text = strings.Join(texts, "\t")
	b.y += b.px(cellPadding) + b.hairline()
	b.fill(image.Rect(b.left, b.y-b.hairline(), right, b.y), 0, b.Line)
}
