package chat

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/access"
	"agentdesk/gui/commands"
	"agentdesk/gui/kit"
)

// holdPlace is for a change of the versions that show. A reader who is not at the end stays where they are.
func (p *Pane) holdPlace() {
	if !p.Transcript.Following() {
		p.Transcript.Hold()
	}
}

func (p *Pane) regenerate(m *agent.Message) {
	p.holdPlace()
	p.do(controller.Regenerate{Conversation: p.id, Run: agent.NewID(), Message: m.ID})
}

func (p *Pane) showVersion(version string) {
	p.Transcript.Hold()
	id := p.id
	p.options.Pump.Go(func(ctx context.Context) error { return p.options.Controller.Show(ctx, id, version) }, p.options.Report)
}

func (p *Pane) edit(m *agent.Message) {
	var modal *kit.Modal
	area, problem := kit.NewTextArea("", 6), kit.NewText("", kit.Style{Tone: kit.Bad})
	area.SetText(m.Text())
	area.Annotate = access.Named("Prompt")
	sends := kit.NewText("", kit.Small())
	complain := func(reason string) {
		problem.SetText(reason)
		modal.Fit()
	}
	mentions := &mentionList{pane: p, text: area.Text, warn: complain, show: func(line string) {
		if line != sends.Text {
			sends.SetText(line)
			modal.Fit()
		}
	}}
	area.OnChanged = mentions.changed
	send := kit.NewButton("Send", kit.Primary, nil)
	send.OnTapped = func() {
		if !modal.IsOpen() || mentions.holdsBack(send.OnTapped) {
			return
		}
		edit := controller.Edit{Conversation: p.id, Run: agent.NewID(), Message: m.ID, Prompt: area.Text()}
		p.holdPlace()
		send.Disable()
		// The dialog stays if that fails, and with it what was typed.
		p.options.Pump.Send(p.options.Controller, edit, func(err error) {
			send.Enable()
			if err == nil {
				modal.Close()
				return
			}
			complain(err.Error())
		})
	}
	area.OnShortcut = func(s fyne.Shortcut) bool {
		if paste, ok := s.(*fyne.ShortcutPaste); ok {
			mentions.pasted(paste.Clipboard.Content())
		}
		isSend := commands.IsSend(s)
		if isSend {
			send.Tapped(nil)
		}
		return isSend
	}
	modal = kit.NewModal(p.options.Canvas, 620, kit.FlexColumn(12, area, kit.NewLabel("Edit the prompt", kit.Heading()), area, sends, problem,
		kit.Buttons(kit.NewShrinkingLabel("The earlier version and its answers are kept.", kit.Small()),
			kit.NewButton("Cancel", kit.Outlined, func() { modal.Close() }), send)))
	modal.OnClosed = p.Focus
	modal.Open()
	mentions.update()
	p.options.Canvas.Focus(area)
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
			fresh := controller.ContinueWith{Conversation: agent.NewID(), From: id, Agent: name}
			p.options.Pump.Send(p.options.Controller, fresh, func(err error) {
				if !p.failed(err) {
					p.TakeAlong(func() { p.options.Open(fresh.Conversation) })
				}
			})
		}})
	}
	p.showMenu(p.more, append(items, kit.MenuItem{Label: "Add agent…", Do: p.options.AddAgent}))
}

// ShowHit goes to what a search has found in the conversation that was just opened.
func (p *Pane) ShowHit(hit agent.Hit) {
	if hit.Message == "" {
		return
	}
	c := p.options.Controller
	p.options.Pump.Go(func(ctx context.Context) error { return c.Show(ctx, hit.Conversation, hit.Message) }, func(err error) {
		if !p.failed(err) && p.id == hit.Conversation {
			p.redraw()
			p.Transcript.ShowMatch(hit.Message, hit.Before, hit.Match, hit.After)
		}
	})
}
