package kit

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/typeset"
)

// CanvasFor returns the canvas that an object is on, or the likeliest one before it is first painted.
func CanvasFor(o fyne.CanvasObject) fyne.Canvas {
	windows := fyne.CurrentApp().Driver().AllWindows()
	if len(windows) == 0 {
		return nil
	}
	if c := canvasOf(o); c != nil {
		return c
	}
	return windows[0].Canvas()
}

// PixelScale is how many device pixels there are to one of Fyne's units, where an object is.
// A nil object stands for the window.
func PixelScale(o fyne.CanvasObject) float32 {
	if c := CanvasFor(o); c != nil {
		return typeset.PixelScale(c)
	}
	return 1
}

// passShortcut is PassKey for a shortcut.
func passShortcut(from fyne.CanvasObject, s fyne.Shortcut) {
	if c, ok := canvasOf(from).(fyne.Shortcutable); ok {
		c.TypedShortcut(s)
	}
}

// Covered reports whether a dialog or a menu is open.
func Covered(c fyne.Canvas) bool { return c.Overlays().Top() != nil }

// topModal is the modal on top of an object's canvas, or nil.
func topModal(near fyne.CanvasObject) *Modal {
	c := canvasOf(near)
	if c == nil {
		return nil
	}
	m, _ := c.Overlays().Top().(*Modal)
	return m
}
