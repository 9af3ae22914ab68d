package markdown

import (
	"bufio"
	"bytes"
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	htmlwriter "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The parsers read one paragraph. Only the second knows link definitions.
var (
	inlineParser    = sync.OnceValue(func() parser.Parser { return newParser() })
	paragraphParser = sync.OnceValue(func() parser.Parser { return newParser(parser.DefaultParagraphTransformers()...) })
)

func newParser(transformers ...util.PrioritizedValue) parser.Parser {
	var inlines []util.PrioritizedValue
	for priority, p := range []parser.InlineParser{
		parser.NewCodeSpanParser(), mathParser{}, parser.NewLinkParser(), breakParser{}, parser.NewAutoLinkParser(), parser.NewRawHTMLParser(),
		emphasisParser{parser.NewEmphasisParser()}, strikeParser{extension.NewStrikethroughParser()}, extension.NewLinkifyParser(),
	} {
		inlines = append(inlines, util.Prioritized(p, priority))
	}
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(transformers...),
	)
}

// inline writes Markdown that holds no blocks. Any link definitions at its start are left out.
func (w *writer) inline(source string, known *definitions, defines bool) {
	if !strings.ContainsAny(source, "*_~`[<\\&$:@\n\x00") && !strings.Contains(source, "www.") {
		w.write(trimRight(source), Span{})
		return
	}
	p := inlineParser()
	if defines {
		p = paragraphParser()
	}
	raw := []byte(source)
	root := p.Parse(text.NewReader(raw), parser.WithContext(linkContext{parser.NewContext(), known}))
	w.children(root, raw, Span{})
}

func (w *writer) children(parent ast.Node, source []byte, look Span) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		w.node(n, source, look)
	}
}

func (w *writer) node(node ast.Node, source []byte, look Span) {
	switch n := node.(type) {
	case *ast.Text:
		w.leaf(n, source, look)
	case *ast.String:
		w.write(string(n.Value), look)
	case *ast.CodeSpan:
		w.children(n, source, look.with(Code))
	case *ast.Emphasis:
		w.children(n, source, look.with([]Style{1: Italic, 2: Bold}[n.Level]))
	case *extast.Strikethrough:
		w.children(n, source, look.with(Struck))
	case *ast.Link:
		look.Link = unescape(n.Destination)
		w.children(n, source, look)
	case *ast.AutoLink:
		if look.Link = string(n.URL(source)); n.AutoLinkType == ast.AutoLinkEmail {
			look.Link = "mailto:" + look.Link
		}
		w.write(string(n.Label(source)), look)
	case *ast.RawHTML:
		w.write(string(n.Segments.Value(source)), look)
	case *ast.Image:
		w.image(n, source)
	case *mathNode:
		w.math(n.formula, look)
	default:
		w.children(n, source, look)
	}
}

func (w *writer) leaf(n *ast.Text, source []byte, look Span) {
	if n.IsRaw() {
		w.write(strings.ReplaceAll(string(n.Value(source)), "\n", " "), look)
	} else {
		w.write(unescape(n.Value(source)), look)
	}
	if n.SoftLineBreak() || n.HardLineBreak() { // in a chat, a new line is meant as one
		w.write("\n", look)
	}
}

func (w *writer) image(n *ast.Image, source []byte) {
	var alt writer
	alt.children(n, source, Span{})
	label, address := "Image: ", unescape(n.Destination)
	if alt.plain.Len() > 0 {
		label += alt.plain.String() + " · "
	}
	w.write(label+address, Span{Style: Image, Link: address})
}

// unescape resolves backslashes and entities. goldmark does both at once only on the way to HTML.
func unescape(raw []byte) string {
	if !bytes.ContainsAny(raw, "\\&\x00") {
		return string(raw)
	}
	var escaped strings.Builder
	buffer := bufio.NewWriterSize(&escaped, len(raw))
	htmlwriter.DefaultWriter.Write(buffer, raw)
	_ = buffer.Flush() // a Builder does not fail
	return html.UnescapeString(escaped.String())
}
