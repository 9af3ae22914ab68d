package tex

// A node is something that was parsed. It is laid out once, when its style is known.
type node func(style) box

// A box is ink with an outline. Its origin is the left end of its baseline.
type box struct {
	width, height, depth float32
	marks                []Mark

	character bool    // it is one character, whose scripts go at the usual heights
	italic    float32 // how far its top leans beyond its foot, as part of width
	skew      float32 // how far right of the middle an accent goes
}

// add draws inner with its origin at x, y, and grows to hold it.
func (b *box) add(inner box, x, y float32) {
	for _, m := range inner.marks {
		if !m.tag {
			m.X += x
		}
		m.Y += y
		b.marks = append(b.marks, m)
	}
	b.width = max(b.width, x+inner.width)
	b.height = max(b.height, y+inner.height)
	b.depth = max(b.depth, inner.depth-y)
}

// append draws inner at the right end.
func (b *box) append(inner box) {
	x := b.width
	b.add(inner, x, 0)
	b.width = x + inner.width // which may be negative
}

// center draws inner in the middle of the width that b has already.
func (b *box) center(inner box, y float32) { b.add(inner, (b.width-inner.width)/2, y) }

func (b box) raised(y float32) box {
	moved := box{height: b.height + y, depth: b.depth - y, italic: b.italic}
	moved.add(b, 0, y)
	return moved
}

func (b box) piece(start int) Piece {
	return Piece{Start: start, Width: max(b.width, 0), Height: max(b.height, 0), Depth: max(b.depth, 0), Marks: b.marks}
}

func row(boxes ...box) box {
	var b box
	for _, inner := range boxes {
		b.append(inner)
	}
	return b
}

func blank(width float32) box { return box{width: width} }

// A level is one of TeX's four styles.
type level uint8

const (
	displayLevel level = iota
	textLevel
	scriptLevel
	scriptScriptLevel
)

// A job is what all parts of one formula share.
type job struct {
	font    *mathFont
	measure func(string) float32
	glyphs  int
}

// A style is all that a node inherits.
type style struct {
	*job
	level    level
	cramped  bool // it is under something, so superscripts stay low
	scale    float32
	alphabet alphabet
	bold     bool
	color    Color
}

func (s style) size() float32 {
	switch s.level {
	case scriptLevel:
		return s.scale * s.font.percent(scriptPercentScaleDown)
	case scriptScriptLevel:
		return s.scale * s.font.percent(scriptScriptPercentScaleDown)
	}
	return s.scale
}

func (s style) get(c constant) float32 { return s.font.constant(c) * s.size() }

// forLevel is get for a constant whose value for displays comes next in the table.
func (s style) forLevel(c constant) float32 {
	if s.level == displayLevel {
		c++
	}
	return s.get(c)
}

func (s style) at(l level) style {
	s.level = l
	return s
}

func (s style) cramp() style {
	s.cramped = true
	return s
}

func (s style) script() style {
	return s.at(min(max(s.level+1, scriptLevel), scriptScriptLevel))
}

// thickness is that of every rule.
func (s style) thickness() float32 { return s.get(fractionRuleThickness) }

func (s style) rule(width, height float32) box {
	return box{width: width, height: height, marks: []Mark{{Kind: Rule, Color: s.color, Width: width, Height: height}}}
}

// onAxis centres b on the height of a minus sign.
func (s style) onAxis(b box) box { return b.raised(s.get(axisHeight) - (b.height-b.depth)/2) }

// A change is a command such as \displaystyle, which holds for the rest of its group.
type change func(style) style

func (c change) of(n node) node { return func(s style) box { return n(c(s)) } }

func toLevel(l level) change { return func(s style) style { return s.at(l) } }

func toColor(c Color) change {
	return func(s style) style {
		s.color = c
		return s
	}
}

func toScale(scale float32) change {
	return func(s style) style {
		s.scale = scale
		return s
	}
}

func toAlphabet(a alphabet) change {
	return func(s style) style {
		s.alphabet = a
		return s
	}
}

func toBold(s style) style {
	s.bold = true
	return s
}
