package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// parseEmphasis lets stars work beside Chinese, Japanese and Korean text. CommonMark
// wants a space outside a star that has punctuation inside, and those scripts put none.
func parseEmphasis(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	rest := bytes.TrimLeft(line, "*")
	length, before := len(line)-len(rest), block.PrecedingCharacter()
	after, size := utf8.DecodeRune(rest)
	if length == 0 || !isCJK(before) && !isCJK(after) {
		return parser.ParseDelimiter(block, minimum, processor, pc)
	}
	stars := parser.NewDelimiter(size > 0 && !unicode.IsSpace(after), !unicode.IsSpace(before), length, '*', processor)
	stars.Value = text.NewSingleLineValueFromSegment(segment.WithStop(segment.Start+length), block.Decoder())
	block.Advance(length)
	pc.PushDelimiter(stars)
	return stars
}

func isCJK(r rune) bool {
	punctuation := 0x3000 <= r && r <= 0x303f || 0xff00 <= r && r <= 0xffef
	return punctuation || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// strikeParser wants exactly two tildes: a single one is a home folder or "about".
type strikeParser struct{}

func (strikeParser) Trigger() []byte                           { return []byte{'~'} }
func (strikeParser) IsDelimiter(b byte) bool                   { return b == '~' }
func (strikeParser) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (strikeParser) OnMatch(int) ast.Node                      { return extast.NewStrikethrough() }

func (p strikeParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if block.PrecedingCharacter() == '~' || bytes.HasPrefix(line, []byte("~~~")) {
		return nil
	}
	return parser.ParseDelimiter(block, 2, p, pc)
}

// bareLinks finds addresses in prose. goldmark's default runs on to the next space, and so takes
// in the rest of a Chinese or Japanese sentence.
func bareLinks() parser.Extension {
	address := regexp.MustCompile(`^(?:(?:https?|ftp)://|www\.)[-\w@:%.+~#=]+\.[a-z]+(?::\d+)?(?:[/#?][^\x00- <\\\x60\x7f-\x{10FFFF}]*)?`)
	return extension.NewLinkifyParser(extension.WithURLRegexp(address), extension.WithWWWRegexp(address))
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
	return ast.NewText(text.NewSingleLineValueFromString("\n", text.IdentityDecoder))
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

func (n *mathNode) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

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
	node := &mathNode{formula: string(formula)}
	node.Init(node)
	return node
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
