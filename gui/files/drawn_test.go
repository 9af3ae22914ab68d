package files

import (
	"os"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/gui/kit/kittest"
	"agentdesk/storage/folders"
)

// A visit is one use of the dialog, in a home that has a few files.
type visit struct {
	*kittest.Desk
	t      *testing.T
	home   string
	chosen *string
}

func ask(t *testing.T, q question) *visit {
	v := &visit{Desk: kittest.New(t), t: t, home: t.TempDir()}
	t.Setenv("HOME", v.home)
	t.Setenv("USERPROFILE", v.home)
	for _, name := range []string{"notes.txt", "Zoo.txt", ".secret", "shop/cart.go"} {
		if err := folders.WriteFile(filepath.Join(v.home, name), []byte("kept")); err != nil {
			t.Fatal(err)
		}
	}
	New(v.Window, v.Pump).browse(q, func(path string, _ error) { v.chosen = &path })
	v.See("shop")
	return v
}

func (v *visit) gives(want string) {
	v.t.Helper()
	v.Until("the answer", func() bool { return v.chosen != nil })
	if want = filepath.Join(v.home, want); *v.chosen != want || v.Window.Canvas().Overlays().Top() != nil {
		v.t.Errorf("it gave %q, want %q", *v.chosen, want)
	}
}

func TestAFileIsFoundWithTheArrows(t *testing.T) {
	v := ask(t, question{openFile, "Attach a file", ""})
	v.See("shop notes.txt Zoo.txt Cancel")
	v.Fits("files", "Open", "Cancel")
	v.Press(fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	v.See("cart.go")
	v.Press(fyne.KeyEnd, fyne.KeyReturn)
	v.gives("shop/cart.go")
}

func TestTypingNarrowsTheListAndShowsHiddenFiles(t *testing.T) {
	v := ask(t, question{openFile, "Attach a file", ""})
	v.Type(".s")
	v.See(".s .secret Cancel")
	v.Press(fyne.KeyReturn)
	v.See("There is nothing called .s here.")
	v.Press(fyne.KeyDown, fyne.KeyReturn)
	v.gives(".secret")
}

func TestAWholePathTakesThePlaceOfTheFolder(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "chat.md")
	v := ask(t, question{saveFile, "Export", ""})
	v.Type(elsewhere)
	v.Press(fyne.KeyReturn)
	v.Until("an answer", func() bool { return v.chosen != nil })
	if *v.chosen != elsewhere {
		t.Errorf("it gave %s", *v.chosen)
	}
}

func TestAFileIsNoFolder(t *testing.T) {
	v := ask(t, question{openFolder, "Choose", ""})
	v.See("shop Cancel")
	v.Type("Zoo.txt")
	v.Press(fyne.KeyReturn)
	v.See("Zoo.txt is not a folder.")
	for range "Zoo.txt" {
		v.Press(fyne.KeyBackspace)
	}
	v.Type("shop")
	v.Press(fyne.KeyReturn)
	v.gives("shop")
}

func TestSavingKeepsTheNameAcrossFolders(t *testing.T) {
	v := ask(t, question{saveFile, "Export", "chat.md"})
	v.Press(fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	v.Click("Save")
	v.gives("shop/chat.md")
}

func TestSavingAsksBeforeItReplacesAndWritesNothing(t *testing.T) {
	v := ask(t, question{saveFile, "Export", "notes.txt"})
	v.Press(fyne.KeyReturn)
	v.See("Replace notes.txt?")
	v.Press(fyne.KeyReturn) // which cancels
	v.Click("Save", "Replace")
	v.gives("notes.txt")
	if content, err := os.ReadFile(*v.chosen); string(content) != "kept" {
		t.Errorf("the file holds %q, %v", content, err)
	}
}

func TestEscGivesNoPath(t *testing.T) {
	v := ask(t, question{saveFile, "Export", "chat.md"})
	v.Press(fyne.KeyEscape)
	if v.chosen == nil || *v.chosen != "" {
		t.Errorf("it gave %v", v.chosen)
	}
}
