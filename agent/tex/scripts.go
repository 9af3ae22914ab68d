package tex

func (a atom) layout(s style) box {
	base := a.body(s)
	switch {
	case a.sub == nil && a.sup == nil:
		return base
	case a.limits == stacked || a.limits == stackedInDisplay && s.level == displayLevel:
		return s.withLimits(base, a.sub, a.sup)
	}
	return s.withScripts(base, a.sub, a.sup)
}

// withScripts puts scripts, of which one may be nil, to the right of base.
func (s style) withScripts(base box, sub, sup node) box {
	var lower, upper box
	var down, up float32
	if !base.character {
		down, up = base.depth+s.script().get(subscriptBaselineDropMin), base.height-s.get(superscriptBaselineDropMax)
	}
	if sub != nil {
		lower = sub(s.script().cramp())
		down = max(down, s.get(subscriptShiftDown), lower.height-s.get(subscriptTopMax))
		if sup == nil { // the font's shift is TeX's for a subscript under a superscript, and too deep otherwise
			down = max(down-0.09*s.size(), lower.height-s.get(subscriptTopMax))
		}
	}
	if sup != nil {
		upper = sup(s.script())
		least := s.get(superscriptShiftUp)
		if s.cramped {
			least = s.get(superscriptShiftUpCramped)
		} else if s.level == displayLevel { // as in TeX; the font has one shift for both
			least += 0.05 * s.size()
		}
		up = max(up, least, upper.depth+s.get(superscriptBottomMin))
	}
	if lacking := s.get(subSuperscriptGapMin) - (up - upper.depth + down - lower.height); sub != nil && sup != nil && lacking > 0 {
		lift := max(0, s.get(superscriptBottomMaxWithSubscript)-(up-upper.depth))
		up, down = up+lift, down+lacking-lift
	}

	b := row(base)
	b.width -= base.italic
	if sub != nil {
		b.add(lower, base.width-base.italic, -down)
	}
	if sup != nil {
		b.add(upper, base.width, up)
	}
	b.width += s.get(spaceAfterScript)
	return b
}

// withLimits puts scripts, of which one may be nil, under and over base.
func (s style) withLimits(base box, sub, sup node) box {
	var lower, upper box
	if sub != nil {
		lower = sub(s.script().cramp())
	}
	if sup != nil {
		upper = sup(s.script())
	}
	b := blank(max(base.width, lower.width+base.italic, upper.width+base.italic))
	b.center(base, 0)
	if sub != nil {
		drop := max(s.get(lowerLimitBaselineDropMin), s.get(lowerLimitGapMin)+lower.height)
		b.add(lower, (b.width-lower.width-base.italic)/2, -base.depth-drop)
	}
	if sup != nil {
		rise := max(s.get(upperLimitBaselineRiseMin)+upper.depth, s.get(upperLimitGapMin))
		b.add(upper, (b.width-upper.width+base.italic)/2, base.height+rise)
	}
	return b
}
