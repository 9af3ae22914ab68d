package access

import (
	"time"

	"fyne.io/fyne/v2"
)

// A Key is a key that went down or up, in the terms of X, which Wayland shares.
type Key struct {
	Down      bool
	Symbol    int    // the keysym
	Code      int    // the keycode
	Modifiers int    // X's mask
	Text      string // what it types, if anything
}

// writes reports whether a key stands for a character, or for the accent of one. A release has no text to go by.
func (k Key) writes() bool {
	const firstFunction, lastFunction = 0xff00, 0xffff
	const keypadMultiply, keypadEqual = 0xffaa, 0xffbd // the keypad's signs and digits lie between them
	function := firstFunction <= k.Symbol && k.Symbol <= lastFunction
	return k.Text != "" || !function || keypadMultiply <= k.Symbol && k.Symbol <= keypadEqual
}

// Conceal returns what a reader may learn of a key: of a character for a secret field, only that there was one.
// It asks the focused widget, because the last tree may be older than the click that moved the focus.
func (p *Publisher) Conceal(k Key) Key {
	var focused Node
	if d, ok := p.canvas.Focused().(Describer); ok {
		d.Describe(&focused)
	}
	if focused.Role == SecretField && k.writes() {
		return Key{Down: k.Down, Symbol: '*', Text: "*"}
	}
	return k
}

// DeliverKey runs deliver, which gives the window a key that has waited for the reader, and publishes what it did.
func (p *Publisher) DeliverKey(waited time.Duration, deliver func()) {
	p.keyDelay = waited
	deliver()
	p.keyDelay = 0
	p.Publish()
}

// KeyDelay says how long ago the key that a canvas is handling was pressed. It is 0 with no reader on.
func KeyDelay(c fyne.Canvas) time.Duration {
	if p := publisherOf(c); p != nil {
		return p.keyDelay
	}
	return 0
}
