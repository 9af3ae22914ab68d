package markdown

import (
	"html"
	"strings"

	"agentdesk/agent/tex"
)

// formula draws a formula. Its TeX is there too, unseen, to be copied, found and read aloud.
func (w *htmlWriter) formula(written string) string {
	source, display := TeX(written)
	formula, err := tex.Typeset(source, tex.Options{Display: display})
	if err != nil {
		return html.EscapeString(written)
	}
	var out strings.Builder
	out.WriteString(`<span class="formula" dir="ltr"><span class="tex">` + html.EscapeString(written) + "</span>")
	for _, piece := range formula.Pieces {
		out.WriteString("<span>" + w.formulas.SVG(piece) + "</span>")
	}
	if len(formula.Tag.Marks) > 0 {
		out.WriteString(`<span class="tag">` + w.formulas.SVG(formula.Tag) + "</span>")
	}
	return out.String() + "</span>"
}
