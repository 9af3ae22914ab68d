package gui

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/commands"
)

func (w *window) bindKeys() {
	c, t := w.native.Canvas(), w.chat.Transcript
	commands.Bind(c, w.commands)
	if runtime.GOOS == "darwin" {
		w.menuBar = &commands.MenuBar{Window: w.native, Table: w.commands}
	}
	inChat := func(do func()) func() {
		return func() {
			if w.chat.Visible() {
				do()
			}
		}
	}
	c.AddShortcut(&fyne.ShortcutCopy{}, func(fyne.Shortcut) { w.uncovered(inChat(t.Copy))() })
	c.AddShortcut(&fyne.ShortcutPaste{}, func(s fyne.Shortcut) { w.uncovered(inChat(func() { w.chat.Paste(s) }))() })
	if keyboard, ok := c.(desktop.Canvas); ok {
		keyboard.SetOnKeyDown(func(key *fyne.KeyEvent) { w.uncovered(func() { w.chat.Held(key.Name, true) })() })
		keyboard.SetOnKeyUp(func(key *fyne.KeyEvent) { w.chat.Held(key.Name, false) })
	}
	c.SetOnTypedRune(func(r rune) { w.uncovered(func() { w.typedRune(r) })() })
	c.SetOnTypedKey(func(key *fyne.KeyEvent) { w.uncovered(func() { w.typedKey(key) })() })
}

// uncovered makes an action do nothing while a dialog or a menu is open.
func (w *window) uncovered(do func()) func() {
	return func() {
		if w.native.Canvas().Overlays().Top() == nil {
			do()
		}
	}
}

// typedRune sends typing to the composer, wherever a click has left the focus.
func (w *window) typedRune(r rune) {
	if w.chat.Visible() {
		w.chat.TypedRune(r)
	} else if w.review.Visible() {
		w.review.TypedRune(r)
	}
}

// typedKey gets the keys that the focused control had no use for. Esc never stops a run: it
// also closes dialogs, so one press too many would cancel an agent's work.
func (w *window) typedKey(key *fyne.KeyEvent) {
	switch name := key.Name; {
	case w.requests.TypedKey(key):
	case name == fyne.KeyEscape:
		w.open(w.chat.ID())
	case w.commands().Press(w.native.Canvas(), commands.Keys{Name: name}):
	case w.review.Visible():
		w.review.TypedKey(key)
	case !w.chat.Visible():
		if w.runs.List.MoveByKey(name) {
			w.runs.Focus()
		}
	case name == fyne.KeyReturn || name == fyne.KeyEnter || name == fyne.KeyBackspace:
		w.chat.TypedKey(key)
	default:
		w.chat.Transcript.ScrollKey(name)
	}
}
