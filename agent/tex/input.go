package tex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// input is the TeX that is still to be read. Macros put their text in front of it.
type input struct {
	rest   string
	err    error
	source string
	unread int // how much of the source was left at the last expansion
	origin int // where in the source the last macro was

	expansions, expanded int
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// offset returns the place in the source of what comes next.
func (in *input) offset() int {
	if len(in.rest) > in.unread {
		return in.origin
	}
	return len(in.source) - len(in.rest)
}

// fail ends the input.
func (in *input) fail(err error) { in.rest, in.err = "", err }

// push makes text the next thing to be read.
func (in *input) push(text string) {
	in.expansions++
	in.expanded += len(text)
	if in.expansions > maxExpansions || in.expanded > maxExpanded {
		in.fail(ErrTooLarge)
	}
	if in.err == nil {
		in.unread = min(in.unread, len(in.rest))
		in.rest = text + in.rest
	}
}

func (in *input) skipSpace() { in.rest = strings.TrimLeftFunc(in.rest, unicode.IsSpace) }

// firstToken returns the character or the command that s starts with.
func firstToken(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	if size == 0 || s[0] != '\\' {
		return s[:size]
	}
	end := 1
	for end < len(s) && isLetter(rune(s[end])) {
		end++
	}
	if end == 1 {
		_, size = utf8.DecodeRuneInString(s[1:])
		end += size
	}
	return s[:end]
}

// peek returns the next token that is not white space, or "" at the end.
func (in *input) peek() string {
	in.skipSpace()
	return firstToken(in.rest)
}

func (in *input) next() string {
	token := in.peek()
	in.rest = in.rest[len(token):]
	return token
}

func (in *input) take(token string) bool {
	if in.peek() != token {
		return false
	}
	in.next()
	return true
}

// rawUntil reads text up to and including a closer that is outside braces, and returns it without that.
func (in *input) rawUntil(closer string) string {
	text := in.rest
	for depth := 0; in.rest != ""; {
		token := firstToken(in.rest)
		in.rest = in.rest[len(token):]
		switch {
		case token == closer && depth <= 0:
			return text[:len(text)-len(in.rest)-len(token)]
		case token == "{":
			depth++
		case token == "}":
			depth--
		}
	}
	return text
}

// rawArgument reads an argument without parsing it.
func (in *input) rawArgument() string {
	switch {
	case in.take("{"):
		return in.rawUntil("}")
	case in.peek() == "}":
		return ""
	}
	return in.next()
}

// rawOption reads an argument in square brackets, if there is one.
func (in *input) rawOption() (string, bool) {
	if !in.take("[") {
		return "", false
	}
	return in.rawUntil("]"), true
}

// run reads for as long as the characters are among those given.
func (in *input) run(characters string) string {
	rest := strings.TrimLeft(in.rest, characters)
	read := in.rest[:len(in.rest)-len(rest)]
	in.rest = rest
	return read
}

// script reads what follows ^ or _ in chemistry and in units, where a number needs no braces.
func (in *input) script() string {
	if number := in.run("0123456789+-"); number != "" {
		return number
	}
	return in.rawArgument()
}

// readLength reads a length, in braces or not.
func (in *input) readLength() float32 {
	if in.peek() == "{" {
		length, _, _ := cutLength(in.rawArgument())
		return length
	}
	length, rest, _ := cutLength(in.rest)
	in.rest = rest
	return length
}

// cutLength reads the likes of -2.5pt from the start of s.
func cutLength(s string) (ems float32, rest string, ok bool) {
	rest = strings.TrimLeft(s, " +-.0123456789")
	number, err := strconv.ParseFloat(strings.ReplaceAll(s[:len(s)-len(rest)], " ", ""), 32)
	unit, known := vocabulary().lengths[rest[:min(2, len(rest))]]
	if err != nil || !known {
		return 0, s, false
	}
	return float32(min(max(number*unit, -maxLength), maxLength)), rest[2:], true
}
