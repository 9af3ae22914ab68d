package models

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/turns"
)

// An effortRow has a button for each level of reasoning that one model takes.
type effortRow struct {
	kit.Panel
	facts   agent.ModelFacts
	chosen  string // empty for the model's default
	none    *kit.Label
	buttons [7]*kit.Button
}

func newEffortRow(chosen string, changed func(effort string)) *effortRow {
	r := &effortRow{chosen: chosen, none: kit.NewLabel("No levels to choose from", kit.Small())}
	title, rule := kit.NewLabel("Effort", kit.Small()), &canvas.Rectangle{}
	objects := []fyne.CanvasObject{rule, title, r.none}
	for i := range r.buttons {
		r.buttons[i] = kit.NewButton("", kit.Outlined, func() {
			r.toggle(r.facts.Efforts[i])
			changed(r.chosen)
		})
		r.buttons[i].Compact = true
		r.buttons[i].Annotate = func(n *access.Node) {
			n.Role = access.RadioButton
			n.Set(access.Checked, r.buttons[i].Kind == kit.Primary)
		}
		objects = append(objects, r.buttons[i])
	}
	r.Least, r.Annotate = fyne.NewSize(0, 40), access.As(access.Group, "Effort")
	r.Init(r, func(size fyne.Size) {
		const margin, gap = 10, 6
		middle := size.Height/2 + 2
		kit.Fill(rule, look.Current().Line, kit.Frame{Width: size.Width, Height: 1})
		kit.PlaceLeft(title, margin, middle, size.Width)
		right := kit.PlaceRight(r.none, size.Width-margin, middle)
		for _, b := range slices.Backward(r.buttons[:]) {
			if b.Visible() {
				right = kit.PlaceRight(b, right, middle) - gap
			}
		}
	}, objects...)
	r.show(agent.ModelFacts{})
	return r
}

// toggle chooses a level or, if it was chosen already, leaves the effort to the model again.
func (r *effortRow) toggle(effort string) {
	if effort == r.chosen {
		effort = ""
	}
	r.chosen = effort
	r.show(r.facts)
}

func (r *effortRow) show(facts agent.ModelFacts) {
	r.facts = facts
	inForce := facts.DefaultEffort
	if slices.Contains(facts.Efforts, r.chosen) {
		inForce = r.chosen
	}
	for i, b := range r.buttons {
		kit.SetVisible(b, i < len(facts.Efforts))
		if !b.Visible() {
			continue
		}
		label, kind := EffortLabel(facts.Efforts[i]), kit.Outlined
		if facts.Efforts[i] == inForce {
			kind = kit.Primary
		}
		if label != b.Text || kind != b.Kind {
			b.Text, b.Kind = label, kind
			b.Refresh()
		}
	}
	kit.SetVisible(r.none, len(facts.Efforts) == 0)
	r.Refresh()
}

// EffortLabel words a level of effort.
func EffortLabel(effort string) string {
	if effort == "xhigh" {
		return "Extra high"
	}
	return turns.Gist(kit.Capitalized(effort))
}
