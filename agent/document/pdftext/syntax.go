package pdftext

import (
	"bytes"
	"encoding/hex"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A scanner reads the syntax that the file, its pages' content and its fonts' maps share. It skips what it
// cannot make sense of, as viewers do.
type scanner struct {
	rest     []byte
	file     *File
	operands []value
	open     []int // where in operands each unfinished array or dictionary starts
}

func operations(data []byte) iter.Seq2[string, []value] { return (&scanner{rest: data}).operations() }

// operations yields each operator with the operands before it, which are valid until the next.
func (s *scanner) operations() iter.Seq2[string, []value] {
	return func(yield func(string, []value) bool) {
		for len(s.rest) > 0 {
			operator := s.step()
			if operator == "" {
				continue
			}
			if operator == "ID" {
				s.skipImage()
			}
			if !yield(operator, s.operands) {
				return
			}
			s.operands, s.open = s.operands[:0], s.open[:0]
		}
	}
}

// step reads one token, and returns it if it is an operator.
func (s *scanner) step() (operator string) {
	switch c := s.rest[0]; {
	case isSpace(c), c == ')', c == '{', c == '}':
		s.skip(1)
	case c == '%':
		s.until("\r\n")
	case c == '(':
		s.operands = append(s.operands, value{kind: stringKind, text: s.literal()})
	case c == '/':
		s.skip(1)
		s.operands = append(s.operands, value{kind: nameKind, text: unescapeName(s.word())})
	case s.take("["), s.take("<<"):
		s.open = append(s.open, len(s.operands))
	case s.take("]"):
		s.close(arrayKind)
	case s.take(">>"), s.take(">"):
		s.close(dictKind)
	case s.take("<"):
		s.operands = append(s.operands, value{kind: stringKind, text: unhex(s.until(">"))})
		s.skip(1)
	default:
		return s.keyword()
	}
	return ""
}

func (s *scanner) keyword() (operator string) {
	word := s.word()
	switch n := len(s.operands); {
	case strings.IndexByte("+-.0123456789", word[0]) >= 0:
		number, _ := strconv.ParseFloat(word, 64)
		s.operands = append(s.operands, value{kind: numberKind, number: number})
	case word == "true", word == "false":
		s.operands = append(s.operands, value{kind: nameKind, text: word})
	case word == "null":
		s.operands = append(s.operands, value{})
	case word == "R" && n >= 2:
		s.operands = append(s.operands[:n-2], value{kind: referenceKind, number: s.operands[n-2].number, file: s.file})
	default:
		return word
	}
	return ""
}

func (s *scanner) close(k kind) {
	if len(s.open) == 0 {
		return
	}
	start := min(s.open[len(s.open)-1], len(s.operands))
	s.open = s.open[:len(s.open)-1]
	items := slices.Clone(s.operands[start:])
	s.operands = append(s.operands[:start], value{kind: k, items: items})
}

// stream reads the bytes after the keyword "stream". Their length may be wrong, or not be known yet.
func (s *scanner) stream(length int) []byte {
	const end = "endstream"
	s.take("\r")
	s.take("\n")
	if length <= 0 || length > len(s.rest) || !bytes.HasPrefix(bytes.TrimLeft(s.rest[length:], " \r\n"), []byte(end)) {
		length = bytes.Index(s.rest, []byte(end))
	}
	if length < 0 {
		length = len(s.rest)
	}
	data := s.rest[:length]
	s.skip(length)
	return data
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == '\f' || c == 0
}

func (s *scanner) skip(n int) { s.rest = s.rest[min(n, len(s.rest)):] }

// take skips prefix, and reports whether it was there.
func (s *scanner) take(prefix string) (found bool) {
	found = len(s.rest) >= len(prefix) && string(s.rest[:len(prefix)]) == prefix
	if found {
		s.skip(len(prefix))
	}
	return found
}

// until reads up to the first of some characters, or to the end.
func (s *scanner) until(characters string) []byte {
	end := 0
	for end < len(s.rest) && strings.IndexByte(characters, s.rest[end]) < 0 {
		end++
	}
	read := s.rest[:end]
	s.skip(end)
	return read
}

func (s *scanner) word() string { return string(s.until(" \n\r\t\f\x00()<>[]{}/%")) }

// literal reads a string in parentheses.
func (s *scanner) literal() string {
	var text []byte
	s.skip(1)
	for depth := 1; len(s.rest) > 0; {
		c := s.rest[0]
		s.skip(1)
		switch c {
		case '\\':
			text = s.appendEscape(text)
			continue
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			break
		}
		text = append(text, c)
	}
	return string(text)
}

// appendEscape reads what follows a backslash.
func (s *scanner) appendEscape(text []byte) []byte {
	if len(s.rest) == 0 || s.take("\r\n") || s.take("\n") || s.take("\r") {
		return text
	}
	var octal byte
	digits := 0
	for ; digits < min(3, len(s.rest)) && s.rest[digits] >= '0' && s.rest[digits] <= '7'; digits++ {
		octal = octal<<3 | (s.rest[digits] - '0')
	}
	c := s.rest[0]
	s.skip(max(digits, 1))
	if digits > 0 {
		return append(text, octal)
	}
	if i := strings.IndexByte("nrtbf", c); i >= 0 {
		c = "\n\r\t\b\f"[i]
	}
	return append(text, c)
}

// skipImage skips the bytes of an inline image. Their length is not given, so this looks for an "EI" that
// stands alone and is followed by text.
func (s *scanner) skipImage() {
	for {
		i := bytes.Index(s.rest, []byte("EI"))
		if i < 0 {
			s.rest = nil
			return
		}
		startsWord := i > 0 && (isSpace(s.rest[i-1]) || s.rest[i-1] == '>')
		s.skip(i + len("EI"))
		after := s.rest[:min(len(s.rest), 8)]
		isBinary := bytes.ContainsFunc(after, func(r rune) bool { return r > '~' || r < '\t' })
		if startsWord && !isBinary && (len(after) == 0 || isSpace(after[0])) {
			return
		}
	}
}

func unhex(digits []byte) string {
	decoded, err := hex.AppendDecode(make([]byte, 0, 16), digits)
	if err != nil { // they have spaces between them, or lack a last zero
		digits = append(bytes.Join(bytes.Fields(digits), nil), '0')
		decoded, _ = hex.AppendDecode(nil, digits[:len(digits)&^1])
	}
	return string(decoded)
}

// unescapeName reads the "#20" in a name.
func unescapeName(name string) string {
	if !strings.Contains(name, "#") {
		return name
	}
	pieces := strings.Split(name, "#")
	for i, piece := range pieces {
		if i > 0 && len(piece) >= 2 {
			pieces[i] = unhex([]byte(piece[:2])) + piece[2:]
		}
	}
	return strings.Join(pieces, "")
}
