package typeset

import (
	"bytes"
	"io"
	"log"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
)

// A Font is a combination of Bold, Italic and Mono.
type Font uint8

// The variants of a Font. Mono has neither bold nor italic.
const (
	Bold Font = 1 << iota
	Italic
	Mono
	emoji
)

// fonts picks a face for each character. The bundled faces are parsed on first use. Any
// other can take a tenth of a second to load, so it is sought in the background.
type fonts struct {
	bundled  [Mono + 1]*font.Face
	fallback map[Font][]*font.Face
	asked    map[need]bool
	queue    []need
	found    chan []finding // nil while no search runs
	system   *systemFonts   // belongs to the running search
	edition  int
}

type need struct {
	char rune
	font Font
}

type finding struct {
	font Font
	file *font.Font
}

func parse(resource fyne.Resource) *font.Face {
	face, err := font.ParseTTF(bytes.NewReader(resource.Content()))
	if err != nil {
		panic("typeset: a bundled font is damaged: " + err.Error())
	}
	return face
}

func (f *fonts) primary(variant Font) *font.Face {
	variant = min(variant, Mono)
	if f.bundled[variant] == nil {
		f.bundled[variant] = parse([]func() fyne.Resource{
			0: theme.DefaultTextFont, Bold: theme.DefaultTextBoldFont, Italic: theme.DefaultTextItalicFont,
			Bold | Italic: theme.DefaultTextBoldItalicFont, Mono: theme.DefaultTextMonospaceFont,
		}[variant]())
	}
	return f.bundled[variant]
}

// pick returns the face for one character, with its marks. While a search for a better
// one runs, and if that fails, the face is one that draws an empty box.
func (f *fonts) pick(cluster string, wide bool, variant Font) *font.Face {
	first, _ := utf8.DecodeRuneInString(cluster)
	primary := f.primary(variant)
	variant &= Bold // fallback faces are only plain or bold
	switch {
	case isEmoji(cluster, first, wide):
		variant = emoji
	case lacks(primary, cluster) == 0 && !unicode.Is(unicode.Arabic, first): // Mono's Arabic joins badly
		return primary
	case !unicode.IsLetter(first) && language.LookupScript(first) == language.Common && lacks(f.primary(Mono), cluster) == 0:
		return f.primary(Mono)
	}
	for _, face := range f.fallback[variant] {
		if lacks(face, cluster) == 0 {
			return face
		}
	}
	if missing := lacks(primary, cluster); missing != 0 && variant != emoji {
		first = missing
	}
	f.seek(need{first, variant})
	for _, face := range f.fallback[variant] {
		if _, ok := face.NominalGlyph(first); ok {
			return face
		}
	}
	return primary
}

func isEmoji(cluster string, first rune, wide bool) bool {
	pictorial := 0x2300 <= first && first < 0x2c00 || 0x1f000 <= first && first < 0x1fb00
	return wide && pictorial || strings.ContainsRune(cluster, 0xfe0f)
}

// lacks returns the first visible rune of cluster that face has no glyph for, or 0.
func lacks(face *font.Face, cluster string) rune {
	for _, r := range cluster {
		if _, ok := face.NominalGlyph(r); !ok && !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector) {
			return r
		}
	}
	return 0
}

func (f *fonts) seek(n need) {
	if !f.asked[n] {
		f.asked[n] = true
		f.queue = append(f.queue, n)
	}
}

// poll takes the result of a finished search, and starts the next. A search ends by itself.
func (f *fonts) poll() {
	select {
	case findings := <-f.found:
		for _, found := range findings {
			if !slices.ContainsFunc(f.fallback[found.font], func(face *font.Face) bool { return face.Font == found.file }) {
				f.fallback[found.font] = append(f.fallback[found.font], font.NewFace(found.file))
				f.edition++
			}
		}
		f.found = nil
	default:
	}
	if f.found == nil && len(f.queue) > 0 {
		needs, found := f.queue, make(chan []finding, 1)
		f.queue, f.found = nil, found
		go func() { found <- f.system.search(needs) }()
	}
}

// Load parses bundled fonts ahead of need.
func (s *Setter) Load(variants ...Font) {
	for _, variant := range variants {
		s.fonts.primary(variant)
	}
}

type systemFonts struct {
	installed func() *fontscan.FontMap
	emoji     func() *font.Face
}

func newSystemFonts() *systemFonts {
	return &systemFonts{
		installed: sync.OnceValue(func() *fontscan.FontMap {
			installed := fontscan.NewFontMap(log.New(io.Discard, "", 0))
			_ = installed.UseSystemFonts("") // without any, the bundled fonts still serve
			return installed
		}),
		emoji: sync.OnceValue(func() *font.Face { return parse(theme.DefaultEmojiFont()) }),
	}
}

func (s *systemFonts) search(needs []need) []finding {
	var findings []finding
	for _, n := range needs {
		if face := s.find(n); face != nil {
			findings = append(findings, finding{n.font, face.Font})
		}
	}
	return findings
}

func (s *systemFonts) find(n need) *font.Face {
	query := fontscan.Query{Families: []string{fontscan.SansSerif}}
	switch n.font {
	case Bold:
		query.Aspect.Weight = font.WeightBold
	case emoji:
		query.Families = []string{"Apple Color Emoji", "Noto Color Emoji", fontscan.Emoji}
	}
	installed := s.installed()
	installed.SetQuery(query)
	installed.SetScript(language.LookupScript(n.char))
	face := installed.ResolveFace(n.char)
	has := face != nil && lacks(face, string(n.char)) == 0
	if n.font == emoji && (!has || len(face.BitmapSizes()) == 0) && lacks(s.emoji(), string(n.char)) == 0 {
		return s.emoji() // layered colour glyphs are beyond the renderer
	}
	if !has {
		return nil
	}
	return face
}
