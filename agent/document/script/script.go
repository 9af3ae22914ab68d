// Package script writes superscripts and subscripts in plain text, as in 10^6 and H_(2)O.
package script

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Position says where text stands in relation to its line.
type Position string

// The positions other than on the line, each as its mark.
const (
	Raised  Position = "^"
	Lowered Position = "_"
)

// Of is the position of text that is moved up by some amount.
func Of(rise float64) Position {
	switch {
	case rise > 0:
		return Raised
	case rise < 0:
		return Lowered
	}
	return ""
}

// Marks returns what goes around text in this position. It has brackets unless it is one word that ends before next.
func (p Position) Marks(text, next string) (opening, closing string) {
	endsWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	following, _ := utf8.DecodeRuneInString(next)
	if p == "" || endsWord(following) && !strings.ContainsFunc(text, endsWord) {
		return string(p), ""
	}
	return string(p) + "(", ")"
}
