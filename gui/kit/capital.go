package kit

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Capitalized starts a text with a capital letter.
func Capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first == utf8.RuneError {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Sentence words an error for the screen. One that starts with an address or a file's name keeps that as it is.
func Sentence(err error) string {
	first, _, _ := strings.Cut(err.Error(), " ")
	if strings.ContainsAny(first, "/._") {
		return err.Error()
	}
	return Capitalized(err.Error())
}
