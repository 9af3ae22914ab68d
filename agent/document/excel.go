package document

import (
	"slices"
	"strconv"
	"strings"
)

// An excelReader reads the sheets of an .xlsx file.
type excelReader struct {
	strings  []string
	formats  []numberFormat // by a cell's style
	looks    []textStyle    // likewise
	from1904 bool
}

func readExcel(a *archive, root *node, related relations) string {
	system := root.child("workbook", "workbookPr").attr("date1904")
	styles := a.optional(related.ofType("styles"))
	x := &excelReader{formats: numberFormats(styles), looks: cellLooks(styles), from1904: system == "1" || system == "true"}
	if part := related.ofType("sharedStrings"); a.has(part) {
		a.parse(part, func(n *node) bool {
			if n.name == "si" {
				x.strings = append(x.strings, richText(n))
			}
			return n.name == "si"
		})
	}
	return a.pages(root.all("sheet"), func(_ int, sheet *node) (title, text string) {
		var t table
		part := related[sheet.relation()].target
		a.parse(part, func(n *node) bool {
			if n.name == "row" {
				t.add(x.row(n))
			}
			return n.name == "row"
		})
		var out flow
		out.paragraph(t.String())
		for comment := range a.optional(a.relations(part).ofType("comments")).all("comment") {
			out.labelled("Comment on "+comment.attr("ref"), richText(comment))
		}
		state := sheet.attr("state")
		return pageTitle("Sheet: "+sheet.attr("name"), state == "hidden" || state == "veryHidden"), out.String()
	})
}

func pageTitle(title string, hidden bool) string {
	if hidden {
		return title + " (hidden)"
	}
	return title
}

// richText joins the runs of a string, without the readings that Japanese ones carry.
func richText(parent *node) string {
	var b styledText
	for _, n := range parent.nodes() {
		switch n.name {
		case "t":
			b.add(runText(n), textStyle{})
		case "r":
			b.add(runText(n.child("t")), officeStyle(func(name string) *node { return n.child("rPr", name) }))
		case "rPh":
		default:
			b.add(richText(n), textStyle{})
		}
	}
	return b.String()
}

func runText(t *node) string {
	return strings.ReplaceAll(t.content(), "_x000D_", "") // Excel's form of a carriage return
}

// cellLooks says for each cell style whether it is struck out.
func cellLooks(styles *node) (looks []textStyle) {
	fonts := slices.Collect(styles.child("styleSheet", "fonts").all("font"))
	for style := range styles.child("styleSheet", "cellXfs").all("xf") {
		var font *node
		if i := style.number("fontId", 0); i >= 0 && i < len(fonts) {
			font = fonts[i]
		}
		looks = append(looks, textStyle{struck: officeStyle(func(name string) *node { return font.child(name) }).struck})
	}
	return looks
}

func (x *excelReader) row(n *node) (r row) {
	column := -1
	for c := range n.all("c") {
		column = max(columnOf(c.attr("r")), column+1)
		text := x.value(c)
		if style := c.number("s", 0); style >= 0 && style < len(x.looks) && !strings.Contains(text, "~~") { // runs have their own styles
			text = x.looks[style].mark(text, "")
		}
		r.set(column, text)
	}
	return r
}

// columnOf gives 1 for "B7", and -1 for a cell that does not say where it is.
func columnOf(reference string) int {
	column := 0
	for _, letter := range reference {
		if letter < 'A' || letter > 'Z' || column > maxColumns {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column - 1
}

func (x *excelReader) value(c *node) string {
	value := c.child("v").content()
	if formula := c.child("f").content(); value == "" && formula != "" && c.attr("t") != "str" {
		return "=" + formula // the program that wrote the file did not work it out
	}
	switch c.attr("t") {
	case "s":
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(x.strings) {
			return ""
		}
		return x.strings[i]
	case "inlineStr":
		return richText(c.child("is"))
	case "b":
		return strings.ToUpper(strconv.FormatBool(value == "1"))
	case "", "n":
		return x.number(value, c.number("s", 0))
	}
	return value
}

func (x *excelReader) number(value string, style int) string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	var format numberFormat
	if style >= 0 && style < len(x.formats) {
		format = x.formats[style]
	}
	return format.apply(number, x.from1904)
}
