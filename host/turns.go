package host

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/workspace"
)

// A turn is a queued turn that the host means to start. One that is in the store alone waits for the
// user. The conversation's lock guards it.
type turn struct {
	id     string
	sender *session
	served bool          // as in controller.Send
	insist bool          // it starts even if the run before it does not complete
	launch *agent.Launch // nil until the sender has said

	sentNow  bool      // it goes before the turns that were only queued
	patient  bool      // it waits for a run that it cannot steer, and does not stop it
	steering bool      // it is being offered to the live run's agent, and must not begin meanwhile
	joins    *exchange // that has its prompt already
}

// endsWith returns the face without which the turn's run stops, or nil.
func (t *turn) endsWith() *session {
	if can := t.launch.Abilities; t.served && (!can.Resume || can.Tethered) {
		return t.sender
	}
	return t.sender.ifTiedTo(*t.launch)
}

// ifTiedTo returns s if a launch's work stops when its face goes, and otherwise nil.
func (s *session) ifTiedTo(launch agent.Launch) *session {
	if launch.Policy == agent.Cancel {
		return s
	}
	return nil
}

// findTurn returns the index of a scheduled turn, or -1. c.mu is held.
func (c *conversation) findTurn(id string) int {
	return slices.IndexFunc(c.turns, func(t *turn) bool { return t.id == id })
}

func (c *conversation) scheduled() (ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.turns {
		ids = append(ids, t.id)
	}
	return ids
}

// schedule lines a turn up, and returns it to be prepared. It returns nil if that was done before.
func (c *conversation) schedule(sender *session, q agent.Queued, insist bool) *turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.live
	if i := c.findTurn(q.ID); i >= 0 {
		c.turns[i].insist = c.turns[i].insist || insist
		return nil
	}
	if r != nil && r.ID == q.ID {
		return nil
	}
	// It depends on an answer only if one is being written, or is about to be.
	follows := r == nil && len(c.turns) > 0 || r != nil && r.ctx.Err() == nil
	t := &turn{id: q.ID, sender: sender, served: q.KeepsEvents, insist: insist || !follows}
	c.turns = append(c.turns, t)
	return t
}

// unschedule leaves the turns that match to the user.
func (c *conversation) unschedule(matches func(*turn) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turns = slices.DeleteFunc(c.turns, matches)
	c.announce()
	c.host.spawn(c.advance) // one that was behind them may be ready
}

func (t *turn) is(other *turn) bool { return t == other }

// prepare asks the sender, in the background, how to start a turn's agent. If the sender goes first,
// the turn stays queued.
func (s *session) prepare(c *conversation, t *turn) {
	if t == nil {
		return
	}
	s.host.announce(c.id)
	s.preparing.RLock()
	if !s.host.spawn(func() {
		_, launch, err := s.launch(s.ctx, c.id)
		s.preparing.RUnlock()
		if err != nil {
			c.unschedule(t.is)
			return
		}
		c.mu.Lock()
		t.launch, t.insist = &launch, t.insist || launch.Abilities.Replace
		if c.live != nil && launch.Abilities.Replace && slices.Contains(c.turns, t) {
			c.live.stop()
		}
		c.mu.Unlock()
		c.advance()
	}) {
		s.preparing.RUnlock()
	}
}

// advance starts whatever is next, if the conversation is free. The caller is one of the host's workers.
func (c *conversation) advance() {
	c.changing.Lock()
	defer c.changing.Unlock()
	for c.host.ctx.Err() == nil {
		c.mu.Lock()
		live, unprompted := c.live, c.unprompted
		var next *turn
		if len(c.turns) > 0 && c.turns[0].launch != nil && !c.turns[0].steering {
			next = c.turns[0]
		}
		absorb := len(c.turns) == 0 && c.needsSync && c.backend != nil // a turn would absorb by itself
		var lateCost float64
		if live == nil {
			lateCost, c.lateCost = c.lateCost, 0
		}
		c.mu.Unlock()

		switch {
		case live != nil:
			wire.Signal(live.activity)
			return
		case lateCost > 0:
			c.host.report(c.host.store.AddCost(c.id, lateCost))
		case unprompted != nil:
			c.beginUnprompted(unprompted)
		case next != nil:
			c.begin(next)
		case absorb:
			c.host.report(c.absorb())
		default:
			return
		}
	}
}

// begin turns a turn into a run. From here on its prompt counts as sent.
func (c *conversation) begin(t *turn) {
	c.beginning.Lock()
	defer c.beginning.Unlock()
	c.mu.Lock()
	spoke := c.unprompted != nil
	c.mu.Unlock()
	if spoke { // that run comes first
		return
	}
	launch, endsWith := *t.launch, t.endsWith()
	if endsWith != nil && endsWith.ctx.Err() != nil {
		c.unschedule(t.is)
		return
	}
	stored, q, err := c.host.store.Begin(agent.Run{ID: t.id, Conversation: c.id,
		Identity: launch.Profile.Identity(), Policy: launch.Policy, Resumable: launch.Abilities.Resume})
	if err != nil {
		c.host.report(err)
		// A later prompt must not pass one that could not be stored.
		c.unschedule(func(other *turn) bool { return other == t || !errors.Is(err, agent.ErrNotFound) })
		return
	}
	asked := agent.Turn{RunID: stored.Remote, Prompt: q.Prompt, Files: q.Files, Policy: stored.Policy}
	if q.Follows() {
		asked.Resume, asked.Policy = true, agent.Keep
	}
	r := newRun(c, stored)
	r.setLaunch(launch, endsWith)

	c.mu.Lock()
	defer c.mu.Unlock()
	replaced := slices.ContainsFunc(c.turns, func(later *turn) bool { return later != t && later.launch != nil && later.launch.Abilities.Replace })
	if replaced || !slices.Contains(c.turns, t) { // the latter if Stop came while it was being stored
		r.stop()
	}
	c.turns = slices.DeleteFunc(c.turns, t.is)
	joins := t.joins
	r.start(func() error {
		if joins != nil {
			defer r.endWithFace()()
			r.recordBefore((*workspace.Recorder).Latest) // the agent has not paused since the last run
			return joins.runUntilHandOver(r)
		}
		if err := c.host.checkBudget(stored.Agent, launch.Budget.Day); err != nil {
			return err
		}
		return r.drive(asked)
	})
}

// drive plays a turn on the conversation's backend. r.launch and r.endsWith are set.
func (r *run) drive(asked agent.Turn) error {
	defer r.endWithFace()()
	if !asked.Resume {
		if err := r.enterFolder(); err != nil {
			return err
		}
	}
	conv, err := r.host.store.Conversation(r.Conversation)
	if err == nil {
		asked, err = r.complete(asked, conv)
	}
	if err = cmp.Or(err, context.Cause(r.ctx)); err != nil {
		return err
	}
	r.setModel(modelLabel(conv.Offer, cmp.Or(conv.Chosen[agent.ModelChoice], r.launch.Profile.Model)))
	b, err := r.conv.useBackend(conv, r.launch, r.endsWith)
	if err != nil {
		return err
	}
	if asked, err = b.prepare(r.ctx, asked, conv); err != nil {
		b.release()
		return err
	}
	if steerer, ok := b.Backend.(agent.Steerer); ok {
		return r.runSteerable(b, steerer, asked)
	}
	defer b.release()
	if err := b.Run(r.ctx, asked, r.emit); err != nil {
		return err
	}
	b.askForTitle(r.launch)
	return nil
}

// complete adds to a turn what the store has for it.
func (r *run) complete(asked agent.Turn, conv agent.Conversation) (agent.Turn, error) {
	store, abilities := r.host.store, r.launch.Abilities
	asked.PromptID, asked.Chosen = r.Prompt, conv.Chosen
	asked.Files = r.host.linkedInside(conv.Folder, asked.Files)
	asked.Earlier = func() ([]agent.Message, error) { return store.Before(conv.ID, r.Prompt) }
	if asked.Resume && r.Prompt != "" && abilities.Branches {
		// Such an agent is sent the whole conversation again when it goes on after a question.
		prompt, err := store.Entry(r.Prompt)
		if err != nil {
			return asked, err
		}
		asked.Prompt, asked.Files = prompt.Text(), prompt.Files()
	}
	if r.Prompt != "" && abilities.Mirror {
		prompt, err := store.Entry(r.Prompt)
		if err != nil && !errors.Is(err, agent.ErrNotFound) { // the server may have deleted it
			return asked, err
		}
		asked.Origin, asked.Delivery = prompt.Origin(), prompt.Delivery
	}
	if asked.Resume || abilities.Mirror {
		return asked, nil
	}
	var err error
	asked.Prompt, err = r.withNotices(asked.Prompt)
	return asked, err
}
