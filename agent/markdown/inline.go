package markdown

import (
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// Openable parses an address that may be handed to the system, or linked to from a page.
func Openable(address string) (*url.URL, bool) {
	if address == "" {
		return nil, false
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, false
	}
	return u, (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" || u.Scheme == "mailto"
}

// The parsers read one paragraph. Only the second knows link definitions.
var (
	inlineParser    = sync.OnceValue(func() parser.Parser { return newParser() })
	paragraphParser = sync.OnceValue(func() parser.Parser {
		return newParser(parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 0)))
	})
)

func newParser(options ...parser.Option) parser.Parser {
	for priority, p := range []parser.InlineParser{
		parser.NewCodeSpanParser(), mathParser{}, footnoteParser{}, parser.NewLinkParser(), breakParser{}, parser.NewAutoLinkParser(), parser.NewRawHTMLParser(),
		parser.NewEmphasisParser(parser.WithParseDelimiterFunc(parseEmphasis)), strikeParser{},
	} {
		options = append(options, parser.WithInlineParsers(util.Prioritized(p, priority)))
	}
	return parser.New(append(options, parser.WithDefaultParsers(false), parser.WithExtensions(bareLinks()),
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)))...)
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
	raw := []byte(strings.ReplaceAll(source, "\x00", "\uFFFD"))
	root := p.Parse(raw, parser.WithContext(&linkContext{Context: parser.NewContext(), known: known}))
	w.children(root, raw, Span{})
}

func (w *writer) children(parent ast.Node, source []byte, look Span) {
	tags := pairTags(parent, source)
	var outside []Span // the looks to go back to, as tags close
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch style, isTag := tags[n]; {
		case !isTag:
			w.node(n, source, look)
		case style != 0:
			outside, look = append(outside, look), look.with(style)
			w.endSpan()
		default:
			outside, look = outside[:len(outside)-1], outside[len(outside)-1]
			w.endSpan()
		}
	}
}

func (w *writer) node(node ast.Node, source []byte, look Span) {
	switch n := node.(type) {
	case *ast.Text:
		w.write(n.Value.Value(source), look)
		if n.SoftLineBreak() || n.HardLineBreak() { // in a chat, a new line is meant as one
			w.write("\n", look)
		}
	case *ast.CodeSpan:
		w.write(n.Value.Value(source), look.with(Code))
	case *ast.Emphasis:
		w.children(n, source, look.with(Italic))
	case *ast.Strong:
		w.children(n, source, look.with(Bold))
	case *extast.Strikethrough:
		w.children(n, source, look.with(Struck))
	case *ast.Link:
		look.Link = n.Destination.Value(source)
		w.children(n, source, look)
	case *ast.AutoLink:
		look.Link = n.Destination.Value(source)
		w.write(n.Label.Value(source), look)
	case *ast.RawHTML:
		w.write(n.Value.Value(source), look)
	case *ast.Image:
		w.image(n, source)
	case *footnoteNode:
		w.endSpan()
		w.write("["+n.number+"]", Span{Style: Footnote | Superscript})
	case *mathNode:
		w.formula(n.written, look)
	default:
		w.children(n, source, look)
	}
}

func (w *writer) image(n *ast.Image, source []byte) {
	var alt writer
	alt.children(n, source, Span{})
	label, address := "Image: ", n.Destination.Value(source)
	if alt.plain.Len() > 0 {
		label += alt.plain.String() + " · "
	}
	w.write(label+address, Span{Style: Image, Link: address})
}
