package tex

import "slices"

// A grid is a matrix, or lines that are aligned with each other.
type grid struct {
	rows []gridRow
	gridLook
}

type gridRow struct {
	cells []list
	rules int     // above it
	skip  float32 // more room below it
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

	b, y, line := blank(width), float32(0), s.thickness()
	for i, r := range g.rows {
		for n := range r.rules {
			if n > 0 {
				y -= ruleGap
			}
			y -= line
			b.add(s.rule(width, line), 0, y)
		}
		if len(r.cells) == 0 {
			continue
		}
		height, depth := g.rowExtent(cells[i], inside.size())
		if i > 0 {
			y -= g.jot * inside.size()
		}
		y -= height
		for column, cell := range cells[i] {
			b.add(cell, edges[column]+(widths[column]-cell.width)*g.shareOnLeft(column), y)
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

func (g grid) layoutCells(s style) (cells [][]box, widths []float32) {
	cells = make([][]box, len(g.rows))
	for i, r := range g.rows {
		for column, cell := range r.cells {
			if g.paired && column%2 == 1 { // so that a leading sign is spaced as if the left side were there
				cell = slices.Insert(cell, 0, atom{body: nothing})
			}
			b := cell.layout(s)
			cells[i] = append(cells[i], b)
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], b.width)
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
func (g grid) rowExtent(cells []box, em float32) (height, depth float32) {
	height, depth = 0.84*g.stretch*em, 0.36*g.stretch*em
	clearance := max(0, 0.08-g.jot) * em
	for _, cell := range cells {
		height, depth = max(height, cell.height+clearance), max(depth, cell.depth+clearance)
	}
	return height, depth
}

func (g grid) shareOnLeft(column int) float32 {
	switch g.aligns[column%len(g.aligns)] {
	case 'l':
		return 0
	case 'r':
		return 1
	}
	return 0.5
}
