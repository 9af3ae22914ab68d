package chat

import (
	"context"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/gui/login"
)

// This file has what starts an agent's program before a prompt does. Only the user's actions lead here.

// An inquiry is what the agent has been asked for the conversation on screen.
type inquiry struct {
	offer, sessions hostRequest
	found           []agent.Session
	failure         error  // of the question for sessions
	afterOffer      func() // nil once the user has turned to something else
	typed, warmed   bool   // the next prompt has had a keystroke, and the program has been started for it
	recorded        bool   // the folder has been recorded for it
}

// A hostRequest is a request to the host that is not repeated while it is under way.
type hostRequest struct {
	asked  bool
	cancel func() // nil unless it is under way
}

func (q *hostRequest) abandon() {
	if q.cancel != nil {
		q.cancel()
	}
}

func (q *inquiry) abandon() {
	q.offer.abandon()
	q.sessions.abandon()
	q.afterOffer = nil
}

// Consult has a program or a model service fill the start screen with its choices and its sessions.
func (p *Pane) Consult() {
	p.redraw()
	if !p.loaded || p.Begun() || !p.view.Program && !p.view.Abilities.Models {
		return
	}
	if p.view.Abilities.Offers && !p.inquiry.offer.asked && !p.inquiry.warmed {
		p.fetchOffer(nil)
	}
	if p.view.Abilities.Sessions && !p.inquiry.sessions.asked {
		p.listSessions()
	}
}

// fetchOffer calls then, if it is not nil, once the choices are there. Only then is a failure reported.
func (p *Pane) fetchOffer(then func()) {
	q := p.inquiry
	q.afterOffer = then
	if q.offer.cancel != nil {
		return
	}
	q.offer.asked = true
	q.offer.cancel = p.options.Pump.Ask(p.options.Controller, controller.FetchOffer{Conversation: p.id}, func(_ link.Nothing, err error) {
		q.offer.cancel = nil
		p.redraw()
		if q.afterOffer != nil && !p.failed(err) {
			q.afterOffer()
		}
	})
	p.redraw()
}

func (p *Pane) listSessions() {
	q, conv := p.inquiry, p.view.Conversation
	list := controller.ListSessions{Agent: conv.Agent, Folder: conv.Folder, New: true}
	q.sessions.asked = true
	q.sessions.cancel = p.options.Pump.Ask(p.options.Controller, list, func(found []agent.Session, err error) {
		q.sessions.cancel, q.found, q.failure = nil, found, err
		p.redraw()
	})
	p.redraw()
}

func (p *Pane) openSession(session agent.Session) {
	q := p.inquiry
	if q.sessions.cancel != nil {
		return
	}
	open := controller.OpenSession{Agent: p.view.Conversation.Agent, Session: session}
	q.sessions.cancel = p.options.Pump.Ask(p.options.Controller, open, func(id string, err error) {
		q.sessions.cancel = nil
		if q == p.inquiry && !p.Begun() && !p.failed(err) {
			p.TakeAlong(func() { p.options.Open(id) })
		}
		p.redraw()
	})
	p.Focus()
	p.redraw()
}

// warmUp starts the program at a prompt's first keystroke, so that the prompt waits only for the model.
func (p *Pane) warmUp() {
	p.recordAhead()
	q := p.inquiry
	if !q.typed || q.warmed || !p.showsItsOwn() || !p.view.Abilities.Warms || p.view.Checkout.Gone || p.running() {
		return
	}
	q.warmed = true
	q.offer.abandon() // the program makes its own, which knows the project
	// The prompt meets any failure again, and says what it is.
	p.options.Controller.Start(controller.Warm{Conversation: p.id}, func(link.Nothing, error) {})
}

func (p *Pane) logIn(agentName string) {
	login.Show(login.Options{Canvas: p.options.Canvas, Controller: p.options.Controller, Pump: p.options.Pump, Agent: agentName,
		Environ: p.options.Settings().Environ(), OpenLink: p.openLink, Closed: p.Focus})
}

// findPrograms looks on the PATH for agents that could be added. It starts no process.
func (p *Pane) findPrograms() {
	var found []agent.Profile
	protocols := p.options.Launcher.Protocols
	environ := append(p.options.Settings().Environ(), "SHELL=") // or else the login shell would be asked for its PATH
	p.options.Pump.Go(func(ctx context.Context) error {
		for _, protocol := range protocols {
			if protocol.Program && protocol.Find != nil {
				found = append(found, protocol.Find(ctx, environ)...)
			}
		}
		return nil
	}, func(error) {
		p.programs = &found
		p.redraw()
	})
}
