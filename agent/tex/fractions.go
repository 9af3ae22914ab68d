package tex

import (
	"strconv"
	"strings"
)

// A fraction is one thing over another: with a bar, or in brackets as a binomial is.
type fraction struct {
	top, bottom node
	bar         bool
	left, right rune
}

func (f fraction) layout(s style) box {
	smaller := s.at(min(s.level+1, scriptScriptLevel))
	top, bottom := f.top(smaller), f.bottom(smaller.cramp())
	b := blank(max(top.width, bottom.width))
	var up, down float32
	if f.bar {
		axis, half := s.get(axisHeight), s.thickness()/2
		// The gaps are at least a pixel and a half, which the font's are not at the size of a screen's text.
		least := 0.08 * s.size()
		up = max(s.forLevel(fractionNumeratorShiftUp), axis+half+max(least, s.forLevel(fractionNumeratorGapMin))+top.depth)
		down = max(s.forLevel(fractionDenominatorShiftDown), half-axis+max(least, s.forLevel(fractionDenominatorGapMin))+bottom.height)
		b.add(s.rule(b.width, 2*half), 0, axis-half)
	} else {
		up, down = s.forLevel(stackTopShiftUp), s.forLevel(stackBottomShiftDown)
		lacking := max(0, s.forLevel(stackGapMin)-(up-top.depth+down-bottom.height))
		up, down = up+lacking/2, down+lacking/2
	}
	b.center(top, up)
	b.center(bottom, -down)
	height := 1.2 * s.size()
	if s.level == displayLevel {
		height *= 2
	}
	return row(s.delimiter(f.left, height), b, s.delimiter(f.right, height))
}

// root is a radical sign over body. The degree may be nil.
func root(degree, body node) node {
	return func(s style) box {
		under := body(s.cramp())
		thickness, gap := s.get(radicalRuleThickness), max(s.forLevel(radicalVerticalGap), 0.09*s.size())
		needed := under.height + under.depth + gap + thickness
		sign := s.grown('√', needed, tall)
		top := under.height + gap + thickness + max(0, sign.height+sign.depth-needed)/2
		tip := &sign.marks[len(sign.marks)-1]
		tip.Edge = sign.height - tip.Y
		sign = sign.raised(top - sign.height)

		var b box
		if degree != nil {
			small := degree(s.at(scriptScriptLevel))
			rise := s.font.percent(radicalDegreeBottomRaisePercent)*(sign.height+sign.depth) - sign.depth
			b.add(small, s.get(radicalKernBeforeDegree), rise+small.depth)
			b.width = max(0, b.width+s.get(radicalKernAfterDegree))
		}
		b.append(sign)
		x := b.width
		b.add(s.rule(max(0, under.width), thickness), x, top-thickness)
		b.add(under, x, 0)
		b.height = max(b.height, top+s.get(radicalExtraAscender))
		return b
	}
}

var (
	barred   = fraction{bar: true, left: noDelimiter, right: noDelimiter}
	binomial = fraction{left: '(', right: ')'}
)

func (c commands) addFractions() {
	for name, kind := range map[string]fraction{"frac": barred, "binom": binomial} {
		read := func(p *parser) node {
			return fraction{p.argument(), p.argument(), kind.bar, kind.left, kind.right}.layout
		}
		c.add(name, func(p *parser) atom { return atom{body: read(p)} })
		c.add("d"+name, func(p *parser) atom { return atom{body: toLevel(displayLevel).of(read(p))} })
		c.add("t"+name, func(p *parser) atom { return atom{body: toLevel(textLevel).of(read(p))} })
	}
	c.add("genfrac", (*parser).generalFraction)
	c.add("dv odv", derivative(`\mathrm{d}`))
	c.add("pdv", derivative(`\partial`))
}

// generalFraction reads two brackets, the thickness of the bar, a level, and the two halves.
func (p *parser) generalFraction() atom {
	bracket := func() rune {
		if s, ok := vocabulary().symbols[strings.TrimSpace(p.rawArgument())]; ok {
			return s.char
		}
		return noDelimiter
	}
	f := fraction{left: bracket(), right: bracket()}
	thickness, _, given := cutLength(p.rawArgument())
	number, err := strconv.ParseUint(p.rawArgument(), 10, 2)
	f.bar, f.top, f.bottom = !given || thickness > 0, p.argument(), p.argument()
	if err != nil {
		return atom{body: f.layout}
	}
	return atom{body: toLevel(level(number)).of(f.layout)}
}

// derivative reads \dv{x}, \dv[2]{f}{x} or \pdv{f}{x}{y}, as the physics package has them.
func derivative(d string) command {
	return func(p *parser) atom {
		order, _ := p.rawOption()
		function, variable := "", p.rawArgument()
		if p.peek() == "{" {
			function, variable = variable, p.rawArgument()
		}
		if order != "" {
			order = "^{" + order + "}"
		}
		bottom := d + " " + variable + order
		if strings.HasPrefix(p.rest, "{") {
			order, bottom = "^2", bottom+`\,`+d+" "+p.rawArgument()
		}
		return atom{body: p.parse(`\frac{` + d + order + " " + function + "}{" + bottom + "}")}
	}
}
