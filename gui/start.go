package gui

import (
	"cmp"
	"context"
	"errors"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

// openFirst opens the conversation that the window starts on. The window paints and takes typing meanwhile.
func (w *window) openFirst() {
	w.findLast(w.options.Agent, w.options.Model, func(id string, err error) {
		switch {
		case w.chat.ID() != "": // the user was quicker
		case err == nil:
			inRuns := w.runs.Visible()
			w.open(id)
			if inRuns {
				w.showRuns()
			}
		default:
			w.unopened = true
			if w.controller.Overview().Trouble == nil {
				w.report(err)
			}
		}
	})
}

// findLast loads the conversation last visited with an agent, or with any if named is empty. If there
// is none, it starts one.
func (w *window) findLast(named, model string, found func(id string, err error)) {
	c, usual := w.controller, w.settings.DefaultAgent()
	var last agent.Summary
	w.pump.Go(func(ctx context.Context) (err error) {
		last, err = c.Get(ctx, controller.LastVisited{Agent: named})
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
		return err
	}, func(err error) { found(last.ID, err) })
}

// retryOpening tries a conversation that could not be opened again, once for each new listing. That
// comes when a host can be reached.
func (w *window) retryOpening(o controller.Overview) {
	if !w.unopened || o.Version == w.triedAt {
		return
	}
	w.unopened, w.triedAt = false, o.Version
	if w.chat.ID() == "" {
		w.openFirst()
	} else {
		w.chat.Reload(w.loaded)
	}
}

// stopOlder ends the host of an older version, for one of this version to take its place.
func (w *window) stopOlder(older olderHost) {
	w.pump.Do(older.Stop, func(err error) {
		w.report(err)
		w.controller.Redial()
	})
}
