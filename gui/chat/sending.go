package chat

import (
	"agentdesk/agent/controller"
	"agentdesk/gui/composer"
)

func (p *Pane) composerState() composer.State {
	conv, can := p.view.Conversation, p.view.Abilities
	state := composer.State{Placeholder: "Message " + conv.Agent, Roomy: p.starting, Running: p.running(), Queues: p.running() && !can.Replace,
		Context: conv.Offer.Context, Tools: p.withServersTool(p.tools())}
	if p.starting && conv.Folder != "" {
		state.Placeholder = "Ask anything. @ mentions a file, and / starts a command."
	}
	if state.Queues {
		state.Placeholder = "Queue a prompt, or send it now with " + sendNowKeys()[0].String()
	}
	return state
}

// typed takes in a change that the user has made to the prompt.
func (p *Pane) typed() {
	p.shield.Hide()
	p.sendOnceRead = false
	p.Drafts.Changed()
	p.assist.mentions.changed()
	p.inquiry.typed, p.inquiry.afterOffer = true, nil
	p.warmUp()
}

func (p *Pane) send(now bool) {
	if p.shield.Visible() { // a second Enter, or a held one, that was meant for the request
		p.shield.raise(p.options.Pump)
		return
	}
	p.sendOnceRead, p.sendsNow = p.reading() || p.id == "", now
	if p.sendOnceRead || p.assist.mentions.holdsBack(func() { p.send(now) }) {
		return
	}
	if p.runCommand() || p.failed(p.checkAttachments()) {
		return
	}
	if p.view.Orphaned && p.Begun() {
		p.continueWith()
		return
	}
	p.sent = true
	p.Transcript.ScrollToEnd()
	p.options.Controller.Trim(p.id)
	p.inquiry.abandon()
	p.inquiry = &inquiry{}
	files, putBack := p.takeAttachments()
	p.assist.remember(p.composer.Text())
	p.Drafts.Send(files, now, putBack)
	p.forgetFiles()
	p.Focus()
}

func (p *Pane) startTour() {
	if p.composer.Empty() {
		p.composer.SetText("Show me around")
	}
	p.send(false)
}

// Stop ends the conversation's run, and its speech.
func (p *Pane) Stop() {
	p.voice.interrupt()
	p.do(controller.Stop{Conversation: p.id})
	p.Focus()
}
