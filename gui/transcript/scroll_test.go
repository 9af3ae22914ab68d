package transcript

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/agent/agenttest"
)

func paragraphs(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "paragraph %d.\n\n", i)
	}
	return text.String()
}

func TestFollowsOnlyWhileAtTheEnd(t *testing.T) {
	r := open(t, New(), 600, 400)
	running := func(n int) Items {
		return Items{{Key: "a", Text: paragraphs(n), Growing: true}, {Key: "b", Kind: Notice, Title: "Working\n\n"}}
	}
	r.show(running(40))
	r.show(running(41))
	r.where("paragraph 40.")

	r.wheel(1)
	top := r.topLine()
	r.show(Items{running(41)[0]})
	r.Refresh()
	r.want("top line after text below went away", r.topLine(), top)
	r.show(running(80))
	r.want("top line during the answer", r.topLine(), top)
	r.show(Items{{Key: "a", Text: paragraphs(90)}})
	r.want("top line after the answer", r.topLine(), top)

	latest := r.overlays[0]
	r.click(middle(latest.zones[0].Add(latest.origin)), 1)
	r.show(running(100))
	r.where("paragraph 99.")
	r.want("signs at the end", len(r.overlays), 0)

	r.wheel(1)
	r.wheel(-2)
	r.show(running(130))
	r.where("paragraph 129.")
}

func TestOlderMessagesDoNotMoveThePlace(t *testing.T) {
	r, asked := open(t, New(), 600, 400), 0
	r.OnNearTop = func() { asked++ }
	r.show(numbered(100, 50))
	r.want("requests at the end", asked, 0)
	r.ScrollKey(fyne.KeyHome)
	r.show(numbered(100, 50))
	r.want("requests at the top", asked, 1)
	before := r.where("message 100.")
	r.show(numbered(50, 101))
	r.want("the first message's place", r.where("message 100."), before)
	r.ScrollKey(fyne.KeyPageUp)
	r.where("message 95.")
}

func TestThePlaceSurvivesResizingZoomAndSwitching(t *testing.T) {
	r := open(t, New(), 700, 400)
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "w%d ", i)
	}
	r.answer(text.String(), false)
	r.wheel(17)
	top := r.topLine()
	word := strings.Fields(top)[0] + " "
	for _, width := range []float32{333, 512, 290, 700} {
		r.window.Resize(fyne.NewSize(width, 400))
		r.want("the word is in the top line", strings.Contains(r.topLine(), word), true)
	}
	r.zoom(2)
	r.want("the word is in the top line", strings.Contains(r.topLine(), word), true)
	r.zoom(1)
	r.Display("other", numbered(0, 50))
	r.where("message 49.")
	r.answer(text.String(), false)
	r.want("top line", r.topLine(), top)
}

func TestOnlyWhatIsOnScreenIsRead(t *testing.T) {
	r := open(t, New(), 600, 400)
	reads := func(count int) (n int) {
		src := numbered(0, count)
		src.reads = &n
		r.Display(fmt.Sprint(count), src)
		r.Display(fmt.Sprint(count), src)
		return n
	}
	r.want("reads of 100,000 messages", reads(100_000), reads(50))
	for range 300 {
		r.Display("long", numbered(0, 100_000))
		r.ScrollKey(fyne.KeyPageUp)
	}
	if len(r.sheets) > 2*maxKeptSheets || len(r.content.messages) > 2*maxKeptMessages || len(r.screen.free) > 50 {
		t.Errorf("kept %d sheets, %d messages, %d strips", len(r.sheets), len(r.content.messages), len(r.screen.free))
	}
}

func TestTheScrollBarReachesEverywhere(t *testing.T) {
	for _, src := range []Source{numbered(0, 10_000), Items{{Text: paragraphs(10_000)}}} {
		r := open(t, New(), 600, 400)
		r.show(src)
		r.press(image.Pt(595, 395))
		r.dragTo(image.Pt(595, 211))
		if text := r.text(); !strings.Contains(text, " 49") && !strings.Contains(text, " 50") {
			t.Errorf("half way shows\n%s", text)
		}
		r.dragTo(image.Pt(595, -50))
		r.where(" 0.")
		r.dragTo(image.Pt(595, 500))
		r.DragEnd()
		r.where(" 9999.")
		r.want("following", r.place.following, true)
	}
}

func TestFoldsOpenInPlace(t *testing.T) {
	r := open(t, New(), 600, 400)
	fold := Item{Key: "fold", Kind: Fold, Title: "Thought", Children: []Item{{Key: "inner", Text: "hidden\n\n" + paragraphs(50)}}}
	src := listed([]Item{{Text: paragraphs(30)}}, []Item{fold})
	r.show(src)
	before := r.where("Thought")
	r.click(middle(before), 1)
	r.show(src)
	r.want("the fold's place", r.where("Thought"), before)
	r.click(middle(before), 1)
	r.want("shows the inside", strings.Contains(r.text(), "hidden"), false)
	r.ScrollKey(fyne.KeyHome)
	r.Reveal("1", "inner")
	r.where("hidden")
}

// Whatever happens to the messages and whatever the reader does, nothing panics, and
// what is kept from earlier frames never differs from a fresh layout.
func TestRandomUse(t *testing.T) {
	r, random := open(t, New(), 500, 300), rand.New(rand.NewPCG(5, 0))
	text, first, count := sampleAnswer(7, 20_000), 50, 3
	version := make([]int, 200)
	items := func(n int) (items []Item) {
		shape := rand.New(rand.NewPCG(uint64(n), uint64(version[n]/8)))
		for range shape.IntN(4) {
			item := Item{Key: fmt.Sprint(shape.IntN(5)), Kind: Kind(shape.IntN(7)), Title: "title", Open: shape.IntN(2) == 0, Growing: version[n]%2 == 0}
			item.Text = text[shape.IntN(5000):][:version[n]%8*150]
			item.Children, item.Actions = []Item{{Text: item.Text}}[:shape.IntN(2)], []Action{{Label: "Do"}}[:shape.IntN(2)]
			items = append(items, item)
		}
		return items
	}
	point := func() image.Point { return image.Pt(random.IntN(500), random.IntN(320)-10) }
	steps := []func(){
		func() { version[first+random.IntN(count+1)]++ },
		func() { version[first+max(0, count-1)] += 3 },
		func() { first, count = max(0, first-1), min(count+random.IntN(3), 100) },
		func() { count = max(0, count-random.IntN(2)) },
		func() { r.wheel(float32(random.IntN(21) - 10)) },
		func() { r.drag(point(), point()) },
		func() { r.click(point(), 1+random.IntN(3)) },
		func() { r.window.Resize(fyne.NewSize(float32(130+random.IntN(500)), 300)) },
		func() { r.press(point()) },
		func() { r.dragTo(point()) },
		func() { r.press(image.Pt(r.extent.X-2, random.IntN(300))) },
		func() { r.Display("other", numbered(0, random.IntN(3))) },
		func() { r.ScrollKey(fyne.KeyHome) },
		func() { r.Copy() },
		func() { r.OpenFind(); r.setQuery("e t"); r.stepMatch(1) },
		func() { r.closeFind() },
	}
	for step := range agenttest.Rounds(3000) {
		steps[random.IntN(len(steps))]()
		r.Display("test", messages{first: first, count: count, items: items})
		kept := fmt.Sprint(r.text(), r.zones())
		clear(r.sheets)
		if r.update(); fmt.Sprint(r.text(), r.zones()) != kept {
			t.Fatalf("step %d showed\n%s\nand afresh\n%s", step, kept, r.text())
		}
	}
}
