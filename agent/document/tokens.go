package document

import (
	"image"
	"unicode"
	"unicode/utf8"
)

// Tokens estimates how many tokens a model makes of text. Tokenizers differ, so it is only a guide.
func Tokens(text string) int {
	twentieths := 0
	for _, r := range text {
		switch {
		case r == ' ':
			twentieths += 3
		case r < utf8.RuneSelf && unicode.IsLetter(r):
			twentieths += 4
		case r < utf8.RuneSelf: // digits, punctuation and line ends
			twentieths += 11
		case utf8.RuneLen(r) == 2: // accents, Greek, Cyrillic, Hebrew and Arabic
			twentieths += 8
		default:
			twentieths += 18
		}
	}
	return (twentieths + 19) / 20
}

func pictureTokens(size image.Point) int {
	const pixelsPerToken = 750
	return size.X*size.Y/pixelsPerToken + 1
}
