package gui

import (
	"fyne.io/fyne/v2"

	"agentdesk/agent/controller"
	"agentdesk/gui/chat"
	"agentdesk/gui/commands"
	"agentdesk/gui/review"
	"agentdesk/storage/settings"
)

func (w *window) newReview() *review.View {
	back := func() { w.open(w.chat.ID()) }
	return review.New(review.Options{
		Canvas: w.native.Canvas(), Controller: w.controller, Pump: w.pump, Settings: func() settings.Settings { return w.settings },
		Conversation: func() string { return w.chat.ID() }, DecodeImage: chat.DecodeImage, Notify: w.notify, Report: w.report,
		OfferUndo: func(text string, undo func()) { w.toast.offer(text, controller.UndoTime, undo) },
		Back:      back, Focus: w.focus, ShowSidebar: w.toggleSidebar, ShowMenus: w.showMenus,
		EditPrompt: func(prompt string) {
			back()
			w.chat.Drafts.Put(prompt)
		},
	})
}

// showChanges puts the review in the place of the chat.
func (w *window) showChanges(scope int, path string) {
	w.review.Open(scope, path)
	w.switchView(w.review)
	w.review.Focus()
}

func (w *window) toggleChanges() {
	if w.review.Visible() {
		w.open(w.chat.ID())
	} else {
		w.showChanges(review.LastTurn, "")
	}
}

// focus gives the keyboard to the view that shows.
func (w *window) focus() {
	switch {
	case w.review.Visible():
		w.review.Focus()
	case w.runs.Visible():
		w.runs.Focus()
	default:
		w.chat.Focus()
	}
}

// FocusHome implements kit.FocusHome.
func (w *window) FocusHome() { w.focus() }

func (w *window) changeCommands() []commands.Command {
	list := append([]commands.Command{{Label: "Review the changes, and back", Keys: commands.CtrlShift(fyne.KeyD), Do: w.toggleChanges}}, w.review.Commands()...)
	for i := range list {
		list[i].Off = list[i].Off || w.runs.Visible() || w.chat.Starting() || w.chat.Conversation().Folder == ""
	}
	return list
}
