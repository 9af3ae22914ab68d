package gui

import (
	"cmp"
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/storage/settings"
)

// open shows a conversation, with the composer focused. It stops nothing.
func (w *window) open(id string) {
	w.controller.Watch(id)
	if id != w.chat.ID() {
		w.chat.Open(id, w.loaded)
	} else if !w.chat.Visible() {
		w.chat.Reload(w.loaded) // out of sight, its connection to a server may have been closed
	}
	w.switchView(w.chat)
	w.chat.Focus()
}

func (w *window) loaded(err error) {
	if errors.Is(err, agent.ErrNotFound) {
		w.notify("That conversation has been deleted.")
		w.chat.TakeAlong(func() { w.openNewest(w.chat.ID()) })
	} else {
		w.unopened = err != nil
	}
	w.draw()
}

// openNewest leaves a conversation that is gone, for the newest of the others.
func (w *window) openNewest(gone string) {
	for _, conv := range w.controller.Overview().Conversations {
		if conv.ID != gone {
			w.open(conv.ID)
			return
		}
	}
	w.create(controller.Create{}, func() {})
}

func (w *window) showRuns() {
	w.chat.EndVoice()
	w.switchView(w.runs)
	w.runs.Focus()
}

func (w *window) toggleRuns() {
	if !w.runs.Visible() {
		w.showRuns()
	} else {
		w.open(w.chat.ID())
	}
}

func (w *window) switchView(to fyne.CanvasObject) {
	for _, view := range []fyne.CanvasObject{w.chat, w.runs, w.review} {
		kit.SetVisible(view, view == to)
	}
	w.side.Fold()
	w.Refresh()
	w.draw()
}

func (w *window) toggleSidebar() {
	w.side.Toggle()
	w.chat.Activity.Fold()
	w.chat.Refresh()
	w.Refresh()
	w.focus()
}

func (w *window) revealSidebar() {
	if !w.side.Shown() {
		w.toggleSidebar()
	}
}

func (w *window) focusSearch() {
	w.revealSidebar()
	w.native.Canvas().Focus(w.sidebar.SearchEntry())
	w.sidebar.SearchEntry().TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (w *window) focusConversations() {
	w.revealSidebar()
	w.sidebar.FocusList()
}

func (w *window) openHit(hit agent.Hit) {
	w.open(hit.Conversation)
	w.chat.ShowHit(hit)
}

func (w *window) toggleActivity() {
	w.side.Fold()
	w.Refresh()
	w.chat.ToggleActivity()
}

// usualAgent is the one on screen, unless that is the demo or has been removed.
func (w *window) usualAgent() string {
	name := w.chat.Conversation().Agent
	_, saved := w.settings.Agent(name)
	if _, _, err := w.options.Settings.Protocols.For(name); saved || err == nil && name != demo.Name {
		return name
	}
	return w.settings.DefaultAgent()
}

// newChat keeps the folder, the agent and the model of the conversation on screen.
func (w *window) newChat() {
	if w.chat.Blank() {
		w.open(w.chat.ID())
		w.chat.Consult()
		return
	}
	conv := w.chat.Conversation()
	create := controller.Create{Agent: w.usualAgent(), Folder: conv.Folder}
	if create.Agent == conv.Agent {
		create.Model = conv.Chosen[agent.ModelChoice]
	}
	w.start(create)
}

// startIn starts a chat in a folder, or in none, with the agent that was last used there.
func (w *window) startIn(folder string) { w.start(controller.Create{Folder: folder, LastAgent: true}) }

func (w *window) chooseFolder() {
	w.files.Folder("Start a chat in a folder", w.withPath(w.startIn))
}

// start opens a new conversation that the user has asked for, so its agent may fill the start screen.
func (w *window) start(create controller.Create) {
	w.create(create, func() {
		w.chat.Consult()
		if conv := w.chat.Conversation(); create.Folder == "" && conv.Folder != "" {
			w.notify(conv.Agent + " needs a project, so it will work in " + kit.FolderPath(conv.Folder) + ".")
		}
	})
}

// create opens a new conversation without waiting for the host, so that no key goes to the
// old one. The host creates it before it does anything else with it.
func (w *window) create(create controller.Create, opened func()) {
	create.Conversation, create.Agent, create.LastModel = agent.NewID(), cmp.Or(create.Agent, w.usualAgent()), true
	failed := false
	w.pump.Send(w.controller, create, func(err error) { failed = w.failed(err) })
	w.chat.Open(create.Conversation, func(err error) {
		w.unopened = failed
		if !failed {
			w.loaded(err)
			opened()
		}
	})
	w.open(create.Conversation)
}

// useAgent saves an agent, and switches to it.
func (w *window) useAgent(profile agent.Profile) {
	var saved settings.Settings
	w.pump.Go(func(ctx context.Context) (err error) {
		if err = w.options.Settings.SaveAgent(ctx, "", profile); err == nil {
			saved, err = w.options.Settings.File.Load()
		}
		return err
	}, func(err error) {
		if !w.failed(err) {
			w.apply(saved)
			w.chat.SwitchAgent(profile.Name)
		}
	})
}

func (w *window) editAgent(name string) {
	if _, saved := w.settings.Agent(name); saved {
		w.dialog.EditAgent(name)
	} else {
		w.dialog.AddAgent()
	}
}
