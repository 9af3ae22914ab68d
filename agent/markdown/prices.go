package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Dollars and brackets have other uses than formulas. These rules tell the two apart.

// dollarOpens rules out the likes of US$5, 5$, $$$, ($) and ^a+$, but not CO$_2$.
func dollarOpens(before, after string) bool {
	if strings.HasSuffix(before, "$") || endsPattern(before) || after != "" && strings.IndexByte("$)]},;:?!/", after[0]) >= 0 {
		return false
	}
	return after == "" || before == "" || !isAlphanumeric(before[len(before)-1]) || strings.IndexByte(`_^\`, after[0]) >= 0
}

// endsPattern reports whether a dollar after s would end a regular expression. After a bar, it starts a table's cell.
func endsPattern(s string) bool {
	word := s[strings.LastIndexFunc(s, func(r rune) bool { return r <= ' ' || r == '$' || r >= utf8.RuneSelf })+1:]
	return strings.Contains(word, "^") && !strings.HasSuffix(word, "|")
}

// isFormula tells a formula from prices, shell variables and prose in escaped brackets.
func isFormula(source, closer, after string) bool {
	bare := strings.TrimSpace(source)
	signs, padded := hasMathSign(bare), strings.HasPrefix(source, " ") && strings.HasSuffix(source, " ")
	switch {
	case bare == "":
		return false
	case closer == `\)`:
		return true
	case !signs && proseWords(bare) > 0:
		return false
	case closer == `\]`:
		return (signs || padded) && strings.ContainsFunc(bare, isLetterOrDigit)
	case closer == "$$":
		return !strings.HasPrefix(after, "$") && (signs || strings.Trim(bare, "-–,/") != "")
	}
	return dollarCloses(source, after) && (bare == source || isSpacedFormula(bare, padded))
}

// isSpacedFormula is stricter, for single dollars with a space inside one or, if padded, both of them.
func isSpacedFormula(bare string, padded bool) bool {
	return proseWords(bare) == 0 && (hasMathSign(bare) || padded && hasOnlySingleLetters(bare))
}

// dollarCloses rules out a dollar that starts the next price or variable, as in $5-$10 and $HOME/$USER.
// It allows $n$th, H$_2$O and $\sim$5.
func dollarCloses(source, after string) bool {
	switch {
	case after == "":
		return true
	case '0' <= after[0] && after[0] <= '9':
		return strings.IndexByte(`\<>`, source[0]) >= 0
	case isAlphanumeric(after[0]):
		return len(source) == 1 || strings.IndexByte(`_^\`, source[0]) >= 0
	}
	return after[0] != '$' && after[0] != '{' && strings.IndexByte("(/", source[len(source)-1]) < 0
}

// hasOnlySingleLetters reports whether s has letters, and no two of them together.
func hasOnlySingleLetters(s string) bool {
	words := strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return utf8.RuneCountInString(word) > 1 })
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isAlphanumeric(b byte) bool { return b < utf8.RuneSelf && isLetterOrDigit(rune(b)) }

func hasMathSign(s string) bool { return strings.ContainsAny(s, `\^_=+<>`) }

// proseWords counts the words outside braces that are unlikely in a formula.
func proseWords(s string) int {
	count, depth, first := 0, 0, true
	for field := range strings.FieldsSeq(s) {
		// The first may be all of a formula, as in $area$, or the name of a variable.
		if depth <= 0 && (!first && isProseWord(strings.Trim(field, `.,;:!?*()"`)) || !strings.Contains(field, "{") && strings.ContainsFunc(field, isCJK)) {
			count++
		}
		depth += strings.Count(field, "{") - strings.Count(field, "}")
		first = false
	}
	return count
}

func isProseWord(word string) bool {
	switch word {
	case "or", "to", "in", "of", "is", "vs":
		return true
	case "log", "sin", "cos", "tan", "mod", "max", "min", "exp", "lim", "det":
		return false
	}
	if len(word) > len("ABCD") { // capitals are a keyword, unless they may be the corners of a figure
		word = strings.ToLower(word)
	}
	letters := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	return letters && utf8.RuneCountInString(word) > 2 && strings.ContainsFunc(word, func(r rune) bool {
		return strings.ContainsRune("aeiou", r) || r >= utf8.RuneSelf
	})
}
