package chat

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

// This file has what concerns a server that keeps the conversation.

func (p *Pane) prompt(title, action string, entered func(string)) {
	kit.Prompt(p.options.Canvas, title, "", action, entered).OnClosed = p.Focus
}

func (p *Pane) followRun() {
	id := p.id
	p.prompt("The id of a run on the server", "Follow", func(run string) {
		p.do(controller.FollowRemote{Conversation: id, Run: agent.NewID(), Remote: run})
	})
}

func (p *Pane) joinChat() {
	id := p.id
	p.prompt("The id of a chat on the server", "Join", func(chat string) {
		p.options.Pump.Send(p.options.Controller, controller.Join{Conversation: id, Chat: chat}, func(err error) {
			if !p.failed(err) {
				p.loadHistory(id)
			}
		})
	})
}

func (p *Pane) loadHistory(id string) {
	p.options.Pump.Ask(p.options.Controller, controller.FetchHistory{Conversation: id}, func(added int, err error) {
		if !p.failed(err) {
			p.options.Notify(fmt.Sprintf("History loaded. New messages: %d.", added))
		}
	})
}

// fewMessages may not fill the screen.
const fewMessages = 10

// loadOlder reads on in the store, and then at the server.
func (p *Pane) loadOlder() {
	c, id := p.options.Controller, p.id
	switch {
	case p.view.Older:
		p.options.Pump.Go(func(ctx context.Context) error { return c.LoadOlder(ctx, id) }, p.options.Report)
	case p.view.Conversation.Place.Before != "":
		p.options.Pump.Go(func(ctx context.Context) error {
			if err := c.Do(ctx, controller.Refresh{Conversation: id, Older: true}); err != nil {
				return err
			}
			return c.LoadAll(ctx, id)
		}, p.options.Report)
	}
}

func (p *Pane) refresh() {
	p.options.Pump.Send(p.options.Controller, controller.Refresh{Conversation: p.id}, p.options.ReportOr("Up to date."))
}

func (p *Pane) resend(m *agent.Message) {
	p.Transcript.ScrollToEnd()
	p.do(controller.Resend{Conversation: p.id, Run: agent.NewID(), Message: m.ID})
}

// use presses a card's button, or opens its select.
func (p *Pane) use(origin string, control agent.Control) {
	id := p.id
	act := func(label, value string) {
		action := agent.Action{Origin: origin, Control: control.ID, Value: value}
		p.options.Pump.Send(p.options.Controller, controller.Act{Conversation: id, Action: action}, p.options.ReportOr("Sent “"+turns.Gist(label)+"”."))
	}
	if len(control.Options) == 0 {
		act(control.Label, control.Value)
		return
	}
	items := []kit.MenuItem{{Label: turns.Gist(control.Label)}}
	for _, o := range control.Options {
		items = append(items, kit.MenuItem{Label: turns.Gist(o.Label), Chosen: o.ID == control.Value, Do: func() { act(o.Label, o.ID) }})
	}
	p.showMenuHere(items)
}

// showMenuHere opens a menu for something in the transcript.
func (p *Pane) showMenuHere(items []kit.MenuItem) {
	corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(p.Transcript)
	kit.ShowMenuAt(p.options.Canvas, corner.Add(p.Transcript.Activated()), items...).OnClosed = p.Focus
}

// listChats offers a page of the server's conversations.
func (p *Pane) listChats(page string) {
	conv := p.view.Conversation
	p.options.Pump.Ask(p.options.Controller, controller.ListChats{Conversation: conv.ID, Page: page}, func(found controller.Chats, err error) {
		if p.failed(err) {
			return
		}
		items := []kit.MenuItem{{Label: fmt.Sprintf("On the server: %d", len(found.Chats))}}
		for _, chat := range found.Chats {
			item := kit.MenuItem{Label: turns.Gist(chat.Title), Hint: chat.Updated.Local().Format("2 Jan"), Chosen: chat.Handle == conv.Handle,
				Do: func() { p.openChat(conv.Agent, chat) }}
			if chat.Resolved {
				item.Hint = "resolved · " + item.Hint
			}
			items = append(items, item)
		}
		if found.Next != "" {
			items = append(items, kit.MenuItem{Label: "Older…", Do: func() { p.listChats(found.Next) }})
		}
		p.showMenu(p.more, items)
	})
}

func (p *Pane) openChat(agentName string, chat agent.Chat) {
	p.options.Pump.Ask(p.options.Controller, controller.OpenChat{Agent: agentName, Chat: chat}, func(id string, err error) {
		if !p.failed(err) {
			p.options.Open(id)
		}
	})
}
