package pdftext

import "math"

// A matrix maps (x, y) to (ax + cy + e, bx + dy + f).
type matrix struct{ a, b, c, d, e, f float64 }

var identity = matrix{a: 1, d: 1}

// then returns the mapping that applies m and then n.
func (m matrix) then(n matrix) matrix {
	return matrix{
		m.a*n.a + m.b*n.c, m.a*n.b + m.b*n.d,
		m.c*n.a + m.d*n.c, m.c*n.b + m.d*n.d,
		m.e*n.a + m.f*n.c + n.e, m.e*n.b + m.f*n.d + n.f,
	}
}

func (m matrix) moved(x, y float64) matrix { return matrix{a: 1, d: 1, e: x, f: y}.then(m) }

// A glyph is a character on the page. Its place is in points, with the page turned so that it reads from
// left to right. y grows upward.
type glyph struct {
	text           string
	left, right, y float64
	size           float64
	angle          int // by which it is turned, in degrees
	// startsObject says that it is the first of a text object, as the first of a table's cell is.
	startsObject bool
	// apart says that a space comes before it, although its neighbour's width is too uncertain to show that.
	apart bool
}

// state is what the operators q and Q save and restore.
type state struct {
	transform                                        matrix
	font                                             *font
	size, charSpace, wordSpace, scale, leading, rise float64
}

// A painter follows a page's content, and notes where the glyphs fall.
type painter struct {
	file *File
	state
	saved      []state
	text, line matrix
	// newObject and newPlace say what has happened since the last glyph.
	newObject, newPlace bool
	spans               []span

	glyphs []glyph
	// pictureArea is in square points. paths counts the shapes, of which letters may have been made.
	pictureArea float64
	paths       int
}

// A span is marked content, which may say what text its glyphs stand for.
type span struct {
	firstGlyph int
	actualText string
}

func newPainter(f *File) *painter {
	return &painter{file: f, state: state{transform: identity, scale: 1}, text: identity, line: identity, glyphs: f.glyphs[:0]}
}

// isPicture reports whether what the page shows is not in its text. A scan may have a line stamped on it.
func (p *painter) isPicture() bool {
	const (
		halfPage   = 595 * 842 / 2
		stamp      = 60  // characters
		manyCurves = 200 // more than a rule or a frame has
	)
	if len(p.glyphs) == 0 {
		return p.pictureArea > 0 || p.paths > manyCurves
	}
	return p.pictureArea > halfPage && len(p.glyphs) < stamp
}

// run follows the content of a page, or of a form that is drawn on it.
func (p *painter) run(content []byte, resources value, depth int) {
	fonts, objects := resources.key("Font"), resources.key("XObject")
	for operator, operands := range operations(content) {
		var first value
		if len(operands) > 0 {
			first = operands[0]
		}
		switch operator {
		case "Tf":
			p.font, p.size = p.file.font(fonts.key(first.text)), numbers(operands)[1]
		case "Do":
			p.draw(objects.key(first.text), resources, depth)
		case "Tj", "TJ":
			p.show(first)
		case "'", `"`:
			p.showOnNextLine(operands)
		case "BMC", "BDC":
			p.beginSpan(operands)
		case "EMC":
			p.endSpan()
		default:
			p.applyToGraphics(operator, numbers(operands))
			p.applyToText(operator, numbers(operands))
		}
	}
}

// numbers gives 0 for an operand that is missing.
func numbers(operands []value) (n [6]float64) {
	for i := range min(len(operands), len(n)) {
		n[i] = operands[i].number
	}
	return n
}

func matrixOf(n [6]float64) matrix { return matrix{n[0], n[1], n[2], n[3], n[4], n[5]} }

func (p *painter) applyToGraphics(operator string, n [6]float64) {
	switch operator {
	case "q":
		p.saved = append(p.saved, p.state)
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.state, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.transform = matrixOf(n).then(p.transform)
	case "c":
		p.paths++
	case "ID":
		p.addPicture()
	}
}

func (p *painter) applyToText(operator string, n [6]float64) {
	switch operator {
	case "BT":
		p.startLine(identity)
		p.newObject = true
	case "Tm":
		p.startLine(matrixOf(n))
	case "Td":
		p.startLine(p.line.moved(n[0], n[1]))
	case "TD":
		p.leading = -n[1]
		p.startLine(p.line.moved(n[0], n[1]))
	case "T*":
		p.startLine(p.line.moved(0, -p.leading))
	case "TL":
		p.leading = n[0]
	case "Ts":
		p.rise = n[0]
	case "Tc":
		p.charSpace = n[0]
	case "Tw":
		p.wordSpace = n[0]
	case "Tz":
		p.scale = n[0] / 100
	}
}

func (p *painter) startLine(at matrix) { p.text, p.line, p.newPlace = at, at, true }

func (p *painter) addPicture() {
	t := p.transform
	p.pictureArea += math.Abs(t.a*t.d - t.b*t.c)
}

// draw draws a picture or a form.
func (p *painter) draw(object, resources value, depth int) {
	const maxDepth = 16 // a form may draw itself
	if object.key("Subtype").text == "Image" {
		p.addPicture()
		return
	}
	if depth == maxDepth {
		return
	}
	outer, saved := p.state, p.saved
	p.saved = nil
	if m := object.key("Matrix").list(); len(m) == 6 {
		p.transform = matrixOf(numbers(m)).then(p.transform)
	}
	if own := object.key("Resources"); !own.isNull() {
		resources = own
	}
	p.run(p.file.unpack(object), resources, depth+1)
	p.state, p.saved = outer, saved
}

func (p *painter) showOnNextLine(operands []value) {
	if len(operands) == 3 {
		p.wordSpace, p.charSpace = operands[0].number, operands[1].number
	}
	p.startLine(p.line.moved(0, -p.leading))
	if len(operands) > 0 {
		p.show(operands[len(operands)-1])
	}
}

// show draws a string, or a list of strings and of the gaps between them.
func (p *painter) show(o value) {
	if p.font == nil {
		return
	}
	for _, item := range o.items {
		p.text = p.text.moved(-item.number/1000*p.size*p.scale, 0)
		p.showString(item.text)
	}
	p.showString(o.text)
}

func (p *painter) showString(raw string) {
	for c := range p.font.characters(raw) {
		advance := c.width*p.size + p.charSpace
		if c.isSpace {
			advance += p.wordSpace
		}
		p.addGlyph(c)
		p.text = p.text.moved(advance*p.scale, 0)
	}
}

func (p *painter) addGlyph(c character) {
	const maxGlyphs = 1 << 20 // on one page; no legible one comes near it
	m := matrix{a: p.size * p.scale, d: p.size, f: p.rise}.then(p.text).then(p.transform)
	length := math.Hypot(m.a, m.b)
	if length == 0 || len(p.glyphs) >= maxGlyphs {
		return
	}
	cos, sin := m.a/length, m.b/length
	left := m.e*cos + m.f*sin
	width := c.width * length
	if spacing := p.charSpace / p.size; math.Abs(spacing) < 0.2 { // more is a gap between words or columns
		width += spacing * length
	}
	p.glyphs = append(p.glyphs, glyph{
		text: c.text, left: left, right: left + width, y: m.f*cos - m.e*sin,
		size: math.Hypot(m.c, m.d) * p.font.em, angle: int(math.Round(math.Atan2(sin, cos) * 180 / math.Pi)),
		startsObject: p.newObject, apart: p.newPlace && p.font.guessesWidths,
	})
	p.newObject, p.newPlace = false, false
}

func (p *painter) beginSpan(operands []value) {
	s := span{firstGlyph: len(p.glyphs)}
	if len(operands) == 2 {
		s.actualText = operands[1].key("ActualText").readable()
	}
	p.spans = append(p.spans, s)
}

// endSpan makes the glyphs of a span with its own text into one.
func (p *painter) endSpan() {
	if len(p.spans) == 0 {
		return
	}
	s := p.spans[len(p.spans)-1]
	p.spans = p.spans[:len(p.spans)-1]
	if s.actualText == "" || s.firstGlyph >= len(p.glyphs) {
		return
	}
	joined := &p.glyphs[s.firstGlyph]
	joined.text = s.actualText
	for _, g := range p.glyphs[s.firstGlyph:] {
		joined.left, joined.right = min(joined.left, g.left), max(joined.right, g.right)
	}
	p.glyphs = p.glyphs[:s.firstGlyph+1]
}
