package host

import (
	"errors"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

// This file tells the feeds of what has happened.

func (h *Host) eachFeed(do func(*feed)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.sessions {
		do(s.feed)
	}
}

func (h *Host) wakeFeeds() { h.eachFeed(func(f *feed) { wire.Signal(f.wake) }) }

// announce has the feeds look at a conversation again, or at all for storage.Several.
func (h *Host) announce(conversation string) {
	h.eachFeed(func(f *feed) { f.markStale(conversation) })
}

// stored is called after each change of the store.
func (h *Host) stored(conversation string) {
	h.setTrouble("")
	h.announce(conversation)
	wire.Signal(h.upkeep.due)
	wire.Signal(h.activity)
}

// report shows every face a failed write that has no caller to return to. A conversation that was
// deleted meanwhile is no failure.
func (h *Host) report(err error) {
	if err != nil && !errors.Is(err, agent.ErrNotFound) {
		h.setTrouble(err.Error())
	}
}

// retry reports a failed write and, unless it can never succeed, waits for the next try.
func (h *Host) retry(err error) bool {
	h.report(err)
	hopeless := errors.Is(err, storage.ErrGone) || errors.Is(err, agent.ErrNotFound)
	return !hopeless && wire.Pause(h.ctx, retryInterval) == nil
}

// setTrouble is given "" once a write has succeeded.
func (h *Host) setTrouble(trouble string) {
	h.mu.Lock()
	known := h.health.Trouble == trouble
	h.health.Trouble = trouble
	h.mu.Unlock()
	if known {
		return
	}
	if trouble != "" {
		h.log.Error("store", "error", trouble)
	}
	h.wakeFeeds()
}

// reportRepairs passes on what the store did about damage. Any message may have changed by then.
func (h *Host) reportRepairs() {
	for {
		select {
		case <-h.ctx.Done():
			return
		case repair := <-h.store.Salvaged:
			h.mu.Lock()
			h.health.Repair = repair
			h.mu.Unlock()
			h.eachFeed((*feed).startOver)
		}
	}
}
