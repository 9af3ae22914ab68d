package pdftext

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A cell is a phrase with those that continue it below. Its y is that of its first line.
type cell struct {
	phrase
	bottom float64 // the y of its last line
}

// A row is a plain line of text, or several cells side by side.
type row []cell

// layOut makes paragraphs and tables of a page's glyphs. A PDF does not mark its tables, so one is any
// two or more rows whose cells line up.
func layOut(glyphs []glyph) (blocks []Block) {
	var lines []string
	endParagraph := func() {
		if len(lines) > 0 {
			blocks = append(blocks, Block{Text: strings.Join(lines, "\n")})
		}
		lines = nil
	}
	rows := rowsOf(phrasesOf(glyphs))
	for i := 0; i < len(rows); {
		if table := tableAt(rows[i:]); len(table) >= 2 {
			endParagraph()
			blocks = append(blocks, Block{Rows: table})
			i += len(table)
			continue
		}
		if i > 0 && !follows(rows[i-1][0], rows[i][0].phrase, 1.7) {
			endParagraph()
		}
		var texts []string
		for _, c := range rows[i] {
			texts = append(texts, c.text)
		}
		lines = append(lines, strings.Join(texts, "\t"))
		i++
	}
	endParagraph()
	return blocks
}

// follows reports whether p is below c, by no more than some ems.
func follows(c cell, p phrase, ems float64) bool {
	drop := c.bottom - p.y
	return drop > 0 && drop <= ems*min(c.size, p.size)
}

func rowsOf(phrases []phrase) (rows []row) {
	for _, p := range phrases {
		var last row
		if len(rows) > 0 {
			last = rows[len(rows)-1]
		}
		switch n := len(last); {
		case n > 0 && isBeside(last[n-1], p):
			rows = withFirstCell(rows, p)
			rows[len(rows)-1] = append(rows[len(rows)-1], cell{p, p.y})
		case n > 1 && p.left > last[n-2].right && wrapsTo(last[n-1], p):
			last[n-1] = joined(last[n-1], cell{p, p.y})
		default:
			rows = append(rows, row{{p, p.y}})
		}
	}
	return rows
}

// isBeside reports whether p starts the cell to the right of c. What starts far higher is the page's next column.
func isBeside(c cell, p phrase) bool {
	rise := (p.y - c.bottom) / p.size
	return p.left > c.right && rise > -0.5 && rise < 8
}

// wrapsTo reports whether p is the next line of a cell. A number is rather a row of its own, such as a total.
func wrapsTo(c cell, p phrase) bool {
	return follows(c, p, 1.45) && p.left < c.right && strings.ContainsFunc(c.text, unicode.IsLetter)
}

// withFirstCell joins the last lines into one cell, if next shows that they were the first cell of a row.
func withFirstCell(rows []row, next phrase) []row {
	for n := len(rows); n > 1 && len(rows[n-1]) == 1 && len(rows[n-2]) == 1; n-- {
		above, below := rows[n-2][0], rows[n-1][0]
		// Where cells are centred, the first reaches as far above the next as below it.
		top := next.y + max(next.y-below.bottom, 0) + next.size/2
		if above.y > top || above.right > next.left || !follows(above, below.phrase, 1.7) {
			break
		}
		rows = append(rows[:n-2], row{joined(above, below)})
	}
	return rows
}

func joined(above, below cell) cell {
	above.text += " " + below.text
	above.left, above.right, above.bottom = min(above.left, below.left), max(above.right, below.right), below.bottom
	return above
}

// A column is the stretch of the page's width that its cells cover.
type column struct{ left, right float64 }

// tableAt returns as many of the first rows as line up.
func tableAt(rows []row) (table [][]string) {
	const maxColumns = 200
	var columns []column
	count := 0
	for _, r := range rows {
		if len(r) < 2 || len(r) > maxColumns || count > 0 && !follows(rows[count-1][0], r[0].phrase, 12) {
			break
		}
		next, fits := withRow(columns, r)
		if !fits {
			break
		}
		columns = next
		count++
	}
	for _, r := range rows[:count] {
		texts := make([]string, len(columns))
		for _, c := range r {
			texts[max(slices.IndexFunc(columns, c.overlaps), 0)] += c.text
		}
		table = append(table, texts)
	}
	alignHeadings(table)
	return table
}

// alignHeadings moves a heading that has nothing below it to a column on its right that has no heading.
// Spreadsheets print text on the left of a cell, and numbers on the right.
func alignHeadings(table [][]string) {
	if len(table) < 2 {
		return
	}
	headings := table[0]
	for i := range len(headings) - 1 {
		hasCells := slices.ContainsFunc(table[1:], func(r []string) bool { return r[i] != "" })
		if !hasCells && headings[i+1] == "" {
			headings[i], headings[i+1] = "", headings[i]
		}
	}
}

func (c cell) overlaps(col column) bool { return c.left <= col.right && c.right >= col.left }

// withRow widens and adds columns for a row. It fits if each cell has a column to itself, and at least one
// of those was there before.
func withRow(columns []column, r row) (_ []column, fits bool) {
	next := slices.Clone(columns)
	taken := -1
	for _, c := range r {
		i := slices.IndexFunc(columns, c.overlaps)
		switch {
		case i < 0:
			next = append(next, column{c.left, c.right})
		case i <= taken || slices.ContainsFunc(columns[i+1:], c.overlaps):
			return nil, false
		default:
			next[i] = column{min(next[i].left, c.left), max(next[i].right, c.right)}
			taken = i
		}
	}
	slices.SortFunc(next, func(a, b column) int { return cmp.Compare(a.left, b.left) })
	return next, len(columns) == 0 || taken >= 0
}
