package control

import (
	"errors"
	"slices"

	"agentdesk/agent"
	"agentdesk/storage"
)

type observer struct {
	run  string
	emit func(agent.Event)
}

// Observe passes on a run's events, whether it is queued, live in any process or finished. What
// came before arrives as a Restate, which may happen again later. End is last, and means that
// the answer is stored; a queued run that is removed ends as stopped.
//
// emit is called with the controller locked, so it must neither block nor call back.
func (c *Controller) Observe(conversation, run string, emit func(agent.Event)) (stop func(), err error) {
	o := &observer{run, emit}
	c.mu.Lock()
	th := c.thread(conversation)
	th.observers = append(th.observers, o)
	live := th.live != nil && th.live.ID == run
	if live && (th.live.own() || th.live.hasText) {
		o.restate(th.live.fold.Message())
		if th.status != "" {
			emit(agent.Event{Kind: agent.Status, Text: th.status})
		}
	}
	c.attend(th)
	c.mu.Unlock()

	stop = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if th.dropObserver(o) {
			c.attend(th)
		}
	}
	if !live {
		if err = c.sync(th); err != nil {
			stop()
		}
	}
	return stop, err
}

func (th *thread) dropObserver(o *observer) (found bool) {
	i := slices.Index(th.observers, o)
	if i >= 0 {
		th.observers = slices.Delete(th.observers, i, i+1)
	}
	return i >= 0
}

func (o *observer) restate(answer agent.Message) {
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
