package host

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

// recoverRuns takes up the runs that an earlier host left unfinished. One that its protocol can
// resume waits for a face, which has the secrets for that. Any other ends as interrupted. No prompt
// is sent again.
func (h *Host) recoverRuns() error {
	unfinished, err := h.store.Runs(0)
	if err != nil {
		return err
	}
	var interrupted []*run
	for _, stored := range unfinished {
		r := newRun(h.conversation(stored.Conversation), stored)
		if err := r.replay(); err != nil {
			return err
		}
		r.suspended = stored.Resumable
		r.expireRequests()
		work := r.resume
		if !stored.Resumable {
			interrupted = append(interrupted, r)
			work = func() error { return agent.Failf(agent.Cut, "The process that ran this answer ended before it did.") }
		}
		r.conv.mu.Lock()
		r.start(work)
		r.conv.mu.Unlock()
	}
	// The first face should find them ended, unless the store cannot be written.
	waiting, cancel := context.WithTimeout(h.ctx, retryInterval)
	defer cancel()
	for _, r := range interrupted {
		select {
		case <-r.over:
		case <-waiting.Done():
		}
	}
	return nil
}

// replay folds in what an earlier host has stored of the run, and works out when its work ended.
func (r *run) replay() (err error) {
	// An agent's writes may land a little after its last stored event, and those of a command later still.
	const afterEvent, afterCommand = time.Second, 5 * time.Second
	last := r.Started
	r.offset, err = r.host.store.Replay(r.ID, func(e agent.Event) error {
		// These may be from another host that took up the run.
		expiry := e.Request != nil && e.Request.Decision != nil && e.Request.Decision.By == approvals.ByExpiry
		if !e.At.IsZero() && e.Kind != agent.End && !expiry {
			last = e.At
		}
		return r.fold.Apply(e)
	})
	r.cutAt = last.Add(afterEvent)
	for _, p := range r.fold.Message().Parts {
		if call := p.Tool; call != nil && call.Kind == agent.CommandCall && call.Progress != agent.Completed && call.Progress != agent.Errored {
			r.cutAt = last.Add(afterCommand)
		}
	}
	return err
}

// expireRequests settles the requests that died with the last host. One that the agent repeats comes back to life.
func (r *run) expireRequests() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.fold.Message().Parts {
		if p.Request != nil && p.Request.Decision == nil {
			record := *p.Request
			record.Decision = &approvals.Decision{By: approvals.ByExpiry, At: time.Now()}
			r.add(agent.Event{Kind: agent.Request, Request: &record})
		}
	}
}

// offerResume names a face that may be asked how to resume the run, if it is suspended.
func (r *run) offerResume(s *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.suspended && !slices.Contains(r.resumers, s) {
		r.resumers = append(r.resumers, s)
		wire.Signal(r.activity)
	}
}

// resume continues a run after its stored offset.
func (r *run) resume() error {
	t, err := r.awaitLaunch()
	if err != nil {
		return err
	}
	c, store := r.conv, r.host.store
	r.mu.Lock()
	r.setLaunch(*t.launch, t.endsWith())
	r.suspended, r.resumers = false, nil
	stored, offset := r.Run, r.offset
	r.mu.Unlock()
	r.setStatus("")
	r.host.announce(c.id)

	flushed := r.host.journal.flush()
	held, unread := store.Answer(stored)
	d, err := store.Since(c.id, agent.Newest)
	if err := errors.Join(flushed, unread, err); err != nil {
		return err
	}
	for _, q := range d.Queued { // these were to follow it
		if !q.Held {
			t.sender.prepare(c, c.schedule(t.sender, q, false))
		}
	}
	return r.drive(agent.Turn{RunID: stored.Remote, Policy: stored.Policy, Resume: true, After: offset, Held: held})
}

// awaitLaunch asks each face that has offered, until one can start the agent. A locked keyring or a
// slip in the settings must not cost a run that is still going.
func (r *run) awaitLaunch() (*turn, error) {
	const askAgain = 5 * time.Second
	for {
		r.mu.Lock()
		r.resumers = slices.DeleteFunc(r.resumers, func(s *session) bool { return s.ctx.Err() != nil })
		resumers := slices.Clone(r.resumers)
		r.mu.Unlock()

		var later <-chan time.Time
		for _, s := range slices.Backward(resumers) {
			_, launch, err := s.launch(r.ctx, r.conv.id)
			if err == nil && launch.Failure == nil {
				return &turn{sender: s, launch: &launch}, nil
			}
			if err == nil {
				r.setStatus("Cannot resume yet: " + launch.Failure.Text)
			}
			later = time.After(askAgain)
		}
		select {
		case <-r.ctx.Done():
			return nil, context.Cause(r.ctx)
		case <-r.activity:
		case <-later:
		}
	}
}
