package agenttest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"agentdesk/agent"
)

// A Run is a turn in progress, folded as the host would.
type Run struct {
	// Cancel ends the run's context with a cause.
	Cancel context.CancelCauseFunc

	done chan struct{}
	err  error

	mu        sync.Mutex
	fold      *agent.Fold
	offset    int64
	events    []agent.Event
	turnEnded bool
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
			if r.turnEnded {
				t.Errorf("the backend emitted %s after End", e.Kind)
			}
			r.turnEnded = e.Kind == agent.End
			e, isNew := r.fold.Reduce(e)
			if !isNew || r.turnEnded {
				return
			}
			e.At = time.Now()
			r.events = append(r.events, e)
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

// Events returns what a host would have stored so far.
func (r *Run) Events() []agent.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

// MarkedEnd reports whether the backend has emitted the End that marks where its turn ends.
func (r *Run) MarkedEnd() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.turnEnded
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
