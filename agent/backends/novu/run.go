package novu

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

const (
	// pollEvery is the silence after which a run looks in the history, since the socket may lose events.
	pollEvery = 10 * time.Second
	// answerTimeout is how long an agent may take to begin. A person may be answering in its place.
	answerTimeout = 6 * pollEvery
)

// An answer is one turn. It spans the server's runs, which end whenever the agent needs an approval.
type answer struct {
	*draft
	emit func(agent.Event)

	reached int64
	since   int64  // only what comes after it answers the prompt
	prompt  string // its id on the server
	// owed says that the agent has yet to reply, to the prompt or to a decision.
	owed      bool
	streaming bool // a message has begun outside a run
	finished  bool // the server's last run has ended, and not for an approval
	overtaken bool // the next envelope is of another turn
	hasParts  bool
	hasText   bool
	lastText  string // the origin of the last part, if that is text
	usage     agent.Usage
	failed    *agent.Failure

	asked     map[*approval]question
	decisions chan *approval
	askers    sync.WaitGroup
}

// A question is an approval that is in front of the user.
type question struct {
	withdraw context.CancelCauseFunc
	decided  <-chan approvals.Decision
}

func (b *backend) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) (err error) {
	a := &answer{emit: emit, prompt: originOf(turn), asked: map[*approval]question{}, decisions: make(chan *approval)}
	switch {
	case turn.Resume:
		b.listen()
		b.catchUpWithRetries(ctx)
		if turn.PromptID != "" && turn.Delivery != agent.Sent {
			err = b.confirm(turn)
		}
	case turn.Delivery == agent.Sent: // it turned up in the copy while its retry was queued
		b.config.Copy.SignalNews()
		return nil
	default:
		a.since, err = b.send(ctx, turn)
	}
	if err == nil {
		a.draft, err = b.newDraft()
	}
	if err == nil {
		a.begin(turn)
		err = a.play(ctx)
	}
	b.config.Copy.SignalNews() // for what this turn leaves unread
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// begin takes up what an earlier launch has stored of the answer.
func (a *answer) begin(turn agent.Turn) {
	a.answer, a.reached, a.usage = a, max(a.after, turn.After), turn.Held.Usage
	a.Running = a.Running && turn.After > 0
	var held []agent.Message
	for _, p := range turn.Held.Parts {
		if p.Origin == "" {
			continue
		}
		i := slices.IndexFunc(held, func(m agent.Message) bool { return m.ID == p.Origin })
		if i < 0 {
			i, held = len(held), append(held, agent.Message{ID: p.Origin, Role: agent.Assistant})
		}
		p.Text = strings.TrimPrefix(p.Text, agent.Paragraph)
		held[i].Parts = append(held[i].Parts, p)
	}
	for _, m := range held {
		a.current = a.add(m)
		a.current.live = true
	}
	a.trackParts(turn.Held.Parts)
	a.owed = !a.hasParts
	if turn.Resume && turn.After == 0 {
		clear(a.backend.raised) // the user asks for whatever is waiting
	}
}

func (a *answer) play(ctx context.Context) error {
	defer a.askers.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(approvals.ErrExpired)
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for heard := time.Now(); ; {
		before := a.reached
		if err := a.read(ctx); err != nil {
			return err
		}
		if a.reached != before {
			heard = time.Now()
		}
		if a.overtaken {
			return nil
		}
		a.askOpen(ctx)
		if over, err := a.isOver(time.Since(heard)); over {
			return err
		}
		select {
		case <-a.backend.inbox.arrived:
		case decided := <-a.decisions:
			if err := a.respond(ctx, decided); err != nil {
				return err
			}
			heard = time.Now()
		case <-poll.C:
			if time.Since(heard) >= pollEvery {
				a.backend.catchUpWithRetries(ctx)
			}
		case <-ctx.Done():
		}
	}
}

// read folds the news. Events that are emitted after a stop are lost, so those stay in the inbox.
func (a *answer) read(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	noted := false
	for _, e := range a.backend.inbox.after(a.reached) {
		a.overtaken = a.beginsAnother(e)
		if a.overtaken {
			break
		}
		a.take(e)
		a.trackEnd(e)
		a.reached = e.Sequence
		a.emit(agent.Event{Kind: agent.Skip, Offset: e.Sequence})
		noted = noted || strings.HasPrefix(e.Event.Type, "run-") || strings.HasPrefix(e.Event.Type, "tool-approval-")
		if a.failed != nil || ctx.Err() != nil {
			break
		}
	}
	if noted || a.changed || a.resolved || len(a.Later) > 0 {
		return a.save(0)
	}
	return a.failure
}

// beginsAnother reports whether an envelope starts a later turn, as a resume may find several.
func (a *answer) beginsAnother(e *envelope) bool {
	switch {
	case e.Sequence <= a.since || a.Running || len(a.asked) > 0:
		return false
	case e.Event.Type == "run-start":
		return a.finished && !a.owed
	}
	return (a.hasParts || a.finished) && e.Event.Type == "message" && e.Event.details().Role == agent.User && e.Event.Message != a.prompt
}

// trackEnd notes what an envelope says of the turn's end.
func (a *answer) trackEnd(e *envelope) {
	if e.Sequence <= a.since {
		return
	}
	switch d := e.Event.details; e.Event.Type {
	case "run-finish", "run-error":
		a.owed, a.streaming, a.failed = d().Outcome == "paused" && len(a.Open) > 0, false, e.Event.failure()
		a.finished = d().Outcome != "paused"
		if u := d().Usage; u != nil {
			a.usage = a.usage.Plus(agent.Usage{InputTokens: u.InputTokens, OutputTokens: u.OutputTokens})
			a.emit(agent.Event{Kind: agent.Spent, Usage: new(a.usage)})
		}
	case "message-start", "message-delta":
		a.streaming = true
	case "message", "message-end", "channel.edit", "channel.delete", "mcp-connection-request":
		if d().Role != agent.User {
			a.owed, a.streaming = false, false
		}
	case "resolve":
		a.owed = false
	}
}

func (a *answer) isOver(silence time.Duration) (bool, error) {
	switch {
	case a.failed != nil:
		return true, a.failed
	case a.Running || len(a.asked) > 0 || (a.owed || a.streaming) && silence < answerTimeout:
		return false, nil
	case a.owed && !a.hasParts:
		return true, agent.Failf(agent.Cut, "The agent has not begun to answer. Whatever it says later will be added to the conversation.")
	}
	return true, nil
}

// forward passes on an event of one of the answer's messages.
func (a *answer) forward(e agent.Event) {
	switch {
	case e.Kind == agent.Restate:
		e.Parts = nil
		for _, m := range a.messages {
			if m.live {
				e.Parts = append(e.Parts, m.fold.Message().Parts...)
			}
		}
		// The controller keeps the requests itself.
		e.Parts = slices.DeleteFunc(e.Parts, func(p agent.Part) bool { return p.Request != nil })
		agent.SetApart(e.Parts)
		a.trackParts(e.Parts)
	case e.Kind != agent.Text:
		a.hasParts, a.lastText = true, ""
	case e.Text == "":
		return
	default:
		if a.hasText && a.lastText != e.Origin {
			e.Text = agent.Paragraph + e.Text
		}
		a.hasParts, a.hasText, a.lastText = true, true, e.Origin
	}
	a.emit(e)
}

// trackParts takes in all the parts that the answer has.
func (a *answer) trackParts(parts []agent.Part) {
	a.hasText, a.lastText = false, ""
	for _, p := range parts {
		a.hasParts, a.lastText = true, ""
		if p.Kind == agent.Text {
			a.hasText, a.lastText = true, p.Origin
		}
	}
}

// askOpen puts the open approvals to the user. The decision waits in a channel of its own, so that
// settled can take it too.
func (a *answer) askOpen(ctx context.Context) {
	for _, open := range a.Open {
		if !a.backend.isDue(open) {
			continue
		}
		a.backend.raised[open.Details.Approval] = true
		asking, withdraw := context.WithCancelCause(ctx)
		first, decided := a.backend.client.Ask(asking, open.request()), make(chan approvals.Decision, 1)
		a.asked[open] = question{withdraw, decided}
		a.askers.Go(func() {
			decided <- <-first
			select {
			case a.decisions <- open:
			case <-asking.Done():
			}
		})
	}
}

// settled takes back the question of an approval that was decided elsewhere.
func (a *answer) settled(open *approval) {
	if q, waiting := a.asked[open]; waiting {
		q.withdraw(approvals.ErrWithdrawn)
		<-q.decided // so that the record has the withdrawal first
		delete(a.asked, open)
	}
}

func (a *answer) respond(ctx context.Context, open *approval) error {
	q, waiting := a.asked[open]
	if !waiting {
		return nil
	}
	d := <-q.decided
	q.withdraw(nil)
	delete(a.asked, open)
	action := open.Details.Deny
	if d.Approved {
		action = cmp.Or(d.Option, open.Details.Approve)
	}
	switch {
	case !d.Answered():
		a.owed = false
		return nil
	case action == "":
		return agent.Failf(agent.Own, "The server offers no way to give that answer, so the request still waits there.")
	}
	err := wire.Rejoin(ctx, a.backend.client, func(func()) (bool, error) { // its key makes a repeat harmless
		err := a.backend.act(ctx, submission{Action: action})
		return wire.Passing(err) || wire.Status(err) == http.StatusConflict, err
	})
	if err != nil {
		return err
	}
	open.Answered, open.Approved, a.owed, a.hasParts = true, &d.Approved, true, true
	return a.save(0)
}
