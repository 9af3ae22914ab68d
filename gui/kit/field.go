package kit

import (
	"cmp"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/look"
)

// A Field is a control of a form, with a label above it and a hint and a problem below.
type Field struct {
	*fyne.Container
	problem *Text
}

// NewField returns a field. An empty label or hint takes no room.
func NewField(label string, control fyne.CanvasObject, hint string) *Field {
	problem := NewText("", Style{Size: look.SmallSize, Tone: Bad})
	describe := func(n *access.Node) {
		n.Name, n.Description = label, cmp.Or(problem.Text, hint)
		n.Set(access.Invalid, problem.Text != "")
	}
	column := Column(4, NewText(label, Style{Size: 13, Bold: true}), control, problem, NewText(hint, Small()))
	return &Field{Described(describe, column), problem}
}

// Problem is what the field says is wrong with it, or "".
func (f *Field) Problem() string { return f.problem.Text }

// SetProblem says what is wrong. Its modal makes room at the next Fit.
func (f *Field) SetProblem(text string) { f.problem.SetText(text) }
