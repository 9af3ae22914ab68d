package kit_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

func TestTextWrapsAndEndsInAnEllipsisWhileAReaderGetsItAll(t *testing.T) {
	d := kittest.New(t)
	text := kit.NewText(strings.Repeat("several words ", 40), kit.Style{})
	text.MaxLines = 3
	openWith(d, text)
	if lines := text.Lines(); len(lines) != 3 || strings.HasSuffix(lines[0], "…") || !strings.HasSuffix(lines[2], "…") {
		t.Errorf("the lines are %q", lines)
	}
	if d.Tree().Find(access.Label, text.Text) == nil {
		t.Error("a reader is not given the whole text")
	}
}

func TestAHintBreaksBetweenItsParts(t *testing.T) {
	kittest.New(t)
	hint := kit.NewText("Esc: later · Ctrl+Shift+Y: approve", kit.Small())
	hint.Optional = true
	for width, want := range map[float32][]string{400: {hint.Text}, 150: {"Esc: later", "Ctrl+Shift+Y: approve"}, 80: {"Esc: later"}} {
		hint.Resize(fyne.NewSize(width, 40))
		if !slices.Equal(hint.Lines(), want) {
			t.Errorf("at %v it shows %q", width, hint.Lines())
		}
	}
}

func TestANarrowHeaderShortensItsLongestTextFirst(t *testing.T) {
	kittest.New(t)
	h := kit.NewHeader(func() {})
	h.Set(strings.Repeat("A long title ", 20), "", kit.Fact{Text: "asks first"}, kit.Fact{})
	kit.Place(h, 0, 0, 400, kit.HeaderHeight)
	var cut []bool
	for _, l := range kittest.Within[*kit.Label](h) {
		if l.Text != "" {
			cut = append(cut, l.Size().Width < l.FullWidth())
		}
	}
	if !slices.Equal(cut, []bool{true, false}) {
		t.Errorf("of the title and the fact, these are cut: %v", cut)
	}
}

func TestANarrowHeaderLeavesOutFactsForItsTitle(t *testing.T) {
	kittest.New(t)
	const title = "Why the checkout is a cent short"
	h := kit.NewHeader(func() {})
	h.Set(title, "", kit.Fact{Text: "opencode", Minor: true}, kit.Fact{Text: "a-long-branch", Minor: true}, kit.Fact{Text: "asks first"})
	for width, want := range map[float32][]string{
		600: {title, "opencode", "a-long-branch", "asks first"},
		440: {title, "opencode", "asks first"},
		340: {title, "asks first"},
		150: {title},
	} {
		kit.Place(h, 0, 0, width, kit.HeaderHeight)
		var got []string
		for _, l := range kittest.Within[*kit.Label](h) {
			if l.Text != "" {
				got = append(got, l.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("at %v it shows %q", width, got)
		}
	}
}

func TestAColumnGivesWhatIsLeftToItsFlexiblePart(t *testing.T) {
	kittest.New(t)
	tall := func(height float32) fyne.CanvasObject {
		return kit.Sized(&fyne.Container{}, func(float32) float32 { return height })
	}
	hidden, flex, last := tall(50), tall(500), tall(20)
	hidden.Hide()
	kit.FlexColumn(10, flex, tall(30), hidden, tall(0), flex, last).Resize(fyne.NewSize(100, 200))
	if flex.Position().Y != 40 || flex.Size().Height != 130 || last.Position().Y != 180 {
		t.Errorf("it lies at %v, is %v, and the last is at %v", flex.Position(), flex.Size(), last.Position())
	}
}

func TestAgo(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC)
	for since, want := range map[time.Duration]string{
		-time.Hour: "now", 59 * time.Second: "now", 5 * time.Minute: "5 min", 23 * time.Hour: "23 h", 2 * day: "Mon", 7 * day: "4 Mar", 400 * day: "2025",
	} {
		if got := kit.Ago(now.Add(-since), now); got != want {
			t.Errorf("%v ago is %q, want %q", since, got, want)
		}
	}
}

func TestCapitalized(t *testing.T) {
	for text, want := range map[string]string{"": "", "élan vital": "Élan vital", "请": "请", "\xffa": "\xffa"} {
		if got := kit.Capitalized(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestASentenceLeavesAnAddressAlone(t *testing.T) {
	for text, want := range map[string]string{"line 1 is wrong": "Line 1 is wrong", "http://a refused": "http://a refused", "a.png is damaged": "a.png is damaged"} {
		if got := kit.Sentence(errors.New(text)); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
