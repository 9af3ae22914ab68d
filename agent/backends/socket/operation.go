package socket

import (
	"context"
	"slices"
	"time"

	"agentdesk/agent"
)

// An operation is something that a caller waits for: a run, a one-off prompt or a history.
// Its methods are called with the backend's lock held, until it finishes.
type operation interface {
	base() *task
	// opened sends what the operation needs on each new connection.
	opened()
	// receive reports whether f was for this operation.
	receive(f *received) bool
	// lost hears of a connection that ended or could not be made.
	lost(err error)
	// expired hears that the task's timer ran out.
	expired()
	// abandoned hears that the caller's context ended.
	abandoned()
}

// A task is what all operations share.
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
	t.operations = slices.DeleteFunc(t.operations, func(op operation) bool { return op.base() == t })
	t.showState()
	t.outcome <- err
}

// await runs op to its outcome.
func (b *backend) await(ctx context.Context, op operation) error {
	t := op.base()
	step := func(act func()) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !t.finished {
			act()
		}
	}
	step(func() { b.register(op) })
	for {
		select {
		case err := <-t.outcome:
			return err
		case <-t.timer.C:
			step(op.expired)
		case <-b.watchChanged:
			b.switchTopics()
		case <-b.ctx.Done():
			step(func() { t.finish(agent.Failf(agent.Cut, "The conversation was closed.")) })
		case <-ctx.Done():
			step(func() {
				op.abandoned()
				t.finish(context.Cause(ctx))
			})
		}
	}
}

func (b *backend) register(op operation) {
	if op.base().ctx.Err() != nil {
		return
	}
	b.operations = append(b.operations, op)
	if b.conn != nil {
		op.opened()
		return
	}
	b.connect()
	b.showState()
}
