package tex

import (
	"iter"
	"strings"
	"sync"
	"unicode/utf8"
)

// A lexicon has all that the parser knows by name. Keys are tokens, with their backslash.
type lexicon struct {
	commands     commands
	symbols      map[string]symbol
	macros       map[string]macro
	infixes      map[string]fraction
	environments map[string]gridLook
	textAccents  map[string]string
	lengths      map[string]float64 // in ems
	unitPrefixes map[string]string
	unitNames    map[string]string
	olderLetters map[rune]rune
	ligatures    *strings.Replacer
}

// vocabulary is not a sync.OnceValue, since commands refer back to it and that would be a cycle of initialisation.
func vocabulary() *lexicon {
	known.once.Do(known.fill)
	return &known.lexicon
}

var known lazyLexicon

type lazyLexicon struct {
	once sync.Once
	lexicon
}

func (l *lazyLexicon) fill() {
	l.lexicon = lexicon{
		commands: newCommands(), symbols: readSymbols(), macros: readMacros(),
		environments: environments(), olderLetters: olderLetters(),
		infixes: map[string]fraction{
			`\over`: barred, `\choose`: binomial, `\atop`: {left: noDelimiter, right: noDelimiter},
			`\brace`: {left: '{', right: '}'}, `\brack`: {left: '[', right: ']'},
		},
		textAccents: map[string]string{
			"\\`": "\u0300", `\'`: "\u0301", `\^`: "\u0302", `\~`: "\u0303", `\=`: "\u0304", `\u`: "\u0306",
			`\.`: "\u0307", `\"`: "\u0308", `\r`: "\u030a", `\H`: "\u030b", `\v`: "\u030c", `\c`: "\u0327",
		},
		unitPrefixes: readUnits(unitPrefixes), unitNames: readUnits(unitNames),
		lengths: map[string]float64{
			"em": 1, "ex": 0.431, "mu": 1.0 / 18, "pt": 0.1, "bp": 0.1, "px": 0.1, "pc": 1.2, "mm": 0.2845, "cm": 2.845, "in": 7.227,
		},
		ligatures: strings.NewReplacer("---", "—", "--", "–", "``", "“", "''", "”", "`", "‘", "'", "’"),
	}
}

// A symbol is a character with its class.
type symbol struct {
	char  rune
	class class
}

func (s symbol) atom() atom {
	a := atom{class: s.class}
	switch {
	case s.char == '…':
		a.body = ellipsis('.')
	case s.char == '⋯':
		a.body = ellipsis('⋅')
	case s.char == '‖':
		a.body = doubleBar
	case s.char == '√': // the font hangs it below the baseline
		a.body = func(s style) box { return s.onAxis(character('√')(s)) }
	case s.class != operator:
		a.body = character(s.char)
	case strings.ContainsRune("∫∬∭⨌∮∯∰", s.char):
		a.body = largeOperator(s.char)
	default:
		a.body, a.limits = largeOperator(s.char), stackedInDisplay
	}
	return a
}

// pairs reads a table in which each character is followed by its names.
func pairs(table string) iter.Seq2[string, rune] {
	return func(yield func(string, rune) bool) {
		for entry := range strings.FieldsSeq(table) {
			r, size := utf8.DecodeRuneInString(entry)
			for name := range strings.SplitSeq(entry[size:], ",") {
				if !yield(name, r) {
					return
				}
			}
		}
	}
}

// readSymbols lets each symbol be written by a name or as itself. A character that is in
// several classes takes the first.
func readSymbols() map[string]symbol {
	symbols := map[string]symbol{
		"-": {'−', binaryOperator}, "*": {'∗', binaryOperator}, `\{`: {'{', opening}, `\}`: {'}', closing},
	}
	for index, table := range symbolTables {
		for name, r := range pairs(table) {
			s := symbol{r, class(index)}
			if name != "" {
				symbols[`\`+name] = s
			}
			if _, taken := symbols[string(r)]; !taken && !strings.ContainsRune(`{}\&^_~`, r) {
				symbols[string(r)] = s
			}
		}
	}
	return symbols
}
