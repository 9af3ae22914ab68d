package control

import (
	"cmp"
	"slices"
	"sync"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

// A thread is one conversation in memory. The store has the truth; a thread is what was last
// read from it, and the run that is live.
type thread struct {
	id string
	// op is held while the conversation is read from or written to the store. It comes before c.mu.
	op sync.Mutex
	// opening is held while line is replaced. It comes before c.mu too.
	opening sync.Mutex

	conv      storage.Conversation
	queued    []storage.Queued
	spent     agent.Usage
	abilities agent.Abilities
	orphaned  bool
	loaded    bool
	entries   []*storage.Entry // shared with views, so replaced and never changed
	older     bool

	live      *run
	status    string
	sending   []string // queued turns that are on their way to a run
	pending   []Job    // queued turns that this process starts when the conversation is free
	observers []*Observer
	line      *line // the open backend
	presence  agent.Presence
	stirred   bool // a Mirror has news to absorb
}

// thread finds or adds a thread. c.mu is held.
func (c *Controller) thread(id string) *thread {
	th := c.threads[id]
	if th == nil {
		th = &thread{id: id}
		c.threads[id] = th
	}
	return th
}

// with changes a conversation under its op lock, and then reconciles it with the store.
func (c *Controller) with(id string, change func(*thread) error) error {
	c.mu.Lock()
	th := c.thread(id)
	c.mu.Unlock()
	th.op.Lock()
	defer th.op.Unlock()
	defer wire.Signal(c.stale)
	if err := change(th); err != nil {
		return err
	}
	return c.reconcile(th)
}

func (c *Controller) sync(th *thread) error {
	th.op.Lock()
	defer th.op.Unlock()
	return c.reconcile(th)
}

// syncSoon has the thread reconciled in the background. c.mu is held.
func (c *Controller) syncSoon(th *thread) {
	c.unsettled[th] = true
	wire.Signal(c.stale)
}

// reconcile reads the conversation and does what its state calls for: it follows a run that
// another process owns, takes over one that nobody owns, or starts the next turn. It may be
// called at any time, with th.op held.
func (c *Controller) reconcile(th *thread) error {
	unfinished, err := c.reload(th)
	if err != nil || !c.needsOwner(th, unfinished) {
		return err
	}
	release, err := c.store.Lock(th.id)
	if err != nil {
		return c.pause(th, err)
	}
	if release == nil {
		return c.followOwner(th, unfinished)
	}
	// The last owner may have written more before it let go.
	if unfinished, err = c.reload(th); err != nil {
		release()
		return err
	}
	if unfinished != nil {
		err = c.takeOver(th, *unfinished, release)
	} else {
		c.report(c.absorb(th))
		err = c.beginNext(th, release)
	}
	return c.pause(th, err)
}

// pause leaves the queued turns to the user if err, which it returns, kept them from starting.
func (c *Controller) pause(th *thread, err error) error {
	if err != nil {
		c.mu.Lock()
		th.pending = nil
		c.mu.Unlock()
	}
	return err
}

func (c *Controller) needsOwner(th *thread, unfinished *storage.Run) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Err() != nil {
		return false
	}
	if r := th.live; r != nil && !r.lost {
		if slices.ContainsFunc(th.pending, func(j Job) bool { return j.Replace }) && !r.stopping {
			r.stopping = true
			c.spawn(func() { c.report(c.stop(r)) })
		}
		return false
	}
	return unfinished != nil || len(th.pending) > 0 || th.hasNews()
}

// reload brings the thread up to date with the store. th.op is held.
func (c *Controller) reload(th *thread) (unfinished *storage.Run, err error) {
	since := int64(storage.Newest)
	c.mu.Lock()
	if th.loaded {
		since = th.conv.Revision
	}
	held := len(th.entries)
	c.mu.Unlock()
	d, err := c.store.Since(th.id, since)
	reshaped := d.Conversation.Reshaped > since
	limit := max(held+len(d.Changed), messagePage)
	if err == nil && reshaped {
		d.Changed, err = c.store.Page(th.id, storage.Newest, limit)
	}
	if err != nil {
		return nil, err
	}

	c.mu.Lock()
	th.conv, th.queued, th.spent = d.Conversation, d.Queued, d.Spent
	switch {
	case th.loaded && reshaped:
		th.entries, th.older = pointers(d.Changed), len(d.Changed) == limit
	case th.loaded && len(d.Changed) > 0:
		th.merge(d.Changed)
	}
	if r := th.live; r != nil && (d.Unfinished == nil || d.Unfinished.ID != r.ID) {
		c.retire(r)
	}
	th.pending = slices.DeleteFunc(th.pending, func(j Job) bool { return !th.mayStart(j) })
	c.mu.Unlock()
	c.wake()
	return d.Unfinished, c.dismissObservers(th, d.Unfinished)
}

// retire lets go of a live run that the store has as finished. c.mu is held.
func (c *Controller) retire(r *run) {
	th := r.thread
	if !r.own() && !r.ended && !r.lost && len(th.observers) > 0 {
		return // its last events are still on their way to the observers
	}
	if r.ended && (r.own() || r.hasText) {
		th.dismiss(r.fold.Message(), true)
	}
	r.expire(nil)
	r.unfollow()
	th.live, th.status = nil, ""
}

func (th *thread) isQueued(id string) bool {
	return slices.ContainsFunc(th.queued, func(q storage.Queued) bool { return q.ID == id })
}

func (th *thread) mayStart(j Job) bool {
	return slices.ContainsFunc(th.queued, func(q storage.Queued) bool { return q.ID == j.Run && (j.Insist || !q.Held) })
}

// isDue reports whether this process means to start a queued turn.
func (th *thread) isDue(id string) bool {
	return slices.Contains(th.sending, id) || slices.ContainsFunc(th.pending, func(j Job) bool { return j.Run == id })
}

// merge puts written messages in their places among the loaded ones.
func (th *thread) merge(changed []storage.Entry) {
	entries := slices.Clone(th.entries)
	for _, e := range changed {
		i, found := slices.BinarySearchFunc(entries, e.Position, func(held *storage.Entry, position int64) int {
			return cmp.Compare(held.Position, position)
		})
		switch {
		case found && e.Shown:
			entries[i] = &e
		case found && entries[i].ID == e.ID:
			entries = slices.Delete(entries, i, i+1)
		case e.Shown && (!th.older || len(th.entries) > 0 && e.Position >= th.entries[0].Position):
			entries = slices.Insert(entries, i, &e)
		}
	}
	th.entries = entries
}
