package gui

import (
	"errors"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
)

// open shows a conversation, with the composer focused. It stops nothing.
func (w *window) open(id string) {
	w.controller.Watch(id)
	if id != w.chat.ID() {
		w.chat.Open(id, w.loaded)
	} else if !w.chat.Visible() {
		w.chat.Reload(w.loaded) // out of sight, its line to a server may have been closed
	}
	w.switchView(true)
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
	w.startWith(w.usualAgent())
}

func (w *window) showRuns() {
	w.chat.EndVoice()
	w.native.Canvas().Unfocus()
	w.switchView(false)
}

func (w *window) toggleRuns() {
	if w.chat.Visible() {
		w.showRuns()
	} else {
		w.open(w.chat.ID())
	}
}

func (w *window) switchView(chat bool) {
	kit.SetVisible(w.chat, chat)
	kit.SetVisible(w.runs, !chat)
	w.side.Fold()
	w.Refresh()
	w.draw()
}

func (w *window) toggleSidebar() {
	w.side.Toggle()
	w.chat.Activity.Fold()
	w.chat.Refresh()
	w.Refresh()
	w.chat.Focus()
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

func (w *window) newChat() {
	if w.chat.Blank() {
		w.open(w.chat.ID())
	} else {
		w.startWith(w.usualAgent())
	}
}

// startWith opens a new conversation without waiting for the host, so that no key goes to the
// old one. The host creates it before it does anything else with it.
func (w *window) startWith(agentName string) {
	id, failed := agent.NewID(), false
	w.pump.Send(w.controller, controller.Create{Conversation: id, Agent: agentName}, func(err error) { failed = w.failed(err) })
	w.chat.Open(id, func(err error) {
		w.unopened = failed
		if !failed {
			w.loaded(err)
		}
	})
	w.open(id)
}

func (w *window) editAgent(name string) {
	if _, saved := w.settings.Agent(name); saved {
		w.dialog.EditAgent(name)
	} else {
		w.dialog.AddAgent()
	}
}
