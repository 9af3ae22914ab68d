package host

import (
	"context"
	"errors"
	"slices"
	"sync"

	"agentdesk/agent"
)

// An exchange is one turn of a backend that can be steered. It spans a run for each prompt: where
// the agent takes up a steering prompt, the live run ends as done and that prompt's run goes on.
type exchange struct {
	conv    *conversation
	backend *openBackend
	steerer agent.Steerer
	cancel  context.CancelCauseFunc
	done    chan struct{} // closed when the backend's Run has returned err
	err     error

	mu  sync.Mutex
	run *run // that takes its events
}

// errHandedOver ends the context of a run whose exchange goes on in the next.
var errHandedOver = errors.New("the answer goes on after the next prompt")

// runSteerable is Backend.Run for a Steerer. It releases b.
func (r *run) runSteerable(b *openBackend, steerer agent.Steerer, asked agent.Turn) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	x := &exchange{conv: r.conv, backend: b, steerer: steerer, cancel: cancel, done: make(chan struct{}), run: r}
	r.host.workers.Go(func() {
		defer close(x.done)
		defer b.release()
		defer cancel(nil)
		x.err = b.Run(ctx, asked, func(e agent.Event) { x.current().emit(e) })
	})
	return x.runUntilHandOver(r)
}

func (x *exchange) current() *run {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.run
}

// runUntilHandOver is the work of one of the exchange's runs. That of a prompt which the agent did not take up
// before its turn ended has no answer.
func (x *exchange) runUntilHandOver(r *run) error {
	r.mu.Lock()
	r.exchange = x
	r.mu.Unlock()
	select {
	case <-x.done:
	case <-r.ctx.Done():
		if errors.Is(context.Cause(r.ctx), errHandedOver) {
			return nil
		}
		x.cancel(context.Cause(r.ctx))
		<-x.done
	}
	switch {
	case x.current() == r:
		return x.err
	case x.err != nil:
		return agent.Failf(agent.Cut, "The turn ended before the agent had taken up this prompt.")
	}
	return nil
}

// handOver ends the live run, and returns once the run of a steering prompt has taken its place.
// The backend waits meanwhile, so no event falls between the two.
func (x *exchange) handOver(t *turn) {
	c, r := x.conv, x.current()
	c.mu.Lock()
	r.mu.Lock()
	due, model := !r.ended && slices.Contains(c.turns, t), r.model
	if due {
		c.turns = slices.Insert(slices.DeleteFunc(c.turns, t.is), 0, t)
		r.turnOver = true
		r.cancel(errHandedOver)
		r.end(agent.Done, nil)
	}
	r.mu.Unlock()
	c.mu.Unlock()
	if !due {
		return
	}
	next := c.awaitRun(t)
	if next == nil {
		x.cancel(errors.New("the steering prompt was stopped, or could not be stored"))
		return
	}
	next.setModel(model)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.run = next
}

// awaitRun returns a turn's run once it is live, or nil if it never will be.
func (c *conversation) awaitRun(t *turn) *run {
	for {
		c.mu.Lock()
		live, scheduled, moved := c.live, slices.Contains(c.turns, t), c.moved
		c.mu.Unlock()
		if live != nil && live.ID == t.id {
			return live
		}
		if !scheduled {
			return nil
		}
		select {
		case <-moved:
		case <-c.host.ctx.Done():
			return nil
		}
	}
}

// hurry puts a scheduled turn first. It steers the live run with it, or else stops that run.
func (c *conversation) hurry(id string, patient bool) {
	c.mu.Lock()
	i := c.findTurn(id)
	if i < 0 || c.turns[i].sentNow {
		c.mu.Unlock()
		return
	}
	t, r := c.turns[i], c.live
	c.turns = slices.Delete(c.turns, i, i+1)
	behind := slices.IndexFunc(c.turns, func(other *turn) bool { return !other.sentNow })
	if behind < 0 {
		behind = len(c.turns)
	}
	c.turns = slices.Insert(c.turns, behind, t)
	t.sentNow, t.insist, t.patient, t.steering = true, true, patient, r != nil
	c.mu.Unlock()
	if r != nil {
		c.host.spawn(func() { c.steer(r, t) })
	}
}

func (c *conversation) steer(r *run, t *turn) {
	r.mu.Lock()
	x, over := r.exchange, r.turnOver
	r.mu.Unlock()
	left := x != nil && x.send(t)
	c.mu.Lock()
	t.steering = false
	if left {
		t.joins = x
		c.announce()
	} else if !over && !t.patient && !r.unprompted && slices.Contains(c.turns, t) { // an unprompted run gives way by itself
		r.stop()
	}
	c.mu.Unlock()
	c.advance()
}

// send gives the agent a stored prompt, and reports whether that may have left.
func (x *exchange) send(t *turn) (left bool) {
	c, store := x.conv, x.conv.host.store
	stored, err := store.Since(c.id, agent.Newest)
	i := slices.IndexFunc(stored.Queued, func(q agent.Queued) bool { return q.ID == t.id && q.Again == "" && q.Remote == "" })
	if err != nil || i < 0 {
		return false
	}
	asked := agent.Turn{RunID: t.id, Prompt: stored.Queued[i].Prompt, Files: stored.Queued[i].Files}
	if asked, err = x.backend.prepare(c.host.ctx, asked, stored.Conversation); err != nil {
		return false // its own run will say why
	}
	return x.steerer.Steer(c.host.ctx, asked, func() { x.handOver(t) })
}

// hasLeft reports whether a queued prompt is with the agent already.
func (c *conversation) hasLeft(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.findTurn(id)
	return i >= 0 && (c.turns[i].joins != nil || c.turns[i].steering)
}
