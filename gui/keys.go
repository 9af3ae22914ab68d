package gui

import (
	"math"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/storage"
)

const zoomStep = 0.1

// shortcutKey is how the key that makes a shortcut is written.
func shortcutKey() string {
	if runtime.GOOS == "darwin" {
		return "Cmd+"
	}
	return "Ctrl+"
}

// A binding's keys are pressed with Ctrl, or Cmd on macOS.
type binding struct {
	key   fyne.KeyName
	shift bool
	do    func()
}

func (w *window) bindKeys() {
	c, t := w.native.Canvas(), w.chat.Transcript
	inChat := func(do func()) func() {
		return func() {
			if w.chat.Visible() {
				do()
			}
		}
	}
	zoomIn := func() { w.zoom(t.Zoom() + zoomStep) }
	bind := func(b binding) {
		modifier := fyne.KeyModifierShortcutDefault
		if b.shift {
			modifier |= fyne.KeyModifierShift
		}
		c.AddShortcut(&desktop.CustomShortcut{KeyName: b.key, Modifier: modifier}, func(fyne.Shortcut) { b.do() })
	}
	bind(binding{fyne.KeyY, true, w.requests.ApproveShortcut})
	bind(binding{fyne.KeyQ, false, w.askToQuit})
	for _, b := range []binding{
		{fyne.KeyN, false, w.newChat},
		{fyne.KeyR, false, w.toggleRuns},
		{fyne.KeyComma, false, w.openSettings},
		{fyne.KeyB, false, w.toggleSidebar},
		{fyne.KeyPageUp, false, func() { w.sidebar.Step(-1) }},
		{fyne.KeyPageDown, false, func() { w.sidebar.Step(1) }},
		{fyne.KeyJ, false, inChat(w.toggleActivity)},
		{fyne.KeyF, false, inChat(t.OpenFind)},
		{fyne.KeyL, false, w.chat.Focus},
		{fyne.KeyPeriod, false, inChat(w.chat.Stop)},
		{fyne.KeyEnd, false, t.ScrollToEnd},
		{fyne.KeyEqual, false, zoomIn},
		{fyne.KeyEqual, true, zoomIn},
		{fyne.KeyPlus, false, zoomIn},
		{fyne.KeyMinus, false, func() { w.zoom(t.Zoom() - zoomStep) }},
		{fyne.Key0, false, func() { w.zoom(1) }},
	} {
		b.do = w.uncovered(b.do)
		bind(b)
	}
	c.AddShortcut(&fyne.ShortcutCopy{}, func(fyne.Shortcut) { w.uncovered(inChat(t.Copy))() })
	c.AddShortcut(&fyne.ShortcutPaste{}, func(s fyne.Shortcut) { w.uncovered(inChat(func() { w.chat.Paste(s) }))() })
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
	}
}

// typedKey gets the keys that the focused control had no use for. Esc never stops a run: it
// also closes dialogs, so one press too many would cancel an agent's work.
func (w *window) typedKey(key *fyne.KeyEvent) {
	switch name := key.Name; {
	case name == fyne.KeyEscape:
		w.open(w.chat.ID())
	case !w.chat.Visible():
		w.runs.List.ScrollKey(name)
	case name == fyne.KeyF2:
		w.rename(w.chat.Conversation())
	case name == fyne.KeyF10:
		w.chat.ShowMenu()
	case name == fyne.KeyReturn || name == fyne.KeyEnter || name == fyne.KeyBackspace:
		w.chat.TypedKey(key)
	default:
		w.chat.Transcript.ScrollKey(name)
	}
}

func (w *window) zoom(to float32) {
	w.chat.Transcript.SetZoom(float32(math.Round(float64(to)*100)) / 100)
	w.chat.Refresh()
	zoom := w.chat.Transcript.Zoom()
	w.settings.Zoom = zoom
	w.pump.Do(func() error {
		return w.controller.Settings().Update(func(s *storage.Settings) error { s.Zoom = zoom; return nil })
	}, w.report)
}
