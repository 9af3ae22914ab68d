package tex

import (
	"strings"
	"sync"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"

	"agentdesk/assets/mathfont"
)

// Font returns the font that the glyphs of marks belong to.
func Font() *font.Font { return loadFont().Font }

type mathFont struct {
	*font.Font
	mathTable
	scriptForms []tables.AlternateSubs

	mu   sync.Mutex // a face has caches
	face *font.Face
}

var loadFont = sync.OnceValue(func() *mathFont {
	loader, err := opentype.NewLoader(strings.NewReader(mathfont.OTF))
	mustRead(err)
	parsed, err := font.NewFont(loader)
	mustRead(err)
	math, err := loader.RawTable(opentype.MustNewTag("MATH"))
	mustRead(err)
	f := &mathFont{Font: parsed, mathTable: readMathTable(math), face: font.NewFace(parsed)}
	feature, _ := parsed.GSUB.FindFeatureIndex(opentype.MustNewTag("ssty"))
	for _, lookup := range parsed.GSUB.Features[feature].LookupListIndices {
		for _, subtable := range parsed.GSUB.Lookups[lookup].Subtables {
			if forms, ok := subtable.(tables.AlternateSubs); ok {
				f.scriptForms = append(f.scriptForms, forms)
			}
		}
	}
	return f
})

func mustRead(err error) {
	if err != nil {
		panic("tex: the embedded font is damaged: " + err.Error())
	}
}

func (f *mathFont) lookup(r rune) (font.GID, bool) { return f.Cmap.Lookup(r) }

func (f *mathFont) has(r rune) bool {
	_, ok := f.lookup(r)
	return ok
}

// formFor returns the sturdier form that the font has for a glyph in a script, if any.
func (f *mathFont) formFor(id font.GID, l level) font.GID {
	if l < scriptLevel {
		return id
	}
	for _, forms := range f.scriptForms {
		if i, ok := forms.Coverage.Index(tables.GlyphID(id)); ok {
			ids := forms.AlternateSets[i].AlternateGlyphIDs
			return font.GID(ids[min(int(l-scriptLevel), len(ids)-1)])
		}
	}
	return id
}

// metrics are a glyph's advance, and the edges of its ink.
type metrics struct{ advance, left, right, top, bottom float32 }

func (f *mathFont) metrics(id font.GID, size float32) metrics {
	f.mu.Lock()
	defer f.mu.Unlock()
	ink, _ := f.face.GlyphExtents(id)
	scale := size / unitsPerEm
	return metrics{
		advance: f.face.HorizontalAdvance(id) * scale,
		left:    ink.XBearing * scale, right: (ink.XBearing + ink.Width) * scale,
		top: ink.YBearing * scale, bottom: (ink.YBearing + ink.Height) * scale,
	}
}

func (f *mathFont) outline(id font.GID) []font.Segment {
	f.mu.Lock()
	defer f.mu.Unlock()
	outline, _ := f.face.GlyphDataOutline(id)
	return outline.Segments
}
