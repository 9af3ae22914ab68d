package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// IsEnter reports whether a key is either of the two Enter keys.
func IsEnter(key fyne.KeyName) bool { return key == fyne.KeyReturn || key == fyne.KeyEnter }

// IsMenuKey reports whether a key asks for what a right click gives: the Menu key, or Shift+F10.
func IsMenuKey(key fyne.KeyName) bool {
	return key == desktop.KeyMenu || key == fyne.KeyF10 && Shifted()
}
