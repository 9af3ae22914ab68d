package transcript

import (
	"image"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
)

func TestDragSelectsAcrossBlocksAndMessages(t *testing.T) {
	r := open(t, New(), 600, 700)
	r.show(listed(
		[]Item{{Kind: Prompt, Text: "my question\n\nin full"}},
		[]Item{{Text: "Some **bold** text\n\n1. one\n2. two\n\n```go\nif x {\n\n\ty()\n}\n```\n\n| a | b |\n|-|-|\n| c | d |\n\nthe very end"}},
	))
	const want = "question\n\nin full\n\nSome bold text\n\n1. one\n2. two\n\nif x {\n\n\ty()\n}\n\na\tb\nc\td\n\nthe very"
	from, to := leftOf(r.where("question")), rightOf(r.where("very"))
	r.drag(from, to)
	r.TypedShortcut(&fyne.ShortcutCopy{})
	r.want("clipboard", clipboard(), want)
	r.drag(to, from)
	r.want("backwards", r.Selection(), want)
	r.TypedShortcut(&fyne.ShortcutSelectAll{})
	r.want("everything", r.Selection(), "my "+want+" end")
	r.click(from, 1)
	r.want("after a click", r.Selection(), "")
}

func TestDoubleAndTripleClick(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer("first line\nuse cart.total_cents or 3.14 in the cafe\u0301 here", false)
	for at, want := range map[string]string{"tal": "total_cents", "car": "cart", "14": "3.14", "caf": "cafe\u0301"} {
		r.click(middle(r.where(at)), 2)
		r.want("word", r.Selection(), want)
	}
	r.click(middle(r.where("first")), 3)
	r.want("line", r.Selection(), "first line")
}

func TestSelectingHoldsAStreamStill(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer(paragraphs(30), true)
	from, to := leftOf(r.where("paragraph 25.")), rightOf(r.where("paragraph 26."))
	r.press(from)
	r.answer(paragraphs(40), true)
	r.dragTo(to)
	r.DragEnd()
	r.answer(paragraphs(60), false)
	r.want("selection", r.Selection(), "paragraph 25.\n\nparagraph 26.")
	r.want("its place", leftOf(r.where("paragraph 25.")), from)
}

func TestDraggingPastTheEdgeScrolls(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer(paragraphs(60), false)
	r.press(rightOf(r.where("paragraph 59.")))
	r.dragTo(image.Pt(0, -100))
	for range 60 {
		r.tick()
	}
	r.want("selection", r.Selection(), strings.TrimSpace(paragraphs(60)))
}

func TestCopyingCodeAndSource(t *testing.T) {
	const source = "````md\n```go\nx\n```\n````\n"
	r := open(t, New(), 600, 400)
	for i := range source {
		r.answer(source[:i], true)
	}
	r.answer(source, false)
	r.use("Copy")
	r.want("code", clipboard(), "```go\nx\n```")
	item := r.menuAt(middle(r.where("x")))[0]
	item.Do()
	r.want(item.Label, clipboard(), source)
}

func TestFind(t *testing.T) {
	r, closed := open(t, New(), 600, 400), false
	all := numbered(0, 300)
	plain := all.items
	all.items = func(n int) []Item {
		switch n {
		case 10:
			return []Item{{Kind: Fold, Title: "Ran", Children: []Item{{Kind: Code, Text: "folded NEEDLE"}}}}
		case 150, 298:
			return []Item{{Text: "a **nee**dle in " + all.Key(n)}}
		}
		return plain(n)
	}
	r.show(messages{first: 250, count: 50, items: all.items})
	r.LoadAll, r.OnFindClosed = func() { r.Display("test", all) }, func() { closed = true }
	r.OpenFind()
	bar := r.finder.bar
	bar.entry.Change("needle")
	r.settle()
	for _, step := range []struct {
		key         fyne.KeyName
		count, text string
	}{{"", "3 of 3", "in 298"}, {fyne.KeyUp, "2 of 3", "in 150"}, {fyne.KeyUp, "1 of 3", "NEEDLE"}, {fyne.KeyUp, "3 of 3", "in 298"}, {fyne.KeyReturn, "1 of 3", "NEEDLE"}} {
		bar.entry.TypedKey(&fyne.KeyEvent{Name: step.key})
		r.want("count", bar.count.Text, step.count)
		r.where(step.text)
	}
	r.show(messages{count: 301, items: func(n int) []Item { return all.items(map[bool]int{true: 150, false: n}[n == 300]) }})
	r.want("count after a new message", bar.count.Text, "1 of 4")
	bar.entry.Change("(nothing")
	r.settle()
	r.want("count", bar.count.Text, "No matches")
	bar.entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEscape})
	r.want("closed", closed, true)
}
