package tex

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
