package transcript

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"

	"agentdesk/agent/markdown"
	"agentdesk/gui/access"
)

const noZone = -1

// A reading is a block as the caret and a screen reader meet it. Like its sheet, it does not change.
type reading struct {
	role   access.Role // None for a block that has nothing to read
	marker string      // said before the text: a list's number, or that a line was added
	level  int
	text   access.Text
	main   int // the zone that acts for the whole block, or noZone

	links, buttons []control
	columnNames    columnNames // of a table's row
}

// A control is a zone, and what it is called.
type control struct {
	zone int
	name string
	span access.Span // of a link
}

// readingAt returns the reading of a block, which is made again only with its sheet.
func (v *View) readingAt(at position) *reading {
	s := v.sheet(at)
	r := v.caret.readings[s]
	if r == nil {
		if v.caret.readings == nil || len(v.caret.readings) > maxKeptSheets {
			v.caret.readings = map[*sheet]*reading{}
		}
		r = v.read(s, v.content.part(at), at.block)
		v.caret.readings[s] = r
	}
	return r
}

func (v *View) read(s *sheet, p *part, block int) *reading {
	r := &reading{role: access.Paragraph, text: access.Text{Content: s.text}, main: mainZone(s, p, block)}
	r.readZones(s)
	b, inBody := p.body(block)
	switch item := p.item; {
	case inBody:
		r.readBody(s, p, b, block-1)
	case block == 0 && item.Kind == Fold:
		r.text.Content = foldWords(item)
	case block == 0 && item.Image != nil:
		r.role, r.text.Content = access.Image, cmp.Or(item.Title, "Picture")
	case s.text == "":
		r.text.Content = r.looseWords(s)
	}
	switch blankLine := b.Kind == markdown.CodeLine && len(s.lines) > 0; {
	case r.text.Content == "" && !blankLine:
		r.role = access.None
	case r.main != noZone && (p.item.Kind == Fold || b.Kind == markdown.Summary):
		r.role = access.Button
	case r.text.Content == s.text && !b.IsRow(): // a row is read across, as one line
		r.text.Lines = v.linesOf(s)
	}
	return r
}

func (r *reading) readBody(s *sheet, p *part, b markdown.Block, index int) {
	switch {
	case p.item.Kind == Diff && s.text != "":
		r.marker = p.changeWord(b, index)
	case p.item.Kind != Markdown:
	case b.Kind == markdown.Heading:
		r.role, r.level = access.Heading, int(b.Level)
	case b.Kind == markdown.TableHeader:
		r.marker = "Columns:"
	case b.Kind == markdown.TableRow:
		r.columnNames = nameColumns(&p.doc, b)
	case b.Kind == markdown.AlertTitle: // its text says what kind it is
	case b.In != nil && b.In.First == index:
		r.marker = containerMarker(b.In)
	}
	if p.item.Kind != Markdown || b.Kind >= markdown.CodeStart {
		return
	}
	content, start := p.doc.Content(b), 0
	for _, span := range content.Spans {
		has := func(style markdown.Style) bool { return span.Style&style != 0 }
		if content.Plain == s.text && span.Style != 0 {
			r.text.Runs = append(r.text.Runs, access.Run{Span: access.Span{Start: start, End: span.End},
				Bold: has(markdown.Bold), Italic: has(markdown.Italic), Code: has(markdown.Code), Struck: has(markdown.Struck)})
		}
		start = span.End
	}
}

// changeWord says what the sign before a line of a diff does, which a reader may leave out as punctuation.
func (p *part) changeWord(b markdown.Block, index int) string {
	if p.item.Kind != Diff || b.Join == markdown.SameLine {
		return ""
	}
	switch p.derived.diff.line(&p.doc, index).sign {
	case '+':
		return "added"
	case '-':
		return "removed"
	}
	return ""
}

// containerMarker words what is drawn beside the first block of a list's item or of a quote.
func containerMarker(in *markdown.Container) string {
	switch {
	case in.IsQuote():
		return "Quote:"
	case in.IsFootnote():
		return "Footnote:"
	case !in.IsItem():
		return ""
	case in.Done:
		return "Done:"
	case in.Task:
		return "To do:"
	case in.IsNumbered():
		return strconv.Itoa(in.Number) + "."
	}
	return "•"
}

// mainZone finds the zone that opens a fold, a picture or a comment.
func mainZone(s *sheet, p *part, block int) int {
	b, inBody := p.body(block)
	kind := p.item.Kind
	whole := block == 0 && (kind == Comment || kind == File) || inBody && (kind == Diff || b.Kind == markdown.Summary)
	return slices.IndexFunc(s.zones, func(z zone) bool {
		return z.address == "" && (whole || block == 0 && kind == Fold && z.repeats)
	})
}

// foldWords is all that a fold's line says, its icons included.
func foldWords(item Item) string {
	words := []string{strings.TrimSpace(clip(item.Title) + " " + clip(item.Subject)), clip(item.Note), item.Tip}
	for _, m := range item.Marks {
		words = append(words, cmp.Or(m.Tip, m.Text))
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(words, func(w string) bool { return w == "" })), ", ")
}

func (r *reading) readZones(s *sheet) {
	for i, z := range s.zones {
		switch {
		case z.do == nil || z.Empty() || i == r.main:
		case z.address == "":
			r.buttons = append(r.buttons, control{zone: i, name: cmp.Or(s.tipIn(z.Rectangle), s.wordsIn(z.Rectangle), z.hint)})
		default:
			r.addLink(s, i)
		}
	}
}

// addLink joins the zones of a link that is wrapped, or that changes its style.
func (r *reading) addLink(s *sheet, i int) {
	z, span := s.zones[i], access.Span{}
	if l := s.nearestLine(centre(z.Rectangle)); l != nil {
		left, right := l.Offset(float32(z.Min.X-l.box.Min.X)), l.Offset(float32(z.Max.X-l.box.Min.X))
		span = access.Span{Start: wholeRune(s.text, l.base+min(left, right)), End: wholeRune(s.text, l.base+max(left, right))}
	}
	if last := len(r.links) - 1; last >= 0 && s.zones[r.links[last].zone].address == z.address {
		if before := r.links[last]; before.span.End <= span.Start && strings.TrimSpace(s.text[before.span.End:span.Start]) == "" {
			r.links, i, span.Start = r.links[:last], before.zone, before.span.Start
		}
	}
	r.links = append(r.links, control{i, cmp.Or(strings.TrimSpace(s.text[span.Start:span.End]), z.hint), span})
}

// looseWords is the text of a block that cannot be selected, apart from that of its buttons.
func (r *reading) looseWords(s *sheet) string {
	var words []string
	for i := range s.lines {
		l := &s.lines[i]
		if !slices.ContainsFunc(r.buttons, func(c control) bool { return centre(l.box).In(s.zones[c.zone].Rectangle) }) {
			words = append(words, strings.TrimSpace(l.Text()))
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func (s *sheet) tipIn(area image.Rectangle) string {
	if i := slices.IndexFunc(s.tips, func(t tip) bool { return centre(t.Rectangle).In(area) }); i >= 0 {
		return s.tips[i].text
	}
	return ""
}

func (s *sheet) wordsIn(area image.Rectangle) string {
	var words []string
	for i := range s.lines {
		if l := &s.lines[i]; centre(l.box).In(area) {
			words = append(words, strings.TrimSpace(l.Text()))
		}
	}
	return strings.Join(words, " ")
}

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func (v *View) linesOf(s *sheet) (lines []access.Line) {
	end := 0
	for i := range s.lines {
		l := &s.lines[i]
		if span := (access.Span{Start: l.base + l.Start, End: l.base + l.End}); l.selectable() && end <= span.Start && span.End <= len(s.text) {
			lines, end = append(lines, access.Line{Span: span, Bounds: v.rect(l.box)}), span.End
		}
	}
	if len(lines) > 0 {
		lines[0].Start = 0 // the sign of a diff's line is drawn apart
	}
	return lines
}

// rect converts device pixels.
func (v *View) rect(r image.Rectangle) access.Rect {
	return access.Rect{X: float32(r.Min.X) / v.scale, Y: float32(r.Min.Y) / v.scale, Width: float32(r.Dx()) / v.scale, Height: float32(r.Dy()) / v.scale}
}
