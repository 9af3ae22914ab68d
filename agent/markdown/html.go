package markdown

import (
	"fmt"
	"html"
	"strings"

	"agentdesk/agent/tex"
)

// A Page renders the texts of one HTML page, whose formulas share their glyphs. The zero value is ready.
type Page struct{ formulas tex.Page }

// HTML renders the blocks that the window would show for source. The result fetches and runs
// nothing. The ids of its footnotes start with prefix, so that a page can hold several texts.
func (p *Page) HTML(source, prefix string) string {
	w := htmlWriter{Page: p, prefix: html.EscapeString(prefix), referred: map[string]bool{}}
	w.doc.ReadAll(source)
	for i := 0; i < w.doc.Len(); {
		b := w.doc.Block(i)
		w.moveTo(b.In)
		i = w.block(b, i)
	}
	w.moveTo(nil)
	return w.String()
}

type htmlWriter struct {
	strings.Builder
	*Page
	doc      Document
	prefix   string
	in       *Container
	referred map[string]bool // the numbers of the footnotes that have had a reference
}

func (w *htmlWriter) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

// dir returns the attribute for the direction of block i.
func (w *htmlWriter) dir(i int) string {
	if w.doc.RightToLeft(i) {
		return ` dir="rtl"`
	}
	return ""
}

// moveTo closes and opens elements until it is inside target.
func (w *htmlWriter) moveTo(target *Container) {
	for w.in != nil && !w.in.holds(target) {
		left := w.in
		w.in = left.Parent
		next := w.childToward(target)
		if left.IsItem() && next != nil && next.IsItem() && next.list == left.list {
			w.WriteString("</li>\n")
			continue
		}
		w.WriteString(closingTags(left))
	}
	for w.in != target {
		w.in = w.childToward(target)
		w.open(w.in)
	}
}

// childToward returns the container directly in the open one that holds target, or nil.
func (w *htmlWriter) childToward(target *Container) *Container {
	for target != nil && target.Parent != w.in {
		target = target.Parent
	}
	return target
}

func (w *htmlWriter) open(c *Container) {
	switch dir := w.dir(c.First); {
	case c.Alert != NoAlert:
		w.printf(`<blockquote class="alert %s"%s>`, strings.ToLower(c.Alert.String()), dir)
	case c.IsQuote():
		w.printf("<blockquote%s>", dir)
	case c.IsDetails() && c.Open:
		w.WriteString("<details open>")
	case c.IsDetails():
		w.WriteString("<details>")
	case c.IsFootnote():
		number := html.EscapeString(w.doc.FootnoteNumber(c))
		w.printf(`<div class="footnote" id="%[1]s-note-%[2]s"%[3]s><a href="#%[1]s-ref-%[2]s">%[2]s.</a><div>`, w.prefix, number, dir)
	default:
		w.openItem(c, dir)
	}
}

func (w *htmlWriter) openItem(c *Container, dir string) {
	switch {
	case c.list != c.First:
	case c.IsNumbered():
		w.printf(`<ol start="%d"%s>`, c.Number, dir)
	default:
		w.printf("<ul%s>", dir)
	}
	switch {
	case c.Done:
		w.WriteString(`<li class="task"><input type="checkbox" disabled checked>`)
	case c.Task:
		w.WriteString(`<li class="task"><input type="checkbox" disabled>`)
	default:
		w.WriteString("<li>")
	}
}

func closingTags(c *Container) string {
	switch {
	case c.IsQuote():
		return "</blockquote>\n"
	case c.IsDetails():
		return "</details>\n"
	case c.IsFootnote():
		return "</div></div>\n"
	case c.IsNumbered():
		return "</li></ol>\n"
	}
	return "</li></ul>\n"
}

// block writes b, whose index is i, with the blocks that go with it. It returns the index after those.
func (w *htmlWriter) block(b Block, i int) int {
	switch b.Kind {
	case CodeStart:
		w.code(b)
		return w.doc.SeriesEnd(b)
	case TableHeader:
		w.table(b)
		return w.doc.SeriesEnd(b)
	case Rule:
		w.WriteString("<hr>\n")
	case Heading:
		w.element(fmt.Sprint("h", b.Level), w.dir(i), w.doc.Content(b))
	case Summary:
		w.element("summary", w.dir(i), w.doc.Content(b))
	case AlertTitle:
		w.element("p", ` class="title"`, w.doc.Content(b))
	case Math:
		w.element("p", ` class="math"`, w.doc.Content(b))
	case Literal:
		return w.running(i, ` class="literal"`)
	default:
		if b.Join == Tight {
			return w.running(i, ` class="tight"`+w.dir(i))
		}
		return w.running(i, w.dir(i))
	}
	return i + 1
}

// running writes a paragraph, which may be several blocks, and returns the index after them.
func (w *htmlWriter) running(i int, attributes string) int {
	var whole writer
	first := w.doc.Block(i)
	whole.append(w.doc.Content(first))
	for i++; i < w.doc.Len(); i++ {
		b := w.doc.Block(i)
		if b.Kind != first.Kind || b.In != first.In || b.Join < NextLine {
			break
		}
		whole.write(w.doc.Break(i), Span{})
		whole.append(w.doc.Content(b))
	}
	if text := whole.text(); text.Plain != "" {
		w.element("p", attributes, text)
	}
	return i
}

func (w *htmlWriter) code(start Block) {
	class := "code"
	if w.doc.IsLong(start) {
		class += " long"
	}
	w.printf(`<figure class="%s" dir="ltr">`, class)
	if language := w.doc.Listing(start).Language; language != "" {
		w.printf("<figcaption>%s</figcaption>", html.EscapeString(language))
	}
	w.printf("<pre><code>%s</code></pre></figure>\n", html.EscapeString(w.doc.Code(start)))
}

func (w *htmlWriter) table(header Block) {
	const sentence = 24 // bytes; a longer cell must not be squeezed to a word a line
	columns := w.doc.Table(header).Columns
	w.printf(`<div class="table" tabindex="0"%s><table>`, w.dir(int(header.First)))
	name := "th"
	for i, end := int(header.First), w.doc.SeriesEnd(header); i < end; i++ {
		cells := make([]Text, len(columns))
		copy(cells, w.doc.Cells(w.doc.Block(i)))
		w.WriteString("<tr>")
		for j, cell := range cells {
			attributes := [...]string{Center: ` align="center"`, Right: ` align="right"`}[columns[j]]
			if len(cell.Plain) > sentence {
				attributes += ` class="long"`
			}
			w.element(name, attributes, cell)
		}
		w.WriteString("</tr>")
		name = "td"
	}
	w.WriteString("</table></div>\n")
}

func (w *htmlWriter) element(name, attributes string, content Text) {
	w.printf("<%s%s>", name, attributes)
	for words, span := range content.Pieces() {
		w.WriteString(w.span(words, span))
	}
	w.printf("</%s>\n", name)
}

// styleElements goes from the innermost outwards.
var styleElements = [...]struct {
	style Style
	name  string
}{{Code, "code"}, {Key, "kbd"}, {Italic, "em"}, {Bold, "strong"}, {Struck, "del"}, {Subscript, "sub"}, {Superscript, "sup"}}

// span renders an image as a link, and a link only if it leads to the web or to mail.
func (w *htmlWriter) span(words string, span Span) string {
	out := strings.ReplaceAll(html.EscapeString(words), "\n", "<br>")
	if span.Style&Formula != 0 {
		out = w.formula(words)
	}
	for _, e := range styleElements {
		if span.Style&e.style != 0 {
			out = "<" + e.name + ">" + out + "</" + e.name + ">"
		}
	}
	if span.Style&Footnote != 0 {
		number, id := strings.Trim(words, "[]"), ""
		if !w.referred[number] {
			id = fmt.Sprintf(` id="%s-ref-%s"`, w.prefix, number)
		}
		w.referred[number] = true
		return fmt.Sprintf(`<a class="reference" href="#%s-note-%s"%s>%s</a>`, w.prefix, number, id, out)
	}
	if _, ok := Openable(span.Link); ok {
		return `<a rel="noreferrer" href="` + html.EscapeString(span.Link) + `">` + out + "</a>"
	}
	return out
}
