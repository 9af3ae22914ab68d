package document

import (
	"cmp"
	"strconv"
	"strings"
)

const listLevels = 9

// wordLists works out the numbers of a Word file's list items and clauses. The file holds only their rules.
type wordLists map[string]*wordList // by numId

type wordList struct {
	levels [listLevels]*node
	// counts holds the items so far at each level. Lists that have one definition share it.
	counts *[listLevels]int
	// restarts holds the numbers at which this list starts levels anew, until it has.
	restarts map[int]int
}

func newWordLists(numbering *node) wordLists {
	definitions := map[string]wordList{}
	for definition := range numbering.all("abstractNum") {
		list := wordList{counts: new([listLevels]int)}
		for level := range definition.all("lvl") {
			list.levels[listLevel(level.number("ilvl", 0))] = level
		}
		definitions[definition.attr("abstractNumId")] = list
	}
	w := wordLists{}
	for num := range numbering.all("num") {
		list, defined := definitions[num.child("abstractNumId").attr("val")]
		if !defined {
			continue
		}
		list.restarts = map[int]int{}
		for override := range num.all("lvlOverride") {
			if start := override.child("startOverride"); start != nil {
				list.restarts[override.number("ilvl", 0)] = start.number("val", 1)
			}
		}
		w[num.attr("numId")] = &list
	}
	return w
}

func listLevel(depth int) int { return min(max(depth, 0), listLevels-1) }

// next counts an item, and returns its marker. That is empty if id names no list.
func (w wordLists) next(id string, depth int) string {
	list := w[id]
	if list == nil {
		return ""
	}
	depth = listLevel(depth)
	list.counts[depth]++
	clear(list.counts[depth+1:])
	if number, restarts := list.restarts[depth]; restarts {
		list.counts[depth] = number - list.start(depth) + 1
		delete(list.restarts, depth)
	}
	if list.style(depth) == "bullet" {
		return "-"
	}
	marker := list.levels[depth].child("lvlText").attr("val") // such as "%1.%2"
	for level := range depth + 1 {
		number := list.start(level) + max(list.counts[level], 1) - 1
		marker = strings.Replace(marker, "%"+strconv.Itoa(level+1), numeral(number, list.style(level)), 1)
	}
	return marker
}

func (l *wordList) start(level int) int { return l.levels[level].child("start").number("val", 1) }

func (l *wordList) style(level int) string {
	return cmp.Or(l.levels[level].child("numFmt").attr("val"), "bullet")
}

// numeral writes a number in one of Word's styles.
func numeral(n int, style string) string {
	var text string
	switch {
	case style == "none":
	case n >= 1 && n <= 26 && strings.HasSuffix(style, "Letter"):
		text = string(rune('a' + n - 1))
	case n >= 1 && n < 40 && strings.HasSuffix(style, "Roman"):
		text = strings.Repeat("x", n/10) + [...]string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
	default:
		text = strconv.Itoa(n)
	}
	if strings.HasPrefix(style, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
