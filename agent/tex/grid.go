package tex

import "slices"

// A grid is a matrix, or lines that are aligned with each other.
type grid struct {
	rows []gridRow
	gridLook
}

type gridRow struct {
	cells      []list
	spans      []span
	rules      int           // above it
	shortRules []columnRange // above it too
	skip       float32       // more room below it
}

// A columnRange counts from 0, and includes both its ends.
type columnRange struct{ first, last int }

// A span is a cell that takes several columns. Its row has empty cells in those.
type span struct {
	columnRange
	align byte
	body  list
}

type gridLook struct {
	aligns      string      // l, c or r for each column; it repeats
	bars        map[int]int // how many vertical rules come before a column
	level       level
	gap         float32 // between columns
	margin      float32 // outside the first and the last
	stretch     float32 // of the distance between baselines
	jot         float32 // more room between rows
	paired      bool    // the columns are the two sides of equations
	left, right rune    // brackets, if not 0
}

const ruleGap = 0.2 // between the lines of a double rule

func (g grid) layout(s style) box {
	inside := s.at(g.level)
	inside.cramped = false
	if s.level >= scriptLevel {
		inside.level = max(g.level, s.level)
	}
	cells, widths := g.layoutCells(inside)
	edges, bars, width := g.columns(widths, inside.size())
	extent := func(r columnRange) (left, right float32) {
		first, last := min(r.first, len(widths)-1), min(r.last, len(widths)-1)
		return edges[first], edges[last] + widths[last]
	}

	b, y, line := blank(width), float32(0), s.thickness()
	for i, r := range g.rows {
		for n := range r.rules {
			if n > 0 {
				y -= ruleGap
			}
			y -= line
			b.add(s.rule(width, line), 0, y)
		}
		for _, columns := range r.shortRules {
			left, right := extent(columns)
			left, right = max(0, left-g.gap/2*inside.size()), min(width, right+g.gap/2*inside.size())
			b.add(s.rule(max(0, right-left), line), left, y-line)
		}
		if len(r.cells) == 0 {
			continue
		}
		height, depth := g.rowExtent(cells[i], inside.size())
		if i > 0 {
			y -= g.jot * inside.size()
		}
		y -= height
		for _, cell := range cells[i] {
			left, right := extent(cell.columnRange)
			b.add(cell.box, left+(right-left-cell.width)*shareOnLeft(cell.align), y)
		}
		y -= depth + r.skip*s.size()
	}
	b.depth = max(b.depth, -y)
	for _, x := range bars {
		b.add(s.rule(line, b.depth), min(x, width-line), -b.depth)
	}
	b = s.onAxis(b)
	if g.left == 0 {
		return b
	}
	return s.fenced(g.left, b, g.right)
}

// A cell is laid out, but has no place yet.
type cell struct {
	box
	columnRange
	align byte
}

// layoutCells returns the cells of each row, and the widths of the columns.
func (g grid) layoutCells(s style) (cells [][]cell, widths []float32) {
	cells = make([][]cell, len(g.rows))
	for i, r := range g.rows {
		for column, atoms := range r.cells {
			if g.paired && column%2 == 1 { // so that a leading sign is spaced as if the left side were there
				atoms = slices.Insert(atoms, 0, atom{body: nothing})
			}
			b := atoms.layout(s)
			cells[i] = append(cells[i], cell{b, columnRange{column, column}, g.aligns[column%len(g.aligns)]})
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], b.width)
		}
	}
	for i, r := range g.rows {
		for _, span := range r.spans {
			b := span.body.layout(s)
			cells[i] = append(cells[i], cell{b, span.columnRange, span.align})
			missing := b.width // which the last of its columns makes up
			for _, width := range widths[span.first : span.last+1] {
				missing -= width
			}
			if !g.paired {
				missing -= float32(span.last-span.first) * g.gap * s.size()
			}
			widths[span.last] += max(0, missing)
		}
	}
	return cells, widths
}

// columns returns where each column starts, where the vertical rules are, and the whole width.
func (g grid) columns(widths []float32, em float32) (edges, bars []float32, x float32) {
	for column := range len(widths) + 1 {
		before, after := g.gap/2, g.gap/2
		switch {
		case column == 0:
			before, after = 0, g.margin
		case column == len(widths):
			before, after = g.margin, 0
		case g.paired && column%2 == 1:
			before, after = 0, 0
		}
		x += before * em
		for n := range g.bars[column] {
			if n > 0 {
				x += ruleGap
			}
			bars = append(bars, x)
		}
		x += after * em
		if column < len(widths) {
			edges = append(edges, x)
			x += widths[column]
		}
	}
	return edges, bars, x
}

// rowExtent is at least that of a line of text. Unlike in TeX, tall rows do not touch.
func (g grid) rowExtent(cells []cell, em float32) (height, depth float32) {
	height, depth = 0.84*g.stretch*em, 0.36*g.stretch*em
	clearance := max(0, 0.08-g.jot) * em
	for _, cell := range cells {
		height, depth = max(height, cell.height+clearance), max(depth, cell.depth+clearance)
	}
	return height, depth
}

func shareOnLeft(align byte) float32 {
	switch align {
	case 'l':
		return 0
	case 'r':
		return 1
	}
	return 0.5
}
