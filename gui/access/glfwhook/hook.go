//go:build cgo && unix && !darwin

package glfwhook

import (
	"time"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.4/glfw"

	"agentdesk/gui/access"
	"agentdesk/gui/pump"
)

// Options say who is told.
type Options struct {
	Pump      *pump.Pump
	Publisher *access.Publisher
	// Offer is given each key, off the UI thread. If it takes one, the window never gets it.
	Offer func(access.Key) (taken bool)
}

// Attach hooks a window that is showing, on the UI thread. It does nothing for a window that is not GLFW's.
func Attach(w fyne.Window, o Options) (detach func()) {
	var window *glfw.Window
	if drawn, ok := w.(interface{ RunWithContext(func()) }); ok {
		drawn.RunWithContext(func() { window = glfw.GetCurrentContext() })
	}
	if window == nil {
		o.Publisher.SetScreen(0, 0, true)
		return func() {}
	}
	unhookKeys, unhookPlace := hookKeys(window, o), hookPlace(window, o.Publisher)
	return func() {
		unhookKeys()
		unhookPlace()
	}
}

func hookKeys(window *glfw.Window, o Options) (unhook func()) {
	q := &queue{pump: o.Pump}
	toKey := window.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, scancode int, action glfw.Action, mods glfw.ModifierKey) {
		q.add(&stroke{isKey: true, key: key, scancode: scancode, action: action, mods: mods})
	})
	toChar := window.SetCharCallback(func(_ *glfw.Window, r rune) { q.addRune(r) })
	q.describe = func(s *stroke) access.Key { return o.Publisher.Conceal(describe(s)) }
	q.deliver = func(s *stroke) {
		o.Publisher.DeliverKey(time.Since(s.made), func() {
			if s.isKey {
				toKey(window, s.key, s.scancode, s.action, s.mods&^(glfw.ModCapsLock|glfw.ModNumLock))
			}
			for _, r := range s.typed {
				toChar(window, r)
			}
		})
	}
	stop := q.start(o.Offer)
	window.SetInputMode(glfw.LockKeyMods, glfw.True)
	return func() {
		stop()
		window.SetInputMode(glfw.LockKeyMods, glfw.False)
		window.SetKeyCallback(toKey)
		window.SetCharCallback(toChar)
	}
}

// hookPlace tells the publisher where the window is and whether it has the keyboard, now and after each change.
func hookPlace(window *glfw.Window, p *access.Publisher) (unhook func()) {
	x, y := window.GetPos()
	active := window.GetAttrib(glfw.Focused) == glfw.True
	p.SetScreen(x, y, active)
	var toFocus glfw.FocusCallback
	toFocus = window.SetFocusCallback(func(w *glfw.Window, focused bool) {
		toFocus(w, focused)
		active = focused
		p.SetScreen(x, y, active)
	})
	var toPosition glfw.PosCallback
	toPosition = window.SetPosCallback(func(w *glfw.Window, newX, newY int) {
		toPosition(w, newX, newY)
		x, y = newX, newY
		p.SetScreen(x, y, active)
	})
	return func() {
		window.SetFocusCallback(toFocus)
		window.SetPosCallback(toPosition)
	}
}
