package tex

// accent puts a combining character over body. A growing one takes the largest size that fits.
func accent(r rune, grows bool, body node) node {
	return func(s style) box {
		base := body(s.cramp())
		id, _ := s.font.lookup(r)
		if grows {
			for _, size := range s.font.construction(id, wide).sizes {
				if size.length*s.size() <= base.width*1.15 {
					id = size.id
				}
			}
		}
		sign := s.sized(id, wide)
		b := row(base)
		b.add(sign, (base.width-sign.width)/2+base.skew, max(0, base.height-s.get(accentBaseHeight)))
		b.width, b.character, b.italic, b.skew = base.width, base.character, base.italic, base.skew
		return b
	}
}

// A side is over or under.
type side bool

const over, under side = true, false

// spanned puts a brace, an arrow or a line over or under the whole of body. A line has no rune.
func spanned(r rune, where side, body node) node {
	return func(s style) box {
		inside := s
		inside.cramped = s.cramped || where == over
		base := body(inside)
		sign := s.rule(max(0, base.width), s.thickness())
		if r != 0 {
			sign = s.grown(r, base.width, wide)
		}
		gap := s.get(overbarVerticalGap)
		if r == '→' || r == '←' || r == '↔' { // an arrow's head keeps its shaft away
			gap = 0
		}
		b := blank(max(base.width, sign.width))
		b.center(base, 0)
		if where == over {
			b.center(sign, base.height+gap+sign.depth)
		} else {
			b.center(sign, -base.depth-gap-sign.height)
		}
		return b
	}
}

// labelledArrow is as long as its labels need. The lower one may be nil.
func labelledArrow(r rune, below, above node) node {
	return func(s style) box {
		var lower box
		if below != nil {
			lower = below(s.script())
		}
		upper := above(s.script())
		arrow := s.grown(r, max(lower.width, upper.width)+0.8*s.size(), wide)
		b, gap := blank(max(arrow.width+0.1*s.size(), lower.width, upper.width)), 0.08*s.size()
		b.center(arrow, 0)
		b.center(upper, arrow.height+gap+upper.depth)
		b.center(lower, -arrow.depth-gap-lower.height)
		return b
	}
}

func framed(body node) node {
	return func(s style) box {
		inside, line := body(s), s.thickness()
		margin := 0.3*s.size() + line
		width, top, bottom := max(0, inside.width)+2*margin, inside.height+margin, -inside.depth-margin
		var b box
		b.add(inside, margin, 0)
		b.add(s.rule(width, line), 0, top-line)
		b.add(s.rule(width, line), 0, bottom)
		b.add(s.rule(line, top-bottom), 0, bottom)
		b.add(s.rule(line, top-bottom), width-line, bottom)
		return b
	}
}

// cancelled strikes body out. A slope of 1 rises from corner to corner, -1 falls, and 0 is level.
func cancelled(body node, slopes ...float32) node {
	return func(s style) box {
		b := row(body(s))
		b.height, b.depth = b.height+0.1*s.size(), b.depth+0.1*s.size()
		for _, slope := range slopes {
			rise := slope * (b.height + b.depth)
			b.marks = append(b.marks, Mark{
				Kind: Stroke, Color: s.color, Size: s.thickness(),
				Y: (b.height - b.depth - rise) / 2, Width: b.width, Height: rise,
			})
		}
		return b
	}
}

// negated draws a slash through body.
func negated(body node) node {
	return func(s style) box {
		b := row(body(s))
		b.center(character('/')(s), 0)
		return b
	}
}

// reshaped changes the box of body after it is laid out.
func reshaped(body node, reshape func(box) box) node {
	return func(s style) box { return reshape(body(s)) }
}

// overlapping takes the width from a box. The given share of it lies to the left.
func overlapping(share float32) func(box) box {
	return func(inside box) box {
		var b box
		b.add(inside, -share*inside.width, 0)
		b.width = 0
		return b
	}
}

// atMargin moves a label out of the formula, to end at the right margin.
func atMargin(b box) box {
	b = overlapping(1)(b)
	for i := range b.marks {
		b.marks[i].tag = true
	}
	return b
}
