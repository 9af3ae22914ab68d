package document

import (
	"fmt"
	"slices"

	"agentdesk/agent/document/script"
)

func readPowerPoint(a *archive, root *node, related relations) string {
	return a.pages(root.child("presentation", "sldIdLst").all("sldId"), func(number int, id *node) (title, text string) {
		part := related[id.relation()].target
		slide := a.parse(part, nil).child("sld")
		s := slideReader{archive: a, relations: a.relations(part)}
		var body, notes flow
		s.shapes(&body, slide.child("cSld"))
		s.shapes(&notes, a.optional(s.relations.ofType("notesSlide")))
		body.labelled("Notes", notes.String())
		return pageTitle(fmt.Sprint("Slide ", number), slide.attr("show") == "0"), body.String()
	})
}

// A slideReader reads one slide of a .pptx file.
type slideReader struct {
	archive   *archive
	relations relations
}

func (s slideReader) shapes(out *flow, parent *node) {
	for _, n := range parent.nodes() {
		switch n.name {
		case "sp":
			s.shape(out, n)
		case "tbl":
			out.paragraph(s.table(n))
		case "pic":
			out.paragraph(described(n.first("cNvPr").attr("descr")))
		case "relIds": // a SmartArt diagram, whose text is in a part of its own
			s.paragraphs(out, s.archive.optional(s.relations[n.attr("dm")].target))
		case "Fallback": // it repeats the Choice before it
		default:
			s.shapes(out, n)
		}
	}
}

func (s slideReader) shape(out *flow, sp *node) {
	switch sp.first("ph").attr("type") {
	case "sldNum", "sldImg", "dt":
	case "title", "ctrTitle":
		out.heading(3, s.text(sp))
	default:
		s.paragraphs(out, sp)
	}
}

func (s slideReader) text(n *node) string {
	var out flow
	s.paragraphs(&out, n)
	return out.String()
}

func (s slideReader) paragraphs(out *flow, parent *node) {
	for p := range parent.all("p") {
		var text styledText
		for _, run := range p.nodes() {
			if run.name == "br" {
				text.add("\n", textStyle{})
			}
			if run.name == "m" {
				text.add(officeMath(run), textStyle{})
			}
			properties := run.child("rPr")
			words := run.child("t").content()
			if properties.child("latin").attr("typeface") == "Symbol" {
				words = withSymbols(words, true)
			} else if properties.child("sym").attr("typeface") == "Symbol" {
				words = withPrivateSymbols(words)
			}
			if click := run.child("rPr", "hlinkClick"); click != nil && s.relations[click.relation()].kind == "hyperlink" {
				words = link(words, s.relations[click.relation()].target)
			}
			text.add(words, textStyle{
				script: script.Of(percentage(properties.attr("baseline"))),
				struck: properties.attr("strike") == "sngStrike" || properties.attr("strike") == "dblStrike",
			})
		}
		style := p.child("pPr")
		if depth := style.number("lvl", 0); depth > 0 || style.child("buChar") != nil || style.child("buAutoNum") != nil {
			out.item(depth, "-", text.String())
		} else {
			out.paragraph(text.String())
		}
	}
}

func (s slideReader) table(tbl *node) string {
	var t table
	for tr := range tbl.all("tr") {
		var r row
		for column, tc := range slices.Collect(tr.all("tc")) {
			r.set(column, s.text(tc))
		}
		t.add(r)
	}
	return t.String()
}
