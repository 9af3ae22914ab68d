package markdown

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const (
	maxBlock   = 4096 // bytes; a longer line or paragraph becomes several blocks
	tabStop    = 4
	codeIndent = 4
)

// nextLine finds where the line at start ends and the next begins. An overlong line is cut
// into pieces, for which end equals next. With several, it takes as many lines as fit in a block.
// It fails if more text could change the answer.
func nextLine(source string, start int, several bool) (end, next int, ok bool) {
	window := source[start:min(len(source), start+maxBlock)]
	i := strings.IndexByte(window, '\n')
	if several {
		i = strings.LastIndexByte(window, '\n')
	}
	if i >= 0 && (!several || len(window) == maxBlock) {
		return start + len(strings.TrimSuffix(window[:i], "\r")), start + i + 1, true
	}
	if len(window) < maxBlock {
		return 0, 0, false
	}
	end = start + cut(window)
	return end, end, true
}

// cut picks a place near the end of s: after a space if there is one, and else between characters.
func cut(s string) int {
	const reach, flagHalf = 128, "\xf0\x9f\x87" // regional indicators start so, and pair off from the first
	at := len(s) - reach
	if i := strings.LastIndexByte(s[at-reach:at], ' '); i >= 0 {
		at += i - reach
	}
	for range utf8.UTFMax {
		if !utf8.RuneStart(s[at]) {
			at--
		}
	}
	from := at
	for from >= utf8.UTFMax && strings.HasPrefix(s[from-utf8.UTFMax:], flagHalf) {
		from -= utf8.UTFMax
	}
	at -= (at - from) % (2 * utf8.UTFMax)
	if strings.HasPrefix(s[at:], "\u200d") { // a joiner holds on only after what it joins
		_, size := utf8.DecodeLastRuneInString(s[:at])
		at -= size
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(s[at:len(s)-utf8.UTFMax], -1)
	return at + len(cluster)
}

// A cursor moves along the start of one line. Its column may lie inside a tab.
type cursor struct {
	text   string // the source up to the end of the line
	at     int
	column int
}

func (c cursor) rest() string { return c.text[c.at:] }

func (c cursor) blank() bool { return trimLeft(c.rest()) == "" }

// skip passes at most limit columns of white space, and says how many there were.
func (c *cursor) skip(limit int) int {
	from := c.column
	for c.at < len(c.text) && c.column-from < limit && isSpace(c.text[c.at]) {
		c.column++
		if c.text[c.at] == ' ' || c.column%tabStop == 0 {
			c.at++
		}
	}
	return c.column - from
}

func (c *cursor) advance(n int) { c.at, c.column = c.at+n, c.column+n }

// unindented passes the white space before a marker. It fails if there is enough for code.
func (c cursor) unindented() (cursor, bool) {
	ok := c.skip(codeIndent) < codeIndent
	return c, ok
}

// enter passes the prefixes of in and its parents, and returns the innermost that it found.
func (c *cursor) enter(in *Container) *Container {
	if in == nil {
		return nil
	}
	if found := c.enter(in.Parent); found != in.Parent {
		return found
	}
	inside := *c
	switch {
	case in.IsQuote():
		if !inside.quote() {
			return in.Parent
		}
	case in.IsDetails(): // its lines may be indented as its summary is, and need not be
		inside.skip(in.indent)
	case inside.skip(in.indent) < in.indent && inside.rest() != "":
		return in.Parent
	}
	*c = inside
	return in
}

// container passes the marker of a new quote, item or footnote.
func (c *cursor) container(interrupting bool) (Container, bool) {
	if c.quote() {
		return Container{Sign: quoteSign}, true
	}
	if note, ok := c.footnote(); ok {
		return note, true
	}
	return c.item(interrupting)
}

func (c *cursor) quote() bool {
	marker, ok := c.unindented()
	if !ok || !strings.HasPrefix(marker.rest(), ">") {
		return false
	}
	marker.advance(1)
	marker.skip(1)
	*c = marker
	return true
}

// item passes the marker of a list item. Few markers may interrupt a paragraph.
func (c *cursor) item(interrupting bool) (Container, bool) {
	marker, ok := c.unindented()
	item, width := listMarker(marker.rest())
	if !ok || width == 0 || isRule(marker.rest()) {
		return Container{}, false
	}
	marker.advance(width)
	if interrupting && (marker.blank() || item.IsNumbered() && item.Number != 1) {
		return Container{}, false
	}
	item.indent = marker.column - c.column + 1
	marker.skip(1)
	if content, ok := marker.unindented(); ok && !content.blank() {
		item.indent = content.column - c.column
		marker = content
	}
	if rest := marker.rest(); len(rest) > 3 && isSpace(rest[3]) {
		item.Done = strings.EqualFold(rest[:3], "[x]")
		item.Task = item.Done || rest[:3] == "[ ]"
		if item.Task {
			marker.advance(3)
			marker.skip(maxBlock)
		}
	}
	*c = marker
	return item, true
}

func listMarker(s string) (item Container, width int) {
	const maxDigits = 9
	digits := 0
	for digits < len(s) && '0' <= s[digits] && s[digits] <= '9' {
		digits++
	}
	if digits == len(s) || digits > maxDigits || digits+1 < len(s) && !isSpace(s[digits+1]) {
		return item, 0
	}
	signs := "-+*"
	if digits > 0 {
		signs = ".)"
		item.Number, _ = strconv.Atoi(s[:digits])
	}
	item.Sign = s[digits]
	if strings.IndexByte(signs, item.Sign) < 0 {
		return item, 0
	}
	return item, digits + 1
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

func trimLeft(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

func trimRight(s string) string { return strings.TrimRight(s, " \t") }

// run counts the bytes at the start of s that equal b.
func run(s string, b byte) int {
	n := 0
	for n < len(s) && s[n] == b {
		n++
	}
	return n
}

func isRule(s string) bool {
	return s != "" && (s[0] == '-' || s[0] == '*' || s[0] == '_') &&
		strings.TrimLeft(s, s[:1]+" \t") == "" && strings.Count(s, s[:1]) >= 3
}

// headingLevel returns 0 unless s starts a heading.
func headingLevel(s string) int {
	if n := run(s, '#'); n <= 6 && (n == len(s) || isSpace(s[n])) {
		return n
	}
	return 0
}

// openingFence returns the run of backticks or tildes with which s starts a code block.
func openingFence(s string) string {
	if n := run(s, '`'); n >= 3 && !strings.Contains(s[n:], "`") {
		return s[:n]
	}
	if n := run(s, '~'); n >= 3 {
		return s[:n]
	}
	return ""
}

// unwrap returns the lines of b without the prefixes of its containers.
func unwrap(source string, b Block) string {
	text := source[b.Start:b.End]
	if !strings.Contains(text, "\n") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		c := cursor{text: strings.TrimSuffix(line, "\r")}
		if i > 0 {
			c.enter(b.In)
		}
		lines[i] = trimLeft(c.rest())
	}
	return strings.Join(lines, "\n")
}
