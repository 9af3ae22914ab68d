package transcript

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

func TestEveryButtonCanBeReachedWithKeys(t *testing.T) {
	r := open(t, New(), 600, 300)
	var pressed []int
	r.show(messages{count: 20, items: func(n int) []Item {
		return []Item{{Text: "message", Actions: []Action{{Label: "1/2"}, {Label: "Do", Do: func() { pressed = append(pressed, n) }}}}}
	}})
	var want []int
	r.Browse()
	for n := 19; n >= 0; n-- {
		want = append(want, n)
		r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
		r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyLeft})
	}
	if r.window.Canvas().Unfocus(); !slices.Equal(pressed, want) || r.cursorRing() != nil {
		t.Errorf("pressed %v, and the ring is %v", pressed, r.cursorRing())
	}
}

func TestAMatchIsShownAmongItsNeighbours(t *testing.T) {
	r := open(t, New(), 600, 300)
	filler := strings.Repeat("concatenate\n\n", 50)
	r.show(listed([]Item{{Text: filler + "the **black** cat sat\n\n" + filler}}, []Item{{Text: filler}}))
	r.ShowMatch("0", "the **black** ", "cat", " sat concatenate")
	start, _, _ := r.selected()
	inSight := slices.ContainsFunc(r.lines(), func(l seen) bool { return l.text == "the black cat sat" })
	if r.Selection() != "cat" || start.offset != len("the black ") || !inSight {
		t.Errorf("%q is selected at %v; in sight: %v", r.Selection(), start, inSight)
	}
}

// versions is two messages, of which the second is in one of its versions.
type versions int

func (versions) Len() int { return 2 }

func (v versions) Key(i int) string { return strconv.Itoa(i * int(v)) }

func (v versions) Items(i int) []Item {
	return []Item{{Text: "start of " + v.Key(i) + strings.Repeat("\n\nmore", 60*i)}}
}

func TestAHeldViewShowsAnotherVersionFromItsStart(t *testing.T) {
	r := open(t, New(), 600, 300)
	r.show(versions(1))
	r.Hold()
	r.show(versions(2))
	if top := r.lines()[0].text; top != "start of 2" {
		t.Errorf("the top line is %q", top)
	}
}

func TestAPaneShowsItsFocusAndGivesItsButtonsAndMenuToTheKeyboard(t *testing.T) {
	r := open(t, NewPane(), 600, 300)
	r.show(Items{{Kind: Fold, Title: "Raw arguments", Children: []Item{{Text: "hidden words"}}}})
	c := r.window.Canvas()
	c.FocusNext()
	r.want("the focus shows", r.cursorRing() != nil, true)
	r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyRight})
	r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	r.where("hidden words")
	r.TypedKey(&fyne.KeyEvent{Name: desktop.KeyMenu})
	r.want("a menu is open", c.Overlays().Top() != nil, true)
}
