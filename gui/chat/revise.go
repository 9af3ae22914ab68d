package chat

import (
	"errors"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/composer"
	"agentdesk/gui/kit"
	"agentdesk/storage"
)

// revise changes which versions show. A reader who is not at the end stays where they are.
func (p *Pane) revise(change func(conversation string) error) {
	id := p.id
	if !p.Transcript.Following() {
		p.Transcript.Hold()
	}
	p.do(func() error { return change(id) })
}

func (p *Pane) regenerate(m *agent.Message) {
	p.revise(func(id string) error { _, err := p.options.Controller.Regenerate(id, m.ID); return err })
}

func (p *Pane) showVersion(version string) {
	p.Transcript.Hold()
	p.revise(func(id string) error { return p.options.Controller.Show(id, version) })
}

func (p *Pane) edit(m *agent.Message) {
	if composer.IsLarge(m.Text()) {
		p.options.Report(errors.New("that prompt is too long to edit here; copy it, and send it anew"))
		return
	}
	var modal *kit.Modal
	area, problem := kit.NewArea("", 6), kit.NewText("", kit.Style{Tone: kit.Bad})
	area.TextStyle.Monospace, area.Wrapping = false, fyne.TextWrapWord
	area.SetText(m.Text())
	send := kit.NewButton("Send", kit.Primary, nil)
	send.OnTapped = func() {
		id, text := p.id, area.Text
		if !p.Transcript.Following() {
			p.Transcript.Hold()
		}
		send.Disable()
		// The dialog stays if that fails, and with it what was typed.
		p.options.Pump.Do(func() error { _, err := p.options.Controller.Edit(id, m.ID, text); return err }, func(err error) {
			if send.Enable(); err == nil {
				modal.Close()
				return
			}
			problem.SetText(err.Error())
			modal.Fit()
		})
	}
	modal = kit.NewModal(p.options.Canvas, 620, kit.Column(12, kit.NewLabel("Edit the prompt", kit.Heading()), area, problem,
		kit.Buttons(kit.NewShrinkingLabel("The earlier version and its answers are kept.", kit.Small()),
			kit.NewButton("Cancel", kit.Outlined, func() { modal.Close() }), send)))
	modal.OnClosed = p.Focus
	modal.Open()
	p.options.Canvas.Focus(area)
	area.TypedKey(&fyne.KeyEvent{Name: fyne.KeyPageDown})
}

// last is the newest stored message of a role, or nil.
func (p *Pane) last(role agent.Role) *agent.Message {
	for _, e := range slices.Backward(p.view.Messages) {
		if e.Role == role {
			return &e.Message
		}
	}
	return nil
}

// continueWith offers to copy the conversation to another agent.
func (p *Pane) continueWith() {
	id := p.id
	items := []kit.MenuItem{{Label: "Continue a copy with"}}
	for _, name := range p.agentNames() {
		items = append(items, kit.MenuItem{Label: name, Do: func() {
			p.openNew(func() (string, error) { return p.options.Controller.ContinueWith(id, name) }, func(fresh string) {
				p.takeAlong(func() { p.options.Open(fresh) })
			})
		}})
	}
	p.showMenu(p.more, append(items, kit.MenuItem{Label: "Add agent…", Do: p.options.AddAgent}))
}

func (p *Pane) openNew(create func() (id string, err error), open func(id string)) {
	var id string
	p.options.Pump.Do(func() (err error) {
		id, err = create()
		return err
	}, func(err error) {
		if p.options.Report(err); err == nil {
			open(id)
		}
	})
}

// ShowHit goes to what a search has found in the conversation that was just opened.
func (p *Pane) ShowHit(hit storage.Hit) {
	if hit.Message == "" {
		return
	}
	c := p.options.Controller
	p.options.Pump.Do(func() error { return c.Show(hit.Conversation, hit.Message) }, func(err error) {
		if p.options.Report(err); err == nil && p.id == hit.Conversation {
			p.Update(c.Overview())
			p.Transcript.ShowMatch(hit.Message, hit.Before, hit.Match, hit.After)
		}
	})
}
