package pdftext

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"

	"agentdesk/agent/document/script"
)

// Gaps between glyphs, in ems.
const (
	wordGap   = 0.15
	columnGap = 1.2
)

// A phrase is a line of text, or the piece of one that lies between wide gaps.
type phrase struct {
	text           string
	left, right, y float64
	size           float64
}

// phrasesOf keeps the order in which the page was drawn. Nearly every program draws in reading order, so
// columns come one after the other.
func phrasesOf(glyphs []glyph) (phrases []phrase) {
	drawsSpaces := slices.ContainsFunc(glyphs, func(g glyph) bool { return g.text == " " })
	for len(glyphs) > 0 {
		end := 1
		for end < len(glyphs) && onOneLine(glyphs[end-1], glyphs[end]) {
			end++
		}
		line := glyphs[:end]
		glyphs = glyphs[end:]
		if slices.ContainsFunc(line, func(g glyph) bool { return isRightToLeft(g.text) }) {
			slices.SortStableFunc(line, func(a, b glyph) int { return cmp.Compare(a.left, b.left) })
		} else {
			markScripts(line)
		}
		phrases = appendLine(phrases, line, drawsSpaces)
	}
	return phrases
}

// markScripts marks the glyphs that are smaller than the one that they follow, and stand above or below it.
func markScripts(line []glyph) {
	for start := 1; start < len(line); start++ {
		base := line[start-1]
		position := positionBeside(base, line[start])
		if position == "" || line[start].text == " " || line[start].left-base.right > 0.3*base.size {
			continue
		}
		var text strings.Builder
		end := start
		for end < len(line) && line[end].text != " " && positionBeside(base, line[end]) == position {
			text.WriteString(line[end].text)
			end++
		}
		next := ""
		if end < len(line) && line[end].left-line[end-1].right < wordGap*base.size {
			next = line[end].text
		}
		opening, closing := position.Marks(text.String(), next)
		line[start].text = opening + line[start].text
		line[end-1].text += closing
		start = end
	}
}

func positionBeside(base, g glyph) script.Position {
	if g.size > 0.85*base.size || math.Abs(g.y-base.y) < 0.05*base.size {
		return ""
	}
	return script.Of(g.y - base.y)
}

func onOneLine(a, b glyph) bool {
	return a.angle == b.angle && math.Abs(a.y-b.y) < 0.5*max(a.size, b.size)
}

func appendLine(phrases []phrase, line []glyph, drawsSpaces bool) []phrase {
	var pieces []string
	var current phrase
	finish := func() {
		current.text = strings.TrimSpace(strings.Join(inReadingOrder(pieces), ""))
		if current.text != "" {
			phrases = append(phrases, current)
		}
		pieces = pieces[:0]
	}
	for i, g := range line {
		if g.text == " " {
			continue
		}
		if len(pieces) > 0 {
			gap := (g.left - current.right) / max(g.size, current.size)
			between := breakBefore(g, gap, line[i-1].text == " ", drawsSpaces)
			if between == columnBreak && gap < 4 && current.left == line[0].left && isListMarker(pieces) {
				between = wordBreak
			}
			switch {
			case g.right < current.left, between == columnBreak:
				finish()
			case between == wordBreak:
				pieces = append(pieces, " ")
			}
		}
		if len(pieces) == 0 {
			current = phrase{left: g.left, right: g.right, y: g.y, size: g.size}
		}
		current.right = max(current.right, g.right)
		pieces = append(pieces, g.text)
	}
	finish()
	return phrases
}

// A textBreak is what lies between two glyphs of a line.
type textBreak int

const (
	noBreak textBreak = iota
	wordBreak
	columnBreak
)

func breakBefore(g glyph, gap float64, afterSpace, drawsSpaces bool) textBreak {
	// Where spaces are drawn, a gap without one is the edge of a cell, however narrow.
	isEdge := drawsSpaces && g.startsObject && !afterSpace && gap > wordGap
	switch {
	case isEdge || gap > columnGap:
		return columnBreak
	case afterSpace || g.apart || gap > wordGap:
		return wordBreak
	}
	return noBreak
}

// isListMarker reports whether text is a bullet, or a number such as "2." or "b)".
func isListMarker(pieces []string) bool {
	text := strings.Join(pieces, "")
	if r, size := utf8.DecodeRuneInString(text); size == len(text) {
		return r == '-' || r >= utf8.RuneSelf && !unicode.In(r, unicode.Letter, unicode.Number, unicode.Sc)
	}
	return len(text) <= 3 && strings.ContainsAny(text[len(text)-1:], ".)")
}

func classOf(text string) bidi.Class {
	properties, _ := bidi.LookupString(text + " ")
	return properties.Class()
}

func isRightToLeft(text string) bool {
	return len(text) > 1 && (classOf(text) == bidi.R || classOf(text) == bidi.AL)
}

// inReadingOrder turns the glyphs of Hebrew and Arabic round, which are given from left to right.
func inReadingOrder(pieces []string) []string {
	if !slices.ContainsFunc(pieces, isRightToLeft) {
		return pieces
	}
	lead := 0
	for _, piece := range pieces {
		if isRightToLeft(piece) {
			lead++
		} else if classOf(piece) == bidi.L {
			lead--
		}
	}
	isLeftToRight := func(text string) bool { return slices.Contains([]bidi.Class{bidi.L, bidi.EN, bidi.AN}, classOf(text)) }
	if lead < 0 {
		reverseRuns(pieces, isRightToLeft, isLeftToRight)
		return pieces
	}
	slices.Reverse(pieces)
	reverseRuns(pieces, isLeftToRight, isRightToLeft)
	return pieces
}

// reverseRuns reverses each stretch that starts and ends with a member, and has nothing in it that ends a run.
func reverseRuns(pieces []string, isMember, endsRun func(string) bool) {
	for start := 0; start < len(pieces); start++ {
		if !isMember(pieces[start]) {
			continue
		}
		last := start
		for i := start; i < len(pieces) && !endsRun(pieces[i]); i++ {
			if isMember(pieces[i]) {
				last = i
			}
		}
		slices.Reverse(pieces[start : last+1])
		start = last
	}
}
