package typeset

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/bidi"
)

const leftToRightMark, rightToLeftMark = '\u200e', '\u200f'

// A directionRun ends at a byte offset. Odd levels read from right to left.
type directionRun struct {
	end   int
	level uint8
}

func class(r rune) bidi.Class {
	properties, _ := bidi.LookupRune(r)
	return properties.Class()
}

func isRightToLeft(r rune) bool { return r >= 0x590 && (class(r) == bidi.R || class(r) == bidi.AL) }

func isLeftToRight(r rune) bool { return class(r) == bidi.L }

// directions splits one line of text by direction. Its first strong character decides the
// direction of the whole, unless wrap does.
func directions(text string, wrap Wrap) (runs []directionRun, rtl bool) {
	firstRTL := strings.IndexFunc(text, isRightToLeft)
	if firstRTL < 0 {
		return []directionRun{{end: len(text)}}, false
	}
	rtl = wrap == RightProse || wrap == Prose && !strings.ContainsFunc(text[:firstRTL], isLeftToRight)
	runes := []rune{leftToRightMark} // a mark sets the direction
	if rtl {
		runes[0] = rightToLeftMark
	}
	offsets := make([]int, 0, len(text)+1) // where each of runes ends
	for offset, r := range text {
		if class(r) == bidi.B { // the library would stop here
			r = ' '
		}
		runes, offsets = append(runes, r), append(offsets, offset)
	}
	offsets = append(offsets, len(text))

	resolveBrackets(runes)
	var paragraph bidi.Paragraph
	_, _ = paragraph.SetString(string(runes)) // it is valid UTF-8
	order, err := paragraph.Order()
	if err != nil {
		return []directionRun{{end: len(text)}}, false
	}
	for i := range order.NumRuns() {
		run := order.Run(i)
		_, last := run.Pos()
		runs = append(runs, levelRuns(text[:offsets[last]], runs, run.Direction() == bidi.RightToLeft, rtl)...)
	}
	return runs, rtl
}

// resolveBrackets replaces both brackets of each pair with a mark of one direction, by rule
// N0 of the bidirectional algorithm. The library never finds the pairs. runes[0] is the
// mark for the whole line.
func resolveBrackets(runes []rune) {
	type opening struct {
		index  int
		before rune // the direction of the text before it
	}
	var open []opening
	outer, last := runes[0], runes[0]
	seen := map[rune]int{} // where each direction last occurred
	for i, r := range runes {
		switch properties, _ := bidi.LookupRune(r); {
		case isLeftToRight(r):
			last, seen[leftToRightMark] = leftToRightMark, i
		case isRightToLeft(r):
			last, seen[rightToLeftMark] = rightToLeftMark, i
		case properties.IsOpeningBracket():
			open = append(open, opening{i, last})
		case properties.IsBracket() && len(open) > 0:
			pair := open[len(open)-1]
			open = open[:len(open)-1]
			last = pair.before
			if seen[outer] > pair.index {
				last = outer
			}
			runes[pair.index], runes[i] = last, last
		}
	}
}

// levelRuns recovers the levels of the run that ends text, since the library reports only
// directions. A number that follows right-to-left text is part of it.
func levelRuns(text string, before []directionRun, runRTL, rtl bool) []directionRun {
	switch {
	case runRTL:
		return []directionRun{{len(text), 1}}
	case rtl:
		return []directionRun{{len(text), 2}}
	case len(before) == 0:
		return []directionRun{{len(text), 0}}
	}
	start := before[len(before)-1].end
	rest := strings.TrimLeftFunc(text[start:], func(r rune) bool {
		return slices.Contains([]bidi.Class{bidi.EN, bidi.AN, bidi.ES, bidi.ET, bidi.CS}, class(r))
	})
	number := strings.TrimRight(text[:len(text)-len(rest)], ".,:")
	return []directionRun{{max(start, len(number)), 2}, {len(text), 0}}
}

// reorder puts the glyphs of a line, which are in reading order, into the order in which they are seen.
func reorder(glyphs []glyph) {
	for level := uint8(2); level > 0; level-- {
		for i := 0; i < len(glyphs); i++ {
			start := i
			for i < len(glyphs) && glyphs[i].level >= level {
				i++
			}
			if i > start {
				slices.Reverse(glyphs[start:i])
			}
		}
	}
}
