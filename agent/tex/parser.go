package tex

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// stops is a set of the tokens that end a list. Any other of them is out of place there.
type stops uint8

const (
	atBrace stops = 1 << iota
	atCell
	atEnd
	atRight
)

func stopOf(token string) stops {
	switch token {
	case "}":
		return atBrace
	case "&", `\\`, `\cr`, `\newline`:
		return atCell
	case `\end`:
		return atEnd
	case `\right`, `\middle`:
		return atRight
	}
	return 0
}

type parser struct {
	input
	display bool
	stops   stops
	depth   int
	macros  map[string]macro
	faults  []string
}

func newParser(source string, display bool) *parser {
	return &parser{input: input{rest: source, source: source, unread: len(source)}, display: display}
}

// upcoming is peek, after comments are passed and macros expanded.
func (p *parser) upcoming() string {
	for {
		p.skipSpace()
		p.expand()
		token := firstToken(p.rest)
		switch {
		case token == "%" && p.atComment():
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case token != "" && token[0] >= utf8.RuneSelf && strings.ContainsAny(token, raised+lowered+fractions):
			p.spellOut(token)
		case token == "" || strings.TrimSpace(token) != "":
			return token
		}
	}
}

// The font lacks most of these, so they are read as the TeX that they stand for.
const (
	raised    = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᵀ"
	lowered   = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₖₘₙₚₜᵢⱼ"
	fractions = "½⅓⅔¼¾⅕⅙⅛"
)

// spellOut replaces the likes of ½ or ²³, whose first character is given.
func (p *parser) spellOut(first string) {
	p.origin = p.offset()
	switch {
	case strings.ContainsAny(first, raised):
		p.push("^{" + norm.NFKC.String(p.run(raised)) + "}")
	case strings.ContainsAny(first, lowered):
		p.push("_{" + norm.NFKC.String(p.run(lowered)) + "}")
	default:
		top, bottom, _ := strings.Cut(norm.NFKC.String(p.next()), "⁄")
		p.push(`\tfrac` + top + bottom)
	}
}

// atComment reports whether the next % hides the rest of its line, as it does in TeX. After a digit
// or on the last line, it is more likely a percentage.
func (p *parser) atComment() bool {
	before := p.source[:p.offset()]
	return strings.TrimRight(before, "0123456789") == before && strings.Contains(p.rest, "\n")
}

func (p *parser) atStop() bool {
	token := p.upcoming()
	return token == "" || stopOf(token)&p.stops != 0
}

// list reads atoms up to one of stops, which it leaves unread.
func (p *parser) list(stops stops) list {
	outer := p.stops
	p.stops = stops
	defer func() { p.stops = outer }()

	var atoms list
	var infix *fraction
	for !p.atStop() {
		if f, ok := vocabulary().infixes[p.peek()]; ok && infix == nil {
			p.next()
			f.top, atoms, infix = atoms.layout, nil, &f
			continue
		}
		start := p.offset()
		a := p.scripted()
		a.start = start
		atoms = append(atoms, a)
	}
	if infix != nil {
		infix.bottom = atoms.layout
		return list{{body: infix.layout}}
	}
	return atoms
}

// scripted reads an atom with its scripts. A second script of one kind starts the next atom.
func (p *parser) scripted() atom {
	a := atom{body: nothing}
	if token := p.peek(); token != "^" && token != "_" && token != "'" {
		a = p.nucleus()
	}
	for a.class != spacer {
		switch token := p.upcoming(); {
		case token == `\limits`:
			p.next()
			a.limits = stacked
		case token == `\nolimits`:
			p.next()
			a.limits = beside
		case token == "_" && a.sub == nil:
			p.next()
			a.sub = p.argument()
		case (token == "^" || token == "'") && a.sup == nil:
			a.sup = p.superscript()
		default:
			return a
		}
	}
	return a
}

func (p *parser) superscript() node {
	var atoms list
	for p.take("'") {
		atoms = append(atoms, atom{body: character('′')})
	}
	if p.take("^") {
		atoms = append(atoms, atom{body: p.argument()})
	}
	return atoms.layout
}

// enter counts a level of nesting. The caller leaves it by lowering depth.
func (p *parser) enter() {
	p.depth++
	if p.depth > MaxDepth {
		p.fail(ErrTooDeep)
	}
}

// nucleus reads a character, a group, or a command with its arguments.
func (p *parser) nucleus() atom {
	p.enter()
	defer func() { p.depth-- }()
	token := p.next()
	if token == "{" {
		return atom{body: p.group().layout}
	}
	if read, ok := vocabulary().commands[token]; ok {
		return read(p)
	}
	if s, ok := vocabulary().symbols[token]; ok {
		return s.atom()
	}
	if strings.HasPrefix(token, `\`) || stopOf(token) != 0 {
		return p.fault(token)
	}
	r, _ := utf8.DecodeRuneInString(token)
	if loadFont().has(r) {
		return atom{body: character(r)}
	}
	// The letters of a foreign word must be shaped together.
	rest := strings.TrimLeftFunc(p.rest, func(r rune) bool { return r >= utf8.RuneSelf && !loadFont().has(r) })
	word := token + p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return atom{body: words(word)}
}

// group reads from after an opening brace to after the closing one.
func (p *parser) group() list {
	atoms := p.lines(atBrace | p.stops&atEnd)
	p.take("}")
	return atoms
}

// argumentList reads a group or one atom.
func (p *parser) argumentList() list {
	switch {
	case p.atStop():
		return nil
	case p.take("{"):
		p.enter()
		defer func() { p.depth-- }()
		return p.group()
	}
	return list{p.nucleus()}
}

func (p *parser) argument() node { return p.argumentList().layout }

// parse reads TeX that was taken raw.
func (p *parser) parse(raw string) node {
	p.push("{" + raw + "}")
	return p.argument()
}

// option reads an argument in square brackets, or returns nil.
func (p *parser) option() node {
	if raw, ok := p.rawOption(); ok {
		return p.parse(raw)
	}
	return nil
}

// fault shows something that was not understood.
func (p *parser) fault(written string) atom {
	p.faults = append(p.faults, written)
	return atom{body: func(s style) box {
		s.color, s.alphabet, s.bold = Red, upright, false
		return row(words(written)(s), blank(0.1*s.size()))
	}}
}

// unseen is the atom of a command that draws nothing.
func unseen() atom { return atom{class: spacer, body: nothing} }

// delimiter reads the bracket after \left or \big. If there is none, it reads nothing.
func (p *parser) delimiter() rune {
	token := p.upcoming()
	switch token {
	case "<":
		token = `\langle`
	case ">":
		token = `\rangle`
	case "{": // as in \big{(}
		if inside := firstToken(p.rest[1:]); strings.HasPrefix(p.rest[1+len(inside):], "}") {
			p.rawArgument()
			p.push(inside)
			token = inside
		}
	}
	s, ok := vocabulary().symbols[token]
	if !ok {
		return noDelimiter
	}
	p.next()
	return s.char
}

// fence reads from after \left to after \right and its bracket.
func (p *parser) fence() atom {
	brackets := []rune{p.delimiter()}
	parts := []list{p.list(p.stops | atRight)}
	for p.take(`\middle`) {
		brackets = append(brackets, p.delimiter())
		parts = append(parts, p.list(p.stops|atRight))
	}
	right := rune(noDelimiter)
	if p.take(`\right`) {
		right = p.delimiter()
	}
	return atom{class: inner, body: func(s style) box {
		boxes, height := make([]box, len(parts)), float32(0)
		for i, part := range parts {
			boxes[i] = part.layout(s)
			height = max(height, s.fence(boxes[i]))
		}
		var b box
		for i, inside := range boxes {
			b.append(s.delimiter(brackets[i], height))
			b.append(inside)
		}
		b.append(s.delimiter(right, height))
		return b
	}}
}
