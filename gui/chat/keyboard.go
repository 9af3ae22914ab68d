package chat

import (
	"fyne.io/fyne/v2"
)

// Focus gives the composer, or the request in its place, the keyboard, or will once no dialog covers it.
func (p *Pane) Focus() {
	if p.Visible() {
		p.options.Canvas.Focus(p.keyTaker())
	}
}

// TypedRune takes a character that was typed elsewhere, for the composer.
func (p *Pane) TypedRune(r rune) {
	p.Focus()
	p.composer.Input().TypedRune(r)
}

// TypedKey is TypedRune for a key.
func (p *Pane) TypedKey(key *fyne.KeyEvent) {
	p.Focus()
	p.composer.Input().TypedKey(key)
}

// Paste is TypedRune for the clipboard.
func (p *Pane) Paste(s fyne.Shortcut) {
	p.Focus()
	p.composer.Input().TypedShortcut(s)
}
