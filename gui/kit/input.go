package kit

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
	"github.com/rivo/uniseg"
)

// An Entry is Fyne's, except that Esc, the function keys and the window's shortcuts still work while it has
// the focus, Tab always moves on, and a character is erased whole.
type Entry struct {
	widget.Entry
	// OnKey, if set, is offered each key first, and reports whether it took it.
	OnKey func(*fyne.KeyEvent) bool
	// OnFocus, if set, is told whether the entry has the focus.
	OnFocus func(bool)
	// Bare leaves out the frame and the fill. Set it before the entry shows.
	Bare bool

	self fyne.Widget
}

// ExtendBaseWidget is given the widget that embeds the entry, which is the one that Fyne knows.
func (e *Entry) ExtendBaseWidget(self fyne.Widget) {
	e.self = self
	e.Entry.ExtendBaseWidget(self)
}

// NewEntry returns a one-line entry.
func NewEntry(placeholder string) *Entry {
	e := &Entry{}
	e.PlaceHolder, e.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

// AcceptsTab implements fyne.Tabbable.
func (e *Entry) AcceptsTab() bool { return false }

// FocusGained implements fyne.Focusable.
func (e *Entry) FocusGained() {
	e.Entry.FocusGained()
	reveal(e.self)
	if e.OnFocus != nil {
		e.OnFocus(true)
	}
}

// FocusLost implements fyne.Focusable.
func (e *Entry) FocusLost() {
	e.Entry.FocusLost()
	if e.OnFocus != nil {
		e.OnFocus(false)
	}
}

// CreateRenderer implements fyne.Widget.
func (e *Entry) CreateRenderer() fyne.WidgetRenderer {
	r := e.Entry.CreateRenderer()
	for _, o := range r.Objects() {
		if frame, ok := o.(*canvas.Rectangle); ok && e.Bare {
			frame.Hidden = true
		}
	}
	return r
}

// KeyDown implements desktop.Keyable.
func (e *Entry) KeyDown(key *fyne.KeyEvent) { e.Entry.KeyDown(key); PassHeld(e.self, key, true) }

// KeyUp implements desktop.Keyable.
func (e *Entry) KeyUp(key *fyne.KeyEvent) { e.Entry.KeyUp(key); PassHeld(e.self, key, false) }

// TypedKey implements fyne.Focusable.
func (e *Entry) TypedKey(key *fyne.KeyEvent) {
	switch name := key.Name; {
	case e.OnKey != nil && e.OnKey(key):
	case name == fyne.KeyEscape || isFunctionKey(name):
		PassKey(e.self, key)
	case name == fyne.KeyBackspace && e.SelectedText() == "":
		caret := e.Caret()
		e.Erase(caret-len(lastCharacter(e.Text[:caret])), caret)
	case name == fyne.KeyDelete && e.SelectedText() == "":
		caret := e.Caret()
		next, _, _, _ := uniseg.FirstGraphemeClusterInString(e.Text[caret:], -1)
		e.Erase(caret, caret+len(next))
	default:
		e.Entry.TypedKey(key)
	}
}

// lastCharacter is the last one as a reader sees it, however many code points that is.
func lastCharacter(text string) (last string) {
	rest, state := text[max(strings.LastIndexAny(text, " \n"), 0):], -1
	for rest != "" {
		last, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
	}
	return last
}

// Caret is the caret's offset in Text, in bytes.
func (e *Entry) Caret() int {
	runes := e.CursorTextOffset()
	for offset := range e.Text {
		if runes--; runes < 0 {
			return offset
		}
	}
	return len(e.Text)
}

// Erase removes a stretch of Text that the caret is in or beside. It presses keys, so that Undo knows of it.
func (e *Entry) Erase(start, end int) {
	text, caret := e.Text, e.Caret()
	for range text[caret:end] {
		e.Entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyDelete})
	}
	for range text[start:caret] {
		e.Entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyBackspace})
	}
}

// TypedShortcut implements fyne.Shortcutable.
func (e *Entry) TypedShortcut(s fyne.Shortcut) {
	e.Entry.TypedShortcut(s)
	if _, custom := s.(*desktop.CustomShortcut); custom {
		passShortcut(e.self, s)
	}
}

// A Check is Fyne's, except that Esc still works while it has the focus.
type Check struct{ widget.Check }

// NewCheck returns a check box. Its changed function may be nil.
func NewCheck(label string, checked bool, changed func(bool)) *Check {
	c := &Check{}
	c.Text, c.Checked, c.OnChanged = oneLine(label), checked, changed
	c.ExtendBaseWidget(c)
	return c
}

// FocusGained implements fyne.Focusable.
func (c *Check) FocusGained() { c.Check.FocusGained(); reveal(c) }

// KeyDown implements desktop.Keyable.
func (c *Check) KeyDown(key *fyne.KeyEvent) { PassHeld(c, key, true) }

// KeyUp implements desktop.Keyable.
func (c *Check) KeyUp(key *fyne.KeyEvent) { PassHeld(c, key, false) }

// TypedKey implements fyne.Focusable.
func (c *Check) TypedKey(key *fyne.KeyEvent) { PassKey(c, key) }

// A Choice shows one of several labels, and opens a menu of them all.
type Choice struct {
	*Button
	Index int // of the chosen label; -1 for none

	labels []string
}

// NewChoice returns a choice. Put its Button in a container. Its changed function may be nil.
func NewChoice(labels []string, index int, changed func(int)) *Choice {
	c := &Choice{Button: NewButton("Choose", Outlined, nil), labels: labels}
	c.Arrow = true
	c.Select(index)
	c.OnTapped = func() {
		items := make([]MenuItem, len(labels))
		for i, label := range labels {
			items[i] = MenuItem{Label: label, Chosen: i == c.Index, Do: func() {
				c.Select(i)
				if changed != nil {
					changed(i)
				}
			}}
		}
		ShowMenu(c.Button, items...)
	}
	return c
}

// Select shows the label at index, without reporting a change.
func (c *Choice) Select(index int) {
	if c.Index = index; index >= 0 {
		c.SetText(c.labels[index])
	}
}
