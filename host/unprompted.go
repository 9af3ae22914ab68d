package host

import (
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/workspace"
)

// An agent can speak at any time. What it says or asks between turns becomes a run with no prompt, so
// that it is stored, shown, followed and answered like any other. No protocol marks the end of that,
// so such a run ends with the next prompt, or after this much quiet:
const (
	quietAfterText = 2 * time.Second
	quietInToolUse = 2 * time.Minute
)

// withCurrentRun calls do, with the run's lock held, on the run that the agent's words belong to now.
// Between turns it opens one if open is set. It returns the run, or nil if there is none.
func (b *openBackend) withCurrentRun(open bool, do func(*run)) *run {
	c := b.conv
	c.beginning.Lock()
	defer c.beginning.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.consulting {
		return nil
	}
	for _, r := range []*run{c.live, c.unprompted} {
		if r != nil && r.unlessOver(do) {
			return r
		}
	}
	if !open || c.backend != b || c.unprompted != nil || !c.host.spawn(c.advance) {
		return nil
	}
	r := newRun(c, agent.Run{ID: agent.NewID(), Conversation: c.id, Identity: b.launch.Profile.Identity(), Policy: b.launch.Policy,
		State: agent.Running, Started: time.Now()})
	r.setLaunch(b.launch, b.endsWith)
	r.unprompted, c.unprompted = true, r
	r.unlessOver(do)
	return r
}

func (r *run) unlessOver(do func(*run)) (done bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.turnOver {
		do(r)
		return true
	}
	return false
}

// addSpent counts what the agent has spent between turns. That alone opens no run: without one, it
// goes to the conversation's last.
func (b *openBackend) addSpent(more agent.Usage) {
	counted := false
	b.withCurrentRun(false, func(r *run) {
		counted = r.unprompted
		if counted {
			r.add(agent.Event{Kind: agent.Spent, Usage: new(r.fold.Usage().Plus(more))})
		}
	})
	if c := b.conv; !counted && !b.consulting && more.CostUSD != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.lateCost += *more.CostUSD
		c.host.spawn(c.advance)
	}
}

// beginUnprompted stores the run that has collected the agent's words since the last turn.
func (c *conversation) beginUnprompted(r *run) {
	err := c.host.store.BeginUnprompted(r.Run)
	for err != nil && c.host.retry(err) {
		err = c.host.store.BeginUnprompted(r.Run)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.unprompted = nil
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.endWith(err)
		return
	}
	r.start(func() error {
		r.recordBefore((*workspace.Recorder).Snapshot)
		r.awaitQuiet()
		if r.answer().State != agent.Done && !r.launch.Abilities.Calls {
			c.closeBackend() // there is no turn to cancel, so only this stops the agent
		}
		return nil
	})
}

// awaitQuiet returns when the run has ended. It never ends by itself while a request waits.
func (r *run) awaitQuiet() {
	defer r.endWithFace()()
	for quiet := quietAfterText; ; {
		if len(r.conv.scheduled()) > 0 {
			quiet = 0
		}
		select {
		case <-r.ctx.Done():
			return
		case <-r.activity:
			quiet = quietAfterText
			continue
		case <-time.After(quiet):
		}
		r.mu.Lock()
		waiting := r.waiting > 0
		if quiet == quietAfterText && slices.ContainsFunc(r.fold.Message().Parts, isOpenCall) {
			quiet = quietInToolUse
		} else if !waiting {
			r.end(agent.Done, nil)
		}
		r.mu.Unlock()
		if waiting {
			select {
			case <-r.ctx.Done():
			case <-r.activity:
				quiet = quietAfterText
			}
		}
	}
}

func isOpenCall(p agent.Part) bool { return p.Tool != nil && !p.Tool.Progress.Final() }
