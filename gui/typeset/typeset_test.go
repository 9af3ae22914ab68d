package typeset

import (
	"image"
	"image/color"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

// set waits for the fonts that text needs, and sets it.
func set(s *Setter, text string, font Font, width float32, wrap Wrap) []Line {
	spans := []Span{{len(text), Style{Font: font, Size: 14, Color: color.NRGBA{A: 0xff}}}}
	for {
		lines, before := s.Set(text, spans, width, wrap), s.fonts.edition
		edition, searching := s.Poll()
		for ; searching; edition, searching = s.Poll() {
			runtime.Gosched()
		}
		if edition == before {
			return lines
		}
	}
}

func missing(lines []Line) bool {
	return slices.ContainsFunc(lines, func(l Line) bool {
		return slices.ContainsFunc(l.glyphs, func(g glyph) bool { return g.id == 0 })
	})
}

func TestLinesFitAndBreakBetweenCharacters(t *testing.T) {
	s := New()
	for _, unit := range []string{"some words ", "x", "汉字", "e\u0301", "👨\u200d👩\u200d👧", "🇫🇷", "👍🏽", "שלום ", "مرحبا", "สวัสดี", "\t", "\xff"} {
		text := strings.Repeat(unit, 60)
		boundaries := []int{0}
		for g := uniseg.NewGraphemes(text); g.Next(); {
			_, end := g.Positions()
			boundaries = append(boundaries, end)
		}
		lines, at := set(s, text, 0, 100, Exact), 0
		for _, l := range lines {
			if l.Start != at || l.Width > 100 || !slices.Contains(boundaries, l.End) {
				t.Errorf("%q: line %d to %d, %.0f wide, follows offset %d", unit, l.Start, l.End, l.Width, at)
			}
			for x := range 100 {
				if offset := l.Offset(float32(x)); !slices.Contains(boundaries, offset) {
					t.Fatalf("%q: a click at %d lands inside a character, at %d", unit, x, offset)
				}
			}
			at = l.End
		}
		if at != len(text) || len(lines) < 2 {
			t.Errorf("%q: %d lines end at %d of %d", unit, len(lines), at, len(text))
		}
	}
}

func TestSpacesTakeRoomOnlyWhenExact(t *testing.T) {
	s, text := New(), "echo ok"+strings.Repeat(" ", 600)+"; touch marker"
	if lines := set(s, text, Mono, 400, Prose); len(lines) != 2 {
		t.Errorf("prose takes %d lines", len(lines))
	}
	if lines := set(s, text, Mono, 400, Exact); len(lines) != 14 {
		t.Errorf("code takes %d lines", len(lines))
	}
}

func TestMixedDirections(t *testing.T) {
	s := New()
	for _, c := range []struct {
		text, seen string
		wrap       Wrap
		rtl        bool
	}{
		{"ab אב 12 גד cd", "ab דג 12 בא cd", Prose, false},
		{"אב cd ef גד.", ".דג cd ef בא", Prose, true},
		{"אב (cd) 12.", ".12 )cd( בא", Prose, true}, // the brackets are drawn mirrored
		{"ab (אב) cd", "ab (בא) cd", Prose, false},
		{"אב cd", "בא cd", Exact, false},
		{"ab \u202ecd", "ab \u202ecd", Exact, false},
	} {
		l, seen := set(s, c.text, 0, 1000, c.wrap)[0], ""
		for _, g := range l.glyphs {
			seen += c.text[g.start:g.end]
		}
		if seen != c.seen || l.RightToLeft != c.rtl {
			t.Errorf("%+q from the left is %+q (right to left: %t), want %+q", c.text, seen, l.RightToLeft, c.seen)
		}
	}
}

func TestInstalledFontsFillTheGaps(t *testing.T) {
	s := New()
	if s.fonts.system.find(need{char: '汉'}) == nil {
		t.Skip("no Chinese font is installed")
	}
	text := "请先（备份）再升级。"
	for r := range rune(300) {
		text += string('一' + r)
	}
	for _, font := range []Font{0, Bold, Mono} {
		if lines := set(s, text, font, 280, Prose); missing(lines) || len(lines) < 15 {
			t.Errorf("font %d: %d lines, missing glyphs: %t", font, len(lines), missing(lines))
		}
	}
}

func TestEmojiAreInColour(t *testing.T) {
	for name, s := range map[string]*Setter{"installed": New(), "bundled": New()} {
		if name == "bundled" {
			s.fonts.fallback[emoji] = append(s.fonts.fallback[emoji], s.fonts.system.emoji())
		}
		lines, img := set(s, "🍊", 0, 100, Prose), image.NewRGBA(image.Rect(0, 0, 30, 30))
		s.Paint(img, &lines[0], image.Pt(4, 20))
		if c := img.RGBAAt(11, 15); c.R < 200 || c.B > 100 {
			t.Errorf("%s: the middle of an orange is %v", name, c)
		}
	}
}

func TestFingerprintsFollowWhatIsPainted(t *testing.T) {
	s := New()
	of := func(text string, font Font, line int) uint64 {
		return set(s, text, font, 100, Prose)[line].Fingerprint()
	}
	if of("a\nsame", 0, 1) != of("same", 0, 0) || of("same", 0, 0) == of("same", Bold, 0) || of("same", 0, 0) == of("sane", 0, 0) {
		t.Error("equal lines differ, or different lines are equal")
	}
}
