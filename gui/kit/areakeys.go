package kit

import (
	"runtime"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/textedit"
)

// A chord is a key with its modifiers, Shift apart.
type chord struct {
	modifier fyne.KeyModifier
	key      fyne.KeyName
}

// A binding moves the caret, or erases what the motion would pass.
type binding struct {
	motion textedit.Motion
	erases bool
}

// bindingOf gives what a chord does to text on a system, as runtime.GOOS names it.
func bindingOf(c chord, system string) (b binding, bound bool) {
	const ctrl, option, command = fyne.KeyModifierControl, fyne.KeyModifierAlt, fyne.KeyModifierSuper
	word := ctrl
	if system == "darwin" {
		word = option
	}
	bindings := map[chord]binding{
		{0, fyne.KeyLeft}:         {motion: textedit.CharacterLeft},
		{0, fyne.KeyRight}:        {motion: textedit.CharacterRight},
		{0, fyne.KeyHome}:         {motion: textedit.RowStart},
		{0, fyne.KeyEnd}:          {motion: textedit.RowEnd},
		{0, fyne.KeyBackspace}:    {textedit.CharacterBack, true},
		{0, fyne.KeyDelete}:       {textedit.CharacterForward, true},
		{word, fyne.KeyLeft}:      {motion: textedit.WordLeft},
		{word, fyne.KeyRight}:     {motion: textedit.WordRight},
		{word, fyne.KeyBackspace}: {textedit.WordBack, true},
		{word, fyne.KeyDelete}:    {textedit.WordForward, true},
		{ctrl, fyne.KeyHome}:      {motion: textedit.TextStart},
		{ctrl, fyne.KeyEnd}:       {motion: textedit.TextEnd},
		{ctrl, fyne.KeyU}:         {textedit.RowStart, true},
	}
	mac := map[chord]binding{
		{command, fyne.KeyLeft}:      {motion: textedit.RowStart},
		{command, fyne.KeyRight}:     {motion: textedit.RowEnd},
		{command, fyne.KeyUp}:        {motion: textedit.TextStart},
		{command, fyne.KeyDown}:      {motion: textedit.TextEnd},
		{command, fyne.KeyBackspace}: {textedit.RowStart, true},
		{ctrl, fyne.KeyA}:            {motion: textedit.RowStart},
		{ctrl, fyne.KeyE}:            {motion: textedit.RowEnd},
		{ctrl, fyne.KeyK}:            {textedit.RowEnd, true},
		{ctrl, fyne.KeyD}:            {textedit.CharacterForward, true},
	}
	b, bound = bindings[c]
	if !bound && system == "darwin" {
		b, bound = mac[c]
	}
	return b, bound
}

// press carries out a chord, if it is bound.
func (a *Area) press(c chord, shift bool) {
	b, bound := bindingOf(c, runtime.GOOS)
	if !bound {
		return
	}
	if !b.erases {
		a.field.Move(b.motion, shift)
		a.show()
		return
	}
	if shift && c.modifier != 0 { // Shift widens a word to the rest of the row
		switch b.motion {
		case textedit.WordBack:
			b.motion = textedit.RowStart
		case textedit.WordForward:
			b.motion = textedit.RowEnd
		}
	}
	a.field.Erase(b.motion)
	a.edited()
}

// Shifted reports whether Shift is down, which a key's event does not say.
func Shifted() bool {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// AcceptsTab implements fyne.Tabbable.
func (a *Area) AcceptsTab() bool { return a.WantsTab != nil && a.WantsTab() }

// KeyDown implements desktop.Keyable.
func (a *Area) KeyDown(key *fyne.KeyEvent) { PassHeld(a, key, true) }

// KeyUp implements desktop.Keyable.
func (a *Area) KeyUp(key *fyne.KeyEvent) { PassHeld(a, key, false) }

// TypedRune implements fyne.Focusable.
func (a *Area) TypedRune(r rune) {
	call(a.OnTyping)
	a.composition.typed(r)
	a.field.Type(string(r))
	a.edited()
}

// TypedKey implements fyne.Focusable.
func (a *Area) TypedKey(key *fyne.KeyEvent) {
	call(a.OnTyping)
	if IsMenuKey(key.Name) {
		a.showMenu(a.screen.caret.Position().Add(fyne.CurrentApp().Driver().AbsolutePositionForObject(a)))
		return
	}
	if isFunctionKey(key.Name) {
		if a.OnKey == nil || !a.OnKey(key) {
			PassKey(a, key)
		}
		return
	}
	if a.composition.takes(key.Name) || a.OnKey != nil && a.OnKey(key) {
		return
	}
	switch key.Name {
	case fyne.KeyEscape:
		PassKey(a, key)
	case fyne.KeyReturn, fyne.KeyEnter:
		a.enter()
	case fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown:
		a.field.MoveRows(Step(key.Name), Shifted())
		a.show()
	default:
		a.press(chord{key: key.Name}, Shifted())
	}
}

func (a *Area) enter() {
	if a.oneLine {
		call(a.OnSubmitted)
		return
	}
	a.field.Type("\n")
	a.edited()
}

func (a *Area) paste(text string) {
	text = a.fitted(text)
	if text != "" {
		a.Insert(text)
	}
}

// fitted joins the lines of a text for a field that has only one.
func (a *Area) fitted(text string) string {
	if !a.oneLine {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
}

func isFunctionKey(key fyne.KeyName) bool { return len(key) > 1 && key[0] == 'F' }

// TypedShortcut implements fyne.Shortcutable.
func (a *Area) TypedShortcut(shortcut fyne.Shortcut) {
	a.composition = composition{}
	if a.OnShortcut != nil && a.OnShortcut(shortcut) {
		return
	}
	switch s := shortcut.(type) {
	case *fyne.ShortcutSelectAll:
		a.field.Select(0, a.field.Len())
		a.show()
	case *fyne.ShortcutCopy:
		a.copyTo(s.Clipboard)
	case *fyne.ShortcutCut:
		a.copyTo(s.Clipboard)
		a.Insert("")
	case *fyne.ShortcutPaste:
		a.paste(s.Clipboard.Content())
	case *fyne.ShortcutUndo:
		a.Undo()
	case *fyne.ShortcutRedo:
		a.field.Redo()
		a.edited()
	case *desktop.CustomShortcut:
		a.customShortcut(s)
	}
}

func (a *Area) customShortcut(s *desktop.CustomShortcut) {
	if s.KeyName == fyne.KeyZ && s.Modifier == fyne.KeyModifierShortcutDefault|fyne.KeyModifierShift {
		a.TypedShortcut(&fyne.ShortcutRedo{})
		return
	}
	a.press(chord{s.Modifier &^ fyne.KeyModifierShift, s.KeyName}, s.Modifier&fyne.KeyModifierShift != 0)
	passShortcut(a, s)
}

func (a *Area) copyTo(clipboard fyne.Clipboard) {
	if selection := a.field.Selection(); !selection.Empty() && !a.Secret {
		clipboard.SetContent(a.field.Slice(selection))
	}
}

// showMenu offers what can be done now.
func (a *Area) showMenu(at fyne.Position) {
	clipboard, selected := fyne.CurrentApp().Clipboard(), !a.field.Selection().Empty() && !a.Secret
	var items []MenuItem
	offer := func(label, keys string, applies bool, s fyne.Shortcut) {
		if applies {
			items = append(items, MenuItem{Label: label, Hint: ShortcutText(keys), Do: func() { a.TypedShortcut(s) }})
		}
	}
	offer("Undo", "Z", a.field.CanUndo(), &fyne.ShortcutUndo{})
	offer("Redo", "Shift+Z", a.field.CanRedo(), &fyne.ShortcutRedo{})
	offer("Cut", "X", selected, &fyne.ShortcutCut{Clipboard: clipboard})
	offer("Copy", "C", selected, &fyne.ShortcutCopy{Clipboard: clipboard})
	offer("Paste", "V", true, &fyne.ShortcutPaste{Clipboard: clipboard})
	offer("Select all", "A", a.field.Len() > 0, &fyne.ShortcutSelectAll{})
	ShowMenuAt(CanvasFor(a), at, items...)
}
