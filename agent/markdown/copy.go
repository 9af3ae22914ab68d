package markdown

import (
	"encoding/csv"
	"regexp"
	"strings"
	"sync"
)

// Break returns the white space between block i and the one before it, in copied text.
func (d *Document) Break(i int) string {
	b := d.Block(i)
	switch {
	case b.Join == Apart:
		return "\n\n"
	case b.Join == SameLine && b.Kind == Paragraph && isSpace(d.source[b.Start-1]): // which the piece before has dropped
		return " "
	case b.Join == SameLine:
		return ""
	case b.Kind == CodeLine && i > 0 && d.Block(i-1).Kind == CodeLine && strings.HasPrefix(d.source[d.Block(i-1).End:], "\r\n"):
		return "\r\n"
	}
	return "\n"
}

// Copied returns a range of t for the clipboard, which has no styles. 10<sup>3</sup> must not become 103 there.
func (t Text) Copied(from, to int) string {
	var out strings.Builder
	for words, span := range t.Pieces() {
		start := span.End - len(words)
		words = words[min(max(from-start, 0), len(words)):min(max(to-start, 0), len(words))]
		switch {
		case span.Style&Footnote != 0:
		case span.Style&Superscript != 0:
			words = scripted(words, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
		case span.Style&Subscript != 0:
			words = scripted(words, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
		}
		out.WriteString(words)
	}
	return out.String()
}

// scripted writes a number in raised or lowered characters. Words stay as they are.
func scripted(s, alphabet string) string {
	const signs = "0123456789+-−=()"
	if strings.Trim(s, signs) != "" {
		return s
	}
	small, forms := []rune(alphabet), map[rune]rune{}
	for i, r := range []rune(signs) {
		forms[r] = small[i]
	}
	return strings.Map(func(r rune) rune { return forms[r] }, s)
}

// TableMarkdown returns the table that b is a row of, as it was written but for the prefixes of its containers.
func (d *Document) TableMarkdown(b Block) string {
	var rows []string
	for i, end := int(b.First), d.SeriesEnd(b); i < end; i++ {
		rows = append(rows, unwrap(d.source, d.Block(i)))
	}
	return strings.Join(rows, "\n") + "\n"
}

// TableCells returns the table that b is a row of as tab-separated values, for a spreadsheet.
func (d *Document) TableCells(b Block) string {
	var out strings.Builder
	values := csv.NewWriter(&out)
	values.Comma = '\t'
	for i, end := int(b.First), d.SeriesEnd(b); i < end; i++ {
		row := make([]string, len(d.Table(b).Columns))
		for j, cell := range d.Cells(d.Block(i)) {
			row[j] = spreadsheetCell(cell.Copied(0, len(cell.Plain)))
		}
		_ = values.Write(row) // a strings.Builder never fails
	}
	values.Flush()
	return out.String()
}

var (
	// amount matches the numbers that a spreadsheet keeps as they are.
	amount = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^-?[$€£]?(?:0|[1-9]\d{0,10}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d+)?%?$|^-+$`)
	})
	// converted matches what a spreadsheet would take for a formula, a date, a time, a number or a truth value.
	converted = sync.OnceValue(func() *regexp.Regexp {
		const month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
		return regexp.MustCompile(`(?i)^\p{Cf}*[-=+@'＝＋－＠]|^(?:true|false)$|` +
			`^[(.$]?\d[-+\d\s.,:/()%et]*(?:[ap]m)?$|^(?:\d+[-\s/]*)?` + month + `[-\s.,/]*\d[-\d\s,/]*$|^\d+[-\s/]*` + month + `$`)
	})
)

// spreadsheetCell puts a cell on one line. An apostrophe, the spreadsheets' sign for text,
// goes before whatever they would compute or convert.
func spreadsheetCell(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if converted().MatchString(text) && !amount().MatchString(text) {
		return "'" + text
	}
	return text
}
