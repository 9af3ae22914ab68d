package document

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"agentdesk/agent/document/script"
)

// An odfReader reads an .odt, .ods, .odp or .odg file. All have one vocabulary.
type odfReader struct {
	archive    *archive
	listStyles map[string]*node
	styles     map[string]*node
	// rows holds the table rows that were read as they ended, in place of their elements.
	rows map[*node]row
}

func readOpenDocument(a *archive) content {
	if a.parse("META-INF/manifest.xml", nil).first("encryption-data") != nil {
		a.fail(errLocked)
	}
	o := &odfReader{archive: a, styles: map[string]*node{}, listStyles: map[string]*node{}, rows: map[*node]row{}}
	styles := a.optional("styles.xml")
	for style := range styles.all("list-style") {
		o.listStyles[style.attr("name")] = style
	}
	for style := range styles.child("document-styles", "styles").all("style") {
		o.styles[style.attr("name")] = style
	}
	root := a.parse("content.xml", o.ended)
	body := root.child("document-content", "body")

	const prefix = "application/vnd.oasis.opendocument."
	if sheets := body.child("spreadsheet"); sheets != nil {
		return content{MediaType: prefix + "spreadsheet", Text: a.pages(sheets.all("table"), o.sheet)}
	}
	if slides := body.child("presentation"); slides != nil {
		return content{MediaType: prefix + "presentation", Text: a.pages(slides.all("page"), o.slide)}
	}
	if pages := body.child("drawing"); pages != nil {
		return content{MediaType: prefix + "graphics", Text: a.pages(pages.all("page"), o.slide)}
	}
	var out flow
	o.blocks(&out, body)
	for _, label := range []string{"Header", "Footer"} {
		var texts []string
		for margin := range styles.all(strings.ToLower(label)) {
			texts = append(texts, o.text(margin))
		}
		addMargins(&out, label, texts)
	}
	return content{MediaType: prefix + "text", Text: out.String()}
}

// ended takes in an element of the content. A row is read at once, so that a long sheet takes little memory.
func (o *odfReader) ended(n *node) (drop bool) {
	switch n.name {
	case "list-style":
		o.listStyles[n.attr("name")] = n
	case "style":
		o.styles[n.attr("name")] = n
	case "table-row":
		o.rows[n] = o.row(n)
		n.children = nil
	}
	return false
}

func (o *odfReader) sheet(_ int, n *node) (title, text string) {
	return "Sheet: " + n.attr("name"), o.table(n)
}

func (o *odfReader) slide(number int, n *node) (title, text string) {
	return fmt.Sprint("Slide ", number), o.text(n)
}

func (o *odfReader) text(n *node) string {
	var out flow
	o.blocks(&out, n)
	return out.String()
}

func (o *odfReader) blocks(out *flow, parent *node) {
	for _, n := range parent.nodes() {
		switch n.name {
		case "p":
			out.paragraph(o.inline(n))
		case "h":
			out.heading(n.number("outline-level", 1), o.inline(n))
		case "list":
			o.list(out, n, nil, 0)
		case "table":
			out.paragraph(o.table(n))
		case "notes":
			out.labelled("Notes", o.text(n))
		case "annotation":
			out.paragraph(o.comment(n))
		case "frame":
			o.frame(out, n)
		case "object":
			out.paragraph(o.formula(n))
		case "tracked-changes": // the text that was deleted
		default:
			o.blocks(out, n)
		}
	}
}

func (o *odfReader) frame(out *flow, n *node) {
	switch n.attr("class") {
	case "page-number", "date-time":
	case "title":
		out.heading(3, o.text(n))
	default:
		if n.child("image") != nil {
			out.paragraph(described(n.child("title").content() + " " + n.child("desc").content()))
		}
		o.blocks(out, n)
	}
}

func (o *odfReader) comment(n *node) string {
	return "[comment: " + withAuthor(n.child("creator").content(), o.text(n)) + "]"
}

func (o *odfReader) list(out *flow, list, style *node, depth int) {
	if own := o.listStyles[list.attr("style-name")]; own != nil {
		style = own
	}
	numbered := false
	for level := range style.all("list-level-style-number") {
		numbered = numbered || level.number("level", 0) == depth+1 && level.attr("num-format") != ""
	}
	count := 0
	for _, item := range list.nodes() {
		if item.name == "list-item" {
			count = item.number("start-value", count+1)
		}
		marker := "-"
		if numbered {
			marker = strconv.Itoa(count) + "."
		}
		for _, n := range item.nodes() {
			switch n.name {
			case "list":
				o.list(out, n, style, depth+1)
			case "h":
				out.heading(n.number("outline-level", 1), o.inline(n))
			case "p":
				out.item(depth, marker, o.inline(n))
				marker = " "
			}
		}
	}
}

// formula is the text of an embedded object, if that is a formula.
func (o *odfReader) formula(object *node) string {
	math := o.archive.optional(path.Join(object.attr("href"), "content.xml")).child("math")
	if math == nil {
		return ""
	}
	return mathML(math)
}

// style is that of an element which lies in text of the style outer.
func (o *odfReader) style(n *node, outer textStyle) textStyle {
	property := func(name string) (value string) {
		style := o.styles[n.attr("style-name")]
		for steps := 0; value == "" && style != nil && steps < 16; steps++ { // styles may form a loop
			value, style = style.child("text-properties").attr(name), o.styles[style.attr("parent-style-name")]
		}
		return value
	}
	switch rise, _, _ := strings.Cut(property("text-position"), " "); rise {
	case "":
	case "super":
		outer.script = script.Raised
	case "sub":
		outer.script = script.Lowered
	default:
		outer.script = script.Of(percentage(rise))
	}
	if line := property("text-line-through-style"); line != "" {
		outer.struck = line != "none"
	}
	if display := property("display"); display != "" {
		outer.hidden = display == "none"
	}
	if font := property("font-name"); font != "" {
		outer.symbol = strings.TrimRight(font, "0123456789") == "Symbol"
	}
	return outer
}

func (o *odfReader) inline(parent *node) string {
	var line styledText
	o.spans(&line, parent, o.style(parent, textStyle{}))
	return line.String()
}

func (o *odfReader) spans(line *styledText, parent *node, style textStyle) {
	for _, n := range parent.nodes() {
		switch n.name {
		case "":
			line.add(collapseSpace(n.text), style)
		case "s":
			line.add(strings.Repeat(" ", min(max(n.number("c", 1), 1), 200)), style)
		case "tab":
			line.add("\t", style)
		case "line-break":
			line.add("\n", textStyle{})
		case "a":
			var inner styledText
			o.spans(&inner, n, style)
			line.add(link(inner.String(), n.attr("href")), textStyle{})
		case "note":
			line.add("["+n.attr("note-class")+": "+o.text(n)+"]", textStyle{})
		case "annotation":
			line.add(o.comment(n), textStyle{})
		case "frame", "custom-shape":
			var inner flow
			o.frame(&inner, n)
			line.add("\n"+inner.String()+"\n", textStyle{})
		default:
			o.spans(line, n, o.style(n, style))
		}
	}
}

func (o *odfReader) table(n *node) string {
	var t table
	for tr := range n.all("table-row") {
		r, wasRead := o.rows[tr]
		if !wasRead {
			r = o.row(tr)
		}
		for i := 0; i < tr.number("number-rows-repeated", 1) && len(r) > 0 && t.size <= maxText; i++ {
			t.add(r)
		}
	}
	return t.String()
}

func (o *odfReader) row(tr *node) (r row) {
	column := 0
	for _, c := range tr.nodes() {
		if c.name != "table-cell" && c.name != "covered-table-cell" {
			continue
		}
		text := o.value(c)
		end := min(column+max(c.number("number-columns-repeated", 1), 1), maxColumns)
		for ; text != "" && column < end; column++ {
			r.set(column, text)
		}
		column = end
	}
	return r
}

// value is a cell as it is shown, but for a date, which is written year first.
func (o *odfReader) value(c *node) string {
	if date := c.attr("date-value"); date != "" {
		return strings.Replace(date, "T", " ", 1)
	}
	if text := o.text(c); text != "" {
		if o.style(c, textStyle{}).struck && !strings.Contains(text, "~~") { // spans have their own styles
			return textStyle{struck: true}.mark(text, "")
		}
		return text
	}
	return c.attr("value")
}
