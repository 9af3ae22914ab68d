package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) words(written []*syntax.Word) (words []string) {
	for _, w := range written {
		words = append(words, r.word(w))
	}
	return words
}

// word doubts the line unless the word's value is known.
func (r *reader) word(w *syntax.Word) string {
	text, known := literal(w)
	if !known {
		r.doubt(unknownWord)
	}
	return text
}

var (
	// expands finds, in a word's unquoted characters, a wildcard, braces, a home folder or zsh's =program.
	expands = lazy(`[*?]|\[.*\]|\{.*(,|\.\.).*\}|(^|[=:])~|^=[^=]`)
	// dollar finds one that the parser takes for text, and zsh may not.
	dollar = lazy(`\$[^ |)]`)

	escape       = lazy(`(?s)\\(.)`)
	quotedEscape = lazy("\\\\([$`\"\\\\])")
)

// literal takes the quotes off a word. An expansion is replaced by a mark, and makes it unknown.
func literal(w *syntax.Word) (string, bool) {
	const quoted, expansion = "_", "$…"
	var text, bare strings.Builder // bare has a placeholder for all that is quoted
	known := true
	var add func(parts []syntax.WordPart, inQuotes bool)
	add = func(parts []syntax.WordPart, inQuotes bool) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				unescaped := escape().ReplaceAllString(part.Value, quoted)
				known = known && !dollar.matches(unescaped)
				if inQuotes {
					text.WriteString(quotedEscape().ReplaceAllString(part.Value, "$1"))
				} else {
					text.WriteString(escape().ReplaceAllString(part.Value, "$1"))
					bare.WriteString(unescaped)
				}
			case *syntax.SglQuoted:
				known = known && !part.Dollar
				text.WriteString(part.Value)
				bare.WriteString(quoted)
			case *syntax.DblQuoted:
				known = known && !part.Dollar
				add(part.Parts, true)
				bare.WriteString(quoted)
			default:
				known = false
				text.WriteString(expansion)
			}
		}
	}
	add(w.Parts, false)
	return text.String(), known && !expands.matches(bare.String())
}

var plain = lazy(`^[\w@%+=:,./-]+$`)

// Join writes words as a command line that has them.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plain.matches(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
