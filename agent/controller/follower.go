package controller

import (
	"sync"

	"agentdesk/agent/wire"
)

// A Follower holds the events of a Follow request until they are taken, so that a slow reader
// holds up nothing else.
type Follower struct {
	// Close stops following.
	Close func()
	ready chan struct{}

	mu       sync.Mutex
	progress Progress
	current  bool
	err      error
}

// Follow starts to follow a run. If the host ends meanwhile, the progress starts afresh.
func (c *Controller) Follow(request Follow) *Follower {
	f := &Follower{ready: make(chan struct{}, 1)}
	f.Close = c.start(request, func(p Progress) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if p.Fresh {
			f.progress, f.current = p, false
		} else {
			f.progress.Events = append(f.progress.Events, p.Events...)
		}
		f.current = f.current || p.Current
		wire.Signal(f.ready)
	}, func(err error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.err = err
		wire.Signal(f.ready)
	})
	return f
}

// Ready yields when there may be something to take.
func (f *Follower) Ready() <-chan struct{} { return f.ready }

// Take returns the progress since the last call, and the error if the run can be followed no further.
// Fresh progress has all that the run said before it was followed.
func (f *Follower) Take() (Progress, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.current {
		return Progress{}, f.err
	}
	p := f.progress
	f.progress = Progress{}
	return p, f.err
}
