package export

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"agentdesk/agent"
	"agentdesk/approvals"
)

//go:embed page.html
var pageSource string

// page fetches and runs nothing: its policy forbids that, and it holds nothing that would try.
var page = sync.OnceValue(func() *template.Template {
	notHTML := func(parsers []util.PrioritizedValue) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool {
			return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
		})
	}
	markdown := goldmark.New(
		// With no parser for HTML, it stays text.
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(notHTML(parser.DefaultBlockParsers())...),
			parser.WithInlineParsers(notHTML(parser.DefaultInlineParsers())...), parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(links{}, 1))))
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": func(text string) (template.HTML, error) {
			var out strings.Builder
			err := markdown.Convert([]byte(text), &out)
			return template.HTML(out.String()), err
		},
		"indented": approvals.Indented, "visible": approvals.Visible, "dataURL": dataURL,
	}).Parse(pageSource))
})

// dataURL gives any file but a plain picture a type that a browser only saves.
func dataURL(f *agent.File) template.URL {
	kind := f.BareType()
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		kind = "application/octet-stream"
	}
	return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(f.Data))
}

// links renders images as links, and links only where they lead to the web or to mail.
type links struct{}

func (links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderLink)
	}
}

func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var target, label string
	switch n := node.(type) {
	case *ast.Link:
		target = string(n.Destination)
	case *ast.Image:
		target, label = string(n.Destination), "Image at "+string(n.Destination)+" "
	case *ast.AutoLink:
		target, label = string(n.URL(source)), string(n.Label(source))
	}
	tag := "</a>"
	if u, err := url.Parse(target); entering && err == nil && slices.Contains([]string{"http", "https", "mailto"}, u.Scheme) {
		tag = `<a rel="noreferrer" href="` + template.HTMLEscapeString(target) + `">` + template.HTMLEscapeString(label)
	} else if entering {
		tag = "<a>" + template.HTMLEscapeString(label)
	}
	_, err := w.WriteString(tag)
	return ast.WalkContinue, err
}
