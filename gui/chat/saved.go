package chat

import (
	"errors"
	"slices"
	"strings"

	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
	"agentdesk/storage/settings"
)

// managePrompts lists the saved prompts. A new one starts from what is in the composer.
func (p *Pane) managePrompts() {
	create := func() { p.editSaved(settings.Prompt{Text: p.composer.Text()}) }
	picks := []kit.Pick{{Label: "New prompt…", Do: create}}
	for _, saved := range p.options.Settings().Prompts {
		picks = append(picks, kit.Pick{Label: "/" + saved.Name, Detail: turns.Gist(saved.Text), Do: func() { p.editSaved(saved) }})
	}
	if len(picks) == 1 {
		create()
		return
	}
	p.showPicker(p.composer, "Search the saved prompts", picks)
}

func (p *Pane) editSaved(was settings.Prompt) {
	var modal *kit.Modal
	name, text, problem := kit.NewEntry("review"), kit.NewTextArea("", 5), kit.NewText("", kit.Style{Tone: kit.Bad})
	name.SetText(was.Name)
	text.SetText(was.Text)
	finished := func(err error) {
		if err == nil {
			modal.Close()
			return
		}
		problem.SetText(err.Error())
		modal.Fit()
	}
	save := kit.NewButton("Save", kit.Primary, func() {
		prompt := settings.Prompt{Name: strings.TrimPrefix(strings.TrimSpace(name.Text()), "/"), Text: text.Text()}
		switch {
		case prompt.Name == "":
			finished(errors.New("The prompt needs a name."))
		case slices.ContainsFunc(p.ownCommands(), func(c slashCommand) bool { return c.Name == prompt.Name }):
			finished(errors.New("AgentDesk has a command of that name."))
		default:
			p.replaceSaved(was.Name, []settings.Prompt{prompt}, finished)
		}
	})
	remove := kit.NewButton("Delete…", kit.Outlined, func() {
		kit.Confirm(p.options.Canvas, "Delete /"+was.Name+"?", "This cannot be undone.", "Delete", func() { p.replaceSaved(was.Name, nil, finished) })
	})
	remove.Hidden = was.Name == ""
	form := kit.NewScroll(kit.Column(12, kit.NewField("Name", name, "").Container,
		kit.NewField("Text", text, "Type a slash and the name to send it. What follows the name takes the place of $ARGUMENTS, or else goes at the end.").Container))
	modal = kit.NewModal(p.options.Canvas, 560, kit.FlexColumn(12, form, kit.NewLabel("Saved prompt", kit.Heading()), form, problem,
		kit.Buttons(nil, remove, kit.NewButton("Cancel", kit.Outlined, func() { modal.Close() }), save)))
	modal.OnClosed = p.Focus
	modal.Open()
	p.options.Canvas.Focus(name)
}

// replaceSaved puts prompts, which may be none, in the place of the one with a name, or else at the end.
func (p *Pane) replaceSaved(name string, with []settings.Prompt, done func(error)) {
	var saved settings.Settings
	p.options.Pump.Do(func() error {
		return p.options.Launcher.File.Update(func(s *settings.Settings) error {
			if i := slices.IndexFunc(s.Prompts, func(old settings.Prompt) bool { return old.Name == name }); i >= 0 {
				s.Prompts = slices.Replace(s.Prompts, i, i+1, with...)
			} else {
				s.Prompts = append(s.Prompts, with...)
			}
			saved = *s
			return nil
		})
	}, func(err error) {
		if err == nil {
			p.options.SettingsChanged(saved)
		}
		done(err)
	})
}
