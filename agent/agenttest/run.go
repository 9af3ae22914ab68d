package agenttest

import (
	"context"
	"sync"
	"testing"
	"time"

	"agentdesk/agent"
)

// A Run is a turn in progress, folded as the controller would.
type Run struct {
	// Cancel ends the run's context with a cause.
	Cancel context.CancelCauseFunc

	done chan struct{}
	err  error

	mu     sync.Mutex
	fold   *agent.Fold
	offset int64
}

// Start plays a turn in the background. It ends with the test at the latest.
func Start(t testing.TB, b agent.Backend, turn agent.Turn) *Run {
	ctx, cancel := context.WithCancelCause(t.Context())
	r := &Run{Cancel: cancel, done: make(chan struct{}), fold: agent.NewFold(turn.Held), offset: turn.After}
	go func() {
		defer close(r.done)
		r.err = b.Run(ctx, turn, func(e agent.Event) {
			r.mu.Lock()
			defer r.mu.Unlock()
			e.At = time.Now()
			if err := r.fold.Apply(e); err != nil {
				cancel(err)
			}
			r.offset = max(r.offset, e.Offset)
		})
	}()
	t.Cleanup(func() { <-r.done })
	return r
}

// Message returns the answer so far.
func (r *Run) Message() agent.Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fold.Message()
}

// Offset returns the position that a relaunch would resume after.
func (r *Run) Offset() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.offset
}

// Ended reports whether the backend has returned.
func (r *Run) Ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// Wait returns the answer and the backend's error.
func (r *Run) Wait(t testing.TB) (agent.Message, error) {
	t.Helper()
	select {
	case <-r.done:
	case <-time.After(Patience):
		t.Fatal("the run did not end")
	}
	return r.Message(), r.err
}
