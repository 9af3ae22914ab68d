package composer_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"agentdesk/gui/composer"
	"agentdesk/gui/fuzzy"
	"agentdesk/gui/look"
)

type typist struct {
	*composer.Composer
	sent       int
	enterSends bool
	project    composer.Project
	foundFiles func() // of the last paste that looked for any
}

func newTypist(t testing.TB) *typist {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{})
	c, nothing := &typist{enterSends: true}, func() {}
	c.project.Files = fuzzy.New([]string{"billing/", "example.com.txt", "billing/invoice.go", "billing/invoice_test.go"})
	c.Composer = composer.New(composer.Options{
		Send: func(bool) { c.sent++ }, Typing: nothing, Changed: nothing, Resized: nothing, Completing: func(bool) {},
		EnterSends: func() bool { return c.enterSends },
		Earlier:    func() []string { return []string{"/new", "two\nlines"} },
		PasteFiles: func(found func()) { c.foundFiles = found },
		Project:    func() composer.Project { return c.project },
		Commands: func() []composer.Command {
			return []composer.Command{{Name: "security-review"}, {Name: "new"}, {Name: "template"}}
		},
	})
	window := test.NewTempWindow(t, c.Composer)
	window.Resize(fyne.NewSize(720, 300))
	window.Canvas().Focus(c.Input())
	return c
}

func (c *typist) write(text string) { test.Type(c.Input(), text) }

func (c *typist) press(keys ...fyne.KeyName) {
	for _, name := range keys {
		c.Input().TypedKey(&fyne.KeyEvent{Name: name})
	}
}

func (c *typist) paste(text string) {
	clipboard := test.NewClipboard()
	clipboard.SetContent(text)
	c.Input().TypedShortcut(&fyne.ShortcutPaste{Clipboard: clipboard})
}

func (c *typist) expect(t *testing.T, sent int, text string) {
	t.Helper()
	if c.sent != sent || c.Text() != text {
		t.Errorf("%d sends, and the text is %.80q", c.sent, c.Text())
	}
}

func TestItGrowsWithItsTextAndSendsOnEnter(t *testing.T) {
	c := newTypist(t)
	c.write("  ")
	c.press(fyne.KeyReturn)
	c.write("hi")
	c.press(fyne.KeyReturn)
	c.expect(t, 1, "  hi")
	var heights []float32
	for _, words := range []int{1, 40, 600, 1200} {
		c.SetText(strings.Repeat("word ", words))
		heights = append(heights, c.HeightFor(400))
	}
	if heights[0] >= heights[1] || heights[1] >= heights[2] || heights[2] != heights[3] {
		t.Errorf("the heights are %v", heights)
	}
}

func TestTheEnterThatConfirmsACandidateDoesNotSend(t *testing.T) {
	c := newTypist(t)
	c.write("好")
	c.press(fyne.KeyN, fyne.KeyI, fyne.KeyX, fyne.KeyBackspace, fyne.KeyReturn) // no character comes of these
	c.write("你")
	c.expect(t, 0, "好你")
	c.press(fyne.KeyReturn)
	c.expect(t, 1, "好你")

	c.press(fyne.KeyR, fyne.KeyK, fyne.KeyS, fyne.KeyK) // the last of which commits one syllable, and holds the next
	c.write("가")
	c.press(fyne.KeyReturn)
	c.write("나")
	c.expect(t, 1, "好你가나")

	c.enterSends = false
	c.press(fyne.KeyReturn)
	c.expect(t, 1, "好你가나\n")
}

func TestShortcutsEditAndUndo(t *testing.T) {
	c := newTypist(t)
	c.write("one two three")
	c.Input().TypedShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyHome, Modifier: fyne.KeyModifierControl | fyne.KeyModifierShift})
	c.write("x")
	c.expect(t, 0, "x")
	c.Input().TypedShortcut(&fyne.ShortcutUndo{})
	c.expect(t, 0, "one two three")
	c.Input().TypedShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyZ, Modifier: fyne.KeyModifierShortcutDefault | fyne.KeyModifierShift})
	c.expect(t, 0, "x")
}

func TestALargePasteStaysWholeAndUnchanged(t *testing.T) {
	c, large := newTypist(t), strings.Repeat("\tline  \r\n", 200_000)
	c.write("a")
	c.paste(large)
	c.write("b")
	c.expect(t, 0, "a"+large+"b")
}

func TestPastedPathsGiveWayToTheirFiles(t *testing.T) {
	c := newTypist(t)
	c.write("see ")
	c.paste("file:///notes.txt")
	c.expect(t, 0, "see file:///notes.txt")
	c.foundFiles()
	c.expect(t, 0, "see ")
}

func TestWhatEnterMakesOfMentionsAndCommands(t *testing.T) {
	c := newTypist(t)
	for typed, completed := range map[string]string{
		"fix @invo":        "fix @billing/invoice.go ",
		"@invo:10-20":      "@billing/invoice.go:10-20 ",
		"/rev":             "/security-review ",
		"/NEW":             "/new ",
		"/tmp":             "",
		"/new is a folder": "",
		"a /new":           "",
		"to me@example":    "",
		"hello @zoe":       "",
	} {
		c.SetText("")
		c.sent = 0
		c.write(typed)
		c.press(fyne.KeyReturn)
		if completed == "" {
			c.expect(t, 1, typed)
		} else {
			c.expect(t, 0, completed)
		}
	}
}

func TestTheListTakesArrowsTabAndEsc(t *testing.T) {
	c := newTypist(t)
	c.write("@invo")
	c.press(fyne.KeyDown, fyne.KeyTab)
	c.write("@invo")
	c.press(fyne.KeyEscape, fyne.KeyReturn)
	c.expect(t, 1, "@billing/invoice_test.go @invo")
	c.paste(" @invo")
	if c.List().Visible() {
		t.Error("a paste opened the list")
	}
}

func TestAnEnterThatComesBeforeTheFilesWaitsForThem(t *testing.T) {
	c := newTypist(t)
	listed := c.project
	c.project = composer.Project{Listing: true}
	c.write("@invo")
	c.press(fyne.KeyReturn)
	c.project = listed
	c.UpdateChips()
	c.expect(t, 0, "@billing/invoice.go ")
}

func TestUpRecallsOnlyInAnEmptyComposer(t *testing.T) {
	c := newTypist(t)
	c.press(fyne.KeyUp, fyne.KeyUp, fyne.KeyUp)
	c.expect(t, 0, "two\nlines")
	c.press(fyne.KeyDown, fyne.KeyDown)
	c.expect(t, 0, "")
	c.press(fyne.KeyUp)
	c.write(" and more")
	c.press(fyne.KeyUp, fyne.KeyDown, fyne.KeyDown)
	c.expect(t, 0, "/new and more")
}

// BenchmarkKey types twenty characters and erases them, again and again. It times one key, with its layout.
func BenchmarkKey(b *testing.B) {
	const size = 1 << 20
	line := "The quick brown fox jumps over the lazy dog, and then it does so once more."
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	for _, draft := range []struct{ name, text string }{
		{"empty", ""}, {"ten lines", strings.Repeat(line+"\n", 10)}, {"1 MB of lines", fill(line + "\n")}, {"1 MB in one line", fill(line + " ")},
	} {
		for _, place := range []fyne.KeyName{fyne.KeyEnd, fyne.KeyHome} {
			b.Run(draft.name+"/"+string(place), func(b *testing.B) {
				c := newTypist(b)
				c.SetText(draft.text)
				c.Input().TypedShortcut(&desktop.CustomShortcut{KeyName: place, Modifier: fyne.KeyModifierControl})
				for i := 0; b.Loop(); i++ {
					if i%40 < 20 {
						c.Input().TypedRune(rune("abcd "[i%5]))
					} else {
						c.press(fyne.KeyBackspace)
					}
				}
			})
		}
	}
}
