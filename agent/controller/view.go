package controller

import (
	"cmp"
	"context"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/link"
)

const (
	messagePage = 40
	largePage   = 500 // for loading all messages
)

// A View is a snapshot of one conversation. What it points to never changes.
type View struct {
	Conversation agent.Conversation
	Checkout     agent.Checkout
	EditRules    EditRules
	Changes      agent.Changes
	Abilities    agent.Abilities
	Program      bool // the agent is one, and works in the folder
	Orphaned     bool // as in Description
	// Messages are the loaded ones, oldest first. Older says that there are more.
	Messages []*agent.Entry
	Older    bool
	// Live is the answer that is being written, if any. It has no parts at first.
	Live            *agent.Message
	Sending, Queued []agent.Queued // as in State
	Status          string         // a passing note, such as "Reconnecting…"
	Typing          string         // what the agent says that it is doing, while it does
	Spent           agent.Usage
}

// A conversation is what the feed has said of one.
type conversation struct {
	state       State
	description Description
	entries     []*agent.Entry // shared with views, so replaced and never changed
	older       bool
	live        fold // of state.Running; nil until its first events
	status      string
}

// A fold is an agent.Fold, abridging or not.
type fold interface {
	Apply(agent.Event) error
	Message() agent.Message
}

// View returns a watched or loaded conversation as it is now.
func (c *Controller) View(id string) (v View) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.views.mu.Lock()
	defer c.views.mu.Unlock()
	conv := c.conversations[id]
	if conv == nil {
		return v
	}
	s := conv.state
	v = View{Conversation: s.Conversation, Abilities: conv.description.Abilities, Orphaned: conv.description.Orphaned,
		Checkout: s.Checkout, EditRules: s.EditRules, Changes: s.Changes, Program: conv.description.Folder != "",
		Messages: conv.entries, Older: conv.older, Sending: slices.Clip(s.Sending), Queued: s.Queued,
		Status: cmp.Or(conv.status, s.Presence.Note), Typing: s.Presence.Typing, Spent: s.Spent}
	switch {
	case conv.live != nil:
		v.Live = new(conv.live.Message())
	case s.Running != nil:
		v.Live = new(s.Running.Blank())
	}
	// A prompt shows from the moment when it is sent, however long the host takes.
	for _, p := range c.pending {
		if send, ok := p.request.(Send); ok && send.Conversation == id && !send.Hold && !conv.knows(send.Run) {
			v.Sending = append(v.Sending, agent.Queued{ID: send.Run, Prompt: send.Prompt})
		}
	}
	return v
}

func (conv *conversation) knows(run string) bool {
	s := conv.state
	return s.Running != nil && s.Running.ID == run || conv.endsWith(run) ||
		slices.ContainsFunc(slices.Concat(s.Sending, s.Queued), func(q agent.Queued) bool { return q.ID == run })
}

func (conv *conversation) hasEnded(run string) bool {
	if running := conv.state.Running; running != nil && running.ID == run {
		return conv.live != nil && conv.live.Message().State != agent.Running
	}
	return conv.endsWith(run)
}

func (conv *conversation) endsWith(message string) bool {
	return len(conv.entries) > 0 && conv.entries[len(conv.entries)-1].ID == message
}

func (conv *conversation) apply(c Change) {
	if c.Gone {
		*conv = conversation{}
	}
	if c.State != nil {
		if before, now := conv.state.Running, c.State.Running; before == nil || now == nil || before.ID != now.ID {
			conv.live, conv.status = nil, ""
		}
		conv.state = *c.State
	}
	if c.Description != nil {
		conv.description = *c.Description
	}
	if c.Cleared {
		conv.entries, conv.older = nil, false
	}
	if c.Page != nil && c.Page.Before == conv.first() { // or else other messages were loaded since it was asked for
		conv.prepend(*c.Page)
	}
	if len(c.Written) > 0 {
		conv.merge(c.Written)
	}
	if c.Live != nil && conv.state.Running != nil {
		conv.advance(*c.Live)
	}
}

// first is the position of the oldest loaded message.
func (conv *conversation) first() int64 {
	if len(conv.entries) == 0 {
		return agent.Newest
	}
	return conv.entries[0].Position
}

func (conv *conversation) prepend(page MessagePage) {
	entries := make([]*agent.Entry, len(page.Entries))
	for i := range page.Entries {
		entries[i] = &page.Entries[i]
	}
	conv.entries, conv.older = append(entries, conv.entries...), page.Older
}

// merge puts written messages in their places among the loaded ones.
func (conv *conversation) merge(written []agent.Entry) {
	entries := slices.Clone(conv.entries)
	for _, e := range written {
		i, found := slices.BinarySearchFunc(entries, e.Position, func(held *agent.Entry, position int64) int {
			return cmp.Compare(held.Position, position)
		})
		switch {
		case found && e.Shown:
			entries[i] = &e
		case found && entries[i].ID == e.ID:
			entries = slices.Delete(entries, i, i+1)
		case e.Shown && (!conv.older || e.Position >= conv.first()):
			entries = slices.Insert(entries, i, &e)
		}
	}
	conv.entries = entries
}

func (conv *conversation) advance(p Progress) {
	switch blank := conv.state.Running.Blank(); {
	case p.Fresh && p.Whole:
		conv.live, conv.status = agent.NewFold(blank), ""
	case p.Fresh:
		conv.live, conv.status = agent.NewAbridgingFold(blank), ""
	case conv.live == nil: // it is no longer watched
		return
	}
	for _, e := range p.Events {
		_ = conv.live.Apply(e) // Apply fails only on an oversized answer, which the host has refused
		if e.Kind == agent.Status {
			conv.status = e.Text
		}
	}
}

// Load brings a conversation's newest messages into its View, and keeps them up to date. For one that
// is loaded, it looks at its agent's settings again. It does not wait; done is called as by Start.
func (c *Controller) Load(id string, done func(error)) {
	c.watch(func() {
		c.kept = append(slices.DeleteFunc(c.kept, func(kept string) bool { return kept == id }), id)
		c.kept = c.kept[max(0, len(c.kept)-keptOpen):]
	})
	c.Start(Load{Conversation: id, Before: agent.Newest, Limit: messagePage}, func(_ link.Nothing, err error) { done(err) })
}

// LoadOlder adds a page of older messages to the View of a loaded conversation.
func (c *Controller) LoadOlder(ctx context.Context, id string) error {
	return c.loadBefore(ctx, c.View(id), messagePage)
}

// LoadAll adds all older messages.
func (c *Controller) LoadAll(ctx context.Context, id string) (err error) {
	for v := c.View(id); v.Older && err == nil; v = c.View(id) {
		err = c.loadBefore(ctx, v, largePage)
	}
	return err
}

// Show brings a message into the View of a loaded conversation: it switches to the message's
// version if need be, and loads back to it.
func (c *Controller) Show(ctx context.Context, id, message string) error {
	position, err := c.Get(ctx, ShowVersion{Conversation: id, Message: message})
	for v := c.View(id); v.Older && err == nil && (len(v.Messages) == 0 || v.Messages[0].Position > position); v = c.View(id) {
		missing := messagePage / 4 // a little of what led to it
		if len(v.Messages) > 0 {
			missing += int(v.Messages[0].Position - position)
		}
		err = c.loadBefore(ctx, v, min(missing, largePage))
	}
	return err
}

func (c *Controller) loadBefore(ctx context.Context, v View, limit int) error {
	load := Load{Conversation: v.Conversation.ID, Before: agent.Newest, Limit: limit}
	if len(v.Messages) > 0 {
		load.Before = v.Messages[0].Position
	}
	return c.Do(ctx, load)
}

// Trim unloads a conversation's old messages, for a reader who is at its end.
func (v *views) Trim(id string) {
	v.edit(func() {
		if conv := v.conversations[id]; conv != nil && len(conv.entries) > 2*messagePage {
			conv.entries, conv.older = slices.Clone(conv.entries[len(conv.entries)-2*messagePage:]), true
		}
	})
}
