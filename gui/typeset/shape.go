package typeset

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"github.com/rivo/uniseg"
	"golang.org/x/image/math/fixed"
)

const (
	shapingSize    = 1024 // words are shaped once at this size, and scaled
	maxCachedWords = 8192
	maxCachedWord  = 64 // bytes
)

// A word is text in one face, script and direction, with no line break inside.
type word struct {
	text   string
	face   *font.Face
	script language.Script
	rtl    bool
}

// shapeRun appends the glyphs of p.text[start:end], which has one style and one direction.
func (s *Setter) shapeRun(p *paragraph, start, end int, look glyph) {
	if p.formulas != nil && p.formulas[look.span] != nil {
		p.addFormula(start, end, look)
		return
	}
	variant := p.spans[look.span].Font
	text := p.text[start:end]
	current := word{face: s.fonts.primary(variant), script: language.Latin, rtl: look.level%2 == 1}
	if p.spans[look.span].Secret {
		p.add(s.dots(text, current.face), start, look)
		return
	}
	if isASCII(text) {
		current.text = text
		p.add(s.shape(current), start, look)
		return
	}
	current.script = language.Common
	for at, state := start, -1; at < end; {
		cluster, _, width, next := uniseg.FirstGraphemeClusterInString(p.text[at:end], state)
		first, _ := utf8.DecodeRuneInString(cluster)
		face, script := s.fonts.pick(cluster, width > 1, variant), language.LookupScript(first)
		if face != current.face || script.Strong() && current.script.Strong() && script != current.script {
			current.text = p.text[start:at]
			p.add(s.shape(current), start, look)
			start, current.face, current.script = at, face, script
		} else if script.Strong() {
			current.script = script
		}
		at, state = at+len(cluster), next
	}
	current.text = p.text[start:end]
	p.add(s.shape(current), start, look)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// shape returns the glyphs of w in reading order, measured in ems, until the next call.
func (s *Setter) shape(w word) []glyph {
	if w.text == "" {
		return nil
	}
	if w.face == s.fonts.bundled[Mono] && !w.rtl && isASCII(w.text) {
		return s.typewrite(w)
	}
	glyphs, ok := s.words[w]
	if ok {
		return glyphs
	}
	glyphs = s.harfbuzz(w)
	if len(w.text) <= maxCachedWord {
		if len(s.words) >= maxCachedWords {
			clear(s.words)
		}
		w.text = strings.Clone(w.text) // or the key would keep a whole answer alive
		s.words[w] = glyphs
	}
	return glyphs
}

// typewrite does without shaping for code, whose words seldom repeat.
func (s *Setter) typewrite(w word) []glyph {
	space, _ := w.face.NominalGlyph(' ')
	advance := w.face.HorizontalAdvance(space) / float32(w.face.Upem())
	s.typed = s.typed[:0]
	for i, r := range w.text {
		id, _ := w.face.NominalGlyph(r)
		s.typed = append(s.typed, glyph{face: w.face, id: id, start: int32(i), end: int32(i + 1), advance: advance})
	}
	return s.typed
}

// dots is shape for a secret.
func (s *Setter) dots(text string, face *font.Face) []glyph {
	const advance = 0.5
	id, _ := face.NominalGlyph('•')
	s.typed = s.typed[:0]
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		start, end := characters.Positions()
		s.typed = append(s.typed, glyph{face: face, id: id, start: int32(start), end: int32(end), advance: advance})
	}
	return s.typed
}

func (s *Setter) harfbuzz(w word) []glyph {
	runes := []rune(w.text)
	input := shaping.Input{Text: runes, RunEnd: len(runes), Face: w.face, Size: fixed.I(shapingSize), Script: w.script}
	if w.rtl {
		input.Direction = di.DirectionRTL
	}
	if w.script == language.Latin { // so that each letter can be selected
		input.FontFeatures = []shaping.FontFeature{{Tag: opentype.MustNewTag("liga")}}
	}
	shaped := s.shaper.Shape(input).Glyphs
	if w.rtl {
		slices.Reverse(shaped)
	}
	offsets := make([]int32, 0, len(runes)+1)
	for offset := range w.text {
		offsets = append(offsets, int32(offset))
	}
	offsets = append(offsets, int32(len(w.text)))
	ems := func(v fixed.Int26_6) float32 { return float32(v) / (64 * shapingSize) }
	glyphs := make([]glyph, len(shaped))
	for i, g := range shaped {
		glyphs[i] = glyph{
			face: w.face, id: g.GlyphID, start: offsets[g.TextIndex()], end: offsets[g.TextIndex()+g.RunesCount()],
			advance: ems(g.Advance), dx: ems(g.XOffset), dy: ems(g.YOffset),
		}
	}
	return glyphs
}
