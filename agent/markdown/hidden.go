package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"agentdesk/agent/pattern"
)

// These match the markup that has letters or digits, but says nothing beyond what it shows.
var (
	renderedTag = pattern.Lazy(`(?i)</?(?:details|details open|summary|kbd|sub|sup|br ?/?)>`)
	blockMarker = pattern.Lazy(`(?i)\d+[.)]|\[(?:x|\^\d+|!note|!tip|!important|!warning|!caution)\]|` + mathFence)
)

// HiddenLines returns the lines of source whose words do not all show when it is rendered, such as a
// link's address or title, a definition, or an entity. Whoever approves a text must see those too.
func HiddenLines(source string) string {
	var d Document
	d.ReadAll(source)
	hidden, from := lineList{source: source}, 0
	for i := range d.Len() {
		b := d.Block(i)
		if int(b.Start) < from || b.Start == b.End { // it has no text of its own
			continue
		}
		hidden.addMarkup(from, int(b.Start))
		shown := d.Content(b).Plain
		if b.Kind == CodeStart {
			shown = d.Listing(b).Language
		}
		if wordsOf(shown) != wordsOf(d.Source(b)) {
			hidden.add(int(b.Start), int(b.End))
		}
		from = int(b.End)
	}
	hidden.addMarkup(from, len(source))
	return strings.Join(hidden.lines, "\n")
}

// A lineList gathers whole lines of a source, in order and once each.
type lineList struct {
	source string
	lines  []string
	next   int // where the line after the last one starts
}

// add takes the lines that a range touches.
func (l *lineList) add(start, end int) {
	if end <= l.next {
		return
	}
	start = max(l.next, strings.LastIndexByte(l.source[:start], '\n')+1)
	rest, _, _ := strings.Cut(l.source[end:], "\n")
	l.lines = append(l.lines, l.source[start:end+len(rest)])
	l.next = end + len(rest) + 1
}

// addMarkup takes the lines that have words within a range that lies between two blocks.
func (l *lineList) addMarkup(start, end int) {
	for markup := range strings.SplitSeq(l.source[start:end], "\n") {
		if wordsOf(blockMarker().ReplaceAllString(markup, "")) != "" {
			l.add(start, start+len(markup))
		}
		start += len(markup) + 1
	}
}

// wordsOf leaves out of text all that may be markup.
func wordsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r < utf8.RuneSelf && !isLetterOrDigit(r) {
			return -1
		}
		return r
	}, renderedTag().ReplaceAllString(text, ""))
}
