package composer

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/kit"
)

// An entry has no frame of its own, and sends on Enter.
type entry struct {
	kit.Entry
	options Options
	submit  func()
	scroll  *container.Scroll // Fyne's own, whose content is as tall as the wrapped text
}

func newEntry(options Options, submit func()) *entry {
	e := &entry{options: options, submit: submit}
	e.MultiLine, e.Wrapping = true, fyne.TextWrapWord
	e.ExtendBaseWidget(e)
	return e
}

// CreateRenderer implements fyne.Widget.
func (e *entry) CreateRenderer() fyne.WidgetRenderer {
	r := e.Entry.CreateRenderer()
	for _, o := range r.Objects() {
		switch o := o.(type) {
		case *canvas.Rectangle:
			o.Hidden = true
		case *container.Scroll:
			e.scroll = o
		}
	}
	return r
}

func (e *entry) textHeight() float32 {
	if e.scroll == nil {
		return 0
	}
	return e.scroll.Content.MinSize().Height + 2*e.scroll.Position().Y
}

// TypedRune implements fyne.Focusable.
func (e *entry) TypedRune(r rune) {
	e.options.Typing()
	e.Entry.TypedRune(r)
}

// TypedKey implements fyne.Focusable.
func (e *entry) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyReturn, fyne.KeyEnter:
		e.options.Typing()
		if shifted() {
			e.Entry.TypedKey(key)
		} else {
			e.submit()
		}
	case fyne.KeyPageUp, fyne.KeyPageDown:
		e.options.Scroll(key.Name)
	default:
		e.options.Typing()
		e.Entry.TypedKey(key)
	}
}

func shifted() bool {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// TypedShortcut implements fyne.Shortcutable.
func (e *entry) TypedShortcut(s fyne.Shortcut) {
	if _, copying := s.(*fyne.ShortcutCopy); copying && e.SelectedText() == "" {
		e.options.Copy()
		return
	}
	e.Entry.TypedShortcut(s)
}
