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
	var byRule *approvals.Decision
	if d, ruled := b.Ruled(request); ruled {
		byRule = &d
	} else if deadline, ok := ctx.Deadline(); ok && request.Deadline.IsZero() {
		request.Deadline = deadline
	}

	reply := make(chan approvals.Decision, 1)
	taken := false
	b.withCurrentRun(true, func(r *run) {
		if taken = !r.ended; taken {
			r.ask(ctx, approvals.Ticket{Key: rand.Text(), Conversation: r.Conversation, Run: r.ID, Agent: b.agent, Arrived: time.Now(), Request: request}, byRule, reply)
		}
	})
	if !taken {
		reply <- approvals.Decision{By: approvals.ByExpiry, At: time.Now()}
	}
	return reply
}

// Ruled implements agent.Client.
func (b *openBackend) Ruled(request approvals.Request) (approvals.Decision, bool) {
	rules, err := b.conv.host.store.Rules()
	b.conv.host.report(err)
	return approvals.Decide(rules, b.launch.Profile.Identity(), b.conv.id, request)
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

// requestCommands are the commands on requests and rules.
type requestCommands struct{ *session }

func (s requestCommands) register(conn *link.Conn) {
	conn.Handle(s.answer)
	conn.HandleGet(func(context.Context, controller.ListRules) ([]approvals.Rule, error) { return s.store.Rules() })
	conn.Handle(func(_ context.Context, c controller.SwitchOnRule) error {
		return errors.Join(s.store.SwitchOnRule(c.ID), s.host.applyRules())
	})
	conn.Handle(func(_ context.Context, c controller.RevokeRule) error { return s.store.RevokeRule(c.ID) })
	conn.Handle(func(_ context.Context, c controller.RevokeRulesOf) error { return s.store.RevokeRulesOf(c.Agent) })
	conn.HandleGet(func(_ context.Context, c controller.ListDecisions) ([]agent.Logged, error) {
		return s.store.Decisions(c.Text, c.Limit)
	})
}

// answer settles a request. Only the first answer to a request may make a rule.
func (s requestCommands) answer(_ context.Context, answer controller.Answer) error {
	t, waits := s.host.queue.Ticket(answer.Key)
	r := s.host.asker(t)
	if !waits || r == nil {
		return approvals.ErrLate
	}
	d, err := t.Request.Admit(answer.Decision)
	if err != nil {
		return err
	}
	if t.Request.Kind == approvals.Trust {
		answer.Always = &approvals.Scope{AllConversations: d.Approved}
	}
	if answer.Always == nil {
		return s.host.queue.Answer(t.Key, d)
	}
	rule, err := approvals.NewRule(r.Identity, t, d, *answer.Always)
	if err != nil {
		return err
	}
	if err := s.host.queue.Answer(t.Key, d); err != nil {
		return err
	}
	return errors.Join(s.store.AddRule(rule), s.host.applyRules())
}

// asker returns the run of a waiting request, or nil. A run keeps the identity that it began with,
// even if the settings point its agent's name elsewhere meanwhile.
func (h *Host) asker(t approvals.Ticket) *run {
	c := h.conversation(t.Conversation)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range []*run{c.live, c.unprompted} {
		if r != nil && r.ID == t.Run {
			return r
		}
	}
	return nil
}

// applyRules settles the waiting requests that a new rule covers.
func (h *Host) applyRules() error {
	rules, err := h.store.Rules()
	for _, t := range h.queue.Waiting() {
		r := h.asker(t)
		if r == nil {
			continue
		}
		if d, ruled := approvals.Decide(rules, r.Identity, t.Conversation, t.Request); ruled {
			_ = h.queue.Answer(t.Key, d) // a person may have been quicker
		}
	}
	return err
}
