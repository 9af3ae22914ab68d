package gui

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

// openFirst opens the conversation that the window starts on. The window paints and takes typing meanwhile.
func (w *window) openFirst() {
	var (
		refused []string
		id      string
	)
	usual := w.settings.DefaultAgent()
	w.pump.Go(func(ctx context.Context) (err error) {
		if refused, err = w.outbox.Recover(ctx, w.controller); err == nil {
			id, err = loadLast(ctx, w.controller, w.options.Agent, usual, w.options.Model)
		}
		return err
	}, func(err error) {
		w.unstarted = err != nil
		if w.controller.Overview().Trouble == nil { // which the banner shows
			w.report(err)
		}
		if err == nil && w.chat.ID() == "" { // or else the user was quicker
			w.replace("", func() { w.open(id) })
		}
		w.chat.Drafts.Put(strings.Join(refused, "\n"))
	})
}

// loadLast loads the conversation last visited with an agent, or with any if named is empty. If there
// is none, it starts one.
func loadLast(ctx context.Context, c *controller.Controller, named, usual, model string) (id string, err error) {
	last, err := c.Get(ctx, controller.LastVisited{Agent: named})
	if errors.Is(err, agent.ErrNotFound) {
		last.ID = agent.NewID()
		err = c.Do(ctx, controller.Create{Conversation: last.ID, Agent: cmp.Or(named, usual)})
	}
	if err == nil && model != "" {
		err = c.Do(ctx, controller.Choose{Conversation: last.ID, Choice: agent.ModelChoice, Value: model})
	}
	if err == nil {
		c.Load(last.ID, func(error) {}) // in time for the first frame; opening it says what is wrong
	}
	return last.ID, err
}

// retryOpening tries again what could not be opened, once for each new listing. That comes when a
// host can be reached.
func (w *window) retryOpening(o controller.Overview) {
	if !w.unstarted && !w.unopened || o.Version == w.triedAt {
		return
	}
	if w.unstarted {
		w.openFirst()
	}
	if w.unopened {
		w.chat.Reload(w.loaded)
	}
	w.unstarted, w.unopened, w.triedAt = false, false, o.Version
}

// stopOlder ends the host of an older version, for one of this version to take its place.
func (w *window) stopOlder(older olderHost) {
	w.pump.Do(older.Stop, func(err error) {
		w.report(err)
		w.controller.Redial()
	})
}
