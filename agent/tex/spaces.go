package tex

func space(ems float32) atom {
	return atom{class: spacer, body: func(s style) box { return blank(ems * s.size()) }}
}

func (c commands) addSpaces() {
	for names, eighteenths := range map[string]float32{
		", thinspace": 3, ": > medspace": 4, "; thickspace": 5, "! negthinspace": -3, "negmedspace": -4, "negthickspace": -5,
		"space nobreakspace": 6, "enspace enskip": 9, "quad": 18, "qquad": 36,
	} {
		c.constant(names, space(eighteenths/18))
	}
	for _, token := range []string{"~", `\ `, "\\\n", "\\\t", `\`} {
		c[token] = c[`\space`]
	}
	c.constant("modspace", atom{class: spacer, body: func(s style) box {
		if s.level == displayLevel {
			return blank(s.size())
		}
		return blank(0.44 * s.size())
	}})
	c.add("hspace kern mkern hskip mskip mspace", func(p *parser) atom {
		p.take("*")
		return space(p.readLength())
	})
	c.add("rule", (*parser).rule)
	c.add("raisebox", func(p *parser) atom {
		rise, body := p.readLength(), toAlphabet(upright).of(p.text())
		return atom{body: func(s style) box { return body(s).raised(rise * s.size()) }}
	})
	for names, reshape := range map[string]func(box) box{
		"phantom":       func(b box) box { return box{width: b.width, height: b.height, depth: b.depth} },
		"hphantom":      func(b box) box { return blank(b.width) },
		"vphantom":      func(b box) box { return box{height: b.height, depth: b.depth} },
		"mathrlap rlap": overlapping(0), "mathclap clap": overlapping(0.5), "mathllap llap": overlapping(1),
	} {
		c.wrap(names, func(body node) node { return reshaped(body, reshape) })
	}
	c.add("smash", func(p *parser) atom { // it keeps its height, since a line is cut off where it ends
		p.rawOption()
		return atom{body: p.argument()}
	})
}

func (p *parser) rule() atom {
	option, _ := p.rawOption()
	rise, _, _ := cutLength(option)
	width, height := max(0, p.readLength()), max(0, p.readLength())
	return atom{body: func(s style) box {
		b := s.rule(width*s.size(), height*s.size())
		if width == 0 || height == 0 {
			b.marks = nil
		}
		return b.raised(rise * s.size())
	}}
}
