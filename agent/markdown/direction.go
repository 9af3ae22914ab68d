package markdown

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

const (
	directionBlocks = 3   // at the start of a list, quote or table, which decide for all of it
	directionBytes  = 512 // of each
)

// RightToLeft reports whether block i belongs at the right edge: its first word, or most of its
// words, read from right to left. A list, a quote or a table has one direction throughout.
func (d *Document) RightToLeft(i int) bool {
	if !d.hasRightToLeft {
		return false
	}
	first, end := d.directionSample(i)
	var count wordCount
	for j := first; j < end; j++ {
		if b := d.Block(j); b.Kind != CodeStart && b.Kind != CodeLine && b.Kind != Math && b.Kind != Literal {
			source := d.Source(b)
			count.add(source[:min(len(source), directionBytes)])
		}
	}
	return count.startsRight || count.right > count.left
}

// directionSample returns the blocks that decide the direction of block i.
func (d *Document) directionSample(i int) (first, end int) {
	b := d.Block(i)
	var outermost *Container
	for c := b.In; c != nil; c = c.Parent {
		if !c.IsDetails() {
			outermost = c
		}
	}
	var belongs func(Block) bool
	switch {
	case outermost != nil:
		first = outermost.list
		belongs = func(other Block) bool {
			c := other.In
			for c != nil && c.Depth > outermost.Depth {
				c = c.Parent
			}
			return c != nil && c.list == first
		}
	case b.IsRow():
		first = int(b.First)
		belongs = func(other Block) bool { return other.IsRow() && other.First == b.First }
	default:
		return i, i + 1
	}
	end = first + 1
	for end < min(d.Len(), first+directionBlocks) && belongs(d.Block(end)) {
		end++
	}
	return first, end
}

// A wordCount counts words by their direction.
type wordCount struct {
	left, right int
	startsRight bool
}

// add leaves out formulas, code, addresses and tags.
func (c *wordCount) add(source string) {
	from := 0
	for formula := range formulasIn(source) {
		c.addProse(source[from:formula.start])
		from = formula.end
	}
	c.addProse(source[from:])
}

func (c *wordCount) addProse(source string) {
	inCode := false
	for piece := range strings.SplitSeq(source, "`") {
		if !inCode {
			for word := range strings.FieldsFuncSeq(piece, endsWord) {
				c.addWord(word)
			}
		}
		inCode = !inCode
	}
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || r == '|' || r == '>' || r == ']' }

func (c *wordCount) addWord(word string) {
	if strings.HasPrefix(word, "<") || strings.Contains(word, "://") {
		return
	}
	for _, r := range word {
		switch {
		case isRightToLeft(r):
			c.startsRight = c.startsRight || c.left == 0
			c.right++
			return
		case unicode.IsLetter(r):
			c.left++
			return
		}
	}
}

func isRightToLeft(r rune) bool {
	const firstHebrew = 0x590
	if r < firstHebrew {
		return false
	}
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}
