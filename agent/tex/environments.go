package tex

import (
	"strconv"
	"strings"
)

var (
	alignedLook  = gridLook{aligns: "rl", level: displayLevel, gap: 1, stretch: 1, jot: 0.3, paired: true}
	gatheredLook = gridLook{aligns: "c", level: displayLevel, gap: 1, stretch: 1, jot: 0.3}
	substackLook = gridLook{aligns: "c", level: scriptLevel, gap: 0.5, stretch: 0.6}
)

func environments() map[string]gridLook {
	looks := map[string]gridLook{
		"array":       {aligns: "c", level: textLevel, gap: 1, margin: 0.5, stretch: 1},
		"darray":      {aligns: "c", level: displayLevel, gap: 1, margin: 0.5, stretch: 1},
		"smallmatrix": {aligns: "c", level: scriptLevel, gap: 0.4, margin: 0.2, stretch: 0.7},
		"subarray":    substackLook,
		"eqnarray":    {aligns: "rcl", level: displayLevel, gap: 0.56, stretch: 1, jot: 0.3},
		"cases":       {aligns: "l", level: textLevel, gap: 1, stretch: 1.2, left: '{', right: noDelimiter},
		"dcases":      {aligns: "l", level: displayLevel, gap: 1, stretch: 1.2, left: '{', right: noDelimiter},
		"rcases":      {aligns: "l", level: textLevel, gap: 1, stretch: 1.2, left: noDelimiter, right: '}'},
	}
	for prefix, brackets := range map[string][2]rune{"": {}, "p": {'(', ')'}, "b": {'[', ']'}, "B": {'{', '}'}, "v": {'|', '|'}, "V": {'‖', '‖'}} {
		looks[prefix+"matrix"] = gridLook{aligns: "c", level: textLevel, gap: 1, stretch: 1, left: brackets[0], right: brackets[1]}
	}
	looks["tabular"] = looks["array"]
	small := looks["smallmatrix"]
	small.left, small.right = '(', ')'
	looks["psmallmatrix"] = small
	for name := range strings.FieldsSeq("aligned align split flalign alignat alignedat") {
		looks[name] = alignedLook
	}
	for name := range strings.FieldsSeq("gathered gather multline equation displaymath") {
		looks[name] = gatheredLook
	}
	return looks
}

// environment reads from after \begin to the end of \end.
func (p *parser) environment() atom {
	written := p.rawArgument()
	name, starred := strings.CutSuffix(strings.TrimSpace(written), "*")
	if name == "CD" {
		return p.diagram()
	}
	look, known := vocabulary().environments[name]
	switch {
	case !known:
		look = vocabulary().environments["matrix"]
	case name == "array", name == "darray", name == "subarray", name == "tabular":
		p.rawOption()
		look.aligns, look.bars = readColumns(p.rawArgument())
	case strings.HasSuffix(name, "at"):
		p.rawArgument() // the number of columns
		look.gap = 0
	case strings.HasSuffix(name, "matrix") && starred:
		option, _ := p.rawOption()
		look.aligns, _ = readColumns(option)
	}
	g := grid{p.rows(atEnd | p.stops&atBrace), look}
	if p.take(`\end`) {
		p.rawArgument()
	}
	if !known {
		return list{p.fault(`\begin{` + written + `}`), {class: inner, body: g.layout}}.atom()
	}
	if look.left != 0 {
		return atom{class: inner, body: g.layout}
	}
	return atom{body: g.layout}
}

// readColumns reads the likes of cc|r. What is in braces, as in @{} and p{2cm}, is passed over.
func readColumns(spec string) (aligns string, bars map[int]int) {
	bars = map[int]int{}
	depth := 0
	for _, r := range spec {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case depth > 0:
		case r == '|' || r == ':':
			bars[len(aligns)]++
		case r == 'l' || r == 'c' || r == 'r':
			aligns += string(r)
		case r == 'p':
			aligns += "l"
		}
	}
	if aligns == "" {
		aligns = "c"
	}
	return aligns, bars
}

// rows reads cells up to one of stops. A last row with no cells holds the rules below the others.
func (p *parser) rows(stops stops) []gridRow {
	var rows []gridRow
	for {
		var r gridRow
		p.rowRules(&r)
		for more := true; more; more = p.take("&") {
			p.cell(&r, stops|atCell)
		}
		if !p.take(`\\`) && !p.take(`\cr`) && !p.take(`\newline`) {
			if len(rows) > 0 && len(r.cells) == 1 && len(r.cells[0]) == 0 && r.spans == nil {
				r.cells = nil
			}
			return append(rows, r)
		}
		r.skip = p.rowSkip()
		rows = append(rows, r)
	}
}

// rowRules reads the rules above a row.
func (p *parser) rowRules(r *gridRow) {
	for {
		switch p.peek() {
		case `\hline`, `\hdashline`, `\toprule`, `\midrule`, `\bottomrule`:
			p.next()
			r.rules++
		case `\cline`:
			p.next()
			first, last, _ := strings.Cut(p.rawArgument(), "-")
			r.shortRules = append(r.shortRules, columnRange{columnCount(first) - 1, columnCount(last) - 1})
		default:
			return
		}
	}
}

// cell adds a cell to r. One that spans columns is followed by empty ones.
func (p *parser) cell(r *gridRow, stops stops) {
	if !p.take(`\multicolumn`) {
		r.cells = append(r.cells, p.list(stops))
		return
	}
	first, count := len(r.cells), columnCount(p.rawArgument())
	aligns, _ := readColumns(p.rawArgument())
	r.spans = append(r.spans, span{columnRange{first, first + count - 1}, aligns[0], p.list(stops)})
	r.cells = append(r.cells, make([]list, count)...)
}

func columnCount(written string) int {
	const most = 32
	n, _ := strconv.Atoi(strings.TrimSpace(written))
	return min(max(n, 1), most)
}

// rowSkip reads the length in \\[2pt]. Any other bracket starts the next row.
func (p *parser) rowSkip() float32 {
	option, opened := strings.CutPrefix(p.rest, "[")
	length, after, ok := cutLength(option)
	after, closed := strings.CutPrefix(strings.TrimLeft(after, " "), "]")
	if !opened || !ok || !closed {
		return 0
	}
	p.rest = after
	return length
}

// lines reads a list. If that has rows or columns with no environment around them, it gets one.
func (p *parser) lines(stops stops) list {
	rows := p.rows(stops)
	look, lines := gatheredLook, 0
	for _, r := range rows {
		lines += min(1, len(r.cells))
		if len(r.cells) > 1 || r.spans != nil {
			look = alignedLook
		}
	}
	if lines == 1 && !look.paired {
		return rows[0].cells[0]
	}
	return list{{body: func(s style) box {
		look.level = s.level
		return grid{rows, look}.layout(s)
	}}}
}
