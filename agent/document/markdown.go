package document

import (
	"maps"
	"slices"
	"strings"
)

// A flow is a document's text as Markdown, one block after another.
type flow struct {
	text     strings.Builder
	lastItem bool
}

func (f *flow) String() string { return f.text.String() }

// full reports whether the text has passed its limit. It then takes no more, and convert refuses it.
func (f *flow) full() bool { return f.text.Len() > maxText }

func (f *flow) add(text string, isItem bool) {
	if strings.TrimSpace(text) == "" || f.full() {
		return
	}
	switch {
	case f.text.Len() == 0:
	case isItem && f.lastItem:
		f.text.WriteString("\n")
	default:
		f.text.WriteString("\n\n")
	}
	f.text.WriteString(strings.Trim(strings.TrimRight(text, " \t\n"), "\n"))
	f.lastItem = isItem
}

func (f *flow) paragraph(text string) { f.add(text, false) }

func (f *flow) heading(level int, text string) {
	if text = oneLine(text); text != "" {
		f.paragraph(strings.Repeat("#", min(max(level, 1), 6)) + " " + text)
	}
}

// item adds an entry of a list. The outermost list has depth 0.
func (f *flow) item(depth int, marker, text string) {
	if text = strings.TrimSpace(text); text != "" {
		f.add(strings.Repeat("  ", min(max(depth, 0), 8))+marker+" "+text, true)
	}
}

// labelled adds a paragraph such as "Notes: …", unless there is no text for it.
func (f *flow) labelled(label, text string) {
	if text = strings.TrimSpace(text); text != "" {
		f.paragraph(label + ": " + text)
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// link words a link so that its address is kept. One within the document is only its text.
func link(text, address string) string {
	if address == "" || address == text || strings.HasPrefix(address, "#") || strings.TrimSpace(text) == "" {
		return text
	}
	return "[" + text + "](" + address + ")"
}

// described stands for a picture that has a description, and is empty for any other.
func described(description string) string {
	if description = oneLine(description); description == "" {
		return ""
	}
	return "[Picture: " + description + "]"
}

// maxColumns is the width of the widest spreadsheets.
const maxColumns = 1 << 14

// A table holds only the cells that have text, so that a sheet with one far-off cell stays small.
type table struct {
	rows []row
	size int
}

// A row's cells are in the order of their columns.
type row []cell

type cell struct {
	column int
	text   string
}

func (r *row) set(column int, text string) {
	text = strings.TrimSpace(text)
	if text == "" || column < 0 || column >= maxColumns {
		return
	}
	for _, swap := range [][2]string{{"|", `\|`}, {"\n\n", "<br>"}, {"\n", "<br>"}} {
		text = strings.ReplaceAll(text, swap[0], swap[1])
	}
	*r = append(*r, cell{column, text})
}

// add takes no more rows once the table has passed the limit on text.
func (t *table) add(r row) {
	if len(r) == 0 || t.size > maxText {
		return
	}
	t.rows = append(t.rows, r)
	for _, c := range r {
		t.size += len(c.text) + len(" | ")
	}
}

// String is the table as Markdown, without its empty rows and columns.
func (t *table) String() string {
	used := map[int]bool{}
	for _, r := range t.rows {
		for _, c := range r {
			used[c.column] = true
		}
	}
	columns := slices.Sorted(maps.Keys(used))
	var b strings.Builder
	for i, r := range t.rows {
		if b.Len() > maxText {
			break
		}
		for _, column := range columns {
			b.WriteString("| ")
			if len(r) > 0 && r[0].column <= column {
				b.WriteString(r[0].text + " ")
				r = r[1:]
			}
		}
		b.WriteString("|\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
		}
	}
	return b.String()
}
