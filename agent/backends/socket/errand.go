package socket

import (
	"context"
	"slices"
	"time"

	"agentdesk/agent"
)

// An errand is something that a caller waits for: a run, a one-off prompt or a history.
// Its methods are called with the backend's lock held, until it finishes.
type errand interface {
	base() *task
	// opened sends what the errand needs on each new connection.
	opened()
	// receive reports whether f was for this errand.
	receive(f *received) bool
	// lost hears of a connection that ended or could not be made.
	lost(err error)
	// expired hears that the task's timer ran out.
	expired()
	// abandoned hears that the caller's context ended.
	abandoned()
}

// A task is what all errands share.
type task struct {
	*backend
	ctx      context.Context
	timer    *time.Timer
	outcome  chan error
	finished bool
}

func (b *backend) newTask(ctx context.Context) *task {
	t := &task{backend: b, ctx: ctx, timer: time.NewTimer(time.Hour), outcome: make(chan error, 1)}
	t.timer.Stop()
	return t
}

func (t *task) base() *task { return t }

// finish gives the caller the first outcome.
func (t *task) finish(err error) {
	if t.finished {
		return
	}
	t.finished = true
	t.errands = slices.DeleteFunc(t.errands, func(e errand) bool { return e.base() == t })
	t.showState()
	t.outcome <- err
}

// carry runs e to its outcome.
func (b *backend) carry(ctx context.Context, e errand) error {
	t := e.base()
	step := func(act func()) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !t.finished {
			act()
		}
	}
	step(func() { b.enlist(e) })
	for {
		select {
		case err := <-t.outcome:
			return err
		case <-t.timer.C:
			step(e.expired)
		case <-b.watchChanged:
			b.switchTopics()
		case <-b.ctx.Done():
			step(func() { t.finish(agent.Failf(agent.Cut, "The conversation was closed.")) })
		case <-ctx.Done():
			step(func() {
				e.abandoned()
				t.finish(context.Cause(ctx))
			})
		}
	}
}

func (b *backend) enlist(e errand) {
	if e.base().ctx.Err() != nil {
		return
	}
	b.errands = append(b.errands, e)
	if b.conn != nil {
		e.opened()
		return
	}
	b.connect()
	b.showState()
}
