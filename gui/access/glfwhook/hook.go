//go:build cgo && unix && !darwin

package glfwhook

import (
	"context"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.4/glfw"

	"agentdesk/gui/access"
	"agentdesk/gui/pump"
)

// Options say who is told.
type Options struct {
	Pump *pump.Pump
	// Offer is given each key, off the UI thread. If it takes one, the window never gets it.
	Offer func(access.Key) (taken bool)
	// Delivered is called after the window has had a key.
	Delivered func()
	// Moved is called at once, and when the window moves or gains or loses the keyboard.
	Moved func(x, y int, active bool)
}

type hook struct {
	Options
	window *glfw.Window
	toKey  glfw.KeyCallback
	toChar glfw.CharCallback

	// strokes wait for the reader in order, so that the UI thread need not.
	strokes []stroke
	busy    bool // the first is being offered
}

// A stroke is a key and what it types. Text from an input method has no key.
type stroke struct {
	isKey    bool
	key      glfw.Key
	scancode int
	action   glfw.Action
	mods     glfw.ModifierKey
	typed    []rune
}

// Attach hooks a window that is showing, on the UI thread. It does nothing for a window that is not GLFW's.
func Attach(w fyne.Window, o Options) (detach func()) {
	h := &hook{Options: o}
	if drawn, ok := w.(interface{ RunWithContext(func()) }); ok {
		drawn.RunWithContext(func() { h.window = glfw.GetCurrentContext() })
	}
	if h.window == nil {
		o.Moved(0, 0, true)
		return func() {}
	}
	h.window.SetInputMode(glfw.LockKeyMods, glfw.True)
	h.toKey, h.toChar = h.window.SetKeyCallback(h.pressed), h.window.SetCharCallback(h.typed)

	x, y := h.window.GetPos()
	active := h.window.GetAttrib(glfw.Focused) == glfw.True
	o.Moved(x, y, active)
	var toFocus glfw.FocusCallback
	toFocus = h.window.SetFocusCallback(func(w *glfw.Window, focused bool) {
		toFocus(w, focused)
		active = focused
		o.Moved(x, y, active)
	})
	var toPosition glfw.PosCallback
	toPosition = h.window.SetPosCallback(func(w *glfw.Window, newX, newY int) {
		toPosition(w, newX, newY)
		x, y = newX, newY
		o.Moved(x, y, active)
	})
	return func() {
		h.window.SetInputMode(glfw.LockKeyMods, glfw.False)
		h.window.SetKeyCallback(h.toKey)
		h.window.SetCharCallback(h.toChar)
		h.window.SetFocusCallback(toFocus)
		h.window.SetPosCallback(toPosition)
	}
}

func (h *hook) pressed(_ *glfw.Window, key glfw.Key, scancode int, action glfw.Action, mods glfw.ModifierKey) {
	h.add(stroke{isKey: true, key: key, scancode: scancode, action: action, mods: mods})
}

// typed is called straight after pressed, for a key that types something.
func (h *hook) typed(_ *glfw.Window, r rune) {
	last := len(h.strokes) - 1
	if last < 0 || last == 0 && h.busy || h.strokes[last].action == glfw.Release {
		h.add(stroke{action: glfw.Press, typed: []rune{r}})
		return
	}
	h.strokes[last].typed = append(h.strokes[last].typed, r)
}

func (h *hook) add(s stroke) {
	h.strokes = append(h.strokes, s)
	// Going by way of the background puts this after GLFW's events, and so after the stroke's character.
	h.Pump.Go(func(context.Context) error { return nil }, func(error) { h.offerFirst() })
}

func (h *hook) offerFirst() {
	if h.busy || len(h.strokes) == 0 {
		return
	}
	h.busy = true
	s, taken := h.strokes[0], false
	key := describe(s)
	h.Pump.Go(func(context.Context) error {
		taken = s.isKey && h.Offer(key)
		return nil
	}, func(error) {
		h.strokes, h.busy = h.strokes[1:], false
		if !taken {
			h.deliver(s)
		}
		h.offerFirst()
	})
}

func (h *hook) deliver(s stroke) {
	if s.isKey {
		h.toKey(h.window, s.key, s.scancode, s.action, s.mods&^(glfw.ModCapsLock|glfw.ModNumLock))
	}
	for _, r := range s.typed {
		h.toChar(h.window, r)
	}
	h.Delivered()
}
