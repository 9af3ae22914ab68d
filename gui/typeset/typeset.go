// Package typeset shapes styled text, wraps it into lines and paints them. It handles any
// script, in either direction, and never parts a character from its marks. All lengths
// are in device pixels.
package typeset

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/shaping"
	"github.com/rivo/uniseg"
)

// A Style says how text looks.
type Style struct {
	Font  Font
	Size  float32
	Rise  float32 // above the baseline
	Pad   float32 // extra room at both ends of the span
	Color color.NRGBA

	Formula *Formula
	// Secret shows each character as a dot.
	Secret bool
}

// A Span styles the text between the span before it and End.
type Span struct {
	End int
	Style
}

// A Wrap says how white space and direction are treated.
type Wrap uint8

// The ways to wrap.
const (
	Prose      Wrap = iota // spaces at the end of a line hang over the edge
	Exact                  // every space takes room, and lines start on the left
	Anywhere               // like Exact, but lines are filled to the last character
	RightProse             // like Prose, but lines run from right to left whatever they start with
)

func (w Wrap) hangsSpaces() bool { return w == Prose || w == RightProse }

// A Setter sets text, and remembers the words and glyphs that it has seen, up to a limit.
// It belongs to one goroutine.
type Setter struct {
	fonts   fonts
	shaper  shaping.HarfbuzzShaper
	words   map[word][]glyph
	sprites map[spriteKey]sprite
	widths  map[measured]float32
	typed   []glyph
	scratch []glyph

	formulas formulas
	mathFace *font.Face // nil until a formula is painted
}

// New returns a Setter. It loads no font until one is needed.
func New() *Setter {
	return &Setter{
		fonts:   fonts{fallback: map[Font][]*font.Face{}, asked: map[need]bool{}, system: newSystemFonts()},
		words:   map[word][]glyph{},
		sprites: map[spriteKey]sprite{},
		widths:  map[measured]float32{},
	}
}

var shared = sync.OnceValue(New)

// Shared returns the UI thread's Setter, so that each font is loaded once.
func Shared() *Setter { return shared() }

// Poll tends the search for fonts that text has needed. Text should be set again when the
// edition changes, and Poll called again for as long as it reports that a search runs.
func (s *Setter) Poll() (edition int, searching bool) {
	s.fonts.poll()
	return s.fonts.edition, s.fonts.found != nil
}

type glyph struct {
	face       *font.Face // nil for a piece of a formula, whose index is id
	id         font.GID
	start, end int32 // of its cluster in the text
	span       uint16
	level      uint8
	breakable  bool // a line may start with it
	x, advance float32
	dx, dy     float32
}

// A paragraph is text on its way to becoming lines.
type paragraph struct {
	text   string
	spans  []Span
	span   int // the one that the shaping has reached
	glyphs []glyph

	formulas [][]glyph // for each span; nil if none is a formula
}

// Set wraps text to width. The spans must cover it. There is always at least one line.
func (s *Setter) Set(text string, spans []Span, width float32, wrap Wrap) []Line {
	p := paragraph{text: text, spans: spans}
	s.setFormulas(&p, width)
	var lines []Line
	start := 0
	for content := range strings.SplitSeq(p.text, "\n") {
		p.glyphs = s.scratch[:0]
		runs, rtl := directions(content, wrap)
		s.shapeLine(&p, start, content, runs)
		s.scratch = p.glyphs
		lines = p.wrap(lines, Line{Start: start, End: start + len(content), RightToLeft: rtl}, width, wrap)
		start += len(content) + 1
	}
	return lines
}

// SetLine sets text that has no newline, in one style, and does not wrap it.
func (s *Setter) SetLine(text string, style Style) Line {
	return s.Set(text, []Span{{len(text), style}}, math.MaxFloat32, Prose)[0]
}

type measured struct {
	text    string
	font    Font
	edition int
}

// Width is that of SetLine's line, in ems. Layouts ask for it before every frame, so it is remembered.
func (s *Setter) Width(text string, variant Font) float32 {
	const maxWidths = 2048
	key := measured{text, variant, s.fonts.edition}
	width, known := s.widths[key]
	if !known {
		if len(s.widths) >= maxWidths {
			clear(s.widths)
		}
		key.text = strings.Clone(text)
		width = s.SetLine(text, Style{Font: variant, Size: 1}).Width
		s.widths[key] = width
	}
	return width
}

func (s *Setter) shapeLine(p *paragraph, start int, content string, runs []directionRun) {
	for at, state := start, -1; content != ""; {
		var segment string
		segment, content, _, state = uniseg.FirstLineSegmentInString(content, state)
		first := len(p.glyphs)
		for end := at + len(segment); at < end; {
			for p.spans[p.span].End <= at {
				p.span++
			}
			for start+runs[0].end <= at {
				runs = runs[1:]
			}
			stop := min(end, p.spans[p.span].End, start+runs[0].end)
			s.shapeRun(p, at, stop, glyph{span: uint16(p.span), level: runs[0].level})
			at = stop
		}
		if first < len(p.glyphs) {
			p.glyphs[first].breakable = true
		}
	}
}

// add scales a shaped word and appends it. The word starts at offset in the text.
func (p *paragraph) add(shaped []glyph, offset int, look glyph) {
	style := &p.spans[look.span]
	for _, g := range shaped {
		g.start, g.end, g.span, g.level = g.start+int32(offset), g.end+int32(offset), look.span, look.level
		g.advance, g.dx, g.dy = g.advance*style.Size, g.dx*style.Size, g.dy*style.Size+style.Rise
		if style.Pad > 0 {
			p.pad(&g, style)
		}
		p.glyphs = append(p.glyphs, g)
	}
}

func (p *paragraph) pad(g *glyph, span *Span) {
	if n := len(p.glyphs); n == 0 || p.glyphs[n-1].span != g.span {
		g.advance, g.dx = g.advance+span.Pad, g.dx+span.Pad
	}
	if int(g.end) == span.End {
		g.advance += span.Pad
	}
}

// wrap appends the lines that whole, a stretch of text without newlines, breaks into.
func (p *paragraph) wrap(lines []Line, whole Line, width float32, wrap Wrap) []Line {
	rest := slices.Clone(p.glyphs)
	for {
		n := p.fit(rest, width, wrap)
		line := whole
		line.glyphs, line.spans, rest = rest[:n], p.spans, rest[n:]
		if len(rest) > 0 {
			line.End = int(rest[0].start)
			for wrap.hangsSpaces() && n > 1 && p.text[line.glyphs[n-1].start] == ' ' {
				n--
			}
			line.glyphs = line.glyphs[:n]
		}
		line.text = p.text[line.Start:line.End]
		line.place()
		lines = append(lines, line)
		if len(rest) == 0 {
			return lines
		}
		whole.Start = line.End
	}
}

// fit counts the glyphs that go on one line. It breaks between words if it can, and else
// between characters.
func (p *paragraph) fit(glyphs []glyph, width float32, wrap Wrap) int {
	var x float32
	wordStart, clusterStart := 0, 0
	for i := range glyphs {
		g := &glyphs[i]
		char := p.text[g.start]
		if i > 0 && g.start != glyphs[i-1].start {
			clusterStart = i
			if g.breakable || x > width || char == ' ' && wrap == Exact || wrap == Anywhere {
				wordStart = i
			}
		}
		if char == '\t' {
			p.tab(g, x)
		}
		x += g.advance
		if x > width && clusterStart > 0 && (char != ' ' || !wrap.hangsSpaces()) {
			if wordStart > 0 {
				return wordStart
			}
			return clusterStart
		}
	}
	return len(glyphs)
}

// tab makes g a blank that reaches the next stop, which is four characters of code apart.
func (p *paragraph) tab(g *glyph, x float32) {
	const stopInEms = 4 * 0.602
	stop := p.spans[g.span].Size * stopInEms
	g.id, _ = g.face.NominalGlyph(' ')
	g.advance = stop*float32(math.Floor(float64(x/stop)+1.05)) - x
}
