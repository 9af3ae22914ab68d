package control

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// Ask implements agent.Client. A rule decides, or else the request waits in the queue; either
// way the decision is stored before the backend hears it.
func (l *line) Ask(ctx context.Context, request approvals.Request) <-chan approvals.Decision {
	c, th := l.controller, l.thread
	record := approvals.Record{Key: rand.Text(), Asked: time.Now(), Request: request}
	settled := make(chan approvals.Decision, 1)
	decided := (<-chan approvals.Decision)(settled)
	byRule, ruled := c.decide(l.launch.Profile, th.id, request)

	c.mu.Lock()
	defer c.mu.Unlock()
	r, scope := th.live, c.closing // outside a run, a request lasts as long as the process
	if r != nil && (r.ended || !r.own()) || c.closing.Err() != nil {
		settled <- approvals.Decision{By: approvals.ByExpiry, At: time.Now()}
		return settled
	}
	if r != nil {
		scope = r.asking
		r.asks.Add(1)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(scope, func() { cancel(context.Cause(scope)) })
	if ruled {
		settled <- byRule
	} else {
		if deadline, ok := ctx.Deadline(); ok && request.Deadline.IsZero() {
			record.Request.Deadline = deadline
		}
		decided = c.queue.Post(ctx, approvals.Ticket{Key: record.Key, Conversation: th.id, Agent: l.agent, Arrived: record.Asked, Request: record.Request})
		if r != nil {
			c.emit(r, agent.Event{Kind: agent.Request, Request: new(record)})
		}
	}
	reply := make(chan approvals.Decision, 1)
	c.spawn(func() {
		d := <-decided
		stop()
		cancel(nil)
		reply <- c.record(th, r, record, d)
	})
	return reply
}

// decide applies the rules as they are stored now, so that a revoked one never applies.
func (c *Controller) decide(p agent.Profile, conversation string, request approvals.Request) (approvals.Decision, bool) {
	rules, err := c.store.Rules()
	c.report(err)
	return approvals.Decide(rules, p.Identity(), conversation, request)
}

// record stores a decision. An approval that cannot be stored becomes a refusal.
func (c *Controller) record(th *thread, r *run, record approvals.Record, d approvals.Decision) approvals.Decision {
	if r != nil {
		defer r.asks.Done()
	}
	kept := d
	kept.Text = ""
	if kept.By == approvals.ByDisconnect && c.closing.Err() != nil {
		kept.By = approvals.ByExpiry
	}
	record.Decision = &kept

	var err error
	if r == nil {
		err = c.with(th.id, func(*thread) error {
			return c.store.Append(th.id, "", agent.Message{ID: agent.NewID(), Role: agent.Assistant, State: agent.Done, Created: record.Asked,
				Parts: []agent.Part{{Kind: agent.Request, Request: &record, Started: record.Asked, Ended: d.At}}})
		})
	} else {
		c.mu.Lock()
		c.emit(r, agent.Event{Kind: agent.Request, Request: &record})
		c.mu.Unlock()
		err = c.flush()
	}
	if c.report(err); err == nil || !d.Approved {
		return d
	}
	refusal := approvals.Decision{By: approvals.ByFailure, At: time.Now(), Reason: "the approval could not be stored"}
	if r != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.emit(r, agent.Event{Kind: agent.Request, Request: &approvals.Record{Key: rand.Text(), Asked: record.Asked, Request: record.Request, Decision: &refusal}})
	}
	return refusal
}

// Answer settles a waiting request with the user's decision, in whichever process holds it. It
// returns approvals.ErrLate if something else settled it first.
func (c *Controller) Answer(key string, d approvals.Decision) error {
	t, ok := c.queue.Ticket(key)
	if !ok {
		return approvals.ErrLate
	}
	d, err := t.Request.Admit(d)
	if err != nil {
		return err
	}
	if owner, mirrored := c.ownerOf(t); mirrored {
		if err := c.opts.Peers.Answer(owner, key, d); err != nil {
			return err
		}
		_ = c.queue.Answer(key, d) // the owner's event may have removed it already
		return nil
	}
	return c.queue.Answer(key, d)
}

// AnswerAlways is Answer, and makes a rule of the decision if it was the first.
func (c *Controller) AnswerAlways(key string, d approvals.Decision, scope approvals.Scope) error {
	t, ok := c.queue.Ticket(key)
	if !ok {
		return approvals.ErrLate
	}
	identity, err := c.identityFor(t)
	if err != nil {
		return err
	}
	rule, err := approvals.NewRule(identity, t, d, scope)
	if err != nil {
		return err
	}
	if err := c.Answer(key, d); err != nil {
		return err
	}
	return errors.Join(c.store.AddRule(rule), c.applyRules())
}

// identityFor names the agent that asked. A run keeps the identity that it started with, even
// if the settings point its name elsewhere meanwhile.
func (c *Controller) identityFor(t approvals.Ticket) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch th := c.thread(t.Conversation); {
	case th.live != nil:
		return th.live.Identity, nil
	case th.line != nil:
		return th.line.launch.Profile.Identity(), nil
	}
	return "", approvals.ErrLate
}

func (c *Controller) ownerOf(t approvals.Ticket) (address string, mirrored bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.thread(t.Conversation).live; r != nil && r.mirrors[t.Key] != nil {
		return r.Owner, true
	}
	return "", false
}

// applyRules settles the waiting requests of our own runs that a new rule covers.
func (c *Controller) applyRules() error {
	waiting := c.queue.Waiting()
	if len(waiting) == 0 {
		return nil
	}
	rules, err := c.store.Rules()
	for _, t := range waiting {
		identity, gone := c.identityFor(t)
		if _, mirrored := c.ownerOf(t); mirrored || gone != nil {
			continue
		}
		if d, ok := approvals.Decide(rules, identity, t.Conversation, t.Request); ok {
			_ = c.queue.Answer(t.Key, d) // a person may have been quicker
		}
	}
	return err
}
