package document

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A numberFormat is what a spreadsheet's format says that a number means. How the number looks is left
// aside: it keeps all its digits, and a date is written year first, which cannot be misread.
type numberFormat struct {
	date, clock, elapsed, percent bool
	digits                        int    // to pad to with zeros, as in a postal code
	unit                          string // such as a currency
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
	case 18, 19, 20, 21, 32, 33, 45, 47:
		return "h"
	case 22:
		return "y h"
	case 46:
		return "[h]"
	}
	return ""
}

// parseNumberFormat reads a code such as `#,##0.00 [$€-407];-#,##0.00`, as far as it is for positive numbers.
func parseNumberFormat(code string) (f numberFormat) {
	var symbols, unit strings.Builder
	for rest := []rune(code); len(rest) > 0 && rest[0] != ';'; {
		r := rest[0]
		rest = rest[1:]
		var enclosed string
		switch r {
		case '"':
			enclosed, rest = runesUntil(rest, '"')
			unit.WriteString(enclosed)
		case '[':
			enclosed, rest = runesUntil(rest, ']')
			f.elapsed = f.elapsed || enclosed != "" && strings.Trim(enclosed, "hmsHMS") == ""
			if currency, isCurrency := strings.CutPrefix(enclosed, "$"); isCurrency {
				currency, _, _ = strings.Cut(currency, "-")
				unit.WriteString(currency)
			}
		case '\\', '_', '*': // the next character is only shown, or only takes up room
			if len(rest) > 0 && r == '\\' && (unicode.IsLetter(rest[0]) || unicode.IsSymbol(rest[0])) {
				unit.WriteRune(rest[0])
			}
			rest = rest[min(1, len(rest)):]
		default:
			if unicode.Is(unicode.Sc, r) {
				unit.WriteRune(r)
			}
			symbols.WriteRune(unicode.ToLower(r))
		}
	}
	f.interpret(symbols.String(), strings.TrimSpace(unit.String()))
	return f
}

// interpret takes in the characters of a code that have a meaning, and those that are only shown.
func (f *numberFormat) interpret(symbols, unit string) {
	f.clock = strings.ContainsAny(symbols, "hs")
	f.date = strings.ContainsAny(symbols, "yd") || !f.clock && strings.Contains(symbols, "m")
	f.percent = strings.Contains(symbols, "%")
	if strings.Trim(symbols, "0") == "" {
		f.digits = min(len(symbols), 20)
	}
	// A comma at the end shows the number in thousands, so a unit such as "k" would be wrong for the whole.
	if !strings.HasSuffix(strings.TrimSpace(symbols), ",") {
		f.unit = unit
	}
}

func runesUntil(text []rune, end rune) (before string, after []rune) {
	for i, r := range text {
		if r == end {
			return string(text[:i]), text[i+1:]
		}
	}
	return string(text), nil
}

func (f numberFormat) apply(number float64, from1904 bool) string {
	const lastDay = 2_958_465 // 9999-12-31
	if (f.date || f.clock || f.elapsed) && number >= 0 && number <= lastDay {
		return f.applyToDays(number, from1904)
	}
	if f.percent {
		return decimal(number*100) + "%"
	}
	text := decimal(number)
	if number >= 0 && len(text) < f.digits {
		text = strings.Repeat("0", f.digits-len(text)) + text
	}
	return strings.TrimSpace(text + " " + f.unit)
}

func (f numberFormat) applyToDays(days float64, from1904 bool) string {
	const day = 24 * 60 * 60
	seconds := int64(math.Round(days * day))
	if f.elapsed || !f.date && days < 1 {
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	moment := time.Unix(epoch.Unix()+seconds, 0).UTC()
	if f.clock {
		return moment.Format(time.DateTime)
	}
	return moment.Format(time.DateOnly)
}

// decimal writes a number to the 15 digits that spreadsheets show, so that 0.1 + 0.2 is 0.3.
func decimal(number float64) string { return strconv.FormatFloat(number, 'g', 15, 64) }
