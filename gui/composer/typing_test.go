package composer_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/gui/composer"
	"agentdesk/gui/look"
)

type typist struct {
	*composer.Composer
	sent       int
	enterSends bool
}

func newTypist(t *testing.T) *typist {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{})
	c, nothing := &typist{enterSends: true}, func() {}
	c.Composer = composer.New(composer.Options{Send: func(bool) { c.sent++ }, Typing: nothing, Changed: nothing, Resized: nothing,
		EnterSends: func() bool { return c.enterSends }})
	test.NewTempWindow(t, c.Composer).Resize(fyne.NewSize(400, 100))
	return c
}

func (c *typist) shown() string {
	c.Input().TypedShortcut(&fyne.ShortcutSelectAll{})
	return c.Input().(interface{ SelectedText() string }).SelectedText()
}

func (c *typist) press(keys ...fyne.KeyName) {
	for _, name := range keys {
		c.Input().TypedKey(&fyne.KeyEvent{Name: name})
	}
}

func (c *typist) paste(text string) {
	clipboard := test.NewClipboard()
	clipboard.SetContent(text)
	c.Input().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutPaste{Clipboard: clipboard})
}

func TestItGrowsWithItsTextAndSendsOnEnter(t *testing.T) {
	c := newTypist(t)
	test.Type(c.Input(), "  ")
	c.press(fyne.KeyReturn)
	test.Type(c.Input(), "hi")
	if c.press(fyne.KeyReturn); c.sent != 1 || c.Text() != "  hi" {
		t.Errorf("%d sends, and the text is %q", c.sent, c.Text())
	}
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
	test.Type(c.Input(), "好")
	c.press(fyne.KeyN, fyne.KeyI, fyne.KeyX, fyne.KeyBackspace, fyne.KeyReturn) // no character comes of these
	if test.Type(c.Input(), "你"); c.sent != 0 || c.Text() != "好你" {
		t.Errorf("%d sends, and the text is %q", c.sent, c.Text())
	}
	if c.press(fyne.KeyReturn); c.sent != 1 {
		t.Error("the next Enter did not send")
	}
	c.enterSends = false
	if c.press(fyne.KeyReturn); c.sent != 1 || c.Text() != "好你\n" {
		t.Errorf("where only Ctrl+Enter sends: %d sends, and the text is %q", c.sent, c.Text())
	}
}

func TestBackspaceRemovesAWholeCharacter(t *testing.T) {
	c := newTypist(t)
	for _, character := range []string{"e\u0301", "👩\u200d👩\u200d👧", "🇵🇹", "👍🏽", "\u1112\u1161\u11ab"} {
		c.SetText("")
		c.paste("a\n" + character + character)
		if c.press(fyne.KeyBackspace); c.Text() != "a\n"+character {
			t.Errorf("%q left %q", character, c.Text())
		}
	}
}

func TestALargePasteStaysWholeAndUnchanged(t *testing.T) {
	c, large := newTypist(t), strings.Repeat("\tline  \r\n", 200_000)
	test.Type(c.Input(), "a")
	c.paste(large)
	c.press(fyne.KeyLeft, fyne.KeyLeft) // into its marker
	if test.Type(c.Input(), "b"); c.Text() != "a"+large+"b" {
		t.Errorf("the text has %d bytes, and starts %.30q", len(c.Text()), c.Text())
	}
	if c.press(fyne.KeyBackspace, fyne.KeyBackspace); c.Text() != "a" {
		t.Errorf("erasing it left %.30q", c.Text())
	}
}

func TestTheWordsAroundAPasteStayInSightWhenItsDraftComesBack(t *testing.T) {
	c := newTypist(t)
	test.Type(c.Input(), "Review: ")
	c.paste(strings.Repeat("\tlíne\r\n", 2000))
	test.Type(c.Input(), " Thanks")
	draft, shown := c.Text(), c.shown()
	c.SetText("another conversation's")
	if c.SetText(draft); c.shown() != shown {
		t.Errorf("after a switch it shows %q", c.shown())
	}
	c = newTypist(t)
	c.SetText(draft)
	if shown = c.shown(); c.Text() != draft || composer.IsLarge(shown) || !strings.HasPrefix(shown, "Review: ") || !strings.HasSuffix(shown, " Thanks") {
		t.Errorf("after a relaunch it shows %q", shown)
	}
}
