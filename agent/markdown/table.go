package markdown

import "strings"

// An Align is the alignment of a table's column.
type Align uint8

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

const (
	maxColumns   = 48
	sampledRows  = 48 // at the top of a table, all are worth measuring
	sampledBytes = 32 << 10
)

// A Table describes the columns of a table.
type Table struct {
	Columns []Align
	// Samples lists the finished rows that decide how wide the columns are: the first few,
	// and each later one with a cell longer than any above it. It only grows, up to a limit.
	Samples []int

	longest []int
	bytes   int // in the samples
}

// Table returns the table that b is a row of.
func (d *Document) Table(b Block) *Table {
	if t := d.tables[b.First]; t != nil {
		return t
	}
	header := d.Block(int(b.First))
	t := &Table{Columns: make([]Align, min(maxColumns, len(splitRow(d.rowSource(header)))))}
	if header.delimiter > 0 {
		copy(t.Columns, alignments(d.source[header.delimiter:header.End]))
	}
	t.longest = make([]int, len(t.Columns))
	if int(b.First) < len(d.settled.blocks) {
		if d.tables == nil {
			d.tables = map[int32]*Table{}
		}
		d.tables[b.First] = t
	}
	return t
}

func (t *Table) note(index int, row string) {
	if t.bytes > sampledBytes {
		return
	}
	cells, telling := splitRow(row), len(t.Samples) < sampledRows
	for i, cell := range cells[:min(len(cells), len(t.longest))] {
		if len(cell) > t.longest[i] {
			t.longest[i], telling = len(cell), true
		}
	}
	if telling {
		t.Samples, t.bytes = append(t.Samples, index), t.bytes+len(row)
	}
}

// Cells parses a row. Cells beyond the last column join it, so that no text is lost.
func (d *Document) Cells(b Block) []Text {
	sources := splitRow(d.rowSource(b))
	if last := len(d.Table(b).Columns) - 1; len(sources) > last+1 {
		sources = append(sources[:last], strings.Join(sources[last:], " | "))
	}
	cells := make([]Text, len(sources))
	for i, source := range sources {
		var w writer
		source = unescapeBars(source)
		w.inline(closeIf(b.Unfinished && i == len(sources)-1, source), &d.definitions, false)
		cells[i] = w.text()
	}
	return cells
}

func (d *Document) rowSource(b Block) string {
	row, _, _ := strings.Cut(d.Source(b), "\n")
	return row
}

// splitRow cuts a row at its unescaped bars. It returns at least one cell.
func splitRow(row string) []string {
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	cells := make([]string, 0, strings.Count(row, "|")+1)
	start, bars := 0, hideFormulaBars(row)
	for i := range len(row) {
		if bars[i] == '|' && (i == 0 || row[i-1] != '\\') {
			cells = append(cells, strings.TrimSpace(row[start:i]))
			start = i + 1
		}
	}
	if start < len(row) || len(cells) == 0 {
		cells = append(cells, strings.TrimSpace(row[start:]))
	}
	return cells
}

// hideFormulaBars returns a copy of a table's row in which the bars of formulas, as in $|x|$, end no cell.
func hideFormulaBars(row string) string {
	if !strings.ContainsAny(row, `$\`) {
		return row
	}
	hidden := []byte(row)
	for place := range formulasIn(row) {
		if place.open && place.end == place.start && !strings.HasSuffix(row, " |") && strings.Contains(row[place.start:], `\`) {
			place.end = len(row) // the row is still arriving
		}
		if formula := row[place.start:place.end]; !strings.Contains(formula, " | ") || strings.ContainsAny(formula, `({\`) {
			copy(hidden[place.start:], strings.ReplaceAll(formula, "|", "/"))
		}
	}
	return string(hidden)
}

// unescapeBars undoes the escapes that keep a cell whole. In a formula, \| is TeX's double bar, and stays.
func unescapeBars(cell string) string {
	if !strings.Contains(cell, `\|`) {
		return cell
	}
	var out strings.Builder
	from := 0
	for formula := range formulasIn(cell) {
		out.WriteString(strings.ReplaceAll(cell[from:formula.start], `\|`, "|"))
		out.WriteString(cell[formula.start:formula.end])
		from = formula.end
	}
	return out.String() + strings.ReplaceAll(cell[from:], `\|`, "|")
}

// alignments reads a delimiter row, and returns nil for any other line.
func alignments(row string) []Align {
	if strings.TrimLeft(row, "|:- \t") != "" || !strings.Contains(row, "|") || strings.HasPrefix(row, "- ") {
		return nil
	}
	var columns []Align
	for _, cell := range splitRow(row) {
		dashes, left := strings.CutPrefix(cell, ":")
		dashes, right := strings.CutSuffix(dashes, ":")
		switch {
		case dashes == "" || run(dashes, '-') < len(dashes):
			return nil
		case left && right:
			columns = append(columns, Center)
		case right:
			columns = append(columns, Right)
		default:
			columns = append(columns, Left)
		}
	}
	return columns
}
