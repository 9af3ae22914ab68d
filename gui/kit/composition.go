package kit

import (
	"unicode"

	"fyne.io/fyne/v2"
)

// A composition tells which keys belong to an input method. The window system passes on only the text
// that one commits. On X11 and macOS its keys reach us too, and the Enter that confirms a word comes
// before the word does. So a letter key that gives no character is taken to have gone to an input method.
type composition struct {
	held        int  // letters that it has
	afterLetter bool // the last key was a letter, and no character has come since
}

// takes is told of each key, and reports whether the key is the input method's.
func (c *composition) takes(key fyne.KeyName) bool {
	c.afterLetter = len(key) == 1 && 'A' <= key[0] && key[0] <= 'Z'
	switch {
	case c.afterLetter:
		c.held++
	case c.held == 0:
		return false
	case key == fyne.KeyBackspace:
		c.held--
	case IsEnter(key) || key == fyne.KeyEscape:
		c.held = 0
	}
	return true
}

// typed is told of each character.
func (c *composition) typed(r rune) {
	c.held = 0
	// Korean commits a syllable when a letter starts the next, and then holds up to two letters of that.
	if c.afterLetter && unicode.Is(unicode.Hangul, r) {
		c.held = 2
	}
	c.afterLetter = false
}
