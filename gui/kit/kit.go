// Package kit holds the small controls that the window and its dialogs share. They take
// their colours from gui/look each time they are refreshed, so they follow the theme.
// Everything here belongs to the UI thread.
package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"agentdesk/gui/look"
	"agentdesk/gui/typeset"
)

// A Tone is a colour named by its role.
type Tone int

// The tones.
const (
	Normal Tone = iota
	Muted
	Accent
	Good
	Bad
	Waiting
)

// Color is the tone in the current palette.
func (t Tone) Color() color.NRGBA {
	p := look.Current()
	return [...]color.NRGBA{p.Text, p.Muted, p.Accent, p.Good, p.Bad, p.Waiting}[t]
}

// A Style says how text is set. The zero value is body text.
type Style struct {
	Size  float32 // one of look's sizes, before the user's scaling; 0 means look.BodySize
	Tone  Tone
	Bold  bool
	Mono  bool
	Align fyne.TextAlign
}

// Small is the style of captions and hints.
func Small() Style { return Style{Size: look.SmallSize, Tone: Muted} }

// Heading is the style of a dialog's title.
func Heading() Style { return Style{Size: look.TitleSize, Bold: true} }

func (s Style) size() float32 {
	if s.Size == 0 {
		return theme.TextSize()
	}
	return s.Size * theme.TextSize() / look.BodySize
}

func (s Style) font() typeset.Font {
	switch {
	case s.Mono:
		return typeset.Mono
	case s.Bold:
		return typeset.Bold
	}
	return 0
}

// Width is that of one line of text.
func (s Style) Width(text string) float32 { return typeset.Shared().Width(text, s.font()) * s.size() }

// lineHeight is what the font itself asks for.
func (s Style) lineHeight() float32 {
	const prose, code = 1.362, 1.164
	if s.Mono {
		return code * s.size()
	}
	return prose * s.size()
}

// PassKey hands a key that a focused widget has no use for to its canvas, where the
// top modal or the window listens. Fyne itself tells only the focused widget.
func PassKey(from fyne.CanvasObject, key *fyne.KeyEvent) {
	if c := canvasOf(from); c != nil && c.OnTypedKey() != nil {
		c.OnTypedKey()(key)
	}
}

// PassRune is PassKey for a typed character.
func PassRune(from fyne.CanvasObject, r rune) {
	if c := canvasOf(from); c != nil && c.OnTypedRune() != nil {
		c.OnTypedRune()(r)
	}
}

// PassHeld is PassKey for a key that goes down or up.
func PassHeld(from fyne.CanvasObject, key *fyne.KeyEvent, down bool) {
	c, ok := canvasOf(from).(desktop.Canvas)
	if !ok {
		return
	}
	listener := c.OnKeyUp()
	if down {
		listener = c.OnKeyDown()
	}
	if listener != nil {
		listener(key)
	}
}

// LosesHeld reports whether the release of a key would go unnoticed now, as it does while one of
// Fyne's own menus or buttons has the focus. It finds out by trying a key that has no name.
func LosesHeld(in fyne.CanvasObject) bool {
	c := canvasOf(in)
	keyboard, ok := c.(desktop.Canvas)
	if !ok || c.Focused() == nil {
		return false
	}
	lost := true
	if focused, ok := c.Focused().(desktop.Keyable); ok {
		defer keyboard.SetOnKeyUp(keyboard.OnKeyUp())
		keyboard.SetOnKeyUp(func(*fyne.KeyEvent) { lost = false })
		focused.KeyUp(&fyne.KeyEvent{})
	}
	return lost
}

func canvasOf(o fyne.CanvasObject) fyne.Canvas { return fyne.CurrentApp().Driver().CanvasForObject(o) }

// A renderer is a fyne.WidgetRenderer made of functions.
type renderer struct {
	owner   fyne.CanvasObject
	objects []fyne.CanvasObject
	minSize func() fyne.Size
	draw    func(fyne.Size) // places and colours the objects
	drawn   display         // for which it last did that
}

func (r *renderer) Destroy()           {}
func (r *renderer) MinSize() fyne.Size { return r.minSize() }
func (r *renderer) Refresh()           { r.Layout(r.owner.Size()) }

func (r *renderer) Layout(size fyne.Size) {
	r.drawn = currentDisplay()
	r.draw(size)
}

// Objects draws them if they are out of date. Fyne says nothing when the scale changes. It also discards the
// renderer of a widget that stays hidden for a minute, and does not lay out the next one unless the size changes.
func (r *renderer) Objects() []fyne.CanvasObject {
	if r.drawn != currentDisplay() && !r.owner.Size().IsZero() {
		r.Refresh()
	}
	return r.objects
}

// Place moves and sizes an object.
func Place(o fyne.CanvasObject, x, y, width, height float32) {
	o.Move(fyne.NewPos(x, y))
	o.Resize(fyne.NewSize(width, height))
}
