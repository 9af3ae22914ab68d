package export

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"sync"

	"agentdesk/agent"
	"agentdesk/agent/markdown"
	"agentdesk/approvals"
)

//go:embed page.html
var pageSource string

// page fetches and runs nothing: its policy forbids that, and it holds nothing that would try.
var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"newPage": func() *markdown.Page { return new(markdown.Page) },
		"markdown": func(page *markdown.Page, text string, message, part int) template.HTML {
			return template.HTML(page.HTML(text, fmt.Sprintf("m%d-%d", message, part)))
		},
		"shownParts": shownParts, "visible": approvals.Visible, "dataURL": dataURL,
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
