package chat

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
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
		p.do(func() error { _, err := p.options.Controller.FollowRun(id, run); return err })
	})
}

func (p *Pane) joinChat() {
	id := p.id
	p.prompt("The id of a chat on the server", "Join", func(chat string) {
		p.options.Pump.Do(func() error { return p.options.Controller.Join(id, chat) }, func(err error) {
			if p.options.Report(err); err == nil {
				p.loadHistory(id)
			}
		})
	})
}

func (p *Pane) loadHistory(id string) {
	var added int
	p.options.Pump.Go(func(ctx context.Context) (err error) {
		added, err = p.options.Controller.FetchHistory(ctx, id)
		return err
	}, func(err error) {
		if p.options.Report(err); err == nil {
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
		p.do(func() error { return c.LoadOlder(id) })
	case p.view.Conversation.Place.Before != "":
		p.options.Pump.Go(func(ctx context.Context) error {
			if err := c.FetchOlder(ctx, id); err != nil {
				return err
			}
			return c.LoadAll(id)
		}, p.options.Report)
	}
}

func (p *Pane) refresh() {
	id := p.id
	p.options.Pump.Go(func(ctx context.Context) error { return p.options.Controller.Refresh(ctx, id) }, p.options.ReportOr("Up to date."))
}

func (p *Pane) resend(m *agent.Message) {
	id := p.id
	p.Transcript.ScrollToEnd()
	p.do(func() error { _, err := p.options.Controller.Resend(id, m.ID); return err })
}

// use presses a card's button, or opens its select.
func (p *Pane) use(origin string, control agent.Control) {
	id := p.id
	act := func(label, value string) {
		p.options.Pump.Go(func(ctx context.Context) error {
			return p.options.Controller.Act(ctx, id, agent.Action{Origin: origin, Control: control.ID, Value: value})
		}, p.options.ReportOr("Sent “"+turns.Gist(label)+"”."))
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
	c, conv := p.options.Controller, p.view.Conversation
	var (
		chats []agent.Chat
		next  string
	)
	p.options.Pump.Go(func(ctx context.Context) (err error) {
		chats, next, err = c.Chats(ctx, conv.ID, page)
		return err
	}, func(err error) {
		if p.options.Report(err); err != nil {
			return
		}
		items := []kit.MenuItem{{Label: fmt.Sprintf("On the server: %d", len(chats))}}
		for _, chat := range chats {
			item := kit.MenuItem{Label: turns.Gist(chat.Title), Hint: chat.Updated.Local().Format("2 Jan"), Chosen: chat.Handle == conv.Handle,
				Do: func() { p.openNew(func() (string, error) { return c.OpenChat(conv.Agent, chat) }, p.options.Open) }}
			if chat.Resolved {
				item.Hint = "resolved · " + item.Hint
			}
			items = append(items, item)
		}
		if next != "" {
			items = append(items, kit.MenuItem{Label: "Older…", Do: func() { p.listChats(next) }})
		}
		p.showMenu(p.more, items)
	})
}
