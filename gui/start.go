package gui

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
)

// openFirst opens the conversation that the window starts on. The window paints and takes typing meanwhile.
func (w *window) openFirst() {
	var (
		refused []string
		id      string
	)
	usual, opening := w.settings.DefaultAgent(), w.withSavedName(w.options.Opening)
	w.pump.Go(func(ctx context.Context) (err error) {
		if refused, err = w.outbox.Recover(ctx, w.controller); err == nil {
			id, err = loadOpening(ctx, w.controller, opening, usual)
		}
		return err
	}, func(err error) {
		w.unstarted = err != nil
		if w.controller.Overview().Trouble == nil { // which the banner shows
			w.report(err)
		}
		if err == nil && w.chat.ID() == "" { // or else the user was quicker
			w.replace("", func() { w.openAtLaunch(id) })
		}
		w.chat.Drafts.Put(strings.Join(refused, "\n"))
	})
}

// openAtLaunch consults the agent only if the command line has asked for a project's start screen.
func (w *window) openAtLaunch(id string) {
	w.chat.Open(id, func(err error) {
		w.loaded(err)
		if w.options.Folder != "" {
			w.chat.Consult()
		}
	})
	w.open(id)
}

// withSavedName turns an address into the name of the saved agent that has it, if only one does.
func (w *window) withSavedName(opening controller.Opening) controller.Opening {
	var names []string
	for _, p := range w.settings.Agents {
		if p.Address == opening.Agent && !p.Off {
			names = append(names, p.Name)
		}
	}
	if _, isName := w.settings.Agent(opening.Agent); len(names) == 1 && !isName {
		opening.Agent = names[0]
	}
	return opening
}

func createFor(opening controller.Opening) controller.Create {
	return controller.Create{Agent: opening.Agent, Model: opening.Model, Folder: opening.Folder,
		LastAgent: opening.Folder != "" && opening.Agent == "", LastModel: true}
}

// loadOpening loads the conversation last visited with the named agent, or with any. If there is none, or
// a folder is named, it starts one.
func loadOpening(ctx context.Context, c *controller.Controller, opening controller.Opening, usual string) (id string, err error) {
	last, err := agent.Summary{}, agent.ErrNotFound
	if opening.Folder == "" {
		last, err = c.Get(ctx, controller.LastVisited{Agent: opening.Agent})
	}
	switch {
	case errors.Is(err, agent.ErrNotFound):
		last.ID = agent.NewID()
		create := createFor(opening)
		create.Conversation, create.Agent = last.ID, cmp.Or(opening.Agent, usual)
		err = c.Do(ctx, create)
	case err == nil && opening.Model != "":
		err = c.Do(ctx, controller.Choose{Conversation: last.ID, Choice: agent.ModelChoice, Value: opening.Model})
	}
	if err != nil {
		return "", err
	}
	c.Load(last.ID, func(error) {}) // in time for the first frame; opening it says what is wrong
	if last.State != "" {           // it has been worked in, and the host is idle while the display is connected
		c.Start(controller.RecordAhead{Conversation: last.ID}, func(link.Nothing, error) {})
	}
	return last.ID, nil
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
