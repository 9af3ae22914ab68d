package host

import (
	"slices"
	"sync"

	"agentdesk/agent"
)

// A conversation is what the host holds of one in memory. The store has the rest.
type conversation struct {
	host *Host
	id   string
	// changing is held while a turn begins, and during any other change that must not meet a run.
	changing sync.Mutex
	// beginning is held while a turn is stored as a run, so that what the agent says meanwhile belongs to that.
	beginning sync.Mutex
	// opening is held while backend is replaced.
	opening sync.Mutex

	mu         sync.Mutex
	live       *run
	unprompted *run          // what the agent has said since live's turn was over; it is next
	turns      []*turn       // the queued turns that start when the conversation is free, in order
	moved      chan struct{} // closed and replaced whenever live or turns changes
	backend    *openBackend
	readers    int // the subscriptions and the Follow requests that read its live answer
	titles     int // the requests for its title that are under way
	presence   agent.Presence
	lateCost   float64 // spent between turns, and not stored yet
	needsSync  bool    // a Mirror has news to absorb
}

// announce tells the feeds and the followers of a change in memory. c.mu is held.
func (c *conversation) announce() {
	close(c.moved)
	c.moved = make(chan struct{})
	c.host.announce(c.id)
}

func (c *conversation) liveRun() *run {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.live
}

// status gives the presence, and whether a scheduled turn has to wait for a run.
func (c *conversation) status() (_ agent.Presence, busy bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.live; r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		busy = !r.ended && !r.launch.Abilities.Replace && (!r.unprompted || r.waiting > 0)
	}
	return c.presence, busy
}

// busy reports whether the host must stay for the conversation.
func (c *conversation) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.live; r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		return !r.suspended
	}
	return len(c.turns) > 0 || c.unprompted != nil || c.titles > 0
}

// addReaders is given 1 for a reader that comes, and -1 for one that goes.
func (c *conversation) addReaders(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readers += n
	c.tellWatched()
}

// tellWatched lets the backend know whether anyone reads its answer. c.mu is held.
func (c *conversation) tellWatched() {
	if c.backend == nil {
		return
	}
	if w, ok := c.backend.Backend.(agent.Watcher); ok {
		w.SetWatched(c.readers > 0)
	}
}

// release lets go of a run that is over, and goes on to the next.
func (c *conversation) release(r *run) {
	completed := r.answer().State == agent.Done
	c.mu.Lock()
	c.live = nil
	// What was to follow an answer that never came waits for the user.
	c.turns = slices.DeleteFunc(c.turns, func(t *turn) bool { return !completed && !t.insist })
	c.announce()
	c.mu.Unlock()
	close(r.over)
	c.advance()
}
