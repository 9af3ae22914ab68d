package typeset

import (
	"hash/maphash"
	"iter"
	"math"
)

// A Line is one line of set text. Offsets count bytes of the text that was set.
type Line struct {
	Start, End  int
	Width       float32
	RightToLeft bool // it belongs at the right edge

	text   string
	glyphs []glyph // from left to right
	spans  []Span
}

// Text is what the line says.
func (l *Line) Text() string { return l.text }

func (l *Line) place() {
	reorder(l.glyphs)
	for i := range l.glyphs {
		l.glyphs[i].x = l.Width
		l.Width += l.glyphs[i].advance
	}
}

// Offset returns the boundary between characters that is nearest to x.
func (l *Line) Offset(x float32) int {
	if len(l.glyphs) == 0 {
		return l.Start
	}
	g, left, right := l.clusterAt(x)
	if (x < (left+right)/2) == (g.level%2 == 0) {
		return int(g.start)
	}
	return int(g.end)
}

// Character returns the offset of the character that is nearest to x.
func (l *Line) Character(x float32) int {
	if len(l.glyphs) == 0 {
		return l.Start
	}
	g, _, _ := l.clusterAt(x)
	return int(g.start)
}

func (l *Line) clusterAt(x float32) (found glyph, left, right float32) {
	for i, g := range l.glyphs {
		if i == 0 || g.start != found.start {
			if i > 0 && x < g.x {
				break
			}
			found, left = g, g.x
		}
		right = g.x + g.advance
	}
	return found, left, right
}

// Caret returns the x of the boundary at an offset. Where two directions meet, it goes with the
// character before it, which is the one that was just typed.
func (l *Line) Caret(offset int) float32 {
	character := max(offset-1, l.Start)
	for i, g := range l.glyphs {
		if character < int(g.start) || character >= int(g.end) {
			continue
		}
		var width float32
		for _, part := range l.glyphs[i:] {
			if part.start != g.start {
				break
			}
			width += part.advance
		}
		share := float32(offset-int(g.start)) / float32(g.end-g.start) // a ligature holds several characters
		if g.level%2 == 1 {
			share = 1 - share
		}
		return g.x + share*width
	}
	if l.RightToLeft { // among the spaces that hang over the edge
		return 0
	}
	return l.Width
}

// Extents yields the left and right edges of the text from start to end. Text in mixed
// directions may lie in several pieces.
func (l *Line) Extents(start, end int) iter.Seq2[float32, float32] {
	return func(yield func(left, right float32) bool) {
		if end <= l.Start || start >= l.End {
			return
		}
		inside := func(i int) bool {
			return i < len(l.glyphs) && int(l.glyphs[i].end) > start && int(l.glyphs[i].start) < end
		}
		for i := 0; i < len(l.glyphs); i++ {
			if !inside(i) {
				continue
			}
			left := l.glyphs[i].x
			for inside(i + 1) {
				i++
			}
			if !yield(left, l.glyphs[i].x+l.glyphs[i].advance) {
				return
			}
		}
	}
}

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint is equal for lines that paint the same pixels, within one edition of the fonts.
func (l *Line) Fingerprint() uint64 {
	sum := maphash.String(fingerprintSeed, l.text)
	for i := range l.glyphs {
		g := &l.glyphs[i]
		style := &l.spans[g.span]
		c := style.Color
		if p := l.piece(g); p != nil {
			sum = Mix(sum, p.fingerprint)
		}
		sum = Mix(sum, uint64(g.id)<<32|uint64(math.Float32bits(g.x+g.dx)))
		sum = Mix(sum, uint64(c.R)<<56|uint64(c.G)<<48|uint64(c.B)<<40|uint64(style.Font)<<32|uint64(math.Float32bits(style.Size+g.dy)))
	}
	return sum
}

// Mix folds value into a fingerprint.
func Mix(sum, value uint64) uint64 {
	sum = (sum ^ value) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29 + 1
}
