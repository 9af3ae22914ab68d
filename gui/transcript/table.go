package transcript

import (
	"image"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentdesk/agent/markdown"
	"agentdesk/gui/icons"
	"agentdesk/gui/typeset"
)

const (
	cellGap, cellPadding = 24, 4
	minColumn            = 56

	readableColumn = 140 // a table scrolls rather than squeeze a column to less
	scrolledColumn = 240 // and then has none that is wider, unless a word is
	longestWord    = 320 // a longer one may be broken

	// Of the rows with more than longRow bytes, only so many bytes are laid out to learn the widths of the columns.
	longRow, measuredLongBytes = 1 << 10, 4 << 10
)

// A column holds the widths that its cells ask for: to take one line, and to break no word.
type column struct{ width, word int }

// columns holds those of a table. They only grow as rows arrive.
type columns struct {
	widths   []column
	aligns   []markdown.Align
	revision int

	unit      float32
	fonts     int
	header    markdown.Block
	last      markdown.Block
	measured  int // of the table's samples
	longBytes int // of the long ones among them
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
			widths: make([]column, len(table.Columns)), aligns: table.Columns, revision: c.revision + 1,
			unit: v.style.unit, fonts: v.style.fonts, header: header,
		}
		v.widen(c.widths, p.doc.Cells(header), rowVoice(v.voice(p), header))
	}
	for ; c.measured < len(table.Samples); c.measured++ {
		sample := p.doc.Block(table.Samples[c.measured])
		if length := len(p.doc.Source(sample)); length > longRow {
			c.longBytes += length
			if c.longBytes > measuredLongBytes {
				continue
			}
		}
		if v.widen(c.widths, p.doc.Cells(sample), v.voice(p)) {
			c.revision++
		}
	}
	// A last row with no newline after it never becomes a sample.
	if last := p.doc.Block(p.doc.Len() - 1); !p.item.Growing && last.Kind == markdown.TableRow && last.First == row.First && last != c.last {
		c.last = last
		if v.widen(c.widths, p.doc.Cells(last), v.voice(p)) {
			c.revision++
		}
	}
	return c
}

// widen makes room for the cells of a row, and reports whether that took any.
func (v *View) widen(widths []column, cells []markdown.Text, tone voice) (grew bool) {
	const widest = 1 << 14
	for i, cell := range cells {
		text, wider := v.style.styled(cell, tone), widths[i]
		wider.word = max(wider.word, ceil(v.setter.Unbreakable(text.spans)))
		start, end := longestWordIn(cell.Plain)
		for _, l := range v.setter.Set(text.text, text.spans, widest, text.wrap) {
			wider.width = max(wider.width, int(l.Width)+1)
			for left, right := range l.Extents(start, end) {
				wider.word = max(wider.word, min(int(right-left)+1, v.style.px(longestWord)))
			}
		}
		widths[i], grew = wider, grew || wider != widths[i]
	}
	return grew
}

// longestWordIn leaves out Chinese and Japanese, which break anywhere.
func longestWordIn(text string) (start, end int) {
	const firstIdeograph = 0x2e80
	from := 0
	for i, r := range text {
		next := i + utf8.RuneLen(r)
		if unicode.IsSpace(r) || r >= firstIdeograph {
			from = next
		} else if next-from > end-start {
			start, end = from, next
		}
	}
	return start, end
}

func rowVoice(tone voice, row markdown.Block) voice {
	if row.Kind == markdown.TableHeader {
		tone.font = typeset.Bold
	}
	return tone
}

// fit returns the widths of columns. The widest are narrowed until all fit in room, if they stay readable.
func (s *style) fit(columns []column, room int) (widths []int, total int) {
	widths = make([]int, len(columns))
	limitTo := func(limit int) int {
		total = 0
		for i, c := range columns {
			widths[i] = min(c.width, max(limit, c.word))
			total += widths[i]
		}
		return total
	}
	least := s.px(readableColumn)
	if limitTo(least) > room {
		limitTo(s.px(scrolledColumn))
		return widths, total
	}
	limitTo(least + sort.Search(room, func(more int) bool { return limitTo(least+more+1) > room }))
	return widths, total
}

// tableRow draws a row, and under the last one the table's scroll bar and buttons.
func (b *blockPen) tableRow(tone voice) {
	c, cells := b.view.columns(b.part, b.block), b.part.doc.Cells(b.block)
	tone = rowVoice(tone, b.block)
	wanted, gap := slices.Clone(c.widths), b.px(cellGap)
	if b.block.Unfinished {
		b.view.widen(wanted, cells, tone)
	}
	gaps := gap * (len(wanted) - 1)
	widths, total := b.fit(wanted, b.right-b.left-gaps)
	total += gaps

	var texts []string
	b.sideways(total, func(row *pen) {
		x, top, base := 0, row.y+b.px(cellPadding), 0
		drops := row.drops(cells, widths, tone)
		for i, content := range cells {
			cell := row.leading(x, x+widths[i])
			cell.y = top + drops[i]
			cell.prose(content, tone, base, c.aligns[i])
			row.y, texts = max(row.y, cell.y), append(texts, content.Plain)
			x, base = x+widths[i]+gap, base+len(content.Plain)+1
		}
		row.y += b.px(cellPadding) + b.hairline()
		rule := row.leading(0, total)
		row.fill(image.Rect(rule.left, row.y-b.hairline(), rule.right, row.y), 0, b.Line)
	})
	b.sheet.text = strings.Join(texts, "\t")
	if b.sheet.stamp.ends {
		b.tableFoot(min(total, b.right-b.left))
	}
}

func (b *blockPen) tableFoot(width int) {
	buttons := tableButtons(b.part, b.block)
	needed := len(buttons) * b.px(buttonSide)
	width = max(width, needed)
	b.y += b.px(2)
	if b.sheet.viewport != nil {
		bar := b.leading(0, width-needed)
		b.barBetween(bar.left, bar.right)
	}
	b.iconButtons(b.leading(width-needed, width).right, buttons)
	b.y += b.px(foldLeading)
}

func tableButtons(p *part, row markdown.Block) []iconButton {
	return []iconButton{
		{icon: icons.Grid, name: "Copy table as cells", copies: func() string { return p.doc.TableCells(row) }},
		{icon: icons.Copy, name: "Copy table as Markdown", copies: func() string { return p.doc.TableMarkdown(row) }},
	}
}
