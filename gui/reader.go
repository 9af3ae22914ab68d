package gui

import (
	"cmp"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/access"
	"agentdesk/gui/turns"
)

// MinSize is asked before each repaint, which makes it the place to learn that the window may have changed.
func (w *window) MinSize() fyne.Size {
	w.reader.Changed()
	return w.Least
}

// Publisher implements access.Published.
func (w *window) Publisher() *access.Publisher { return w.reader }

// announcements remembers the runs that a screen reader has been told of, so that it hears of each once.
type announcements struct {
	version int
	since   time.Time // when the reader came; runs that ended before that are no news
	ended   map[string]bool
}

// announce tells a screen reader of the runs that have ended since the last frame.
func (w *window) announce(o controller.Overview) {
	if !w.reader.On() {
		w.announcements = announcements{}
		return
	}
	w.reader.Changed()
	if w.announcements.ended != nil && o.Version == w.announcements.version {
		return
	}
	if w.announcements.ended == nil {
		w.announcements.ended = map[string]bool{}
		w.announcements.since = time.Now()
	}
	ended, settled := make(map[string]bool, len(o.Runs)), true
	for _, run := range o.Runs {
		if run.State == agent.Running || run.Ended.Before(w.announcements.since) {
			continue
		}
		if !w.announcements.ended[run.ID] {
			text, ready := w.ending(run.Run)
			if !ready {
				settled = false
				continue
			}
			w.reader.Announce(text)
		}
		ended[run.ID] = true
	}
	w.announcements.ended = ended
	if settled {
		w.announcements.version = o.Version
	}
}

// ending words the end of a run. The answer in the conversation on screen is read out, once the view has all of it.
func (w *window) ending(run agent.Run) (text string, ready bool) {
	if run.Conversation != w.onScreen() {
		return turns.SpokenEnding(run.Blank()) + ", in " + cmp.Or(run.Title, "another conversation"), true
	}
	view := w.controller.View(run.Conversation)
	answer := run.Blank()
	if view.Live != nil && view.Live.ID == run.ID {
		answer = *view.Live
	}
	for _, entry := range slices.Backward(view.Messages) {
		if entry.ID == run.ID {
			answer = entry.Message
			break
		}
	}
	return turns.Spoken(answer), answer.State != agent.Running
}
