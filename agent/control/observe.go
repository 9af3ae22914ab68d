package control

import (
	"errors"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

// backlog is how many events an Observer holds before it starts to join their text.
const backlog = 1 << 14

// An Observer receives one run's events. A slow one never holds up the run.
type Observer struct {
	controller *Controller
	thread     *thread
	run        string
	ready      chan struct{}

	events  []agent.Event // guarded by controller.mu, like mergeAt
	mergeAt int
}

// Observe follows a run, whether it is queued, live in any process or finished. What came
// before arrives as a Restate, which may happen again later. End is last, and means that the
// answer is stored; a queued run that is removed ends as stopped.
func (c *Controller) Observe(conversation, run string) (*Observer, error) {
	c.mu.Lock()
	th := c.thread(conversation)
	o := &Observer{controller: c, thread: th, run: run, ready: make(chan struct{}, 1)}
	th.observers = append(th.observers, o)
	live := th.live != nil && th.live.ID == run
	if live && (th.live.own() || th.live.hasText) {
		o.restate(th.live.fold.Message())
		if th.status != "" {
			o.emit(agent.Event{Kind: agent.Status, Text: th.status})
		}
	}
	c.attend(th)
	c.mu.Unlock()
	if live {
		return o, nil
	}
	if err := c.sync(th); err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// Ready yields when there may be events to take.
func (o *Observer) Ready() <-chan struct{} { return o.ready }

// Take returns the events since the last call.
func (o *Observer) Take() []agent.Event {
	o.controller.mu.Lock()
	defer o.controller.mu.Unlock()
	events := o.events
	o.events, o.mergeAt = nil, 0
	return events
}

// Close stops following.
func (o *Observer) Close() {
	o.controller.mu.Lock()
	defer o.controller.mu.Unlock()
	if o.thread.dropObserver(o) {
		o.controller.attend(o.thread)
	}
}

func (o *Observer) emit(e agent.Event) {
	if o.events = append(o.events, e); len(o.events) > o.mergeAt+backlog {
		o.events = agent.Merge(o.events)
		o.mergeAt = 2 * len(o.events)
	}
	wire.Signal(o.ready)
}

func (th *thread) dropObserver(o *Observer) (found bool) {
	i := slices.Index(th.observers, o)
	if i >= 0 {
		th.observers = slices.Delete(th.observers, i, i+1)
	}
	return i >= 0
}

func (o *Observer) restate(answer agent.Message) {
	o.emit(agent.Event{Kind: agent.Restate, Parts: answer.Parts})
	if answer.Usage != (agent.Usage{}) {
		o.emit(agent.Event{Kind: agent.Spent, Usage: &answer.Usage})
	}
}

// restate tells a run's observers where it stands. c.mu is held.
func (c *Controller) restate(r *run) {
	for _, o := range r.thread.observers {
		if o.run == r.ID {
			o.restate(r.fold.Message())
		}
	}
}

// dismiss ends the observers of a run that is stored. whole says that they have seen all of it. c.mu is held.
func (th *thread) dismiss(answer agent.Message, whole bool) {
	for _, o := range slices.Clone(th.observers) {
		if o.run != answer.ID {
			continue
		}
		if !whole {
			o.restate(answer)
		}
		o.emit(agent.Event{Kind: agent.End, At: answer.Ended, State: answer.State, Failure: answer.Failure})
		th.dropObserver(o)
	}
}

// dismissObservers ends, from the store, the observers of runs that finished unseen. th.op is held.
func (c *Controller) dismissObservers(th *thread, unfinished *storage.Run) error {
	var over []string
	c.mu.Lock()
	for _, o := range th.observers {
		if !th.isQueued(o.run) && (th.live == nil || th.live.ID != o.run) && (unfinished == nil || unfinished.ID != o.run) {
			over = append(over, o.run)
		}
	}
	c.mu.Unlock()
	for _, id := range over {
		answer, _, err := c.store.Answer(id)
		if errors.Is(err, storage.ErrNotFound) {
			answer, err = agent.Message{ID: id, State: agent.Stopped}, nil
		}
		if err != nil {
			return err
		}
		c.mu.Lock()
		if answer.State != agent.Running {
			th.dismiss(answer, false)
		}
		c.mu.Unlock()
	}
	return nil
}
