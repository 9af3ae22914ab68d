package transcript

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
)

// use moves the keyboard's cursor to the first button in sight with a name, and presses Enter.
func (r reader) use(name string) {
	r.t.Helper()
	r.cursor.on = false
	for range r.stops() {
		r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyRight})
		if s, _ := r.underCursor(); s.hint == name || r.tip.text == name {
			r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
			return
		}
	}
	r.t.Fatalf("no button in sight is named %q", name)
}

// inSight reports whether all of some text is on screen and within the column.
func (r reader) inSight(text string) bool {
	return strings.Contains(r.text(), text) && r.where(text).In(image.Rect(r.left, 0, r.left+r.style.width, r.extent.Y))
}

func (r reader) find(text string) {
	r.OpenFind()
	test.Type(r.finder.bar.entry, text)
	r.settle()
}

func wideTable(rows int) string {
	var table strings.Builder
	table.WriteString(strings.Repeat("| Heading ", 8) + "| Last |\n" + strings.Repeat("|-", 9) + "|\n")
	for i := range rows {
		fmt.Fprintf(&table, "| first%d %s| =last%[1]d |\n", i, strings.Repeat("| internationalization is hard ", 7))
	}
	return table.String()
}

func TestAWideTableKeepsItsWordsAndScrolls(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer(wideTable(2), false)
	r.want("whole words", strings.Count(r.text(), "internationalization"), 14)
	r.want("the last column shows", r.inSight("last1"), false)

	r.Scrolled(&fyne.ScrollEvent{PointEvent: mouse(middle(r.where("first0"))).PointEvent, Scrolled: fyne.NewDelta(-5000, 0)})
	r.want("after the wheel", r.inSight("last1") && r.inSight("Last") && !r.inSight("first1"), true)
	r.want("ink in the margin", r.pixels(image.Rect(0, 0, r.left, 400), r.style.Text), 0)
	r.answer(wideTable(3), true)
	r.want("after a new row", r.inSight("last2"), true)

	r.keySideways(-100)
	r.want("after the keys", r.inSight("first1") && r.Selection() == "", true)
	track := r.zones()[2]
	r.drag(leftOf(track), rightOf(track))
	r.want("after a drag", r.inSight("last1") && r.Selection() == "", true)
	r.click(leftOf(track), 1)
	r.want("after a click beside the thumb", r.inSight("first1"), true)
	r.use("Scroll right")
	r.want("after the button", r.inSight("first1"), false)
	r.find("last1")
	r.want("after a search", r.inSight("last1"), true)

	r.answer(wideTable(3), false)
	r.use("Copy table as Markdown")
	r.want("Markdown", clipboard(), wideTable(3))
	r.use("Copy table as cells")
	r.want("cells", strings.HasSuffix(clipboard(), "is hard\t'=last2\n"), true)
}

func TestAWideTableScrollsToTheCaret(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer(wideTable(1), false)
	r.ToggleCaret()
	r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	r.want("at the end", r.inSight("Last"), true)
	r.TypedKey(&fyne.KeyEvent{Name: fyne.KeyDown})
	r.want("in the next row", r.inSight("first0"), true)
}

func TestCodeUnwrapsAndIsSaved(t *testing.T) {
	code := "\tstart " + strings.Repeat("x ", 100) + "end\r\n\r\nshort  "
	r := open(t, New(), 600, 400)
	var saved agent.File
	r.OnSave = func(f agent.File) { saved = f }
	r.answer("```python\r\n"+code+"\r\n```", false)
	r.want("wrapped", r.inSight("end"), true)
	r.use("Do not wrap lines")
	r.want("unwrapped", len(r.lines()) == 3 && !r.inSight("end"), true)
	r.keySideways(100)
	r.want("scrolled", r.inSight("end") && !r.inSight("short"), true)
	r.use("Wrap lines")
	r.want("wrapped again", r.inSight("end") && r.inSight("short"), true)
	r.use("Save as a file")
	r.want("file", saved.Name+" "+string(saved.Data), "code.py "+code+"\r\n")
	r.SelectAll()
	r.want("selection", r.Selection(), code)
}

func TestLongCodeFoldsUnlessItWasSeenArriving(t *testing.T) {
	var lines []string
	for i := range 60 {
		lines = append(lines, fmt.Sprintf("line %d;", i+1))
	}
	code := strings.Join(lines, "\n")
	source := "```\n" + code + "\n```\nafter"
	r := open(t, New(), 600, 700)
	r.answer(source, false)
	r.want("folded", r.inSight("line 20;") && r.inSight("after") && !r.inSight("line 21;"), true)
	r.SelectAll()
	r.want("selection", r.Selection(), code+"\n\nafter")
	top := r.topLine()
	r.use("Show all 60 lines")
	r.want("opened in place", r.inSight("line 21;") && r.topLine() == top, true)
	r.ScrollToEnd()
	r.use("Show fewer lines")
	r.want("folded again", r.inSight("line 20;") && r.inSight("after"), true)
	r.find("line 45;")
	r.want("found", r.inSight("line 45;"), true)

	r = open(t, New(), 600, 700)
	r.answer(source[:40], true)
	r.answer(source, false)
	r.want("the end of streamed code", r.inSight("line 60;"), true)
}

func TestDetailsOpenAndClose(t *testing.T) {
	const source = "<details><summary>Outer</summary>\n\nsecret\n<details><summary>Inner</summary>deep</details>\n</details>\n\nafter"
	r := open(t, New(), 600, 400)
	r.answer(source, false)
	r.SelectAll()
	r.want("closed", r.text()+"|"+r.Selection(), "Outer\nafter|Outer\n\nafter")
	r.click(middle(r.where("Outer")), 1)
	r.want("open", r.text(), "Outer\nsecret\nInner\nafter")
	r.use("Hide details")
	r.find("deep")
	r.want("found", r.text(), "Outer\nsecret\nInner\ndeep\nafter")

	r = open(t, NewPane(), 600, 400)
	r.answer(source, false)
	r.want("in a pane", r.inSight("deep"), true)
}

func TestAFootnoteIsAClickAwayAndBack(t *testing.T) {
	r := open(t, New(), 600, 300)
	r.answer("A claim[^why].\n\n"+paragraphs(40)+"[^why]: The reason.", false)
	r.use("Back to the text")
	r.want("the reference", r.inSight("claim[1]"), true)
	r.use("[1] The reason.")
	r.want("the footnote", r.inSight("The reason."), true)
}

func TestRightToLeftBlocksStartAtTheRight(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer("Go היא שפה\n\n1. ראשון\n   - nested\n\n| שם | Age |\n|-|-|\n| דן | 3 |\n\nplain", false)
	edge := r.left + r.style.width
	r.want("a paragraph", r.where("Go").Max.X >= edge-2, true)
	r.want("an item", edge-r.where("ראשון").Max.X <= listIndent+2, true)
	r.want("its number", r.frame[2].lines[0].box.Min.X > r.style.width-listIndent, true)
	r.want("a nested item", edge-r.where("nested").Max.X <= 2*listIndent+2, true)
	r.want("the first column", r.where("דן").Max.X >= edge-2 && r.where("Age").Max.X < r.where("שם").Min.X, true)
	r.want("the rest", r.where("plain").Min.X, r.left)
}

func TestASelectionIsCleanText(t *testing.T) {
	long := strings.TrimSpace(strings.Repeat("word ", 2000))
	r := open(t, New(), 600, 400)
	for source, want := range map[string]string{
		"> [!TIP]\n> <kbd>C</kbd> 10<sup>3</sup>[^1]\n\n[^1]: a &amp; b": "Tip\n\nC 10³[1]\n\n[1] a & b",
		"10. - [x] a\n    - b\n11. c":                                    "10. - [x] a\n    - b\n11. c",
		"> ```\n> \n> \t*a* &lt;  \n> ```":                               "\n\t*a* &lt;  ",
		long:                                                             long,
	} {
		r.answer(source, false)
		r.SelectAll()
		r.want("selection", r.Selection(), want)
	}
}

func TestAnyMarkupCanBeStreamedClickedAndScrolled(t *testing.T) {
	pieces := []string{
		"\n", "\n\n", "word ", "שלום ", "- ", "> ", "> [!NOTE]\n", "<details>", "<summary>a</summary>", "</details>\n", "[^1]", "\n[^1]: ", "<kbd>", "</kbd>",
		"\n```\n", strings.Repeat("x\n", 60), strings.Repeat("y", 200), "\n" + wideTable(1),
	}
	random, r := rand.New(rand.NewPCG(5, 0)), open(t, New(), 400, 300)
	for round := range 60 {
		source := ""
		for range 20 {
			source += pieces[random.IntN(len(pieces))]
			r.Display(fmt.Sprint(round), Items{{Text: source, Growing: round%2 == 0}})
			if stops := r.stops(); len(stops) > 0 {
				stops[random.IntN(len(stops))].do()
			}
			r.dragThumb(random.IntN(300))
			if slices.ContainsFunc(r.frame, func(p placed) bool {
				above, _ := r.content.nearestShown(p.part, p.at.block)
				return above != p.at.block
			}) {
				t.Fatalf("a hidden block of %q shows", source)
			}
		}
	}
}
