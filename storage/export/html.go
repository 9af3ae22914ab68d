package export

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"

	"agentdesk/agent"
	"agentdesk/approvals"
)

//go:embed page.html
var pageSource string

// page fetches and runs nothing: its policy forbids that, and it holds nothing that would try.
var page = sync.OnceValue(func() *template.Template {
	markdown, link := parserWithoutHTML(), html.NodeRendererFunc(renderLink)
	toHTML := html.New(html.WithExtensions(extension.NewGFMHTMLRenderer()),
		html.WithNodeRenderers(map[ast.NodeKind]html.NodeRenderer{ast.KindLink: link, ast.KindImage: link, ast.KindAutoLink: link}))
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": func(text string) (template.HTML, error) {
			var out strings.Builder
			source := []byte(text)
			err := toHTML.Render(&out, source, markdown.Parse(source))
			return template.HTML(out.String()), err
		},
		"shownParts": shownParts, "visible": approvals.Visible, "dataURL": dataURL,
	}).Parse(pageSource))
})

// parserWithoutHTML reads GitHub's Markdown, except that HTML stays text. The priorities are goldmark's own.
func parserWithoutHTML() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false),
		parser.WithExtensions(bareLinks(), extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser()),
		parser.WithBlockParsers(util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000)),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500)),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)))
}

// bareLinks finds addresses in prose. goldmark's default runs on to the next space, and so takes
// in the rest of a Chinese or Japanese sentence.
func bareLinks() parser.Extension {
	address := regexp.MustCompile(`^(?:(?:https?|ftp)://|www\.)[-\w@:%.+~#=]+\.[a-z]+(?::\d+)?(?:[/#?][^\x00- <\\\x60\x7f-\x{10FFFF}]*)?`)
	return extension.NewLinkifyParser(extension.WithURLRegexp(address), extension.WithWWWRegexp(address))
}

// dataURL gives any file but a plain picture a type that a browser only saves.
func dataURL(f *agent.File) template.URL {
	kind := f.BareType()
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		kind = "application/octet-stream"
	}
	return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(f.Data))
}

// renderLink renders images as links, and links only where they lead to the web or to mail.
func renderLink(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	var target, label string
	switch n := node.(type) {
	case *ast.Link:
		target = n.Destination.Value(source)
	case *ast.Image:
		target = n.Destination.Value(source)
		label = "Image at " + target + " "
	case *ast.AutoLink:
		target, label = n.Destination.Value(source), n.Label.Value(source)
	}
	tag := "</a>"
	if u, err := url.Parse(target); entering && err == nil && slices.Contains([]string{"http", "https", "mailto"}, u.Scheme) {
		tag = `<a rel="noreferrer" href="` + template.HTMLEscapeString(target) + `">` + template.HTMLEscapeString(label)
	} else if entering {
		tag = "<a>" + template.HTMLEscapeString(label)
	}
	_, err := io.WriteString(w, tag)
	return ast.WalkContinue, err
}
