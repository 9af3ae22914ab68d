package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/icons"
)

func command(open bool) Item {
	return Item{Key: "call", Kind: Fold, Boxed: true, Open: open, Icon: icons.Terminal, Title: "Ran", Subject: "make test",
		Marks: []Mark{{Icon: icons.Shield, Tip: "Approved by you"}},
		Children: []Item{
			{Key: "earlier", Kind: Fold, Title: "1 earlier line", Children: []Item{{Kind: Output, Text: "a \x1b[1mneed\x1b[0mle\n"}}},
			{Key: "tail", Kind: Output, Text: "\x1b[31mFAIL\nstill red\x1b[0m\n  cart.go:31: gone.go:4"},
		}}
}

func TestOutputIsColouredTextThatCanBeCopiedAndFound(t *testing.T) {
	r := open(t, New(), 700, 400)
	r.zoom(2)
	r.show(Items{command(true)})
	r.want("the second line is red", r.pixels(r.where("still red"), r.style.Bad) > 0, true)
	r.want("the third is red", r.pixels(r.where("gone"), r.style.Bad) > 0, false)
	r.zoom(1)
	r.drag(leftOf(r.where("FAIL")), rightOf(r.where("still red")))
	r.want("selection", r.Selection(), "FAIL\nstill red")

	r.click(middle(r.where("make test")), 1)
	r.want("folded", r.text(), "Ran  make test")
	r.OpenFind()
	r.setQuery("needle")
	r.settle()
	r.where("a needle")
}

func TestOnlyFilesThatExistAreLinks(t *testing.T) {
	r := open(t, New(), 700, 400)
	var answers []func()
	var opened []agent.Location
	r.FindFile = func(path string, found func()) {
		if strings.HasSuffix(path, "cart.go") {
			answers = append(answers, found)
		}
	}
	r.OnFile = func(place agent.Location) { opened = append(opened, place) }
	r.show(Items{command(true), {Key: "text", Text: "See `a/cart.go:42:7`, at 14:02, or [this](file:///my%20cart.go#L9)."}})
	for _, found := range answers {
		found()
	}
	for _, text := range []string{"cart.go:31", "gone.go:4", "a/cart.go", "14:02", "this"} {
		r.click(middle(r.where(text)), 1)
	}
	r.Browse()
	r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	want := []agent.Location{{Path: "cart.go", Line: 31}, {Path: "a/cart.go", Line: 42}, {Path: "/my cart.go", Line: 9}}
	if len(opened) != 4 || !slices.Equal(opened[:3], want) {
		t.Errorf("opened %v", opened)
	}
}

func TestIconsExplainThemselvesAndCopyCopies(t *testing.T) {
	r := open(t, New(), 700, 400)
	r.show(Items{{Kind: Group, Children: []Item{{Key: "text", Text: "**Done**"}, command(false)}},
		{Key: "foot", Actions: []Action{{Label: "Copy", Icon: icons.Copy, Copies: true}}}})
	var shown []string
	for _, p := range slices.Clone(r.frame) {
		for _, tip := range p.tips {
			r.MouseMoved(mouse(middle(tip.Add(p.origin))))
			shown = append(shown, r.tip.text)
		}
	}
	r.want("tooltips", strings.Join(shown, ", "), "Approved by you, Copy")
	r.click(r.pointer.at, 1)
	r.want("clipboard", clipboard(), "**Done**")
}

func TestChangedWordsAreMarked(t *testing.T) {
	r := open(t, New(), 700, 400)
	r.show(Items{{Kind: Diff, Text: "@@ -1,4 +1,5 @@\n-\tvar total float64\n+\t// Exact.\n+\tvar total Cents\n same\n-one two\n+three four\n same\n-a := b + c\n+a := x * c"}})
	p := r.content.part(position{})
	var got []string
	for i := range p.doc.Len() {
		for _, span := range p.changedWords(i) {
			got = append(got, p.doc.Source(p.doc.Block(i))[span[0]:span[1]])
		}
	}
	r.want("marked", strings.Join(got, "|"), "float64|Cents|b +|x *")
}

func TestAGroupFollowsItsItemsAndTheReader(t *testing.T) {
	r := open(t, New(), 700, 400)
	kept := Item{Kind: Group, Children: []Item{command(false)}}
	for n := range 3 {
		r.show(Items{kept, {Kind: Group, Children: []Item{{Key: "text", Text: fmt.Sprint("edition ", n)}}}})
	}
	r.want("text", r.text(), "Ran  make test\nedition 2")
	r.click(middle(r.where("make test")), 1)
	r.where("FAIL")
	r.show(Items{{Key: "first", Text: "before"}, kept})
	r.want("text starts", strings.HasPrefix(r.text(), "before\nmake test\n1 earlier line\nFAIL"), true)
}
