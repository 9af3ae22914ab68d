package kit_test

import (
	"image"
	"reflect"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

func focusedEntry(t *testing.T) (*kittest.Desk, *kit.Area) {
	d, entry := kittest.New(t), kit.NewEntry("")
	d.Window.SetContent(kit.Column(0, entry))
	d.Window.Resize(fyne.NewSize(200, 60))
	d.Window.Canvas().Focus(entry)
	return d, entry
}

func TestAnEntryStaysOneLine(t *testing.T) {
	d, entry := focusedEntry(t)
	submitted := 0
	entry.OnSubmitted = func() { submitted++ }
	clipboard := fyne.CurrentApp().Clipboard()
	clipboard.SetContent("go test\r\n./...\n")
	entry.TypedShortcut(&fyne.ShortcutPaste{Clipboard: clipboard})
	d.Press(fyne.KeyReturn)
	if entry.Text() != "go test ./..." || submitted != 1 {
		t.Errorf("it holds %q, and was submitted %d times", entry.Text(), submitted)
	}
}

func TestALongEntryScrollsToItsCaret(t *testing.T) {
	for _, word := range []string{"left ", "ימין "} {
		d, entry := focusedEntry(t)
		text := strings.Repeat(word, 40)
		caretAfterClick := func() int {
			entry.MouseDown(&desktop.MouseEvent{Position: fyne.NewPos(100, 15), Button: desktop.MouseButtonPrimary})
			return entry.Buffer().Selection().Start
		}
		entry.SetText(text)
		if at := caretAfterClick(); at < len(text)*3/4 {
			t.Errorf("%s: with the caret at the end, the middle shows byte %d", word, at)
		}
		d.Press(fyne.KeyHome)
		if at := caretAfterClick(); at > len(text)/4 {
			t.Errorf("%s: with the caret at the start, the middle shows byte %d", word, at)
		}
	}
}

func TestASecretIsNeitherShownNorCopied(t *testing.T) {
	d, entry := focusedEntry(t)
	entry.Secret = true
	picture := func(text string) image.Image {
		entry.SetText(text)
		return d.Window.Canvas().Capture()
	}
	if !reflect.DeepEqual(picture("sk-WWé"), picture("il1.,:")) || reflect.DeepEqual(picture("sk"), picture("sk-")) {
		t.Error("the picture does not depend on the length alone")
	}
	var told access.Node
	entry.Describe(&told)
	if told.Text.Content != "●●●" || told.Text.Caret != len(told.Text.Content) {
		t.Errorf("a screen reader gets %+v", told.Text)
	}
	clipboard := fyne.CurrentApp().Clipboard()
	entry.TypedShortcut(&fyne.ShortcutSelectAll{})
	entry.TypedShortcut(&fyne.ShortcutCopy{Clipboard: clipboard})
	if clipboard.Content() != "" {
		t.Errorf("%q was copied", clipboard.Content())
	}
}
