package control

import (
	"cmp"
	"errors"
	"slices"

	"agentdesk/agent"
	"agentdesk/storage"
)

const (
	messagePage = 40
	keptOpen    = 8 // conversations whose messages stay in memory
)

// A View is a snapshot of one conversation. What it points to never changes.
type View struct {
	Conversation storage.Conversation
	Abilities    agent.Abilities
	Orphaned     bool // its agent is neither saved nor an address, as after an import
	// Messages are the loaded ones, oldest first: none before Load. Older says that there are more.
	Messages []*storage.Entry
	Older    bool
	// Live is the answer that is being written, if any. It has no parts at first.
	Live *agent.Message
	// Sending are prompts about to start a run. Queued wait for Live to end or, without it,
	// for SendQueued.
	Sending, Queued []storage.Queued
	Status          string // a passing note, such as "Reconnecting…"
	Typing          string // what the agent says that it is doing, while it does
	Spent           agent.Usage
}

// View returns a conversation as it is now. The text of a run in another process arrives
// only while the conversation is watched.
func (c *Controller) View(id string) View {
	c.mu.Lock()
	defer c.mu.Unlock()
	th := c.threads[id]
	if th == nil {
		return View{}
	}
	v := View{Conversation: th.conv, Abilities: th.abilities, Orphaned: th.orphaned, Messages: th.entries, Older: th.older, Spent: th.spent,
		Status: cmp.Or(th.status, th.presence.Note), Typing: th.presence.Typing}
	if th.live != nil && !th.holds(th.live.ID) {
		v.Live = new(th.live.fold.Message())
	}
	for _, q := range th.queued {
		if th.isDue(q.ID) && (v.Live == nil || v.Live.State != agent.Running || th.abilities.Replace) {
			v.Sending = append(v.Sending, q)
		} else {
			v.Queued = append(v.Queued, q)
		}
	}
	return v
}

// holds reports whether the stored form of an answer is loaded already.
func (th *thread) holds(answer string) bool {
	return len(th.entries) > 0 && th.entries[len(th.entries)-1].ID == answer
}

// Watch says which conversations are on or near the screen. Only their text wakes Changed.
func (c *Controller) Watch(ids ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.watched
	c.watched = make(map[string]bool, len(ids))
	for _, id := range ids {
		if c.watched[id] = true; !before[id] {
			c.attend(c.thread(id))
		}
	}
	for id := range before {
		if !c.watched[id] {
			c.attend(c.thread(id))
		}
	}
}

// attend acts on a change in who reads a thread. c.mu is held.
func (c *Controller) attend(th *thread) {
	switch r := th.live; {
	case r == nil:
		c.syncSoon(th)
	case !r.own() && !r.lost && !r.ended && r.hasText != c.isRead(th):
		c.follow(r)
	}
}

func (c *Controller) isRead(th *thread) bool { return c.watched[th.id] || len(th.observers) > 0 }

// Load brings a conversation's newest messages into its View. One that mirrors a server's is kept
// up to date from then on.
func (c *Controller) Load(id string) error {
	return c.with(id, func(th *thread) error {
		// What is written between these two reads is read again by the next reload.
		if _, err := c.reload(th); err != nil {
			return err
		}
		c.mu.Lock()
		loaded, name := th.loaded, th.conv.Agent
		c.mu.Unlock()
		abilities := c.abilitiesOf(name)
		_, _, unknown := c.lookUp(name)
		if !loaded {
			if err := c.loadPage(th, messagePage); err != nil {
				return err
			}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		th.abilities, th.orphaned = abilities, errors.Is(unknown, agent.ErrUnknownAgent)
		c.keepOpen(th)
		if abilities.Mirror {
			c.spawn(func() { c.listen(th) })
		}
		return nil
	})
}

// LoadOlder adds a page of older messages to the View of a loaded conversation.
func (c *Controller) LoadOlder(id string) error {
	return c.with(id, func(th *thread) error { return c.loadPage(th, messagePage) })
}

// LoadAll adds all older messages to the View of a loaded conversation.
func (c *Controller) LoadAll(id string) error {
	return c.with(id, func(th *thread) error { return c.loadPage(th, -1) })
}

func (c *Controller) loadPage(th *thread, limit int) error {
	c.mu.Lock()
	held := th.entries
	c.mu.Unlock()
	before := int64(storage.Newest)
	if len(held) > 0 {
		before = held[0].Position
	}
	page, err := c.store.Page(th.id, before, limit)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	th.entries, th.older, th.loaded = append(pointers(page), held...), len(page) == limit, true
	return nil
}

func pointers(page []storage.Entry) []*storage.Entry {
	entries := make([]*storage.Entry, len(page))
	for i := range page {
		entries[i] = &page[i]
	}
	return entries
}

// keepOpen makes th the most recent of the open threads, and unloads the least recent. c.mu is held.
func (c *Controller) keepOpen(th *thread) {
	c.opened = append(slices.DeleteFunc(c.opened, func(open *thread) bool { return open == th }), th)
	if len(c.opened) > keptOpen {
		oldest := c.opened[0]
		oldest.entries, oldest.older, oldest.loaded = nil, false, false
		c.opened = c.opened[1:]
	}
}

// trim unloads old messages, for a reader who is at the end. c.mu is held.
func (th *thread) trim() {
	if extra := len(th.entries) - 2*messagePage; extra > 0 {
		th.entries, th.older = slices.Clone(th.entries[extra:]), true
	}
}
