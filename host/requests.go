package host

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

// Ask implements agent.Client. A rule decides, or else the request waits in the queue; either way
// the decision is stored before the backend hears it.
func (b *openBackend) Ask(ctx context.Context, request approvals.Request) <-chan approvals.Decision {
	h := b.conv.host
	t := approvals.Ticket{Key: rand.Text(), Conversation: b.conv.id, Agent: b.agent, Arrived: time.Now(), Request: request, Origin: b.origin()}
	rules := h.rules()
	var byRule *approvals.Decision
	call := approvals.Examine(request, t.Origin)
	if d, ruled := call.Decide(rules); ruled {
		byRule = &d
	} else {
		t.Advice = new(call.Advise(rules))
		if deadline, ok := ctx.Deadline(); ok && request.Deadline.IsZero() {
			t.Request.Deadline = deadline
		}
	}

	reply := make(chan approvals.Decision, 1)
	taken := false
	b.withCurrentRun(true, func(r *run) {
		taken = !r.ended
		if taken {
			t.Run = r.ID
			r.ask(ctx, t, byRule, reply)
		}
	})
	if !taken {
		reply <- approvals.Decision{By: approvals.ByExpiry, At: time.Now()}
	} else if now := h.rules(); byRule == nil && len(now) > 0 && (len(now) != len(rules) || &now[0] != &rules[0]) {
		h.applyRulesTo(t, now) // a rule was made before the request was in the queue
	}
	return reply
}

// ask sends reply the decision on a request, once that is on record. r.mu is held.
func (r *run) ask(ctx context.Context, t approvals.Ticket, byRule *approvals.Decision, reply chan<- approvals.Decision) {
	record := approvals.Record{Key: t.Key, Asked: t.Arrived, Request: t.Request}
	r.waiting++
	if byRule != nil {
		r.asks.Go(func() { reply <- r.record(record, *byRule) })
		return
	}
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(r.asking, func() { cancel(context.Cause(r.asking)) })
	r.add(agent.Event{Kind: agent.Request, Request: new(record)})
	decided := r.host.queue.Post(ctx, t)
	r.asks.Go(func() {
		d := <-decided
		stop()
		cancel(nil)
		reply <- r.record(record, d)
	})
}

// record stores a decision. An approval that cannot be stored becomes a refusal.
func (r *run) record(record approvals.Record, d approvals.Decision) approvals.Decision {
	add := func(record approvals.Record, kept approvals.Decision) {
		kept.Text, record.Decision = "", &kept
		if kept.By == approvals.ByDisconnect && r.host.ctx.Err() != nil {
			kept.By = approvals.ByExpiry
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.add(agent.Event{Kind: agent.Request, Request: &record})
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.waiting--
		wire.Signal(r.activity)
	}()

	add(record, d)
	if err := r.storeNow(); err == nil || !d.Approved {
		return d
	}
	refusal := approvals.Decision{By: approvals.ByFailure, At: time.Now(), Reason: "the approval could not be stored"}
	add(record, refusal)
	return refusal
}

// storeNow returns nil once all of the run's events so far are in the store.
func (r *run) storeNow() error {
	select {
	case <-r.begun:
	case <-r.ctx.Done():
	case <-r.host.ctx.Done():
	}
	if !r.hasBegun() {
		return errors.New("the run could not be stored")
	}
	return r.host.journal.flush()
}

// requestCommands are the commands on requests.
type requestCommands struct{ *session }

func (s requestCommands) register(conn *link.Conn) {
	conn.Handle(s.answer)
	conn.HandleGet(func(_ context.Context, c controller.ListDecisions) ([]agent.Logged, error) {
		return s.store.Decisions(c.Text, c.Limit)
	})
}

// answer settles a request. Only the first answer to a request may make a rule, or send a prompt.
func (s requestCommands) answer(_ context.Context, answer controller.Answer) error {
	t, waits := s.host.queue.Ticket(answer.Key)
	if !waits {
		return approvals.ErrLate
	}
	d, err := t.Request.Admit(answer.Decision)
	if err != nil {
		return err
	}
	var rules []approvals.Rule
	for _, scope := range append(answer.Always, approvals.Keeps(t, d)...) {
		rule, err := approvals.NewRule(t, d, scope)
		if err != nil {
			return err
		}
		rules = append(rules, rule)
	}
	if err := s.host.queue.Answer(t.Key, d); err != nil {
		return err
	}
	for _, rule := range rules {
		err = errors.Join(err, s.store.SaveRule(rule))
	}
	if len(rules) > 0 {
		s.host.applyRules()
	}
	if answer.Run != "" && t.Request.NeedsPrompt(d) {
		instead := agent.Queued{ID: answer.Run, Prompt: d.Reason}
		err = errors.Join(err, turnCommands(s).enqueue(t.Conversation, instead, queuing{insist: true, now: true, patient: true}))
	}
	return err
}
