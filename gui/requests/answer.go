package requests

import (
	"errors"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
)

func (d *dialog) complain(problem string) {
	d.problem.SetText(problem)
	d.fit()
}

func (d *dialog) answer(decision approvals.Decision) {
	d.settle(controller.Answer{Decision: decision})
}

// settle gives an answer. The dialog stays until it is known to have
// counted, so that a failure loses nothing that the user entered.
func (d *dialog) settle(answer controller.Answer) {
	d.answered = true
	answer.Conversation, answer.Key = d.Conversation, d.Key
	d.p.opts.Pump.Send(d.p.opts.Controller, answer, func(err error) {
		switch {
		case errors.Is(err, approvals.ErrLate):
			d.close()
			d.p.opts.Notify(tooLate)
		case err == nil:
			d.close()
		case d.isOpen():
			d.answered = false
			d.complain("The answer did not go through: " + err.Error())
		default:
			d.answered = false
			d.p.opts.Notify("The answer did not go through in full: " + err.Error())
		}
		d.p.step()
	})
}

// denial gives the field for what the agent should do instead, and the button that denies with its words.
func (d *dialog) denial(settle func(controller.Answer)) (field *kit.Area, button *kit.Button) {
	field = kit.NewTextArea("Or tell the agent what to do instead", 1)
	button = d.button("Deny", kit.Outlined, func() { settle(denying(field)) })
	field.MaxRows, field.OnResized = 4, d.fit
	field.OnKey = func(key *fyne.KeyEvent) bool {
		enter := kit.IsEnter(key.Name)
		if enter && strings.TrimSpace(field.Text()) != "" {
			button.Tapped(nil)
		}
		return enter
	}
	return field, button
}

func denying(instead *kit.Area) controller.Answer {
	return controller.Answer{Decision: approvals.Decision{Reason: strings.TrimSpace(instead.Text())}, Run: agent.NewID()}
}
