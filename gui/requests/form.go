package requests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

// mostControls bounds the fields and choices of a form, each of which is a widget.
const mostControls = 500

// An input is one field of a form.
type input struct {
	approvals.Field
	view    *kit.Field
	focus   fyne.Focusable
	entered func() []string
}

func formBody(d *dialog) body {
	r := d.Request
	d.present(len(r.Title), func() []transcript.Item { return []transcript.Item{plain("title", transcript.Normal, r.Title)} })
	decline := d.button("Decline", kit.Outlined, func() { d.answer(approvals.Decision{}) })
	fields, err := formFields(r)
	if err != nil {
		d.problem.Text = "This form cannot be filled in: " + line(err.Error()) + "."
		return body{objects: []fyne.CanvasObject{d.pane}, flex: d.pane, buttons: []*kit.Button{decline}}
	}

	inputs, rows := make([]*input, len(fields)), kit.Column(12)
	for i, f := range fields {
		inputs[i] = newInput(f, func() {
			if in := inputs[i]; in != nil && in.view.Problem() != "" {
				in.check()
				d.complain("")
			}
		})
		rows.Objects = append(rows.Objects, inputs[i].view.Container)
	}
	scroll := kit.NewScroll(kit.Inset(0, 12, 2, 0, rows))
	b := body{
		objects: []fyne.CanvasObject{d.pane, scroll}, flex: scroll,
		buttons: []*kit.Button{decline, d.button("Send", kit.Primary, func() { d.submit(fields, inputs) })},
	}
	if len(inputs) > 0 {
		if entry, ok := inputs[0].focus.(*kit.Area); ok {
			b.first = entry
		}
	}
	return b
}

func formFields(r approvals.Request) ([]approvals.Field, error) {
	fields, err := approvals.Fields(r.Schema)
	controls := len(fields)
	for _, f := range fields {
		controls += len(f.Choices)
	}
	if controls > mostControls {
		return nil, fmt.Errorf("it has more than %d fields and choices", mostControls)
	}
	return fields, err
}

func (d *dialog) submit(fields []approvals.Field, inputs []*input) {
	var wrong []*input
	entered := make([][]string, len(inputs))
	for i, in := range inputs {
		entered[i] = in.entered()
		if !in.check() {
			wrong = append(wrong, in)
		}
	}
	values, err := approvals.Fill(fields, entered)
	if err == nil {
		d.answer(approvals.Decision{Approved: true, Args: values})
		return
	}
	d.fit()
	c := d.p.opts.Window.Canvas()
	c.Unfocus() // gaining the focus is what scrolls a field into sight
	c.Focus(wrong[0].focus)
}

// check shows beside the field what is wrong with it, and reports whether nothing is.
func (in *input) check() bool {
	var problem string
	if _, err := in.Parse(in.entered()); err != nil {
		problem = line(err.Error())
	}
	in.view.SetProblem(problem)
	return problem == ""
}

func newInput(f approvals.Field, changed func()) *input {
	in := &input{Field: f}
	label := line(f.Label)
	if f.Required {
		label += " (required)"
	}
	var control fyne.CanvasObject
	switch f.Type {
	case approvals.BooleanField:
		control, label = in.tick(label, changed), ""
	case approvals.ChoiceField:
		control = in.pickOne(changed)
	case approvals.ChoicesField:
		control = in.pickAny(changed)
	default:
		entry := kit.NewEntry("")
		if len(f.Default) > 0 {
			entry.SetText(f.Default[0])
		}
		entry.OnChanged = changed
		control, in.focus, in.entered = entry, entry, func() []string { return []string{entry.Text()} }
	}
	in.view = kit.NewField(label, control, approvals.Visible(f.Description))
	return in
}

// tick leaves an optional box that has no default out of the answer until it is touched.
func (in *input) tick(label string, changed func()) fyne.CanvasObject {
	said := in.Required || len(in.Default) > 0
	box := kit.NewCheck(label, slices.Contains(in.Default, "true"), func(bool) {
		said = true
		changed()
	})
	in.focus, in.entered = box, func() []string {
		if !said {
			return nil
		}
		return []string{strconv.FormatBool(box.Checked)}
	}
	return box
}

func (in *input) pickOne(changed func()) fyne.CanvasObject {
	choices := in.Choices
	if !in.Required {
		choices = slices.Concat([]approvals.Choice{{Label: "No answer"}}, choices)
	}
	var labels []string
	for _, c := range choices {
		labels = append(labels, line(c.Label))
	}
	preset := slices.IndexFunc(choices, func(c approvals.Choice) bool { return slices.Contains(in.Default, c.Value) })
	choice := kit.NewChoice(labels, preset, func(int) { changed() })
	in.focus, in.entered = choice.Button, func() []string {
		if choice.Index < 0 {
			return nil
		}
		return []string{choices[choice.Index].Value}
	}
	// A menu has room for labels only, so what each choice means stands below it.
	rows := kit.Column(4, choice.Button)
	var meanings []string
	for _, c := range choices {
		if c.Description != "" {
			meaning := line(c.Label) + ": " + approvals.Visible(c.Description)
			rows.Objects, meanings = append(rows.Objects, kit.NewText(meaning, kit.Small())), append(meanings, meaning)
		}
	}
	choice.Annotate = access.Explained(strings.Join(meanings, "\n"))
	return rows
}

func (in *input) pickAny(changed func()) fyne.CanvasObject {
	boxes, rows := make([]*kit.Check, len(in.Choices)), kit.Column(0)
	for i, c := range in.Choices {
		boxes[i] = kit.NewCheck(line(c.Label), slices.Contains(in.Default, c.Value), func(bool) { changed() })
		rows.Objects = append(rows.Objects, boxes[i])
		if c.Description != "" {
			const underLabel = 32
			boxes[i].Annotate = access.Explained(approvals.Visible(c.Description))
			rows.Objects = append(rows.Objects, kit.Inset(0, 0, 4, underLabel, kit.NewText(approvals.Visible(c.Description), kit.Small())))
		}
	}
	in.focus, in.entered = boxes[0], func() (values []string) {
		for i, box := range boxes {
			if box.Checked {
				values = append(values, in.Choices[i].Value)
			}
		}
		return values
	}
	return rows
}
