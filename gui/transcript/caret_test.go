package transcript

import (
	"fmt"
	"image"
	"net/url"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/access"
)

// A listener uses a View through its tree and its caret, as a screen reader's user does.
type listener struct {
	reader
	builder *access.Builder
}

func listen(t testing.TB, v *View, src Source) listener {
	l := listener{open(t, v, 500, 300), &access.Builder{}}
	l.Display("c", src)
	l.ToggleCaret()
	return l
}

func (l listener) tree() *access.Tree { return l.builder.Build(l.window.Canvas(), "") }

// line is what is said of the place that has the focus.
func (l listener) line() string {
	n := l.tree().Focus
	if n.Is(access.Offscreen) {
		l.t.Errorf("the focus is out of sight, on %+v", n)
	}
	if n.Text == nil || n.Role == access.Heading {
		return "[" + n.Name + "]"
	}
	line := n.Text.LineAt(n.Text.Caret)
	return strings.TrimSpace(n.Name + " " + n.Text.Content[line.Start:line.End])
}

func (l listener) press(key fyne.KeyName) { l.TypedKey(&fyne.KeyEvent{Name: key}) }

func (l listener) ctrl(key fyne.KeyName, more fyne.KeyModifier) {
	l.TypedShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierControl | more})
}

// readOn presses a key until it no longer moves the focus or the caret, and returns each line that it met.
func (l listener) readOn(key fyne.KeyName) (lines []string) {
	type place struct {
		at     position
		chosen image.Rectangle
	}
	for last := (place{at: position{message: -1}}); ; l.press(key) {
		chosen, _ := l.underCursor()
		here := place{l.selection.to.position, chosen.Rectangle}
		if here == last {
			return lines
		}
		lines, last = append(lines, l.line()), here
	}
}

func TestTheCaretReadsEveryKindOfLineBothWays(t *testing.T) {
	l := listen(t, New(), Items{
		{Key: "a", Text: "## Plan\n\n1. First\n- [x] Second\n\n> Quoted $x^2$\n\n> [!WARNING]\n> Hot\n\n---\n\n| A | B |\n|---|---|\n| 1 | 2 |\n\n```go\nx := 1\n\ny := 2\n```"},
		{Key: "b", Kind: Fold, Title: "Ran", Subject: "make", Marks: []Mark{{Text: "exit 1"}}, Children: []Item{{Kind: Plain, Text: "inside"}}},
		{Key: "c", Kind: Notice, Title: "It failed", Actions: []Action{{Label: "Retry", Do: func() {}}}},
	})
	l.ctrl(fyne.KeyHome, 0)
	down := l.readOn(fyne.KeyDown)
	want := []string{"[Plan]", "1. First", "Done: Second", "Quote: Quoted $x^2$", "Warning", "Hot", "Columns: A\tB", "A: 1\tB: 2", "x := 1", "blank", "y := 2", "[Ran make, exit 1]", "It failed", "[Retry]"}
	if got := slices.DeleteFunc(slices.Clone(down), func(line string) bool { return strings.HasPrefix(line, "[") && !slices.Contains(want, line) }); !slices.Equal(got, want) {
		t.Errorf("going down: %q", down)
	}
	up := l.readOn(fyne.KeyUp)
	if slices.Reverse(up); !slices.Equal(up, down) {
		t.Errorf("going up: %q\ngoing down: %q", up, down)
	}
}

func TestTheCaretKeepsItsPlaceAmongTheNamesOfColumns(t *testing.T) {
	l := listen(t, New(), Items{{Key: "a", Text: "| Fruit | | Prix |\n|---|---|---|\n| Açaí | x | [9](https://example.com) |"}})
	l.ctrl(fyne.KeyHome, 0)
	l.press(fyne.KeyDown)
	const want = "Fruit: Açaí\tx\tPrix: 9"
	row := l.tree().Focus
	if link := row.Children[0].Span; row.Text.Content != want || want[link.Start:link.End] != "9" {
		t.Fatalf("the row reads %q, with a link at %v", row.Text.Content, link)
	}
	for asked, reached := range map[string]string{"Fruit": "Açaí", "çaí": "çaí", "x\t": "x\t", "rix": "9", "9": "9"} {
		at := strings.Index(want, asked)
		l.tree().Focus.Text.Select(at, at)
		if rest := want[l.tree().Focus.Text.Caret:]; !strings.HasPrefix(rest, reached) {
			t.Errorf("put before %q, the caret is before %q", asked, rest)
		}
	}
}

func TestTheCaretReachesAllOfALongConversationInASmallTree(t *testing.T) {
	const count = 120
	const page = 30
	l := listen(t, New(), numbered(count-page, page))
	var lines []string
	asked := false
	l.OnNearTop = func() { asked = true }
	for loaded := page; len(lines) < count; l.press(fyne.KeyUp) {
		if asked && loaded < count {
			asked, loaded = false, loaded+page
			l.Display("c", numbered(count-loaded, loaded))
		}
		lines = append(lines, l.line())
	}
	for i := range count {
		if want := fmt.Sprintf("message %d.", count-1-i); lines[i] != want {
			t.Fatalf("line %d of %q is not %q", i, lines, want)
		}
	}
	size := func(count int) int {
		return len(slices.Collect(listen(t, New(), numbered(0, count)).tree().Root.All()))
	}
	if short, long := size(50), size(5000); long != short {
		t.Errorf("the tree has %d nodes for 5,000 messages, and %d for 50", long, short)
	}
}

func TestTheCaretStaysWhileAnAnswerStreamsPast(t *testing.T) {
	text := "Start here.\n\n"
	l := listen(t, New(), Items{{Text: text, Growing: true}})
	before := l.tree().Focus.ID
	l.Display("c", Items{{Text: text + strings.Repeat("More.\n\n", 60), Growing: true}})
	if after := l.tree().Focus; after.ID != before {
		t.Errorf("the focus moved to %+v", after.Text)
	}
	if l.press(fyne.KeyDown); l.line() != "More." || l.place.following {
		t.Errorf("Down led to %q", l.line())
	}
}

func TestTheCaretSelectsFollowsLinksAndOpensFolds(t *testing.T) {
	l := listen(t, New(), Items{
		{Key: "a", Text: "See [the **shop**](https://example.com/) now"},
		{Key: "b", Kind: Fold, Title: "Thinking", Children: []Item{{Kind: Plain, Text: "inside"}}},
	})
	var opened string
	l.OnLink = func(u *url.URL) { opened = u.String() }
	for range 3 {
		l.ctrl(fyne.KeyRight, 0)
	}
	l.press(fyne.KeyReturn)
	l.ctrl(fyne.KeyLeft, fyne.KeyModifierShift)
	if opened != "https://example.com/" || l.Selection() != "shop" || l.tree().Find(access.Link, "the shop") == nil {
		t.Errorf("opened %q, and selected %q", opened, l.Selection())
	}
	l.press(fyne.KeyDown)
	l.press(fyne.KeyReturn)
	if fold := l.tree().Focus; !fold.Is(access.Expanded) {
		t.Errorf("after Enter, the fold is %+v", fold)
	}
	if l.press(fyne.KeyDown); l.line() != "inside" {
		t.Errorf("in the fold: %q", l.line())
	}
}

// BenchmarkTree is what a screen reader adds to a frame.
func BenchmarkTree(b *testing.B) {
	for _, count := range []int{40, 5000} {
		b.Run(fmt.Sprint(count, "_messages"), func(b *testing.B) {
			l, src := listener{open(b, New(), 1000, 700), &access.Builder{}}, conversation(count)
			l.Display("c", src)
			l.ToggleCaret()
			b.ReportAllocs()
			for b.Loop() {
				l.tree()
			}
		})
	}
}

func TestTheCaretWaitsForSomethingToRead(t *testing.T) {
	end := Item{Key: "end", Kind: Plain}
	l := listen(t, NewPane(), Items{end})
	l.Display("c", Items{{Key: "first", Text: "Loaded"}, end})
	if got := l.line(); got != "Loaded" {
		t.Errorf("the caret is on %q", got)
	}
}
