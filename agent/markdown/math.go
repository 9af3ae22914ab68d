package markdown

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// TeX takes the delimiters from the text of a Formula span, and says whether they ask for a display.
func TeX(written string) (source string, display bool) {
	closer := mathCloser(written)
	return written[len(closer) : len(written)-len(closer)], closer == "$$" || closer == `\]`
}

// mathCloser returns what ends the formula that s may start, which is as long as what starts it.
func mathCloser(s string) string {
	switch {
	case strings.HasPrefix(s, "$$"):
		return "$$"
	case strings.HasPrefix(s, "$"):
		return "$"
	case strings.HasPrefix(s, `\[`):
		return `\]`
	case strings.HasPrefix(s, `\(`):
		return `\)`
	}
	return ""
}

// formulaAt returns the length of the formula that starts at s[i], or 0 if none does.
// It is open if more text could still decide that.
func formulaAt(s string, i int) (length int, open bool) {
	closer := mathCloser(s[i:])
	if closer == "" || closer[0] == '$' && !dollarOpens(s[:i], s[i+len(closer):]) {
		return 0, false
	}
	rest := s[i+len(closer):]
	end := closerIndex(rest, s[i:i+len(closer)], closer)
	switch {
	case end < 0:
		return 0, false
	case end == len(rest):
		words := proseWords(rest[:strings.LastIndexByte(rest, ' ')+1]) // the last may be unfinished
		return 0, words == 0 || words == 1 && (closer != "$" || hasMathSign(rest))
	}
	source, after := rest[:end], rest[end+len(closer):]
	if !isFormula(source, closer, after) {
		return 0, false
	}
	return end + 2*len(closer), closer == "$" && after == "" // a digit may follow, as in $5-$10
}

// closerIndex finds closer in s. It returns len(s) if that may still come, and -1 if it cannot.
func closerIndex(s, opener, closer string) int {
	inText := 0 // the depth of braces from \text on, inside which dollars start formulas of their own
	for i := 0; i < len(s); i++ {
		switch rest := s[i:]; {
		case inText == 0 && strings.HasPrefix(rest, closer):
			return i
		case closer == "$" && (s[i] == '\n' || s[i] == '`'), opener != closer && strings.HasPrefix(rest, opener):
			return -1
		case strings.HasPrefix(rest, `\text{`):
			inText++
			i += len(`\text`)
		case s[i] == '\\':
			i++
		case inText > 0 && s[i] == '{':
			inText++
		case inText > 0 && s[i] == '}':
			inText--
		}
	}
	return len(s)
}

// dollarOpens rules out the likes of US$5, 5$, $$$ and ($), but not CO$_2$.
func dollarOpens(before, after string) bool {
	if strings.HasSuffix(before, "$") || after != "" && strings.IndexByte("$)]},;:?!/", after[0]) >= 0 {
		return false
	}
	return after == "" || before == "" || !isAlphanumeric(before[len(before)-1]) || strings.IndexByte(`_^\`, after[0]) >= 0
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
	letters := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	return letters && utf8.RuneCountInString(word) > 2 && strings.ContainsFunc(word, func(r rune) bool {
		return strings.ContainsRune("aeiou", r) || r >= utf8.RuneSelf
	})
}

// A formulaPlace is where a formula lies in some Markdown.
type formulaPlace struct {
	start, end int
	open       bool
}

// formulasIn yields the formulas that are outside code.
func formulasIn(s string) iter.Seq[formulaPlace] {
	return func(yield func(formulaPlace) bool) {
		for i := 0; i < len(s); i++ {
			switch s[i] {
			case '`':
				ticks := s[i : i+run(s[i:], '`')]
				length := strings.Index(s[i+len(ticks):], ticks)
				if length < 0 {
					return
				}
				i += length + 2*len(ticks) - 1
			case '$', '\\':
				length, open := formulaAt(s, i)
				if (length > 0 || open) && !yield(formulaPlace{i, i + length, open}) {
					return
				}
				i = lastOfMarkup(s, i, length)
			}
		}
	}
}

// lastOfMarkup returns the index of the last byte of the formula or the escape at s[i], given the formula's length.
func lastOfMarkup(s string, i, length int) int {
	if length == 0 && s[i] == '\\' {
		return i + 1
	}
	return i + max(0, length-1)
}

// withoutOpenFormula holds back a formula that is still arriving, so that it appears once, and whole.
func withoutOpenFormula(s string) string {
	for place := range formulasIn(s) {
		if place.open {
			return s[:place.start]
		}
	}
	return s
}

// hideFormulaBars returns a copy of a table's row in which the bars of formulas, as in $|x|$, end no cell.
func hideFormulaBars(row string) string {
	if !strings.ContainsAny(row, `$\`) {
		return row
	}
	hidden := []byte(row)
	for place := range formulasIn(row) {
		if place.open && place.end == place.start && !strings.HasSuffix(row, " |") && strings.Contains(row[place.start:], `\`) {
			place.end = len(row) // the row is still arriving
		}
		if formula := row[place.start:place.end]; !strings.Contains(formula, " | ") || strings.ContainsAny(formula, `({\`) {
			copy(hidden[place.start:], strings.ReplaceAll(formula, "|", "/"))
		}
	}
	return string(hidden)
}

type mathNode struct {
	ast.BaseInline
	written string
}

var mathKind = ast.NewNodeKind("Math")

func (*mathNode) Kind() ast.NodeKind { return mathKind }

func (n *mathNode) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

// mathParser reads the formulas within a paragraph, whose lines follow each other in the source.
type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte{'$', '\\'} }

func (mathParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	_, segment := block.PeekLine()
	source := util.BytesToReadOnlyString(block.Source())
	length, _ := formulaAt(source, segment.Start)
	if length == 0 {
		return nil
	}
	node := &mathNode{written: source[segment.Start : segment.Start+length]}
	node.Init(node)
	block.Advance(length)
	return node
}

func (w *writer) formula(written string, look Span) {
	w.endSpan()
	w.write(written, look.with(Formula))
}
