package tex

import (
	"strings"
	"unicode"

	"github.com/go-text/typesetting/font"
	"github.com/rivo/uniseg"
)

func (s style) glyph(id font.GID) box {
	s.glyphs++
	m := s.font.metrics(id, s.size())
	return box{width: m.advance, height: m.top, depth: -m.bottom, marks: []Mark{{Glyph: id, Size: s.size(), Color: s.color}}}
}

// glyphFor finds r in the style's alphabet, or as near to that as the font comes.
func (s style) glyphFor(r rune) (font.GID, bool) {
	for _, a := range [...]alphabet{s.alphabet, variables} {
		if id, ok := s.font.lookup(a.letter(r, s.bold)); ok {
			return s.font.formFor(id, s.level), true
		}
	}
	return s.font.lookup(r)
}

// character is a letter or a sign of a formula.
func character(r rune) node {
	return func(s style) box {
		id, ok := s.glyphFor(r)
		if !ok {
			return s.foreign(string(r))
		}
		b := s.glyph(id)
		b.character = true
		if s.alphabet != upright && unicode.IsLetter(r) {
			lean, _ := s.font.italics.of(id)
			b.italic = lean * s.size()
			b.width += b.italic
		}
		if x, ok := s.font.accents.of(id); ok {
			b.skew = x*s.size() - b.width/2
		}
		switch r { // a thin bar fades if it lies across two rows of pixels
		case '−', '+':
			b.marks[0].Edge = s.get(axisHeight) + s.thickness()/2
		case '=':
			b.marks[0].Edge = b.height
		}
		return b
	}
}

// words is text, whose letters stand close and whose spaces count.
func words(text string) node {
	return func(s style) box {
		var b box
		for rest := text; rest != ""; {
			native := strings.IndexFunc(rest, func(r rune) bool { return !s.font.has(r) })
			if native < 0 {
				native = len(rest)
			}
			for _, r := range rest[:native] {
				id, _ := s.glyphFor(r)
				b.append(s.glyph(id))
			}
			rest = rest[native:]
			// Spaces and punctuation stay in a foreign phrase, which may read from right to left.
			end := strings.IndexFunc(rest, func(r rune) bool { return unicode.IsLetter(r) && s.font.has(r) })
			if end < 0 {
				end = len(rest)
			}
			if end > 0 {
				b.append(s.foreign(rest[:end]))
			}
			rest = rest[end:]
		}
		return b
	}
}

// foreign is text that the font lacks.
func (s style) foreign(text string) box {
	s.glyphs++
	size := s.size() / Scale
	width := 0.52 * float32(uniseg.StringWidth(text)) * size
	if s.measure != nil {
		width = s.measure(text) * size
	}
	mark := Mark{Kind: Text, Text: text, Size: size, Width: width, Color: s.color}
	return box{width: width, height: 0.88 * size, depth: 0.22 * size, marks: []Mark{mark}, character: true}
}

// grown returns r at the given length or more, as far as the font can make it.
func (s style) grown(r rune, length float32, d direction) box {
	id, ok := s.font.lookup(r)
	if !ok {
		return s.foreign(string(r))
	}
	const tolerance = 0.98 // the font's sizes fall just short of TeX's
	length = min(length/s.size(), maxWidth)
	c := s.font.construction(id, d)
	for _, size := range c.sizes {
		id = size.id
		if size.length >= length*tolerance {
			return s.sized(id, d)
		}
	}
	if len(c.parts) == 0 || s.glyphs > maxGlyphs {
		return s.sized(id, d)
	}
	return s.assemble(c.parts, length, d)
}

// sized is glyph, but a wide one starts and ends where its ink does.
func (s style) sized(id font.GID, d direction) box {
	b := s.glyph(id)
	if d == wide {
		m := s.font.metrics(id, s.size())
		b.marks[0].X, b.width = -m.left, m.right-m.left
	}
	return b
}

// assemble joins parts to a length, which is in ems of the style's size.
func (s style) assemble(kinds []part, length float32, d direction) box {
	const leastOverlap = 0.08 // more than a pixel, so that rounding opens no gap
	var fixed, repeated float32 = leastOverlap, 0
	for _, p := range kinds {
		if p.repeats {
			repeated += p.length - leastOverlap
		} else {
			fixed += p.length - leastOverlap
		}
	}
	repeats := 0
	for fixed+float32(repeats)*repeated < length {
		repeats++
	}
	var parts []part
	for _, p := range kinds {
		count := 1
		if p.repeats {
			count = repeats
		}
		for range count {
			parts = append(parts, p)
		}
	}
	overlap := leastOverlap + (fixed+float32(repeats)*repeated-length)/float32(max(1, len(parts)-1))

	b, at := box{height: -maxHeight, depth: -maxHeight}, float32(0)
	for i, p := range parts {
		if i > 0 {
			at -= min(overlap, p.start, parts[i-1].end) * s.size()
		}
		if g := s.sized(p.id, d); d == tall {
			b.add(g, 0, at+g.depth)
		} else {
			b.add(g, at, 0)
		}
		b.marks[i].Joined = i > 0
		at += p.length * s.size()
	}
	return b
}

// noDelimiter is written as a full stop.
const noDelimiter = '.'

// delimiter is a bracket of some height, centred on the axis.
func (s style) delimiter(r rune, height float32) box {
	if r == noDelimiter {
		return blank(0.12 * s.size())
	}
	if r == '‖' || r == '|' && height > s.size() {
		return s.bars(r, max(height, s.size()))
	}
	return s.onAxis(s.grown(r, height, tall))
}

// bars draws | or ‖ with rules. The font's own are heavy when tall, and run together when double.
func (s style) bars(r rune, height float32) box {
	bar, gap := s.rule(s.thickness(), height), blank(0.14*s.size())
	if r == '|' {
		return s.onAxis(row(gap, bar, gap))
	}
	return s.onAxis(row(gap, bar, gap, bar, gap))
}

// ellipsis spaces three dots as TeX does, which is wider than the font's character.
func ellipsis(dot rune) node {
	return func(s style) box {
		b, gap := character(dot)(s), blank(s.between(punctuation, punctuation))
		return row(b, gap, b, gap, b)
	}
}

func doubleBar(s style) box {
	b := s.bars('‖', s.size())
	b.character = true
	return b
}

// fence returns the height of delimiters around b. As in TeX, they may fall a little short.
func (s style) fence(b box) float32 {
	axis := s.get(axisHeight)
	height := 2 * max(b.height-axis, b.depth+axis)
	return max(height*0.901, height-0.5*s.size())
}

func (s style) fenced(left rune, b box, right rune) box {
	height := s.fence(b)
	return row(s.delimiter(left, height), b, s.delimiter(right, height))
}

// largeOperator is a sum, an integral or the like.
func largeOperator(r rune) node {
	return func(s style) box {
		id, ok := s.font.lookup(r)
		if !ok {
			return s.foreign(string(r))
		}
		if sizes := s.font.construction(id, tall).sizes; s.level == displayLevel && len(sizes) > 1 {
			id = sizes[1].id
		}
		b := s.glyph(id)
		lean, _ := s.font.italics.of(id)
		b.italic = lean * s.size()
		return s.onAxis(b)
	}
}
