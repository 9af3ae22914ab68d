package gui

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/commands"
	"agentdesk/gui/kit"
)

// bindKeys takes what no focused control has used. While a dialog or a menu is open, that has the keys.
func (w *window) bindKeys() {
	c := w.native.Canvas()
	commands.Bind(c, w.commands)
	if runtime.GOOS == "darwin" {
		w.menuBar = &commands.MenuBar{Window: w.native, Table: w.commands}
	}
	c.AddShortcut(&fyne.ShortcutCopy{}, func(fyne.Shortcut) {
		if !kit.Covered(c) && w.chat.Visible() {
			w.chat.Transcript.Copy()
		}
	})
	c.AddShortcut(&fyne.ShortcutPaste{}, func(s fyne.Shortcut) {
		if !kit.Covered(c) && w.chat.Visible() {
			w.chat.Paste(s)
		}
	})
	if keyboard, ok := c.(desktop.Canvas); ok {
		keyboard.SetOnKeyDown(func(key *fyne.KeyEvent) {
			if !kit.Covered(c) {
				w.chat.Held(key.Name, true)
			}
		})
		keyboard.SetOnKeyUp(func(key *fyne.KeyEvent) { w.chat.Held(key.Name, false) })
	}
	c.SetOnTypedRune(w.typedRune) // a kit.Modal replaces these two while it is open
	c.SetOnTypedKey(w.typedKey)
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
	case kit.IsEnter(name) || name == fyne.KeyBackspace:
		w.chat.TypedKey(key)
	default:
		w.chat.Transcript.ScrollKey(name)
	}
}
