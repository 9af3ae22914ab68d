package control

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// A run is a live run: one that this process owns, or one that it follows.
type run struct {
	storage.Run
	thread *thread
	fold   *agent.Fold
	// asking ends with the run, and takes its waiting requests with it.
	asking   context.Context
	expire   context.CancelCauseFunc
	ended    bool
	stopping bool

	ownership
	following
}

// ownership is set for a run of this process.
type ownership struct {
	release     func() // lets go of the conversation's lock
	cancel      context.CancelCauseFunc
	launch      Launch
	batch       []agent.Event // not stored yet
	asks        sync.WaitGroup
	reportsCost bool
	reached     int64 // the last offset that was folded in
}

func (r *run) own() bool { return r.release != nil }

// survives reports whether a run goes on at its agent's server with no process of ours.
func survives(r storage.Run) bool { return r.Resumable && r.Policy == agent.Keep }

// newRun makes a run the thread's live one. c.mu is held.
func (th *thread) newRun(stored storage.Run, answer agent.Message) *run {
	if old := th.live; old != nil {
		old.expire(nil)
		old.unfollow()
	}
	r := &run{Run: stored, thread: th, fold: agent.NewFold(answer)}
	r.asking, r.expire = context.WithCancelCause(context.Background())
	th.live = r
	return r
}

// beginNext starts the first pending turn, and passes release on to it. th.op is held.
func (c *Controller) beginNext(th *thread, release func()) error {
	c.mu.Lock()
	if len(th.pending) == 0 {
		c.mu.Unlock()
		release()
		return nil
	}
	job := th.pending[0]
	c.mu.Unlock()

	stored, q, err := c.store.Begin(storage.Run{ID: job.Run, Conversation: th.id, Owner: c.address(),
		Identity: job.Launch.Profile.Identity(), Policy: job.Launch.Policy, Resumable: job.Launch.Abilities.Resume})
	if err != nil {
		release()
		return err
	}
	turn := agent.Turn{RunID: stored.Remote, Prompt: q.Prompt, Files: q.Files, Policy: stored.Policy}
	if q.Follows() {
		turn.Resume, turn.Policy = true, agent.Keep
	}
	c.start(th, stored, stored.Blank(), release, func(ctx context.Context, r *run) error {
		if err := c.checkBudget(stored.Agent, job.Launch.Budget.Day); err != nil {
			return err
		}
		return c.drive(ctx, r, job.Launch, turn)
	})
	return c.reconcile(th)
}

// address is where other processes can follow this one's runs, or "".
func (c *Controller) address() string {
	if c.opts.Peers == nil {
		return ""
	}
	address, err := c.opts.Peers.Listen(c)
	if err != nil {
		c.log.Warn("other processes will see this one's runs only as they are stored", "error", err)
	}
	return address
}

// start plays a run in a goroutine of its own, which ends it and lets go of the lock.
func (c *Controller) start(th *thread, stored storage.Run, answer agent.Message, release func(), play func(context.Context, *run) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Err() != nil {
		release() // the next launch takes it over
		return
	}
	r := th.newRun(stored, answer)
	ctx, cancel := context.WithCancelCause(context.Background())
	r.release, r.cancel = release, cancel
	c.restate(r)
	c.runs.Go(func() {
		err := play(ctx, r)
		c.mu.Lock()
		left := err != nil && !r.ended && errors.Is(context.Cause(ctx), agent.ErrLeaving)
		if !left {
			c.endWith(r, err)
		}
		c.mu.Unlock()
		if left {
			c.detach(r)
		} else {
			c.finish(r)
		}
	})
}

// detach leaves a run to whoever resumes it. The line closes before the requests expire, so
// that the agent hears no refusal and repeats them.
func (c *Controller) detach(r *run) {
	c.mu.Lock()
	l := r.thread.takeLine()
	c.mu.Unlock()
	if l != nil {
		l.close()
	}
	r.expire(approvals.ErrExpired)
	r.asks.Wait()
	c.report(c.flush())
	r.release()
}

// drive plays one turn on the conversation's backend.
func (c *Controller) drive(ctx context.Context, r *run, launch Launch, turn agent.Turn) error {
	c.mu.Lock()
	r.launch = launch
	c.mu.Unlock()
	conv, err := c.store.Conversation(r.Conversation)
	if err != nil {
		return err
	}
	if turn, err = c.complete(turn, r.Run, conv, launch.Abilities); err != nil {
		return err
	}
	l, err := c.lineFor(r.thread, conv, launch)
	if err != nil {
		return err
	}
	defer c.putBack(l)
	return l.backend.Run(ctx, turn, func(e agent.Event) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if e.Kind != agent.End {
			c.emit(r, e)
		}
	})
}

// complete adds to a turn what the store has for it.
func (c *Controller) complete(turn agent.Turn, r storage.Run, conv storage.Conversation, abilities agent.Abilities) (_ agent.Turn, err error) {
	turn.PromptID, turn.Chosen = r.Prompt, conv.Chosen
	turn.Earlier = func() ([]agent.Message, error) { return c.store.Before(conv.ID, r.Prompt) }
	if turn.Resume && r.Prompt != "" && abilities.Branches {
		// Such an agent is sent the whole conversation again when it goes on after a question.
		prompt, err := c.store.Entry(r.Prompt)
		if err != nil {
			return turn, err
		}
		turn.Prompt, turn.Files = prompt.Text(), prompt.Files()
	}
	if r.Prompt != "" && abilities.Mirror {
		prompt, err := c.store.Entry(r.Prompt)
		if err != nil && !errors.Is(err, storage.ErrNotFound) { // the server may have deleted it
			return turn, err
		}
		turn.Origin, turn.Delivery = prompt.Origin(), prompt.Delivery
	}
	for i, f := range turn.Files {
		if turn.Files[i], err = c.store.WithData(conv.ID, f); err != nil {
			return turn, err
		}
	}
	if conv.Carried && !abilities.Branches && !turn.Resume {
		earlier, err := turn.Earlier()
		turn.Prompt = recap(earlier, turn.Prompt)
		return turn, err
	}
	return turn, nil
}

// emit folds in an event of our own run, and lines it up for the store. c.mu is held.
func (c *Controller) emit(r *run, e agent.Event) {
	// A decision is recorded even if its run has just been stopped.
	if r.ended && e.Kind != agent.Request {
		return
	}
	e.At = time.Now()
	switch {
	case e.Kind == agent.Spent && e.Usage != nil:
		e.Usage = r.priced(*e.Usage)
	case e.Kind == agent.Restate:
		e.Parts = withRequests(e.Parts, r.fold.Message().Parts)
	}
	if err := c.apply(r, e); err != nil {
		c.endWith(r, err)
		return
	}
	r.batch, r.reached = append(r.batch, e), max(r.reached, e.Offset)
	c.unflushed[r] = true
	if e.Kind == agent.Spent {
		c.enforceRunBudget(r)
	}
}

// withRequests puts our own record of requests among restated parts, each at its time.
func withRequests(restated, held []agent.Part) []agent.Part {
	for _, p := range held {
		if p.Kind != agent.Request {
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

// apply folds in an event and passes it to whoever reads the run. c.mu is held.
func (c *Controller) apply(r *run, e agent.Event) error {
	if err := r.fold.Apply(e); err != nil {
		return err
	}
	if e.Kind == agent.Status {
		r.thread.status = e.Text
	}
	for _, o := range r.thread.observers {
		if o.run == r.ID {
			o.emit(e)
		}
	}
	if c.watched[r.Conversation] {
		c.wake()
	}
	return nil
}

// endWith ends a run as the backend's result calls for. c.mu is held.
func (c *Controller) endWith(r *run, err error) {
	if err == nil {
		c.end(r, agent.Done, nil)
		return
	}
	failure := agent.Failure{Cause: agent.Transport, Text: r.launch.secrets().Redact(err.Error())}
	if known, ok := errors.AsType[*agent.Failure](err); ok {
		failure.Cause = known.Cause
	}
	switch {
	case r.ended && failure.Cause == agent.Unstopped: // a backend learns this only after the end
		if m := r.fold.Message(); m.State == agent.Stopped {
			_ = r.fold.Apply(agent.Event{Kind: agent.End, At: m.Ended, State: m.State, Failure: &failure}) // an end has no size
		}
	case errors.Is(err, errOverBudget):
		c.end(r, agent.OverBudget, &agent.Failure{Cause: agent.Limit, Text: failure.Text})
	case failure.Cause == agent.Cut:
		c.end(r, agent.Interrupted, &failure)
	default:
		c.end(r, agent.Failed, &failure)
	}
}

// end closes our own run at once; only the first call counts. Observers hear of it when it
// is stored. c.mu is held.
func (c *Controller) end(r *run, state agent.State, failure *agent.Failure) {
	if r.ended {
		return
	}
	r.ended = true
	_ = r.fold.Apply(agent.Event{Kind: agent.End, At: time.Now(), State: state, Failure: failure}) // an end has no size
	cause := approvals.ErrExpired
	if state == agent.Stopped || state == agent.OverBudget {
		cause = approvals.ErrWithdrawn
	}
	r.cancel(cause)
	r.expire(cause)
	c.wake()
}

// leave prepares a run for the end of this process. c.mu is held.
func (c *Controller) leave(r *run) {
	switch {
	case !r.own():
		r.expire(nil)
		r.unfollow()
	case survives(r.Run):
		r.cancel(agent.ErrLeaving)
	default:
		c.end(r, agent.Interrupted, &agent.Failure{Cause: agent.Cut, Text: "AgentDesk was closed before the answer ended."})
	}
}

// finish stores an ended run. While the store fails, the answer stays on screen and is tried again.
func (c *Controller) finish(r *run) {
	r.asks.Wait()
	c.mu.Lock()
	answer, ended := r.fold.Message(), r.Run
	if r.launch.Abilities.Mirror {
		ended.Offset = r.reached
	}
	c.mu.Unlock()
	for {
		stored := false
		err := c.with(r.Conversation, func(*thread) error {
			err := c.store.Finish(ended, answer)
			if stored = err == nil || errors.Is(err, storage.ErrNotFound); stored {
				r.release()
				c.mu.Lock()
				r.batch, c.overview.Trouble = nil, nil
				c.mu.Unlock()
			}
			return err
		})
		if c.reportUnlessDeleted(err); stored {
			return
		}
		select {
		case <-c.closing.Done():
			r.release()
			return
		case <-time.After(5 * beat):
		}
	}
}
