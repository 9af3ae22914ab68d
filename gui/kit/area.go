package kit

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/textedit"
	"agentdesk/gui/typeset"
)

// An Area is a field of text. It grows with its text up to MaxRows, and then scrolls; one of a single
// line scrolls sideways. It passes on Esc, the function keys and the window's shortcuts.
type Area struct {
	Panel
	// Placeholder shows while the area is empty.
	Placeholder      string
	MinRows, MaxRows int
	// Bare leaves out the frame.
	Bare bool
	// Secret shows a dot for each character, and lets none be copied.
	Secret bool

	// OnChanged is called after each change of the text, except SetText's.
	OnChanged func()
	// OnSubmitted is called on Enter in a field of one line.
	OnSubmitted func()
	// OnCaret is called after anything that may have moved the caret, and when the focus comes or goes.
	OnCaret func()
	// OnTyping is called for each key and character, before it acts.
	OnTyping func()
	// OnKey and OnShortcut are offered each first, and report whether they took it. They are never offered
	// a key that belongs to an input method.
	OnKey      func(*fyne.KeyEvent) bool
	OnShortcut func(fyne.Shortcut) bool
	// WantsTab says whether OnKey is to get Tab, which otherwise moves the focus.
	WantsTab func() bool
	// OnResized is called when the area wants another height. Without it, the top modal makes room.
	OnResized func()

	field       *textedit.Field
	code        bool
	oneLine     bool
	disabled    bool
	focused     bool
	composition composition
	pointer     areaPointer
	screen      areaScreen
}

// NewTextArea returns an area for prose that is at least some rows tall.
func NewTextArea(placeholder string, rows int) *Area {
	const usualRows = 12
	a := &Area{Placeholder: placeholder, MinRows: rows, MaxRows: max(rows, usualRows), field: textedit.New(typeset.Shared())}
	a.screen.init(a)
	a.Init(a, a.draw)
	return a
}

// NewEntry returns a field of one line.
func NewEntry(placeholder string) *Area {
	a := NewTextArea(placeholder, 1)
	a.MaxRows, a.oneLine = 1, true
	a.Least.Height = a.HeightFor(0)
	return a
}

// NewCodeArea returns an area for code or JSON.
func NewCodeArea(placeholder string, rows int) *Area {
	a := NewTextArea(placeholder, rows)
	a.code = true
	return a
}

// Text returns a copy of the whole text.
func (a *Area) Text() string { return a.field.Text() }

// Buffer tells of the text and the selection without copying them.
func (a *Area) Buffer() *textedit.Buffer { return &a.field.Buffer }

// Focused reports whether keys go to the area.
func (a *Area) Focused() bool { return a.focused }

// SetText replaces the text, puts the caret at its end, and forgets what could be undone.
func (a *Area) SetText(text string) {
	a.field.SetText(text)
	a.show()
}

// Change replaces the text as the user would: it can be undone, and OnChanged is called.
func (a *Area) Change(text string) { a.Replace(textedit.Range{End: a.field.Len()}, text) }

// SetPlaceholder changes what shows while the area is empty.
func (a *Area) SetPlaceholder(text string) {
	a.Placeholder = text
	a.Refresh()
}

// Disabled implements fyne.Disableable.
func (a *Area) Disabled() bool { return a.disabled }

// Disable implements fyne.Disableable. A disabled area takes no focus.
func (a *Area) Disable() {
	a.disabled = true
	a.Refresh()
}

// Enable implements fyne.Disableable.
func (a *Area) Enable() {
	a.disabled = false
	a.Refresh()
}

// Insert puts text in the place of the selection.
func (a *Area) Insert(text string) { a.Replace(a.field.Selection(), text) }

// Replace puts text in the place of a range, as one step that can be undone.
func (a *Area) Replace(r textedit.Range, text string) {
	a.field.Replace(r, text)
	a.edited()
}

// Undo takes back the last step.
func (a *Area) Undo() {
	a.field.Undo()
	a.edited()
}

// SetChips has the parts of each paragraph that find lists drawn as chips.
func (a *Area) SetChips(find func(paragraph string) []textedit.Range) {
	a.field.FindChips = find
	a.field.Reformat()
	a.show()
}

func (a *Area) edited() {
	call(a.OnChanged)
	a.show()
}

// show draws the area after its text or its caret has changed.
func (a *Area) show() {
	a.redraw()
	call(a.OnCaret)
}

func (a *Area) redraw() {
	before := a.Least.Height
	a.Refresh()
	switch {
	case a.Least.Height == before:
	case a.OnResized != nil:
		a.OnResized()
	default:
		if m := topModal(a); m != nil {
			m.Fit()
		}
	}
}

// FocusGained implements fyne.Focusable.
func (a *Area) FocusGained() {
	a.focused = true
	a.show()
	reveal(a)
}

// FocusLost implements fyne.Focusable.
func (a *Area) FocusLost() {
	a.focused, a.composition = false, composition{}
	a.show()
}

// call calls a callback that may be nil.
func call(callback func()) {
	if callback != nil {
		callback()
	}
}
