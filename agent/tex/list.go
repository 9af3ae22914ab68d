package tex

// A class says how much space an atom gets from its neighbours.
type class uint8

const (
	ordinary class = iota
	operator
	binaryOperator
	relation
	opening
	closing
	punctuation
	inner
	spacer // a space or a change of style, which its neighbours do not notice
)

// limits says where an atom's scripts go.
type limits uint8

const (
	beside limits = iota
	stackedInDisplay
	stacked
)

// An atom is one thing in a row, with its scripts.
type atom struct {
	class    class
	body     node
	sub, sup node
	limits   limits
	change   change
	start    int // in the source
}

func nothing(style) box { return box{} }

type list []atom

// spaces has TeX's spaces between classes, in eighteenths of an em. The negative ones are left
// out in scripts.
var spaces = [spacer][spacer]int8{
	ordinary:       {0, 3, -4, -5, 0, 0, 0, -3},
	operator:       {3, 3, 0, -5, 0, 0, 0, -3},
	binaryOperator: {-4, -4, 0, 0, -4, 0, 0, -4},
	relation:       {-5, -5, 0, 0, -5, 0, 0, -5},
	closing:        {0, 3, -4, -5, 0, 0, 0, -3},
	punctuation:    {-3, -3, 0, -3, -3, -3, -3, -3},
	inner:          {-3, 3, -4, -5, -3, 0, -3, -3},
}

func (s style) between(left, right class) float32 {
	space := spaces[left][right]
	if space < 0 && s.level >= scriptLevel {
		return 0
	}
	return float32(max(space, -space)) / 18 * s.size()
}

// resolveSigns makes a sign ordinary if it lacks an operand, as in -x.
func (l list) resolveSigns() {
	previous := &atom{class: opening}
	for i := range l {
		a := &l[i]
		switch a.class {
		case spacer:
			continue
		case binaryOperator:
			if previous.class != ordinary && previous.class != closing && previous.class != inner {
				a.class = ordinary
			}
		case relation, closing, punctuation:
			if previous.class == binaryOperator {
				previous.class = ordinary
			}
		}
		previous = a
	}
	if previous.class == binaryOperator {
		previous.class = ordinary
	}
}

// each lays out the atoms in turn. It gives visit the class of the one before, and the space after that.
func (l list) each(s style, visit func(a atom, b box, previous class, space float32)) {
	l.resolveSigns()
	previous := opening
	for _, a := range l {
		if a.change != nil {
			s = a.change(s)
		}
		if a.class == spacer {
			visit(a, a.layout(s), previous, 0)
			continue
		}
		visit(a, a.layout(s), previous, s.between(previous, a.class))
		previous = a.class
	}
}

func (l list) layout(s style) box {
	var whole box
	l.each(s, func(_ atom, b box, _ class, space float32) {
		if len(l) == 1 {
			whole = b
			return
		}
		whole.width += space
		whole.append(b)
	})
	return whole
}

// pieces is layout, cut where a line may break: after relations and binary operators, and
// after commas outside brackets.
func (l list) pieces(s style) []Piece {
	var pieces []Piece
	var current box
	start, brackets := 0, 0
	l.each(s, func(a atom, b box, previous class, space float32) {
		current.width += space
		breaks := previous == relation || previous == binaryOperator || previous == punctuation && brackets <= 0
		if breaks && a.class != relation && a.class != spacer && a.start > start {
			pieces = append(pieces, current.piece(start))
			current, start = box{}, a.start
		}
		switch a.class {
		case opening:
			brackets++
		case closing:
			brackets--
		}
		current.append(b)
	})
	return append(pieces, current.piece(start))
}

// atom returns l as one atom. A single sign keeps its class, so that a bold + is still spaced.
func (l list) atom() atom {
	if len(l) == 1 && l[0].class != spacer {
		return atom{class: l[0].class, limits: l[0].limits, body: l.layout}
	}
	return atom{body: l.layout}
}
