package kit

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// IsEnter reports whether a key is either of the two Enter keys.
func IsEnter(key fyne.KeyName) bool { return key == fyne.KeyReturn || key == fyne.KeyEnter }

// IsMenuKey reports whether a key asks for what a right click gives: the Menu key, or Shift+F10.
func IsMenuKey(key fyne.KeyName) bool {
	return key == desktop.KeyMenu || key == fyne.KeyF10 && Shifted()
}

// ShortcutText writes keys that are pressed with Ctrl, or with Cmd on macOS.
func ShortcutText(keys string) string {
	if runtime.GOOS == "darwin" {
		return "Cmd+" + keys
	}
	return "Ctrl+" + keys
}

// ApprovalKeys names the keys that approve a request.
func ApprovalKeys() string { return ShortcutText("Shift+Y") }

// Guard makes a button one that no stray key can press. While it has the focus, the keys that approve
// a request do. It returns a note that says so.
func Guard(b *Button) *Text {
	b.Deliberate, b.guarded = true, true
	b.Tip = "Click it, or Tab to it and press " + ApprovalKeys() + "."
	return NewText(b.Tip, Small())
}

func isApproval(s fyne.Shortcut) bool {
	keys, ok := s.(*desktop.CustomShortcut)
	return ok && keys.KeyName == fyne.KeyY && keys.Modifier == fyne.KeyModifierShortcutDefault|fyne.KeyModifierShift
}
