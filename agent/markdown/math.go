package markdown

import (
	"iter"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// TeX takes the delimiters from the text of a Formula span, and says whether they ask for a display.
func TeX(written string) (source string, display bool) {
	closer := mathCloser(written)
	return written[len(closer) : len(written)-len(closer)], closer == "$$" || closer == `\]`
}

// mathCloser returns what ends the formula that s may start, which is as long as what starts it.
func mathCloser(s string) string {
	switch {
	case strings.HasPrefix(s, "$$"):
		return "$$"
	case strings.HasPrefix(s, "$"):
		return "$"
	case strings.HasPrefix(s, `\[`):
		return `\]`
	case strings.HasPrefix(s, `\(`):
		return `\)`
	}
	return ""
}

// formulaAt returns the length of the formula that starts at s[i], or 0 if none does.
// It is open if more text could still decide that.
func formulaAt(s string, i int) (length int, open bool) {
	closer := mathCloser(s[i:])
	if closer == "" || closer[0] == '$' && !dollarOpens(s[:i], s[i+len(closer):]) {
		return 0, false
	}
	rest := s[i+len(closer):]
	end := closerIndex(rest, s[i:i+len(closer)], closer)
	switch {
	case end < 0:
		return 0, false
	case end == len(rest):
		words := proseWords(rest[:strings.LastIndexByte(rest, ' ')+1]) // the last may be unfinished
		return 0, words == 0 || words == 1 && (closer != "$" || hasMathSign(rest))
	}
	source, after := rest[:end], rest[end+len(closer):]
	if !isFormula(source, closer, after) {
		return 0, false
	}
	return end + 2*len(closer), closer == "$" && after == "" // a digit may follow, as in $5-$10
}

// closerIndex finds closer in s. It returns len(s) if that may still come, and -1 if it cannot.
func closerIndex(s, opener, closer string) int {
	const maxInText = 8 // with no limit, each of many unclosed openers would read on to the end

	inText := 0 // the depth of braces from \text{ or {$ on, inside which dollars start formulas of their own
	for i := 0; i < len(s); i++ {
		switch rest := s[i:]; {
		case inText == 0 && strings.HasPrefix(rest, closer):
			return i
		case closer == "$" && (s[i] == '\n' || s[i] == '`'), opener != closer && strings.HasPrefix(rest, opener), inText > maxInText:
			return -1
		case s[i] == '\\':
			i++
		case s[i] == '{' && (inText > 0 || strings.HasSuffix(s[:i], `\text`) || strings.HasPrefix(rest, "{$")):
			inText++
		case inText > 0 && s[i] == '}':
			inText--
		}
	}
	return len(s)
}

// A formulaPlace is where a formula lies in some Markdown.
type formulaPlace struct {
	start, end int
	open       bool
}

// formulasIn yields the formulas that are outside code.
func formulasIn(s string) iter.Seq[formulaPlace] {
	return func(yield func(formulaPlace) bool) {
		for i := 0; i < len(s); i++ {
			switch s[i] {
			case '`':
				ticks := s[i : i+run(s[i:], '`')]
				length := strings.Index(s[i+len(ticks):], ticks)
				if length < 0 {
					return
				}
				i += length + 2*len(ticks) - 1
			case '$', '\\':
				length, open := formulaAt(s, i)
				if (length > 0 || open) && !yield(formulaPlace{i, i + length, open}) {
					return
				}
				i = lastOfMarkup(s, i, length)
			}
		}
	}
}

// lastOfMarkup returns the index of the last byte of the formula or the escape at s[i], given the formula's length.
func lastOfMarkup(s string, i, length int) int {
	if length == 0 && s[i] == '\\' {
		return i + 1
	}
	return i + max(0, length-1)
}

// withoutOpenFormula holds back a formula that is still arriving, so that it appears once, and whole.
func withoutOpenFormula(s string) string {
	for place := range formulasIn(s) {
		if place.open {
			return s[:place.start]
		}
	}
	return s
}

type mathNode struct {
	ast.BaseInline
	written string
}

var mathKind = ast.NewNodeKind("Math")

func (*mathNode) Kind() ast.NodeKind { return mathKind }

func (n *mathNode) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

// mathParser reads the formulas within a paragraph, whose lines follow each other in the source.
type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte{'$', '\\'} }

func (mathParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	_, segment := block.PeekLine()
	source := util.BytesToReadOnlyString(block.Source())
	length, _ := formulaAt(source, segment.Start)
	if length == 0 {
		return nil
	}
	node := &mathNode{written: source[segment.Start : segment.Start+length]}
	node.Init(node)
	block.Advance(length)
	return node
}

func (w *writer) formula(written string, look Span) {
	w.endSpan()
	w.write(written, look.with(Formula))
}
