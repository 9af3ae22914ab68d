package tex

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A command reads its arguments, after its name has been read.
type command func(*parser) atom

type commands map[string]command

// add gives a command names, which are separated by spaces.
func (c commands) add(names string, read command) {
	for name := range strings.FieldsSeq(names) {
		c[`\`+name] = read
	}
}

// wrap adds a command that does something to its one argument.
func (c commands) wrap(names string, do func(node) node) {
	c.add(names, func(p *parser) atom { return atom{body: do(p.argument())} })
}

func (c commands) constant(names string, a atom) { c.add(names, func(*parser) atom { return a }) }

func newCommands() commands {
	c := commands{}
	c.addStructures()
	c.addFractions()
	c.addOperators()
	c.addBrackets()
	c.addDecorations()
	c.addStyles()
	c.addSpaces()
	c.addUnits()
	return c
}

func (c commands) addStructures() {
	c.add("begin", (*parser).environment)
	c.add("tag", (*parser).tag)
	c.add("ce", (*parser).chemistry)
	c.add("not", (*parser).not)
	c.add("dots", (*parser).dots)
	c.add("newcommand renewcommand providecommand", (*parser).newCommand)
	c.add("def gdef", (*parser).def)
	c.add("DeclareMathOperator", (*parser).declareOperator)
	c.add("sqrt", func(p *parser) atom { return atom{body: root(p.option(), p.argument())} })
	c.add("substack", func(p *parser) atom {
		p.take("{")
		g := grid{p.rows(atBrace), substackLook}
		p.take("}")
		return atom{body: g.layout}
	})
	c.add("verb", (*parser).verbatim)
	c.constant("nonumber notag nobreak allowbreak relax limits nolimits hfil hfill qedhere centering", unseen())
	c.add("label vspace require", func(p *parser) atom {
		p.rawArgument()
		return unseen()
	})
	for name, class := range map[string]class{
		"mathord": ordinary, "mathbin": binaryOperator, "mathrel": relation, "mathopen": opening,
		"mathclose": closing, "mathpunct": punctuation, "mathinner": inner,
	} {
		c.add(name, func(p *parser) atom { return atom{class: class, body: p.argument()} })
	}
}

func (c commands) addOperators() {
	for names, limits := range map[string]limits{functionNames: beside, limitNames: stackedInDisplay} {
		for name := range strings.FieldsSeq(names) {
			c.constant(name, atom{class: operator, limits: limits, body: asName(words(name))})
		}
	}
	c.add("operatorname", func(p *parser) atom {
		a := atom{class: operator}
		if p.take("*") {
			a.limits = stackedInDisplay
		}
		a.body = asName(p.argument())
		return a
	})
	c.add("mathop", func(p *parser) atom { return atom{class: operator, limits: stackedInDisplay, body: p.argument()} })
	c.add("overset", func(p *parser) atom {
		label := p.argument()
		return stack(p.argumentList(), nil, label)
	})
	c.add("underset", func(p *parser) atom {
		label := p.argument()
		return stack(p.argumentList(), label, nil)
	})
	for name, r := range pairs(labelledArrows) {
		c.add(name, func(p *parser) atom { return atom{class: relation, body: labelledArrow(r, p.option(), p.argument())} })
	}
}

// asName sets the name of a function, whose scripts go where a letter's would.
func asName(name node) node {
	return reshaped(toAlphabet(upright).of(name), func(b box) box {
		b.character = true
		return b
	})
}

func stack(base list, sub, sup node) atom {
	return atom{class: base.atom().class, body: atom{body: base.layout, sub: sub, sup: sup, limits: stacked}.layout}
}

func (c commands) addBrackets() {
	c.add("left", (*parser).fence)
	// Models often put \left and \right on different rows, which TeX would refuse.
	c.add("right middle", func(p *parser) atom { return bracket(p.delimiter(), closing, 1) })
	for name, height := range map[string]float32{"big": 1.2, "Big": 1.8, "bigg": 2.4, "Bigg": 3} {
		for suffix, class := range map[string]class{"": ordinary, "l": opening, "r": closing, "m": relation} {
			c.add(name+suffix, func(p *parser) atom { return bracket(p.delimiter(), class, height) })
		}
	}
}

func bracket(r rune, class class, height float32) atom {
	return atom{class: class, body: func(s style) box { return s.delimiter(r, height*s.size()) }}
}

func (c commands) addDecorations() {
	for name, r := range pairs(accents) {
		c.wrap(name, func(body node) node { return accent(r, strings.HasPrefix(name, "wide"), body) })
	}
	for name, r := range pairs(spans) {
		where := side(strings.HasPrefix(name, "over"))
		if strings.Contains(name, "arrow") {
			c.wrap(name, func(body node) node { return spanned(r, where, body) })
		} else {
			c.add(name, func(p *parser) atom {
				return atom{class: inner, limits: stacked, body: spanned(r, where, p.argument())}
			})
		}
	}
	c.wrap("overline", func(body node) node { return spanned(0, over, body) })
	c.wrap("underline", func(body node) node { return spanned(0, under, body) })
	c.wrap("boxed", func(body node) node { return framed(toLevel(displayLevel).of(body)) })
	c.add("bbox", func(p *parser) atom {
		p.rawOption() // its colours and padding
		return atom{body: framed(p.argument())}
	})
	c.add("enclose", func(p *parser) atom {
		switch notation := p.rawArgument(); {
		case notation == "longdiv":
			return atom{body: p.parse(`\,\overline{\big)\,` + p.rawArgument() + "}")}
		case strings.HasSuffix(notation, "strike"):
			return atom{body: cancelled(p.argument(), 1)}
		}
		p.rawOption()
		return atom{body: framed(p.argument())}
	})
	c.wrap("slashed", negated)
	for name, slopes := range map[string][]float32{"cancel": {1}, "bcancel": {-1}, "xcancel": {1, -1}, "sout": {0}} {
		c.wrap(name, func(body node) node { return cancelled(body, slopes...) })
	}
}

func (c commands) addStyles() {
	for names, change := range map[string]change{
		"mathrm mathup symup": toAlphabet(upright), "mathit": toAlphabet(italic), "mathbf bold": toAlphabet(boldUpright),
		"mathcal mathscr": toAlphabet(calligraphic), "mathfrak frak": toAlphabet(fraktur), "mathsf": toAlphabet(sansSerif),
		"mathbb Bbb mathbbm mathds": toAlphabet(blackboard), "mathtt": toAlphabet(typewriter),
		"mathnormal": toAlphabet(variables), "boldsymbol bm pmb mathbfit symbf": toBold,
	} {
		c.add(names, func(p *parser) atom { return p.changed(change) })
	}
	for name, change := range map[string]change{
		"displaystyle": toLevel(displayLevel), "textstyle": toLevel(textLevel),
		"scriptstyle": toLevel(scriptLevel), "scriptscriptstyle": toLevel(scriptScriptLevel),
		"rm": toAlphabet(upright), "it": toAlphabet(italic), "bf": toAlphabet(boldUpright),
		"cal": toAlphabet(calligraphic), "sf": toAlphabet(sansSerif), "tt": toAlphabet(typewriter),
		"tiny": toScale(0.5), "scriptsize": toScale(0.7), "footnotesize": toScale(0.8), "small": toScale(0.9),
		"normalsize": toScale(1), "large": toScale(1.2), "Large": toScale(1.44), "LARGE": toScale(1.73),
		"huge": toScale(2.07), "Huge": toScale(2.49),
	} {
		c.constant(name, atom{class: spacer, body: nothing, change: change})
	}
	c.add("color", func(p *parser) atom { return atom{class: spacer, body: nothing, change: p.color()} })
	c.add("textcolor", func(p *parser) atom { return p.changed(p.color()) })
	c.add("text textrm textnormal textup textmd textsc mbox hbox intertext", textCommand(upright))
	c.add("textit textsl emph", textCommand(italic))
	c.add("textsf", textCommand(sansSerif))
	c.add("texttt", textCommand(typewriter))
	c.add("textbf", boldText)
}

// changed reads an argument that is set in another style.
func (p *parser) changed(c change) atom {
	a := p.argumentList().atom()
	a.body = c.of(a.body)
	return a
}

func (p *parser) color() change {
	p.rawOption() // the colour model
	return toColor(parseColor(p.rawArgument()))
}

// not uses the font's own negated sign if there is one.
func (p *parser) not() atom {
	if s, ok := vocabulary().symbols[p.upcoming()]; ok {
		composed := norm.NFC.String(string(s.char) + "\u0338")
		if r, size := utf8.DecodeRuneInString(composed); size == len(composed) && loadFont().has(r) {
			p.next()
			return symbol{r, s.class}.atom()
		}
	}
	a := p.argumentList().atom()
	a.body = negated(a.body)
	return a
}

// dots are raised before an operator or a relation.
func (p *parser) dots() atom {
	switch vocabulary().symbols[p.upcoming()].class {
	case operator, binaryOperator, relation:
		return symbol{'⋯', inner}.atom()
	}
	return symbol{'…', inner}.atom()
}
