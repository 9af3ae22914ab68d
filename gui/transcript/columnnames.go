package transcript

import (
	"strings"

	"agentdesk/agent/markdown"
	"agentdesk/gui/access"
)

// columnNames are what a screen reader hears before the cells of a row, as in "Price: 4". They are not in the
// sheet's text, so each offset is converted on its way to the reader and back. Other blocks have none.
type columnNames []columnName

type columnName struct {
	at   int // where its cell starts in the sheet's text
	text string
}

func nameColumns(doc *markdown.Document, row markdown.Block) (names columnNames) {
	header, at := doc.Cells(doc.Block(int(row.First))), 0
	for i, cell := range doc.Cells(row) {
		if i < len(header) && header[i].Plain != "" && cell.Plain != "" {
			names = append(names, columnName{at, strings.ReplaceAll(header[i].Plain, "\n", " ") + ": "})
		}
		at += len(cell.Plain) + len("\t")
	}
	return names
}

// insertInto makes the text of a sheet into the reader's.
func (names columnNames) insertInto(t *access.Text) {
	if len(names) == 0 {
		return
	}
	var content strings.Builder
	from := 0
	for _, name := range names {
		to := min(name.at, len(t.Content))
		content.WriteString(t.Content[from:to] + name.text)
		from = to
	}
	t.Content = content.String() + t.Content[from:]
	t.Anchor, t.Caret = names.toReader(t.Anchor), names.toReader(t.Caret)
	selectInSheet := t.Select
	t.Select = func(anchor, caret int) { selectInSheet(names.toSheet(anchor), names.toSheet(caret)) }
}

func (names columnNames) moveSpan(s access.Span) access.Span {
	return access.Span{Start: names.toReader(s.Start), End: names.toReader(s.End)}
}

// toReader puts the start of a cell after its name.
func (names columnNames) toReader(offset int) int {
	moved := offset
	for _, name := range names {
		if name.at <= offset {
			moved += len(name.text)
		}
	}
	return moved
}

// toSheet gives the start of a cell for any offset in its name.
func (names columnNames) toSheet(offset int) int {
	for _, name := range names {
		if offset > name.at {
			offset = max(name.at, offset-len(name.text))
		}
	}
	return offset
}
