package access

// A Key is a key that went down or up, in the terms of X, which Wayland shares.
type Key struct {
	Down      bool
	Symbol    int    // the keysym
	Code      int    // the keycode
	Modifiers int    // X's mask
	Text      string // what it types, if anything
}
