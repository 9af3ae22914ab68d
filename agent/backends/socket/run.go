package socket

import (
	"errors"
	"strconv"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// maxEarlyCloses is how often a server may close on a new run before that counts as a refusal.
const maxEarlyCloses = 3

// A run follows one resumable answer across connections.
type run struct {
	*task
	agent.Turn
	out func(agent.Event)

	events      sequence
	exists      bool // the server may have the run
	started     bool // it has shown that it does
	firstSent   time.Time
	unnumbered  bool // text came with no offset, so a replay would double it
	earlyCloses int
	activity    string // the id of the tool label that is showing

	// unproven holds from a resume until the server shows that it knows the run.
	unproven bool
	// pendingFailure is what an unproven run failed with, while a probe finds out which it was.
	pendingFailure string

	topics
}

func newRun(t *task, turn agent.Turn, emit func(agent.Event)) *run {
	r := &run{task: t, Turn: turn, out: emit, exists: turn.Resume, started: turn.Resume}
	if turn.Resume {
		r.events.last = turn.After
		r.inEvents = turn.After > 0
		if r.config.Profile.Topics && !r.inEvents {
			r.ahead = len(turn.Held.Text())
		}
	}
	return r
}

func (r *run) opened() {
	r.exists, r.pendingFailure, r.events.asked, r.status.asked = true, "", false, false
	r.unproven = !r.maySend()
	if r.unproven {
		r.resume(r.events.last)
	} else {
		r.send(Frame{Type: TypeRun, RunID: r.RunID, ChatID: r.handle.ChatID, Prompt: r.Prompt, Policy: r.Policy, Full: true})
	}
	r.subscribe()
}

// maySend reports whether sending the prompt is harmless. A server starts each id once, but only
// while it remembers the id, which a restart or time makes it forget.
func (r *run) maySend() bool {
	now := time.Now().Round(0) // the monotonic clock stands still while the machine sleeps
	if r.firstSent.IsZero() {
		r.firstSent = now
	}
	return !r.started && now.Sub(r.firstSent).Abs() <= r.limits.repeat
}

func (r *run) resume(after int64) {
	r.sendCue(Frame{Type: TypeResume, RunID: r.RunID, After: after, Full: true})
}

func (r *run) receive(f *received) bool {
	switch {
	case f.Topic == r.statusTopic():
		r.receiveStatus(f)
	case f.Topic == r.tokensTopic():
		r.receiveTokens(f)
	case f.Topic != "" || f.RunID != r.RunID:
		return false
	case f.failed() && r.forgotten(f):
	default:
		r.receiveEvent(f)
	}
	return true
}

// forgotten deals with a failure that may only mean that the server has lost the run.
// Such a server fails any resume at after+1, just where a real failure could be, so the
// probe asks for one event more: only a server that has the run can send that again.
func (r *run) forgotten(f *received) bool {
	switch reason := f.reason(r.config.Access.Secrets); {
	case f.Offset > 0 && f.Offset <= r.events.last, r.unproven && r.events.last == 0:
		r.interrupted(reason)
	case !r.unproven || f.Offset != r.events.last+1:
		return false
	case r.pendingFailure == "":
		r.pendingFailure = reason
		r.resume(r.events.last - 1)
		r.timer.Reset(r.limits.probe)
	}
	return true
}

func (r *run) interrupted(reason string) {
	r.end(agent.Failf(agent.Cut, "The server could not continue this run. It said: %s", reason))
}

func (r *run) receiveEvent(f *received) {
	r.started = true
	if f.Offset > 0 && r.unproven {
		r.unproven, r.pendingFailure = false, ""
		r.timer.Stop()
	}
	repairing := r.events.asked
	switch r.events.admit(f.Offset) {
	case apply:
		if repairing && !r.events.asked {
			r.timer.Stop()
		}
		r.translate(f)
	case repair:
		r.resume(r.events.last)
		r.timer.Reset(r.limits.gap)
	}
}

func (r *run) translate(f *received) {
	switch {
	case f.Event != nil && f.badField == "" && r.translateFull(f):
	case f.failed():
		r.end(agent.Failf(agent.Own, "%s", f.reason(r.config.Access.Secrets)))
	case f.Type == TypeDone:
		r.done(f)
	case f.hasText():
		r.endActivity(f)
		r.unnumbered = r.unnumbered || f.Offset <= 0
		r.emit(agent.Event{Kind: agent.Text, Text: f.Text, Offset: max(f.Offset, 0)})
	case f.Type == TypeTool && f.Label != "":
		r.endActivity(f)
		r.activity = "activity-" + strconv.FormatInt(f.Offset, 10)
		r.emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: r.activity, Name: f.Label, Progress: agent.Working}})
	default:
		if !r.spend(f.Type, f.CostUSD) {
			r.skip("skipped an unknown event", f.raw)
		}
		if f.Offset > 0 && r.activity == "" {
			r.emit(agent.Event{Kind: agent.Skip, Offset: f.Offset})
		}
	}
}

// endActivity completes the tool label that f ends. No offset is stored while a label shows,
// so a relaunch is sent the label again, and knows that there is one to complete.
func (r *run) endActivity(f *received) {
	if r.activity != "" {
		r.emit(agent.Event{Kind: agent.Tool, Offset: max(f.Offset-1, 0), Tool: &agent.ToolCall{ID: r.activity, Progress: agent.Completed}})
		r.activity = ""
	}
}

func (r *run) done(f *received) {
	r.endActivity(f)
	if r.fetchRest(f) {
		return
	}
	if f.Text != "" {
		r.handle.Ended = ending{r.RunID, f.Offset}
		r.remember()
		r.emit(agent.Event{Kind: agent.Text, Text: f.Text, Offset: max(f.Offset, 0)})
	}
	r.end(nil)
}

func (r *run) lost(err error) {
	r.timer.Stop()
	failure, _ := errors.AsType[*agent.Failure](err)
	switch {
	case failure != nil && failure.Cause == agent.Limit:
		r.giveUp(err)
	case !r.exists || wire.Final(err) || r.keepsClosing(err):
		r.end(err)
	case r.Policy == agent.Cancel:
		r.giveUp(agent.Failf(agent.Cut, "%v This agent's runs are set to stop when that happens.", err))
	case r.unnumbered:
		r.giveUp(agent.Failf(agent.Cut, "%v The server does not number its events, so the answer cannot be resumed.", err))
	}
}

// keepsClosing reports whether the server keeps closing on a new run with a code of its own,
// which is how many refuse a token.
func (r *run) keepsClosing(err error) bool {
	closed, ok := errors.AsType[*wire.ClosedError](err)
	if !ok || r.started {
		return false
	}
	switch closed.Code {
	case websocket.CloseAbnormalClosure, websocket.CloseGoingAway, websocket.CloseServiceRestart, websocket.CloseTryAgainLater:
	default:
		r.earlyCloses++
	}
	return r.earlyCloses >= maxEarlyCloses
}

func (r *run) expired() {
	switch {
	case r.final != nil:
		r.restMissing()
	case r.pendingFailure != "":
		r.interrupted(r.pendingFailure)
	case r.events.asked:
		r.giveUp(agent.Failf(agent.Cut, "A part of the answer is missing, and the server did not send it again."))
	}
}

func (r *run) abandoned() {
	if r.leaving() {
		r.dropCalls()
	} else {
		r.cancel()
	}
	r.unsubscribe()
}

// giveUp ends a run that may be going on at the server.
func (r *run) giveUp(err error) {
	r.cancel()
	r.end(err)
}

func (r *run) cancel() {
	if r.exists {
		r.queueCancel(r.RunID)
		r.abortCalls("the run was stopped")
	}
}

func (r *run) end(err error) {
	r.unsubscribe()
	r.finish(err)
}
