package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/editor"
	"agentdesk/gui/kit"
	"agentdesk/storage/settings"
)

// narrowField keeps a short control from stretching across the page.
func narrowField(label string, control fyne.CanvasObject, hint string) fyne.CanvasObject {
	return kit.NewField(label, kit.Split(200, 0, control, &fyne.Container{}), hint).Container
}

func (d *Dialog) budgetsPage() page {
	run, day := amountEntry(d.saved.Budget.Run, "No limit"), amountEntry(d.saved.Budget.Day, "No limit")
	save := func() {
		forRun, runErr := parseAmount(run.Text())
		forDay, dayErr := parseAmount(day.Text())
		if err := cmp.Or(runErr, dayErr); err != nil {
			d.complain(err)
			return
		}
		d.update(func(s *settings.Settings) { s.Budget = agent.Budget{Run: forRun, Day: forDay} }, "Saved, for runs that start from now on.")
	}
	run.OnSubmitted, day.OnSubmitted = save, save
	run.OnChanged = func() {
		d.status.Set("Not saved yet.", kit.Muted)
		d.modal.Fit()
	}
	day.OnChanged = run.OnChanged
	forDay := "All agents together."
	if today := d.opts.Editor.Controller.Overview().Today; today.CostUSD != nil {
		forDay += " Spent today: " + today.String() + "."
	}
	return page{
		about: "In US dollars. A run that reaches a budget is stopped, and says so.",
		content: kit.Column(16,
			narrowField("For one run", run, ""),
			narrowField("For one day", day, forDay),
			leftAligned(kit.NewButton("Save", kit.Primary, save)),
			small("A budget counts only what is known: the cost that an agent reports, or an estimate from its tokens, "+
				"at the prices in its form or else the catalogue’s. An agent that reports at the end of a run can overshoot. Where a protocol has no way to stop a run, "+
				"AgentDesk hangs up, and the server may go on spending."),
		),
	}
}

func (d *Dialog) windowPage() page {
	themes := []string{"", "light", "dark"}
	theme := kit.NewChoice([]string{"As the system", "Light", "Dark"}, max(slices.Index(themes, d.saved.Theme), 0), func(i int) {
		d.update(func(s *settings.Settings) { s.Theme = themes[i] }, "")
	})

	zoom := cmp.Or(d.saved.Zoom, 1)
	zooms := []float32{0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.5, 1.7, 2, 2.5, 3, zoom}
	slices.Sort(zooms)
	zooms = slices.Compact(zooms)
	var labels []string
	for _, z := range zooms {
		labels = append(labels, fmt.Sprintf("%.0f%%", z*100))
	}
	size := kit.NewChoice(labels, slices.Index(zooms, zoom), func(i int) {
		d.update(func(s *settings.Settings) { s.Zoom = zooms[i] }, "")
	})
	return page{content: kit.Column(16,
		narrowField("Theme", theme.Button, ""),
		narrowField("Zoom", size.Button, ""),
		d.editorField(),
		kit.Column(0,
			d.check("Only Ctrl+Enter sends; Enter starts a new line", d.saved.CtrlEnterSends, func(s *settings.Settings, on bool) { s.CtrlEnterSends = on }),
			d.check("Stay in the system tray when the window is closed", d.saved.Tray, func(s *settings.Settings, on bool) { s.Tray = on })),
		kit.NewField("", d.check("Have a model give each new chat a title", !d.saved.NoTitles, func(s *settings.Settings, on bool) { s.NoTitles = !on }),
			"One short request to the chat’s own model service, which counts in its cost.").Container,
	)}
}

func (d *Dialog) editorField() fyne.CanvasObject {
	command := entryWith(d.saved.Editor, "The one that is installed")
	save := func() {
		typed := strings.TrimSpace(command.Text())
		if _, err := editor.Parse(typed); err != nil {
			d.complain(err)
			return
		}
		d.update(func(s *settings.Settings) { s.Editor = typed }, "Saved.")
	}
	command.OnSubmitted = save
	return kit.NewField("Editor", kit.Row(8, command, command, kit.NewButton("Save", kit.Outlined, save)),
		"Opens a path:line that you click. A program such as zed, or a command such as kate --line {line} {file}.").Container
}

func (d *Dialog) check(label string, checked bool, set func(*settings.Settings, bool)) *kit.Check {
	return kit.NewCheck(label, checked, func(on bool) { d.update(func(s *settings.Settings) { set(s, on) }, "") })
}
