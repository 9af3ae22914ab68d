package host

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// A run is one live run: its answer so far, and those who follow it.
type run struct {
	agent.Run // as it began
	host      *Host
	conv      *conversation
	// ctx ends with the run. Its requests wait until asking ends, which is then or a little later.
	ctx, asking    context.Context
	cancel, expire context.CancelCauseFunc
	asks           sync.WaitGroup // one for each request whose decision is not on record yet

	unprompted bool
	activity   chan struct{} // signalled with each event and each turn that is scheduled
	begun      chan struct{} // closed when the store has it
	over       chan struct{} // closed when the conversation has let go of it
	unstored   error         // why its end is not stored by then

	told []string // the restores that its prompt tells the agent of
	// cutAt is set in a run that an earlier host has left, or whose end could not be recorded at once.
	// What changed after it may be the user's work.
	cutAt time.Time

	mu        sync.Mutex
	launch    agent.Launch
	endsWith  *session // the face without which it stops, if there is one
	suspended bool
	exchange  *exchange  // if its backend can be steered
	model     string     // as the agent labels it
	resumers  []*session // the faces that may be asked how to resume it
	// turnOver says that what the agent says from now on belongs to another run.
	turnOver, ended bool

	redactor    agent.Redactor
	fold        *agent.AbridgingFold
	status      string
	offset      int64 // the last that was folded in
	waiting     int   // undecided requests
	reportsCost bool
	batch       []agent.Event // not stored yet
	batchSize   int
	followers   []*follower
}

func newRun(c *conversation, stored agent.Run) *run {
	r := &run{host: c.host, conv: c, Run: stored, fold: agent.NewAbridgingFold(stored.Blank()),
		activity: make(chan struct{}, 1), begun: make(chan struct{}), over: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancelCause(context.Background())
	r.asking, r.expire = context.WithCancelCause(context.Background())
	return r
}

// setLaunch says how the run's agent is started, and with which face it ends. r.mu is held, if the run has begun.
func (r *run) setLaunch(launch agent.Launch, endsWith *session) {
	r.launch, r.endsWith = launch, endsWith
	r.redactor.SetLaunch(launch)
}

// start makes a stored run the conversation's live one, and does its work on a goroutine of its
// own. The caller is one of the host's workers, and holds conv.mu.
func (r *run) start(work func() error) {
	r.conv.live = r
	r.conv.announce()
	close(r.begun)
	r.host.journal.flushSoon(r, flushInterval)
	r.host.workers.Go(func() {
		defer context.AfterFunc(r.host.ctx, r.leave)()
		err := work()
		r.mu.Lock()
		left := err != nil && !r.ended && errors.Is(context.Cause(r.ctx), agent.ErrLeaving)
		r.turnOver = true
		if left {
			r.ended = true
		} else {
			r.endWith(err)
		}
		r.mu.Unlock()
		if left {
			r.detach()
		} else {
			r.finish()
		}
		r.conv.release(r)
	})
}

func (r *run) hasBegun() bool {
	select {
	case <-r.begun:
		return true
	default:
		return false
	}
}

// leave is for the end of the host.
func (r *run) leave() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Survives() {
		r.cancel(agent.ErrLeaving)
	} else {
		r.interrupt()
	}
}

// endWithFace has the run interrupted when the face that it needs goes, until stop is called.
func (r *run) endWithFace() (stop func() bool) {
	if r.endsWith == nil {
		return func() bool { return false }
	}
	return context.AfterFunc(r.endsWith.ctx, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.interrupt()
	})
}

// detach leaves a run to the next host. The backend closes before the requests expire, so that the
// agent hears no refusal and repeats them.
func (r *run) detach() {
	r.conv.closeBackend()
	r.expire(approvals.ErrExpired)
	r.asks.Wait()
	r.unstored = agent.ErrLeaving
}

// finish stores an ended run. While the store fails, the answer stays on screen and is tried again.
func (r *run) finish() {
	r.asks.Wait()
	r.recordAfter()
	r.conv.markIfUnwatched()
	for {
		err := r.host.journal.finish(r)
		if err == nil || errors.Is(err, agent.ErrNotFound) {
			return
		}
		if !r.host.retry(err) {
			r.unstored = err
			return
		}
	}
}

// emit takes an event from the backend.
func (r *run) emit(e agent.Event) {
	r.mu.Lock()
	if e.Kind == agent.End {
		r.turnOver = true
	} else {
		r.add(e)
	}
	r.mu.Unlock()
	r.flushIfFull()
}

// flushIfFull makes a backend that is faster than the disk wait for it.
func (r *run) flushIfFull() {
	r.mu.Lock()
	full := r.batchSize > pageSize
	r.mu.Unlock()
	if full {
		_ = r.host.journal.flush() // it reports for itself
	}
}

// add is apply for an event that may hold a secret. r.mu is held.
func (r *run) add(e agent.Event) { r.redactor.Redact(e, r.apply) }

// apply folds in an event, and passes it on to the followers and the journal. r.mu is held.
func (r *run) apply(e agent.Event) {
	// A decision is recorded even if its run has just been stopped, and so is the cost that a backend reports
	// as it gives up. One with an offset would move the run's place past the events that were dropped.
	lastCost := e.Kind == agent.Spent && e.Offset == 0 && !r.turnOver
	if r.ended && e.Kind != agent.Request && !lastCost {
		return
	}
	e, isNews := r.fold.Reduce(e)
	if !isNews {
		return
	}
	e.At = time.Now()
	switch {
	case e.Kind == agent.Spent && e.Usage != nil:
		e.Usage = r.priced(*e.Usage)
	case e.File != nil && e.File.IsImage() && e.File.Data != nil:
		picture := *e.File
		picture.Blob = storage.BlobOf(picture.Data) // by which a face shows it before the answer is stored
		e.File = &picture
	case e.Kind == agent.Restate:
		e.Parts = withOwnParts(e.Parts, r.fold.Message().Parts)
	}
	if err := r.fold.Apply(e); err != nil {
		r.endWith(err)
		return
	}
	r.publish(e)
	r.batch, r.batchSize, r.offset = r.collect(r.batch, e), r.batchSize+e.Size(), max(r.offset, e.Offset)
	r.host.journal.flushSoon(r, flushInterval)
	if e.Kind == agent.Spent {
		r.enforceRunBudget()
	}
}

// collect adds an event to a list. Those of a served run stay apart, since its clients resume by counting them.
func (r *run) collect(events []agent.Event, e agent.Event) []agent.Event {
	if r.KeepsEvents {
		return append(events, e)
	}
	return agent.Append(events, e)
}

func (r *run) publish(e agent.Event) {
	for _, f := range r.followers {
		f.add(e)
	}
	wire.Signal(r.activity)
}

// withOwnParts puts among restated parts, each at its time, those that the backend never had: our record of
// requests, and what the user's tools have added.
func withOwnParts(restated, held []agent.Part) []agent.Part {
	for _, p := range held {
		if p.Kind != agent.Request && !isLeftOut(p, restated) {
			continue
		}
		i := slices.IndexFunc(restated, func(later agent.Part) bool { return later.Started.After(p.Started) })
		if i < 0 {
			i = len(restated)
		}
		restated = slices.Insert(restated, i, p)
	}
	return restated
}

// isLeftOut reports whether p is a notice or a tool's picture that restated lacks.
func isLeftOut(p agent.Part, restated []agent.Part) bool {
	switch {
	case p.Kind == agent.Notice:
		return !slices.ContainsFunc(restated, func(q agent.Part) bool { return q.Kind == agent.Notice && q.Text == p.Text })
	case p.File != nil && p.File.Call != "":
		return !slices.ContainsFunc(restated, func(q agent.Part) bool { return q.File != nil && q.File.Call == p.File.Call })
	}
	return false
}

// setStatus shows a note for as long as the run lasts.
func (r *run) setStatus(note string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status != note {
		r.status = note
		r.publish(agent.Event{Kind: agent.Status, Text: note})
	}
}

func (r *run) answer() agent.Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fold.Message()
}

// restatement gives the events that bring a new follower up to date. r.mu is held.
func (r *run) restatement() []agent.Event {
	return append(r.fold.Message().Restatement(), r.statusEvents()...)
}

// statusEvents gives those of the restatement that the journal never has. r.mu is held.
func (r *run) statusEvents() (events []agent.Event) {
	if r.status != "" {
		events = append(events, agent.Event{Kind: agent.Status, Text: r.status})
	}
	if m := r.fold.Message(); r.ended && m.State != agent.Running {
		events = append(events, m.Ending())
	}
	return events
}

// stop ends the run at the user's wish.
func (r *run) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	var failure *agent.Failure
	if r.launch.Abilities.Unstoppable && !r.unprompted {
		failure = &agent.Failure{Cause: agent.Unstopped, Text: "This agent cannot be stopped. Whatever else it says will be added to the conversation."}
	}
	r.end(agent.Stopped, failure)
}

// interrupt ends the run because the host or its face is ending. r.mu is held.
func (r *run) interrupt() {
	r.end(agent.Interrupted, &agent.Failure{Cause: agent.Cut, Text: "AgentDesk was closed before the answer ended."})
}

// endWith ends the run as the backend's result calls for. r.mu is held.
func (r *run) endWith(err error) {
	if err == nil {
		r.end(agent.Done, nil)
		return
	}
	failure := agent.Failure{Cause: agent.Transport, Text: r.launch.Secrets().Redact(err.Error())}
	if known, ok := errors.AsType[*agent.Failure](err); ok {
		failure.Cause = known.Cause
	}
	switch {
	case r.ended && failure.Cause == agent.Unstopped: // a backend learns this only after the end
		if m := r.fold.Message(); m.State == agent.Stopped {
			m.Failure = &failure
			r.applyEnd(m.Ending())
		}
	case errors.Is(err, errOverBudget):
		r.end(agent.OverBudget, &agent.Failure{Cause: agent.Limit, Text: failure.Text})
	case failure.Cause == agent.Cut:
		r.end(agent.Interrupted, &failure)
	default:
		r.end(agent.Failed, &failure)
	}
}

// end closes the run at once; only the first call counts. r.mu is held.
func (r *run) end(state agent.State, failure *agent.Failure) {
	r.redactor.Flush(r.apply)
	if r.ended {
		return
	}
	r.ended, r.turnOver = true, r.turnOver || r.unprompted
	r.applyEnd(agent.Event{Kind: agent.End, At: time.Now(), State: state, Failure: failure})
	cause := approvals.ErrExpired
	if state == agent.Stopped || state == agent.OverBudget {
		cause = approvals.ErrWithdrawn
	}
	r.cancel(cause)
	r.expire(cause)
}

func (r *run) applyEnd(e agent.Event) {
	_ = r.fold.Apply(e) // Apply fails only on oversized text, and an end event has none
	r.publish(e)
}
