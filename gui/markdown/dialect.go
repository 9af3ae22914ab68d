package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// emphasisParser lets stars work beside Chinese, Japanese and Korean text. CommonMark
// wants a space outside a star that has punctuation inside, and those scripts put none.
type emphasisParser struct{ parser.InlineParser }

func (p emphasisParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	node := p.InlineParser.Parse(parent, block, pc)
	if stars, ok := node.(*parser.Delimiter); ok && stars.Char == '*' {
		line, _ := block.PeekLine()
		if after, size := utf8.DecodeRune(line); isCJK(before) || isCJK(after) {
			stars.CanOpen, stars.CanClose = size > 0 && !unicode.IsSpace(after), !unicode.IsSpace(before)
		}
	}
	return node
}

func isCJK(r rune) bool {
	punctuation := 0x3000 <= r && r <= 0x303f || 0xff00 <= r && r <= 0xffef
	return punctuation || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// strikeParser wants two tildes: a single one is a home folder or "about".
type strikeParser struct{ parser.InlineParser }

func (p strikeParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

// breakParser reads <br>, the only way to break a line in a table's cell.
type breakParser struct{}

var breakTag = regexp.MustCompile(`^<br ?/?>`)

func (breakParser) Trigger() []byte { return []byte{'<'} }

func (breakParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	tag := breakTag.Find(line)
	if tag == nil {
		return nil
	}
	block.Advance(len(tag))
	return ast.NewString([]byte("\n"))
}

// htmlStart matches a line that starts HTML. Its group is an element that blank lines do not end.
var htmlStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^<(?:(pre|script|style|textarea)(?:[\s>]|$)|!--|!doctype|\?xml|` +
		`/?(?:div|p|table|tr|td|th|ul|ol|li|h[1-6]|html|head|body|section|form)(?:[\s>]|$)|/?[a-z][a-z0-9-]*(?:\s[^<>]*)?/?>\s*$)`)
})

// startsHTML reports whether line starts a run of HTML, and what ends that if a blank line does not.
func startsHTML(line string) (closer string, ok bool) {
	if !strings.HasPrefix(line, "<") {
		return "", false
	}
	match := htmlStart().FindStringSubmatch(line)
	if match != nil && match[1] != "" {
		closer = "</" + match[1] + ">"
	}
	return closer, match != nil
}

type mathNode struct {
	ast.BaseInline
	formula string
}

var mathKind = ast.NewNodeKind("Math")

func (*mathNode) Kind() ast.NodeKind { return mathKind }

func (n *mathNode) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// mathParser reads formulas within a line. A single dollar is always money or a variable.
type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte{'$', '\\'} }

func (mathParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	closer := mathCloser(string(line[:min(2, len(line))]))
	if closer == "" {
		return nil
	}
	formula, _, closed := bytes.Cut(line[len(closer):], []byte(closer))
	if !closed || len(bytes.TrimSpace(formula)) == 0 || closer == `\]` && !looksLikeMath(string(formula)) {
		return nil
	}
	block.Advance(len(formula) + 2*len(closer))
	return &mathNode{formula: string(formula)}
}

// mathCloser returns what ends the formula that s starts, if it starts one.
func mathCloser(s string) string {
	switch s[:min(2, len(s))] {
	case "$$":
		return "$$"
	case `\[`:
		return `\]`
	case `\(`:
		return `\)`
	}
	return ""
}

// looksLikeMath tells a formula from prose in escaped square brackets.
func looksLikeMath(s string) bool {
	return strings.ContainsAny(s, `\^_=+<>`) && strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// displayCloser is mathCloser for a line that holds a formula and nothing else.
func displayCloser(line string) string {
	closer := mathCloser(line)
	if closer == "" || closer == `\)` {
		return ""
	}
	formula, after, closed := strings.Cut(trimRight(line[len(closer):]), closer)
	if after == "" && (looksLikeMath(formula) || formula == "" && !closed || formula != "" && closed && closer == "$$") {
		return closer
	}
	return ""
}
