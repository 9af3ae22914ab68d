package typeset

import (
	"hash/maphash"
	"image/color"
	"strings"

	"github.com/go-text/typesetting/font"

	"agentdesk/agent/tex"
)

const (
	maxCachedMarks = 50_000
	tagGap         = 1.5 // in ems
)

// A Formula makes a span typeset maths. Without one, or beyond the limits of tex, the span's text shows.
type Formula struct {
	TeX     string // some of the span's text
	Display bool
	// Alone says that it has its line to itself, so that its tag can go to the right margin.
	Alone bool
	Inks  *[tex.Colors]color.NRGBA // the span's own colour stands for tex.Ink

	pieces []piece // filled in when it is set
}

type formulaKey struct {
	source  string
	display bool
}

// A piece is the part of a formula that one glyph stands for.
type piece struct {
	tex.Piece
	tag         tex.Piece
	fingerprint uint64
}

// formulas remembers what has been laid out, up to a limit. A paragraph that grows is set again at each token.
type formulas struct {
	pieces  map[formulaKey][]piece
	marks   int
	edition int // of the fonts, which measure the text that the maths font lacks
}

// pieces returns nil for a formula that is beyond the limits.
func (s *Setter) pieces(f *Formula) []piece {
	cache, key := &s.formulas, formulaKey{f.TeX, f.Display}
	if cache.pieces == nil || cache.marks > maxCachedMarks || cache.edition != s.fonts.edition {
		*cache = formulas{pieces: map[formulaKey][]piece{}, edition: s.fonts.edition}
	}
	pieces, ok := cache.pieces[key]
	if ok {
		return pieces
	}
	key.source = strings.Clone(key.source) // or the key would keep a whole answer alive
	cache.marks += 1 + len(key.source)/16
	formula, err := tex.Typeset(key.source, tex.Options{Display: f.Display, Measure: s.measureForeign})
	if err == nil {
		for _, p := range formula.Pieces {
			pieces = append(pieces, piece{p, formula.Tag, Mix(maphash.Comparable(fingerprintSeed, key), uint64(p.Start))})
			cache.marks += len(p.Marks)
		}
	}
	cache.pieces[key] = pieces
	return pieces
}

// foreign sets text that the maths font lacks.
func (s *Setter) foreign(text string, look Style) *Line {
	const unlimited = 1 << 20
	return &s.Set(text, []Span{{len(text), look}}, unlimited, Prose)[0]
}

func (s *Setter) measureForeign(text string) float32 { return s.foreign(text, Style{Size: 1}).Width }

// Unbreakable returns the width of the widest piece of any formula among spans.
func (s *Setter) Unbreakable(spans []Span) float32 {
	var widest float32
	for _, span := range spans {
		if span.Formula != nil {
			for _, p := range s.pieces(span.Formula) {
				widest = max(widest, p.width()*span.Size*tex.Scale)
			}
		}
	}
	return widest
}

func (p *piece) width() float32 {
	if p.tag.Width == 0 {
		return p.Width
	}
	return p.Width + tagGap + p.tag.Width
}

// setFormulas makes the glyphs of the paragraph's formulas. It replaces their text with digits, which
// line breaking keeps together, and which leave the direction of a line to the words around them.
func (s *Setter) setFormulas(p *paragraph, width float32) {
	var masked []byte
	start := 0
	for i, span := range p.spans {
		if glyphs := s.formulaGlyphs(p.text, start, span, width); glyphs != nil {
			if masked == nil {
				masked, p.formulas = []byte(p.text), make([][]glyph, len(p.spans))
			}
			copy(masked[start:], strings.Repeat("0", span.End-start))
			p.formulas[i] = glyphs
		}
		start = span.End
	}
	if masked != nil {
		p.text = string(masked)
	}
}

func (s *Setter) formulaGlyphs(text string, start int, span Span, width float32) []glyph {
	if span.Formula == nil {
		return nil
	}
	lead := strings.Index(text[start:span.End], span.Formula.TeX)
	if lead < 0 { // the span was cut
		return nil
	}
	var glyphs []glyph
	em, pieces := span.Size*tex.Scale, s.pieces(span.Formula)
	span.Formula.pieces = pieces
	for i := range pieces {
		p := &pieces[i]
		g := glyph{id: font.GID(i), start: int32(start), end: int32(span.End), advance: p.width() * em, dy: span.Rise}
		if i > 0 {
			g.start, g.breakable = int32(start+lead+p.Start), true
			glyphs[i-1].end = g.start
		}
		if span.Formula.Alone && p.tag.Width > 0 && g.advance < width {
			g.advance, g.dx = width, min((width-p.Width*em)/2, width-g.advance)
		}
		glyphs = append(glyphs, g)
	}
	return glyphs
}

// addFormula appends the glyphs of a formula, in place of the text from start to end.
func (p *paragraph) addFormula(start, end int, look glyph) {
	for _, g := range p.formulas[look.span] {
		if start <= int(g.start) && int(g.start) < end {
			g.span, g.level = look.span, look.level
			p.glyphs = append(p.glyphs, g)
		}
	}
}

// piece returns the piece of a formula that g stands for, or nil. A pointer in each glyph would make all text cost more.
func (l *Line) piece(g *glyph) *piece {
	if g.face != nil {
		return nil
	}
	return &l.spans[g.span].Formula.pieces[g.id]
}

// Reach returns how far the formulas of l go above and below the baseline.
func (l *Line) Reach() (above, below float32) {
	for i := range l.glyphs {
		g := &l.glyphs[i]
		if p := l.piece(g); p != nil {
			em := l.spans[g.span].Size * tex.Scale
			above, below = max(above, p.Height*em+g.dy), max(below, p.Depth*em-g.dy)
		}
	}
	return above, below
}

// FormulaAround returns where the formula of l that holds offset starts and ends. Outside
// formulas, both are offset.
func (l *Line) FormulaAround(offset int) (start, end int) {
	for i := range l.glyphs {
		g := &l.glyphs[i]
		if l.piece(g) == nil {
			continue
		}
		start, end = 0, l.spans[g.span].End
		if g.span > 0 {
			start = l.spans[g.span-1].End
		}
		if start < offset && offset < end {
			return start, end
		}
	}
	return offset, offset
}
