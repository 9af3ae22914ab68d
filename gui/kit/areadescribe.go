package kit

import (
	"strings"
	"unicode/utf8"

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
			a.Replace(textedit.Range{Start: start, End: end}, a.fitted(text))
		},
	}
	n.Set(access.Disabled, a.disabled)
	if a.Secret {
		n.Role, n.Text = access.SecretField, masked(*n.Text)
		return
	}
	for i, row := range a.screen.rows {
		bounds := access.Rect(a.span(i, row.Left, row.Left+row.Line.Width))
		n.Text.Lines = append(n.Text.Lines, access.Line{Span: access.Span(row.Range), Bounds: bounds})
	}
}

// masked gives the length of a secret and no more.
func masked(secret access.Text) *access.Text {
	runes := []rune(secret.Content)
	outward := func(offset int) int { return utf8.RuneCountInString(secret.Content[:offset]) * len(access.Mask) }
	inward := func(offset int) int { return len(string(runes[:offset/len(access.Mask)])) }
	return &access.Text{
		Content: strings.Repeat(access.Mask, len(runes)), Placeholder: secret.Placeholder,
		Anchor: outward(secret.Anchor), Caret: outward(secret.Caret),
		Select:  func(anchor, caret int) { secret.Select(inward(anchor), inward(caret)) },
		Replace: func(start, end int, text string) { secret.Replace(inward(start), inward(end), text) },
	}
}
