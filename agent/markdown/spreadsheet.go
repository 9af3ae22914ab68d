package markdown

import (
	"regexp"
	"strings"
	"sync"

	"agentdesk/agent/pattern"
)

// TableCells returns the table that b is a row of as tab-separated values, for a spreadsheet.
func (d *Document) TableCells(b Block) string {
	var out strings.Builder
	for i, end := int(b.First), d.SeriesEnd(b); i < end; i++ {
		row := make([]string, len(d.Table(b).Columns))
		for j, cell := range d.Cells(d.Block(i)) {
			row[j] = quoteCell(spreadsheetCell(cell.Copied(0, len(cell.Plain))))
		}
		out.WriteString(strings.Join(row, "\t") + "\n")
	}
	return out.String()
}

var (
	// amount matches the numbers that a spreadsheet keeps as they are.
	amount = pattern.Lazy(`^-?[$€£]?(?:0|[1-9]\d{0,10}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d+)?%?$|^-+$`)
	// splittable matches what needs quotes.
	splittable = pattern.Lazy(`"|[,;] ?[-=+@]`)
	// converted matches what a spreadsheet would take for a formula, a date, a time, a number or a truth value.
	converted = sync.OnceValue(func() *regexp.Regexp {
		const month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
		return regexp.MustCompile(`(?i)^[\p{Cf}\p{Cc}\s]*[-=+@'＝＋－＠]|^(?:true|false)$|` +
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

// quoteCell keeps a cell in one piece. Some spreadsheets also split pasted text at commas and
// semicolons, and would compute the second half of "a,=1+1".
func quoteCell(text string) string {
	if !splittable().MatchString(text) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
