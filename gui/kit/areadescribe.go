package kit

import (
	"agentdesk/gui/access"
	"agentdesk/gui/textedit"
)

// Describe implements access.Describer. An area with no label is named after its placeholder.
func (a *Area) Describe(n *access.Node) {
	n.Role, n.Name = access.TextField, a.Placeholder
	n.Set(access.Multiline, a.MaxRows > 1)
	selection, caret := a.field.Selection(), a.field.Caret()
	n.Text = &access.Text{
		Content: a.Text(), Placeholder: a.Placeholder, Anchor: selection.Start + selection.End - caret, Caret: caret,
		Select: func(anchor, caret int) {
			a.field.Select(anchor, caret)
			a.show()
		},
		Replace: func(start, end int, text string) {
			call(a.OnTyping)
			a.Replace(textedit.Range{Start: start, End: end}, text)
		},
	}
	for i, row := range a.screen.rows {
		bounds := access.Rect(a.span(i, row.Left, row.Left+row.Line.Width))
		n.Text.Lines = append(n.Text.Lines, access.Line{Span: access.Span(row.Range), Bounds: bounds})
	}
}
