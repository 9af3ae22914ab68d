package transcript

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"agentdesk/agent/pattern"
)

// A change with more lines or bytes than these is a rewrite, in which no words are marked.
const maxChangeLines, maxChangeBytes = 60, 8 << 10

var wordOrSign = pattern.Lazy(`[\pL\pM\pN_]+|[ \t]+|(?s:.)`)

// changedWords returns the ranges in which a line of a diff differs from what it replaces, or is replaced by.
func (p *part) changedWords(index int) [][]int {
	d := &p.derived.diff
	if ranges, known := d.words[index]; known {
		return ranges
	}
	removed, added := p.changeAround(index)
	if len(removed) == 0 || len(added) == 0 {
		return nil
	}
	before, after := p.wordsOf(removed), p.wordsOf(added)
	for _, diff := range lcs.DiffLines(before.words, after.words) {
		before.mark(diff.Start, diff.End)
		after.mark(diff.ReplStart, diff.ReplEnd)
	}
	if d.words == nil {
		d.words = map[int][][]int{}
	}
	before.store(d.words)
	after.store(d.words)
	return d.words[index]
}

// changeAround lists the removed and the added lines that stand together with the one at index.
func (p *part) changeAround(index int) (removed, added []int) {
	signAt := func(i int) byte {
		if i < 0 || i >= p.doc.Len() {
			return 0
		}
		return p.derived.diff.line(&p.doc, i).sign
	}
	changed := func(i int) bool { return signAt(i) == '-' || signAt(i) == '+' }
	if !changed(index) {
		return nil, nil
	}
	first, last := index, index
	for changed(first-1) && last-first < maxChangeLines {
		first--
	}
	for changed(last+1) && last-first < maxChangeLines {
		last++
	}
	if last-first >= maxChangeLines || p.doc.Block(last).End-p.doc.Block(first).Start > maxChangeBytes {
		return nil, nil
	}
	for i := first; i <= last; i++ {
		if signAt(i) == '-' {
			removed = append(removed, i)
		} else {
			added = append(added, i)
		}
	}
	return removed, added
}

// A side is the removed or the added lines of one change, in words. A line feed ends each line.
type side struct {
	lines   []int
	words   []string
	changed []bool
}

func (p *part) wordsOf(lines []int) side {
	s := side{lines: lines}
	for _, i := range lines {
		source := p.doc.Source(p.doc.Block(i))
		s.words = append(s.words, wordOrSign().FindAllString(source[min(1, len(source)):]+"\n", -1)...)
	}
	s.changed = make([]bool, len(s.words))
	return s
}

func (s side) mark(start, end int) {
	for i := start; i < end; i++ {
		s.changed[i] = true
	}
}

// store notes each line's ranges. A line that has kept next to nothing gets none: its colour says it all.
func (s side) store(into map[int][][]int) {
	var ranges [][]int
	line, at, kept, keptTo := 0, 1, 0, 0 // offsets count the line's sign
	for i, word := range s.words {
		end := at + len(word)
		switch blank := strings.TrimSpace(word) == ""; {
		case word == "\n":
			if kept*5 < at {
				ranges = nil
			}
			into[s.lines[line]] = ranges
			ranges, line, end, kept, keptTo = nil, line+1, 1, 0, 0
		case !s.changed[i] && !blank:
			kept, keptTo = kept+len(word), end
		case !s.changed[i]:
		case len(ranges) > 0 && ranges[len(ranges)-1][1] > keptTo: // only spaces lie between
			ranges[len(ranges)-1][1] = end
		default:
			ranges = append(ranges, []int{at, end})
		}
		at = end
	}
}
