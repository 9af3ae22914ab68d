package control

import (
	"context"
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// takeOver deals with an unfinished run whose owner is gone: it resumes the run if its protocol
// can, and otherwise marks it interrupted. The prompt is never sent again. th.op is held.
func (c *Controller) takeOver(th *thread, stored storage.Run, release func()) error {
	c.mu.Lock()
	wanted := c.opts.ResumeAll || c.isRead(th) || len(th.pending) > 0
	if r := th.live; r != nil && stored.Resumable && !wanted {
		c.retire(r)
	}
	c.mu.Unlock()
	if stored.Resumable && !wanted {
		release()
		return nil
	}

	answer, offset, err := c.store.Answer(stored.ID)
	switch {
	case err != nil:
		release()
		return err
	case stored.Resumable:
		err = c.store.SetOwner(stored, c.address())
		c.start(th, stored, answer, release, func(ctx context.Context, r *run) error { return c.resume(ctx, r, offset) })
		c.adoptQueued(th)
		return err
	}
	fold := agent.NewFold(answer)
	_ = fold.Apply(agent.Event{Kind: agent.End, At: time.Now(), State: agent.Interrupted, // an end has no size
		Failure: &agent.Failure{Cause: agent.Cut, Text: "The process that ran this answer ended before it did."}})
	err = c.store.Finish(stored, fold.Message())
	release()
	if err != nil {
		return err
	}
	wire.Signal(c.stale)
	return c.reconcile(th)
}

// adoptQueued has the turns that were to follow a resumed run do so. Only the window stays for them.
func (c *Controller) adoptQueued(th *thread) {
	c.mu.Lock()
	defer c.mu.Unlock()
	queued := slices.DeleteFunc(slices.Clone(th.queued), func(q storage.Queued) bool { return q.Held || th.isDue(q.ID) })
	if conv := th.conv; c.opts.ResumeAll && len(queued) > 0 {
		c.spawn(func() {
			launch := c.launchFor(conv)
			for _, q := range queued {
				c.reportUnlessDeleted(c.hand(Job{Conversation: conv.ID, Run: q.ID, Launch: launch}))
			}
		})
	}
}

// resume continues a run after its stored offset.
func (c *Controller) resume(ctx context.Context, r *run, offset int64) error {
	// Requests died with the last owner. One that the agent repeats comes back to life.
	c.mu.Lock()
	for _, record := range undecided(r.fold.Message().Parts) {
		record.Decision = &approvals.Decision{By: approvals.ByExpiry, At: time.Now()}
		c.emit(r, agent.Event{Kind: agent.Request, Request: &record})
	}
	held := r.fold.Message()
	r.reached = offset
	c.mu.Unlock()

	// A locked keyring or a slip in the settings must not cost a run that is still going.
	for {
		conv, err := c.store.Conversation(r.Conversation)
		if err != nil {
			return err
		}
		launch := c.launchFor(conv)
		if launch.Failure == nil {
			c.setStatus(r.thread, "")
			return c.drive(ctx, r, launch, agent.Turn{RunID: r.Remote, Policy: r.Policy, Resume: true, After: offset, Held: held})
		}
		c.setStatus(r.thread, "Cannot resume yet: "+launch.Failure.Text)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(25 * beat):
		}
	}
}

func undecided(parts []agent.Part) (records []approvals.Record) {
	for _, p := range parts {
		if p.Request != nil && p.Request.Decision == nil {
			records = append(records, *p.Request)
		}
	}
	return records
}
