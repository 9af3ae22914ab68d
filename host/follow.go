package host

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/wire"
)

// pageSize is about how many bytes cross the link at a time.
const pageSize = 1 << 20

// A follower collects one run's events for a face. A slow one never holds up the run.
type follower struct {
	run      *run
	wake     chan struct{}
	abridged bool

	// These are guarded by run.mu.
	fresh  bool // take must start from the run as it stands, in place of events
	events []agent.Event
	size   int
}

// followAbridged signals wake whenever there is something to take.
func (r *run) followAbridged(wake chan struct{}) *follower {
	f := &follower{run: r, wake: wake, abridged: true, fresh: true}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.followers = append(r.followers, f)
	return f
}

// followWhole yields all that the run has said so far. The follower, which is returned even with an
// error, then has what comes next.
func (r *run) followWhole(wake chan struct{}, yield func(controller.Progress) error) (*follower, error) {
	f := &follower{run: r, wake: wake}
	var stored iter.Seq2[[]agent.Event, error]

	r.host.journal.flushing.Lock()
	r.mu.Lock()
	latest, fromJournal := r.restatement(), r.fold.Cut || r.KeepsEvents
	if fromJournal {
		latest = slices.Concat(r.batch, r.statusEvents())
	}
	r.followers = append(r.followers, f)
	r.mu.Unlock()
	if fromJournal {
		stored = r.host.store.Events(r.ID)
	}
	r.host.journal.flushing.Unlock()

	return f, yieldPast(stored, latest, yield)
}

// yieldPast starts a follower afresh, with stored batches, if there are any, and then the latest events.
func yieldPast(stored iter.Seq2[[]agent.Event, error], latest []agent.Event, yield func(controller.Progress) error) error {
	if err := yield(controller.Progress{Fresh: true, Whole: true}); err != nil {
		return err
	}
	if stored != nil {
		for batch, err := range stored {
			if err := errors.Join(err, yieldPages(batch, yield)); err != nil {
				return err
			}
		}
	}
	return yieldPages(latest, yield)
}

func yieldPages(events []agent.Event, yield func(controller.Progress) error) error {
	var page []agent.Event
	size := 0
	for _, e := range events {
		for _, piece := range agent.Split(e) {
			if size > pageSize {
				if err := yield(controller.Progress{Events: page}); err != nil {
					return err
				}
				page, size = nil, 0
			}
			page, size = append(page, piece), size+piece.Size()
		}
	}
	if len(page) == 0 {
		return nil
	}
	return yield(controller.Progress{Events: page})
}

// add is called with run.mu held. For a follower that has fallen far behind, the abridged answer is
// less to send than the events.
func (f *follower) add(e agent.Event) {
	f.size += e.Size()
	f.fresh = f.fresh || f.abridged && f.size > 2*agent.AbridgedSize
	if f.fresh {
		f.events = nil
	} else {
		f.events = f.run.collect(f.events, e)
	}
	wire.Signal(f.wake)
}

// take returns the progress since the last call. It has an End as soon as the run has ended, which
// is before that is stored.
func (f *follower) take() controller.Progress {
	f.run.mu.Lock()
	defer f.run.mu.Unlock()
	p := controller.Progress{Fresh: f.fresh, Events: f.events}
	if f.fresh {
		p.Events = f.run.restatement()
	}
	f.fresh, f.events, f.size = false, nil, 0
	return p
}

func (f *follower) close() {
	f.run.mu.Lock()
	defer f.run.mu.Unlock()
	f.run.followers = slices.DeleteFunc(f.run.followers, func(other *follower) bool { return other == f })
}

// follow carries out controller.Follow.
func (s *session) follow(ctx context.Context, request controller.Follow, yield func(controller.Progress) error) error {
	c := s.host.conversation(request.Conversation)
	c.addReaders(1)
	defer c.addReaders(-1)

	var ending agent.Event
	r, err := s.awaitStart(ctx, c, request.Run)
	switch {
	case err != nil:
	case r != nil:
		r.offerResume(s)
		ending, err = followLive(ctx, r, request.Abridged, yield)
	default:
		ending, err = s.followFinished(request, yield)
	}
	if err != nil {
		return err
	}
	s.feed.flush() // so that the views have the stored answer by the time of the End
	return yield(controller.Progress{Current: true, Events: []agent.Event{ending}})
}

// awaitStart waits while a turn is queued, and returns its run. It returns nil if that is over, or if
// the turn is left to the user.
func (s *session) awaitStart(ctx context.Context, c *conversation, id string) (*run, error) {
	for first := true; ; first = false {
		c.mu.Lock()
		r, moved, scheduled := c.live, c.moved, c.findTurn(id) >= 0
		c.mu.Unlock()
		if r != nil && r.ID == id {
			return r, nil
		}
		if r != nil {
			r.offerResume(s) // the turn cannot start before that run has ended
		}
		if !scheduled {
			d, err := s.store.Since(c.id, agent.Newest)
			i := slices.IndexFunc(d.Queued, func(q agent.Queued) bool { return q.ID == id })
			switch {
			case err != nil && !errors.Is(err, agent.ErrNotFound):
				return nil, err
			case i >= 0 && first: // the host that took it ended before it began
				s.prepare(c, c.schedule(s, d.Queued[i], true))
			case d.Unfinished == nil || d.Unfinished.ID != id:
				return nil, nil
			}
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func followLive(ctx context.Context, r *run, abridged bool, yield func(controller.Progress) error) (ending agent.Event, err error) {
	// The End that a follower is given comes too early for this request.
	withoutEnd := func(p controller.Progress) error {
		p.Events = slices.DeleteFunc(p.Events, func(e agent.Event) bool { return e.Kind == agent.End })
		return yield(p)
	}
	wake := make(chan struct{}, 1)
	var f *follower
	if abridged {
		f = r.followAbridged(wake)
		err = withoutEnd(f.keepAll())
	} else {
		f, err = r.followWhole(wake, withoutEnd)
	}
	defer f.close()
	err = cmp.Or(err, yield(controller.Progress{Current: true}))
	pace := newPace()
	for over := false; !over && err == nil; {
		select {
		case <-wake:
		case <-r.over:
			over = true
		case <-ctx.Done():
			return ending, ctx.Err()
		}
		time.Sleep(pace.Reserve().Delay())
		err = yieldPages(f.take().Events, withoutEnd)
	}
	if err != nil {
		return ending, err
	}
	return r.answer().Ending(), r.unstored
}

// keepAll returns the run as it stands, and has the follower keep every event from then on.
func (f *follower) keepAll() controller.Progress {
	f.run.mu.Lock()
	defer f.run.mu.Unlock()
	f.abridged, f.fresh = false, false
	return controller.Progress{Fresh: true, Events: f.run.restatement()}
}

func (s *session) followFinished(request controller.Follow, yield func(controller.Progress) error) (agent.Event, error) {
	stored, err := s.store.Run(request.Run)
	switch {
	case errors.Is(err, agent.ErrNotFound):
		return agent.Message{State: agent.Stopped}.Ending(), yieldPast(nil, nil, yield)
	case err != nil:
		return agent.Event{}, err
	case stored.KeepsEvents:
		return stored.Blank().Ending(), yieldPast(s.store.Events(stored.ID), nil, yield)
	}
	answer, err := s.store.Answer(stored)
	if err != nil {
		return agent.Event{}, err
	}
	return answer.Ending(), yieldPast(nil, answer.Restatement(), yield)
}
