package document

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"agentdesk/agent/pattern"
)

// A numberFormat is what a spreadsheet's format says that a number means. How the number looks is left
// aside: it keeps all its digits, and a date is written year first, which cannot be misread.
// Its sections are for positive numbers, negative ones and zero, unless they have conditions.
type numberFormat []numberSection

type numberSection struct {
	condition      string // such as ">=100"
	prefix, suffix string // such as a currency
	symbols        string // the characters that stand for the number, in lower case
	elapsed        bool
	percent        bool
	timed          bool // it is a date or a time
}

// numberFormats returns the format of each cell style.
func numberFormats(styles *node) (formats []numberFormat) {
	codes := map[int]string{}
	for custom := range styles.child("styleSheet", "numFmts").all("numFmt") {
		codes[custom.number("numFmtId", -1)] = custom.attr("formatCode")
	}
	for style := range styles.child("styleSheet", "cellXfs").all("xf") {
		id := style.number("numFmtId", 0)
		code, isCustom := codes[id]
		if !isCustom {
			code = builtInFormat(id)
		}
		formats = append(formats, parseNumberFormat(code))
	}
	return formats
}

// builtInFormat returns a code that means the same as one of those that files give only by number.
func builtInFormat(id int) string {
	switch id {
	case 9, 10:
		return "0%"
	case 14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58:
		return "y"
	case 18, 19, 20, 21, 32, 33, 45:
		return "h"
	case 47:
		return "s.0"
	case 22:
		return "y h"
	case 46:
		return "[h]"
	}
	return ""
}

// formatToken matches a piece of a code: quoted text, a bracket, a pair such as \x, a word with a
// meaning, or one character.
var formatToken = pattern.Lazy(`(?is)"[^"]*"?|\[[^\]]*\]?|[\\_*].|general|e[+-]|s\.0+|.`)

// parseNumberFormat reads a code such as `#,##0.00 [$€-407];-#,##0.00`.
func parseNumberFormat(code string) (f numberFormat) {
	tokens := formatToken().FindAllString(code, -1)
	for len(tokens) > 0 && len(f) < 3 { // a fourth section is for text
		end := slices.Index(tokens, ";")
		if end < 0 {
			end = len(tokens)
		}
		if len(f) == 0 || !slices.Contains(tokens[:end], "@") {
			f = append(f, parseSection(tokens[:end]))
		}
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return f
}

func isPlaceholder(token string) bool {
	return slices.Contains([]string{"0", "#", "?", "@", "general"}, strings.ToLower(token))
}

func parseSection(tokens []string) (s numberSection) {
	// Beside digits, letters such as those of USD are no parts of a date.
	hasDigits := slices.ContainsFunc(tokens, isPlaceholder)
	for _, token := range tokens {
		lower := strings.ToLower(token)
		switch {
		case token[0] == '[':
			s.takeBracket(strings.Trim(token, "[]"))
		case token[0] == '"':
			s.show(strings.Trim(token, `"`))
		case token[0] == '\\':
			s.show(token[1:])
		case token[0] == '_' || token[0] == '*': // these only take up room
		case isPlaceholder(token) || hasDigits && slices.Contains([]string{".", ",", "e+", "e-"}, lower):
			s.symbols += lower
			s.suffix = "" // what lies between digits only groups them
		case !hasDigits && strings.ContainsAny(lower[:1], "ymdhs"):
			s.symbols += lower
			s.timed = true
		default:
			s.percent = s.percent || token == "%"
			s.show(token)
		}
	}
	return s
}

func (s *numberSection) takeBracket(text string) {
	switch {
	case text == "":
	case text[0] == '$':
		currency, _, _ := strings.Cut(text[1:], "-")
		s.show(currency)
	case strings.ContainsAny(text[:1], "<=>"):
		s.condition = text
	case strings.Trim(text, "hmsHMS") == "":
		s.elapsed, s.timed = true, true
	}
}

func (s *numberSection) show(text string) {
	if s.symbols == "" {
		s.prefix += text
	} else {
		s.suffix += text
	}
}

// holds reports whether a number meets a condition. Any number meets an empty one.
func holds(condition string, number float64) bool {
	digits := strings.TrimLeft(condition, "<=>")
	bound, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64) // Excel saves no other kind
	signs := [...]string{"<", "=", ">"}
	return condition == "" || strings.Contains(strings.TrimSuffix(condition, digits), signs[cmp.Compare(number, bound)+1])
}

func (f numberFormat) sectionFor(number float64) numberSection {
	usual := [][]string{{""}, {">=0", ""}, {">0", "<0", ""}}
	for i, s := range f {
		condition := s.condition
		if f[0].condition == "" {
			condition = cmp.Or(condition, usual[len(f)-1][i])
		}
		if holds(condition, number) {
			return s
		}
	}
	return numberSection{}
}

// words is the text of a section, less the signs and brackets that mark a negative number.
func (s numberSection) words() (prefix, suffix string) {
	prefix, suffix = s.prefix, s.suffix
	if strings.Contains(prefix, "(") && strings.Contains(suffix, ")") {
		prefix, suffix = strings.Replace(prefix, "(", "", 1), strings.Replace(suffix, ")", "", 1)
	}
	// A comma at the end shows the number in thousands, so a unit such as "k" would be wrong for the whole.
	if strings.HasSuffix(s.symbols, ",") {
		suffix = ""
	}
	if !strings.ContainsFunc(prefix, unicode.IsLetter) {
		prefix = strings.Trim(prefix, "-+ ")
	}
	return strings.TrimLeft(prefix, "- "), strings.TrimRight(suffix, "- ")
}

func (f numberFormat) apply(number float64, from1904 bool) string {
	const lastDay = 2_958_465 // 9999-12-31
	s := f.sectionFor(number)
	prefix, suffix := s.words()
	switch {
	case s.timed && number >= 0 && number <= lastDay:
		return s.applyToDays(number, from1904)
	case s.symbols == "" && strings.ContainsFunc(prefix, unicode.IsLetter): // a word stands for the number
		return strings.TrimSpace(prefix)
	case s.timed || s.symbols == "":
		return decimal(number)
	case s.percent:
		number *= 100
	}
	digits := decimal(math.Abs(number))
	if strings.Trim(s.symbols, "0") == "" { // as in a postal code
		digits = strings.Repeat("0", max(0, min(len(s.symbols), 20)-len(digits))) + digits
	}
	if number < 0 && !f.wordsGiveSign(s) {
		prefix = "-" + prefix
	}
	return prefix + digits + suffix
}

// wordsGiveSign reports whether a section for negative numbers has a word such as CR in place of a minus.
func (f numberFormat) wordsGiveSign(s numberSection) bool {
	letters := func(s numberSection) string {
		return strings.Join(strings.FieldsFunc(s.prefix+s.suffix, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	return f[0].condition == "" && letters(s) != "" && letters(s) != letters(f[0]) && !strings.ContainsAny(s.prefix+s.suffix, "-(")
}

func (s numberSection) applyToDays(days float64, from1904 bool) string {
	const day = 24 * 60 * 60
	seconds, fraction := int64(math.Round(days*day)), ""
	if strings.Contains(s.symbols, ".0") {
		milliseconds := int64(math.Round(days * day * 1000))
		seconds, fraction = milliseconds/1000, strings.TrimRight(fmt.Sprintf(".%03d", milliseconds%1000), "0")
		fraction = strings.TrimSuffix(fraction, ".")
	}
	clock := strings.ContainsAny(s.symbols, "hs")
	date := strings.ContainsAny(s.symbols, "yd") || !clock
	if s.elapsed || !date && days < 1 {
		return fmt.Sprintf("%02d:%02d:%02d%s", seconds/3600, seconds/60%60, seconds%60, fraction)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	moment := time.Unix(epoch.Unix()+seconds, 0).UTC()
	if clock {
		return moment.Format(time.DateTime) + fraction
	}
	return moment.Format(time.DateOnly)
}

// decimal writes a number to the 15 digits that spreadsheets show, so that 0.1 + 0.2 is 0.3.
func decimal(number float64) string { return strconv.FormatFloat(number, 'g', 15, 64) }
