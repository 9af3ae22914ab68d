package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A wordReader reads the parts of a .docx file.
type wordReader struct {
	relations relations
	styles    map[string]*node
	lists     wordLists
}

func readWord(a *archive, root *node, related relations) string {
	w := &wordReader{relations: related, styles: map[string]*node{}, lists: newWordLists(a.optional(related.ofType("numbering")))}
	for style := range a.optional(related.ofType("styles")).all("style") {
		w.styles[style.attr("styleId")] = style
	}
	var out flow
	w.blocks(&out, root.child("document", "body"))

	for _, kind := range []string{"footnote", "endnote", "comment"} {
		part := related.ofType(kind + "s")
		w.relations = a.relations(part)
		for note := range a.optional(part).all(kind) {
			out.labelled(noteMark(kind, note), withAuthor(note.attr("author"), w.text(note)))
		}
	}
	for _, margin := range [][2]string{{"Header", "headerReference"}, {"Footer", "footerReference"}} {
		var texts []string
		for reference := range root.all(margin[1]) {
			part := related[reference.relation()].target
			w.relations = a.relations(part)
			texts = append(texts, w.text(a.optional(part)))
		}
		addMargins(&out, margin[0], texts)
	}
	return out.String()
}

// addMargins adds each different header or footer once.
func addMargins(out *flow, label string, texts []string) {
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		out.labelled(label, text)
	}
}

func noteMark(kind string, n *node) string { return "[" + kind + " " + n.attr("id") + "]" }

func withAuthor(author, text string) string {
	if author == "" || text == "" {
		return text
	}
	return text + " (" + author + ")"
}

// text is the blocks below n.
func (w *wordReader) text(n *node) string {
	var out flow
	w.blocks(&out, n)
	return out.String()
}

func (w *wordReader) blocks(out *flow, parent *node) {
	for _, n := range parent.nodes() {
		switch n.name {
		case "p":
			w.paragraph(out, n)
		case "tbl":
			out.paragraph(w.table(n))
		case "del", "moveFrom", "Fallback":
		default:
			w.blocks(out, n)
		}
	}
}

func (w *wordReader) paragraph(out *flow, p *node) {
	text := w.inline(p, p)
	depth := w.property(p, "numPr", "ilvl").number("val", 0)
	marker := w.lists.next(w.property(p, "numPr", "numId").attr("val"), depth)
	switch level := w.headingLevel(p); {
	case level > 0 && text != "":
		out.heading(level, marker+" "+text)
	case marker != "":
		out.item(depth, marker, text)
	default:
		out.paragraph(text)
	}
}

// property finds a property of a paragraph: its own, or else that of its style.
func (w *wordReader) property(p *node, path ...string) *node {
	return cmp.Or(p.child("pPr").child(path...), w.inherited(p.child("pPr", "pStyle"), "pPr", path...))
}

// inherited finds a property in the style that a reference names, or in one that this is based on.
func (w *wordReader) inherited(reference *node, group string, path ...string) (found *node) {
	for steps := 0; found == nil && reference != nil && steps < 16; steps++ { // styles may form a loop
		style := w.styles[reference.attr("val")]
		found, reference = style.child(group).child(path...), style.child("basedOn")
	}
	return found
}

// runStyle is the style of a run in a paragraph. Any other element has none.
func (w *wordReader) runStyle(p, r *node) textStyle {
	if r.name != "r" || r.child("footnoteReference") != nil || r.child("endnoteReference") != nil {
		return textStyle{}
	}
	return officeStyle(func(name string) *node {
		return cmp.Or(r.child("rPr", name), w.inherited(r.child("rPr", "rStyle"), "rPr", name), w.inherited(p.child("pPr", "pStyle"), "rPr", name))
	})
}

// headingLevel is 0 for a paragraph that is no heading.
func (w *wordReader) headingLevel(p *node) int {
	const bodyText = 9
	if level := w.property(p, "outlineLvl").number("val", bodyText); level < bodyText {
		return level + 1
	}
	id := p.child("pPr", "pStyle").attr("val")
	name := strings.ToLower(cmp.Or(w.styles[id].child("name").attr("val"), id))
	if name == "title" {
		return 1
	}
	digits, isHeading := strings.CutPrefix(name, "heading")
	if !isHeading {
		return 0
	}
	level, _ := strconv.Atoi(strings.TrimSpace(digits))
	return level
}

// inline is the text of a part of the paragraph p, as it reads with its tracked changes accepted.
func (w *wordReader) inline(p, parent *node) string {
	var line styledText
	for _, n := range parent.nodes() {
		line.add(w.piece(p, n), w.runStyle(p, n))
	}
	return line.String()
}

func (w *wordReader) piece(p, n *node) string {
	switch n.name {
	case "r":
		var b strings.Builder
		for _, c := range n.nodes() {
			b.WriteString(w.piece(p, c))
		}
		return b.String()
	case "t":
		return n.content()
	case "sym":
		code, _ := strconv.ParseUint(n.attr("char"), 16, 16) // one that is wrong gives the placeholder
		return withSymbols(string(rune(symbolArea|code&0xFF)), n.attr("font") == "Symbol")
	case "oMath", "oMathPara":
		return officeMath(n)
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "footnoteReference", "endnoteReference", "commentReference":
		return noteMark(strings.TrimSuffix(n.name, "Reference"), n)
	case "hyperlink":
		return link(w.inline(p, n), w.relations[n.relation()].target)
	case "docPr":
		return described(n.attr("descr"))
	case "txbxContent":
		return "\n" + w.text(n) + "\n"
	case "pPr", "rPr", "del", "moveFrom", "Fallback": // a Fallback repeats the Choice before it
		return ""
	}
	return w.inline(p, n)
}

func (w *wordReader) table(tbl *node) string {
	var t table
	for tr := range tbl.all("tr") {
		var r row
		column := tr.child("trPr", "gridBefore").number("val", 0)
		for tc := range tr.all("tc") {
			r.set(column, w.text(tc))
			column += max(tc.child("tcPr", "gridSpan").number("val", 1), 1)
		}
		t.add(r)
	}
	return t.String()
}
