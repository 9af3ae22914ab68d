package document

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"agentdesk/agent/document/script"
)

// readHTML gives a page's text. One that has none, such as the shell of a web application, goes as its source.
func readHTML(data []byte) (content, error) {
	// A page may name its encoding. Windows-1252 is also the answer for one that does not.
	if encoding, name, _ := charset.DetermineEncoding(data, ""); name != "windows-1252" && !utf8.Valid(data) {
		if decoded, err := encoding.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	source, note, isText := Decode(data)
	if !isText {
		return content{}, damaged(errors.New("it is not text"))
	}
	c := content{MediaType: "text/html", Text: source, Note: note}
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
	line   styledText // the paragraph so far
	inWord bool       // it ends in something other than a space
	style  textStyle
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
			h.styled(c)
		}
	}
}

func (h *htmlReader) write(text string) {
	if !h.inWord {
		text = strings.TrimPrefix(text, " ")
	}
	if text != "" {
		h.line.add(text, h.style)
		h.inWord = !strings.HasSuffix(text, " ") && !strings.HasSuffix(text, "\n")
	}
}

func (h *htmlReader) endParagraph() {
	text := h.line.String()
	h.line, h.inWord = styledText{}, false
	switch {
	case strings.TrimSpace(text) == "":
	case h.marker != "":
		h.out.item(h.depth-1, h.marker, text)
		h.marker = ""
	default:
		h.out.paragraph(text)
	}
}

// styled reads an element, whose text may be raised, lowered or struck out.
func (h *htmlReader) styled(n *html.Node) {
	outer, own := h.style, htmlStyle(n)
	h.style = textStyle{script: cmp.Or(own.script, outer.script), struck: own.struck || outer.struck}
	h.element(n)
	h.style = outer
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
	case atom.Math:
		h.write(mathML(asNode(n)))
	case atom.A:
		h.link(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		h.endParagraph()
		h.out.heading(int(n.Data[1]-'0'), h.style.mark(htmlText(n), ""))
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
		h.styled(c)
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
		switch {
		case isHidden(part) || isHidden(part.Parent):
		case part.DataAtom == atom.Caption:
			h.out.paragraph(htmlText(part))
		case part.DataAtom == atom.Tr:
			t.add(htmlRow(part, number, freeFrom))
			number++
		}
	}
	h.out.paragraph(t.String())
}

func htmlRow(tr *html.Node, number int, freeFrom map[int]int) (r row) {
	column := 0
	for c := range tr.ChildNodes() {
		if c.DataAtom != atom.Td && c.DataAtom != atom.Th || isHidden(c) {
			continue
		}
		for freeFrom[column] > number {
			column++
		}
		r.set(column, textStyle{struck: htmlStyle(tr).struck || htmlStyle(c).struck}.mark(htmlText(c), ""))
		for range min(htmlNumber(c, "colspan"), 1000) { // as in browsers
			freeFrom[column] = number + htmlNumber(c, "rowspan")
			column++
		}
	}
	return r
}

func preformatted(n *html.Node) string {
	var b strings.Builder
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode:
			b.WriteString(c.Data)
		case c.DataAtom == atom.Br:
			b.WriteString("\n")
		case !isHidden(c):
			b.WriteString(htmlStyle(c).mark(preformatted(c), ""))
		}
	}
	return b.String()
}

func asNode(n *html.Node) *node {
	if n.Type != html.ElementNode {
		return &node{text: n.Data}
	}
	converted := &node{name: n.Data}
	for c := range n.ChildNodes() {
		if c.Type != html.CommentNode {
			converted.children = append(converted.children, asNode(c))
		}
	}
	return converted
}

// inlineCSS is an element's style attribute, in lower case and without spaces.
func inlineCSS(n *html.Node) string {
	return strings.ToLower(strings.Join(strings.Fields(htmlAttr(n, "style")), ""))
}

func htmlStyle(n *html.Node) (s textStyle) {
	css := inlineCSS(n)
	switch {
	case n.DataAtom == atom.Sup || strings.Contains(css, "vertical-align:super"):
		s.script = script.Raised
	case n.DataAtom == atom.Sub || strings.Contains(css, "vertical-align:sub"):
		s.script = script.Lowered
	}
	s.struck = n.DataAtom == atom.S || n.DataAtom == atom.Strike || n.DataAtom == atom.Del || strings.Contains(css, "line-through")
	return s
}

func isHidden(n *html.Node) bool {
	css := inlineCSS(n)
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" }) ||
		strings.Contains(css, "display:none") || strings.Contains(css, "visibility:hidden")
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
