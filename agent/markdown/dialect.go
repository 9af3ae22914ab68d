package markdown

import (
	"bytes"
	"regexp"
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
