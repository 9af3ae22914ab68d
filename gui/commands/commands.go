// Package commands turns one table of all that the window can do into its key bindings, its
// menus, the palette and the sheet of shortcuts, so that they cannot disagree.
package commands

import (
	"iter"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/kit"
)

// A Command is one thing that the user can do.
type Command struct {
	Label string
	// Keys all run it, and the first is shown. A command that has keys is always in the table.
	Keys []Keys
	// Hint, if set, is shown in their place, for keys that a control handles itself.
	Hint string
	// Do is nil for keys that a control handles itself. Only the sheet lists those.
	Do func()
	// Off says that it does not apply now.
	Off bool
	// Anywhere lets its keys work while a dialog is open.
	Anywhere bool
}

func (c Command) offered() bool { return c.Do != nil && !c.Off }

func (c Command) runsOn(canvas fyne.Canvas) bool {
	return c.offered() && (c.Anywhere || !kit.Covered(canvas))
}

func (c Command) hint() string {
	if len(c.Keys) == 0 || c.Hint != "" {
		return c.Hint
	}
	return c.Keys[0].String()
}

// A Menu is a named group of commands.
type Menu struct {
	Name     string
	Commands []Command
}

// items are the commands that apply now, as the lines of a menu.
func (m Menu) items() (items []kit.MenuItem) {
	for _, c := range m.Commands {
		if c.offered() {
			items = append(items, kit.MenuItem{Label: c.Label, Hint: c.hint(), Do: c.Do})
		}
	}
	return items
}

// A Table is a snapshot: it is made afresh for each use, with the labels of that moment.
type Table []Menu

// All yields each command with the name of its menu.
func (t Table) All() iter.Seq2[string, Command] {
	return func(yield func(string, Command) bool) {
		for _, m := range t {
			for _, c := range m.Commands {
				if !yield(m.Name, c) {
					return
				}
			}
		}
	}
}

// Press runs the command that has these keys, and reports whether there was one to run.
func (t Table) Press(on fyne.Canvas, keys Keys) bool {
	for _, c := range t.All() {
		if slices.Contains(c.Keys, keys) && c.runsOn(on) {
			c.Do()
			return true
		}
	}
	return false
}

// Bind makes the table's shortcuts work. Fyne takes no plain key as a shortcut, so the owner of
// the canvas gives those to Press.
func Bind(c fyne.Canvas, table func() Table) {
	for _, command := range table().All() {
		for _, keys := range command.Keys {
			if keys.isShortcut() && command.Do != nil {
				c.AddShortcut(keys.shortcut(), func(fyne.Shortcut) { table().Press(c, keys) })
			}
		}
	}
}

// Keys are pressed together.
type Keys struct {
	Name     fyne.KeyName
	Modifier fyne.KeyModifier
}

// Plain is a key by itself.
func Plain(name fyne.KeyName) []Keys { return []Keys{{Name: name}} }

// Ctrl is a key with Ctrl, or with Cmd on macOS.
func Ctrl(name fyne.KeyName) []Keys { return []Keys{{name, fyne.KeyModifierShortcutDefault}} }

// CtrlShift is Ctrl with Shift too.
func CtrlShift(name fyne.KeyName) []Keys {
	return []Keys{{name, fyne.KeyModifierShortcutDefault | fyne.KeyModifierShift}}
}

func (k Keys) isShortcut() bool { return k.Modifier&^fyne.KeyModifierShift != 0 }

func (k Keys) shortcut() fyne.Shortcut {
	return &desktop.CustomShortcut{KeyName: k.Name, Modifier: k.Modifier}
}

// String writes the keys as the platform does.
func (k Keys) String() string { return k.writtenOn(runtime.GOOS) }

func (k Keys) writtenOn(system string) string {
	var words []string
	for _, m := range []struct {
		bit        fyne.KeyModifier
		usual, mac string
	}{{fyne.KeyModifierControl, "Ctrl", "Ctrl"}, {fyne.KeyModifierSuper, "Super", "Cmd"}, {fyne.KeyModifierAlt, "Alt", "Option"}, {fyne.KeyModifierShift, "Shift", "Shift"}} {
		switch {
		case k.Modifier&m.bit == 0:
		case system == "darwin":
			words = append(words, m.mac)
		default:
			words = append(words, m.usual)
		}
	}
	name, renamed := map[fyne.KeyName]string{
		fyne.KeyReturn: "Enter", fyne.KeyEscape: "Esc", fyne.KeyPageUp: "Page Up", fyne.KeyPageDown: "Page Down",
	}[k.Name]
	if !renamed {
		name = string(k.Name)
	}
	return strings.Join(append(words, name), "+")
}

// SendKeys send what a field of several lines holds.
func SendKeys() []Keys { return append(Ctrl(fyne.KeyReturn), Ctrl(fyne.KeyEnter)...) }

// IsSend reports whether a shortcut is one of SendKeys.
func IsSend(s fyne.Shortcut) bool {
	pressed, ok := s.(*desktop.CustomShortcut)
	return ok && slices.Contains(SendKeys(), Keys{pressed.KeyName, pressed.Modifier})
}
