package composer

import (
	"fyne.io/fyne/v2"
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
	pastes  pastes
	// composing counts the letters that were pressed and gave no character: an input method has them.
	composing int
}

func newEntry(options Options, submit func()) *entry {
	e := &entry{options: options, submit: submit}
	e.MultiLine, e.Bare, e.Wrapping = true, true, fyne.TextWrapWord
	e.ExtendBaseWidget(e)
	return e
}

// CreateRenderer implements fyne.Widget.
func (e *entry) CreateRenderer() fyne.WidgetRenderer {
	r := e.Entry.CreateRenderer()
	for _, o := range r.Objects() {
		if scroll, ok := o.(*container.Scroll); ok {
			e.scroll = scroll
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
	e.composing = 0
	e.options.Typing()
	e.leaveMarker()
	e.Entry.TypedRune(r)
}

// TypedKey implements fyne.Focusable.
func (e *entry) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyPageUp || key.Name == fyne.KeyPageDown {
		e.options.Scroll(key.Name)
		return
	}
	e.options.Typing()
	switch enter := key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter; {
	case e.forInputMethod(key.Name) || e.erasesMarker(key.Name):
	case enter && !shifted() && e.options.EnterSends():
		e.submit()
	case enter:
		e.leaveMarker()
		fallthrough
	default:
		e.Entry.TypedKey(key)
	}
}

// forInputMethod reports whether a key belongs to a composition. On X11 and macOS those keys reach
// us too, and the Enter that confirms a candidate comes before the candidate does.
func (e *entry) forInputMethod(key fyne.KeyName) bool {
	switch {
	case len(key) == 1 && 'A' <= key[0] && key[0] <= 'Z':
		e.composing++
		return false
	case e.composing == 0:
		return false
	case key == fyne.KeyBackspace:
		e.composing--
	case key == fyne.KeyReturn || key == fyne.KeyEnter || key == fyne.KeyEscape:
		e.composing = 0
	}
	return true
}

// erasesMarker removes a paste as a whole, since half a marker would be sent as it reads.
func (e *entry) erasesMarker(key fyne.KeyName) bool {
	caret := e.Caret()
	start, end, found := e.pastes.around(e.Text, caret)
	if !found || e.SelectedText() != "" || (key != fyne.KeyBackspace || caret == start) && (key != fyne.KeyDelete || caret == end) {
		return false
	}
	e.Erase(start, end)
	return true
}

// leaveMarker moves the caret out of a marker, before something is typed there.
func (e *entry) leaveMarker() {
	caret := e.Caret()
	if start, end, found := e.pastes.around(e.Text, caret); found && caret > start && e.SelectedText() == "" {
		for range e.Text[caret:end] {
			e.Entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyRight})
		}
	}
}

func (e *entry) paste(text string) {
	e.leaveMarker()
	e.Entry.TypedShortcut(&fyne.ShortcutPaste{Clipboard: &clip{e.pastes.fold(text)}})
}

// A clip is a clipboard of our own, since Fyne's entry inserts text from nothing else.
type clip struct{ text string }

func (c *clip) Content() string        { return c.text }
func (c *clip) SetContent(text string) { c.text = text }

func shifted() bool {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// TypedShortcut implements fyne.Shortcutable.
func (e *entry) TypedShortcut(s fyne.Shortcut) {
	selected := e.pastes.unfold(e.SelectedText())
	switch s := s.(type) {
	case *fyne.ShortcutPaste:
		e.paste(s.Clipboard.Content())
	case *fyne.ShortcutCopy:
		if selected == "" {
			e.options.Copy()
		} else {
			s.Clipboard.SetContent(selected)
		}
	case *fyne.ShortcutCut:
		if e.Entry.TypedShortcut(s); selected != "" {
			s.Clipboard.SetContent(selected)
		}
	default:
		e.Entry.TypedShortcut(s)
	}
}
