package control

import (
	"context"
	"slices"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// following is set for a run of another process.
type following struct {
	feed    *feed
	hasText bool // the feed carries the answer, and not only its status
	lost    bool // there is no link to the owner
	// mirrors takes the owner's waiting requests out of our queue again, by key.
	mirrors map[string]context.CancelCauseFunc
}

// A feed is one subscription to the owner. Events of an earlier one are ignored.
type feed struct{ stop func() }

func (r *run) unfollow() {
	if r.feed != nil {
		r.feed.stop()
		r.feed = nil
	}
}

// followOwner shows a run that another process holds the lock for. Where that process cannot be
// reached, the run is read from the store at each beat. th.op is held.
func (c *Controller) followOwner(th *thread, stored *storage.Run) error {
	c.mu.Lock()
	failedBefore, read := th.live != nil, c.isRead(th)
	if stored == nil { // the owner is between the lock and the store
		c.unsettled[th] = true
	}
	c.mu.Unlock()
	if stored == nil {
		return nil
	}
	reachable := c.opts.Peers != nil && stored.Owner != ""
	answer := stored.Blank()
	if read && (failedBefore || !reachable) {
		var err error
		if answer, _, err = c.store.Answer(stored.ID); err != nil {
			return err
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Err() != nil {
		return nil
	}
	r := th.newRun(*stored, answer)
	r.mirrors = map[string]context.CancelCauseFunc{}
	if len(answer.Parts) > 0 {
		c.restate(r)
	}
	if r.lost = !reachable; r.lost {
		c.unsettled[th] = true
	} else {
		c.follow(r)
	}
	c.wake()
	return nil
}

// follow subscribes to a run, with its text only if someone reads it. c.mu is held.
func (c *Controller) follow(r *run) {
	r.unfollow()
	f := &feed{}
	r.feed, r.hasText = f, c.isRead(r.thread)
	f.stop = c.opts.Peers.Follow(r.Owner, r.ID, r.hasText, func(e agent.Event) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if r.feed == f {
			c.receive(r, e)
		}
	}, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if r.feed == f && !r.ended {
			r.lost = true
			r.expire(nil)
			c.unsettled[r.thread] = true
		}
	})
}

// receive takes an event from a run's owner. c.mu is held.
func (c *Controller) receive(r *run, e agent.Event) {
	switch e.Kind {
	case agent.End:
		r.ended = true
		_ = r.fold.Apply(e) // an end has no size
		c.syncSoon(r.thread)
		return
	case agent.Request:
		c.mirror(r, *e.Request)
	case agent.Restate:
		waiting := undecided(e.Parts)
		for key, remove := range r.mirrors {
			if !slices.ContainsFunc(waiting, func(w approvals.Record) bool { return w.Key == key }) {
				remove(nil)
				delete(r.mirrors, key)
			}
		}
		for _, record := range waiting {
			c.mirror(r, record)
		}
	}
	_ = c.apply(r, e) // the owner has checked the size
}

// mirror keeps our queue in step with one of the owner's requests. c.mu is held.
func (c *Controller) mirror(r *run, record approvals.Record) {
	remove, known := r.mirrors[record.Key]
	switch {
	case record.Decision != nil && known:
		remove(nil)
		delete(r.mirrors, record.Key)
	case record.Decision == nil && !known:
		ctx, remove := context.WithCancelCause(r.asking)
		r.mirrors[record.Key] = remove
		c.queue.Post(ctx, approvals.Ticket{Key: record.Key, Conversation: r.Conversation, Agent: r.Agent, Arrived: record.Asked, Request: record.Request})
	}
}
