package document

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

// readHTML gives a page's text. One that has none, such as the shell of a web application, goes as its source.
func readHTML(data []byte) (content, error) {
	// A page may name its encoding. Windows-1252 is also the answer for one that does not.
	if encoding, name, _ := charset.DetermineEncoding(data, ""); name != "windows-1252" && !utf8.Valid(data) {
		if decoded, err := encoding.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	source, isText := Decode(data)
	if !isText {
		return content{}, damaged(errors.New("it is not text"))
	}
	c := content{MediaType: "text/html", Text: source}
	root, err := html.Parse(strings.NewReader(source))
	if err != nil { // it is nested too deeply
		return content{}, damaged(err)
	}
	var page htmlReader
	if text := page.text(root); text != "" {
		var out flow
		out.labelled("Title", page.title)
		out.paragraph(text)
		c.Text = out.String()
	}
	return c, nil
}

// An htmlReader reads the content of one element.
type htmlReader struct {
	out    flow
	line   []byte // the paragraph so far
	title  string
	depth  int    // of lists
	marker string // of the list item whose first paragraph is still to come
}

func (h *htmlReader) text(n *html.Node) string {
	h.children(n)
	h.endParagraph()
	return h.out.String()
}

func htmlText(n *html.Node) string { return new(htmlReader).text(n) }

func (h *htmlReader) children(n *html.Node) {
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode:
			h.write(collapseSpace(c.Data))
		case c.Type == html.ElementNode && !isHidden(c):
			h.element(c)
		}
	}
}

func (h *htmlReader) write(text string) {
	if n := len(h.line); n == 0 || h.line[n-1] == ' ' || h.line[n-1] == '\n' {
		text = strings.TrimPrefix(text, " ")
	}
	h.line = append(h.line, text...)
}

func (h *htmlReader) endParagraph() {
	text := string(h.line)
	h.line = h.line[:0]
	switch {
	case strings.TrimSpace(text) == "":
	case h.marker != "":
		h.out.item(h.depth-1, h.marker, text)
		h.marker = ""
	default:
		h.out.paragraph(text)
	}
}

func (h *htmlReader) element(n *html.Node) {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Svg, atom.Iframe:
	case atom.Title:
		h.title = htmlText(n)
	case atom.Br:
		h.write("\n")
	case atom.Img:
		h.write(described(htmlAttr(n, "alt")))
	case atom.A:
		h.link(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		h.endParagraph()
		h.out.heading(int(n.Data[1]-'0'), htmlText(n))
	case atom.Pre:
		h.endParagraph()
		h.out.paragraph("```\n" + strings.Trim(preformatted(n), "\n") + "\n```")
	case atom.Table:
		h.endParagraph()
		h.table(n)
	case atom.Ul, atom.Ol:
		h.list(n)
	case atom.P, atom.Div, atom.Li, atom.Dt, atom.Dd, atom.Blockquote, atom.Section, atom.Article, atom.Aside, atom.Nav, atom.Main,
		atom.Header, atom.Footer, atom.Figure, atom.Figcaption, atom.Address, atom.Details, atom.Summary, atom.Form, atom.Option,
		atom.Hr, atom.Center, atom.Td, atom.Th:
		h.endParagraph()
		h.children(n)
		h.endParagraph()
	default:
		h.children(n)
	}
}

func (h *htmlReader) link(n *html.Node) {
	address := htmlAttr(n, "href")
	if !strings.HasPrefix(address, "http") && !strings.HasPrefix(address, "mailto:") {
		h.children(n)
		return
	}
	h.write(link(htmlText(n), address))
}

func (h *htmlReader) list(n *html.Node) {
	h.endParagraph()
	h.depth++
	number := htmlNumber(n, "start")
	for c := range n.ChildNodes() {
		if c.Type != html.ElementNode || isHidden(c) {
			continue
		}
		if c.DataAtom == atom.Li {
			h.marker = "-"
			if n.DataAtom == atom.Ol {
				h.marker = strconv.Itoa(number) + "."
			}
			number++
		}
		h.element(c)
	}
	h.marker = ""
	h.depth--
}

func (h *htmlReader) table(n *html.Node) {
	for inner := range n.Descendants() {
		if inner.DataAtom == atom.Table { // so this one only lays out the page
			h.children(n)
			return
		}
	}
	var t table
	freeFrom := map[int]int{} // by column, the first row that no cell above reaches into
	number := 0
	for part := range n.Descendants() {
		switch part.DataAtom {
		case atom.Caption:
			h.out.paragraph(htmlText(part))
		case atom.Tr:
			t.add(htmlRow(part, number, freeFrom))
			number++
		}
	}
	h.out.paragraph(t.String())
}

func htmlRow(tr *html.Node, number int, freeFrom map[int]int) (r row) {
	column := 0
	for c := range tr.ChildNodes() {
		if c.DataAtom != atom.Td && c.DataAtom != atom.Th {
			continue
		}
		for freeFrom[column] > number {
			column++
		}
		r.set(column, htmlText(c))
		for range min(htmlNumber(c, "colspan"), 1000) { // as in browsers
			freeFrom[column] = number + htmlNumber(c, "rowspan")
			column++
		}
	}
	return r
}

func preformatted(n *html.Node) string {
	var b strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			b.WriteString(d.Data)
		} else if d.DataAtom == atom.Br {
			b.WriteString("\n")
		}
	}
	return b.String()
}

func isHidden(n *html.Node) bool {
	for _, a := range n.Attr {
		if a.Key == "hidden" || a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none") {
			return true
		}
	}
	return false
}

func htmlAttr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// htmlNumber reads an attribute that is at least 1.
func htmlNumber(n *html.Node, key string) int {
	number, _ := strconv.ParseInt(htmlAttr(n, key), 10, 32)
	return max(int(number), 1)
}

// collapseSpace makes each run of white space in markup one space.
func collapseSpace(text string) string {
	collapsed := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		switch {
		case b != ' ' && b != '\n' && b != '\t' && b != '\r':
			collapsed = append(collapsed, b)
		case !bytes.HasSuffix(collapsed, []byte(" ")):
			collapsed = append(collapsed, ' ')
		}
	}
	return string(collapsed)
}
