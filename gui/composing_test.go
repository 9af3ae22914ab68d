package gui

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
	"agentdesk/storage/folders"
)

func (s sitting) typed() string { return s.chat.Drafts.Page.Text() }

// sitInProject opens a chat in a folder that has one file.
func sitInProject(t *testing.T) sitting {
	s, folder := sit(t, home(t, twoAgents), ""), t.TempDir()
	s.desk.Must(folders.WriteFile(filepath.Join(folder, "src", "notes.txt"), []byte("one\ntwo\n")))
	s.start(controller.Create{Folder: folder})
	s.ui.Until("the project", func() bool { return s.chat.Conversation().Folder == folder })
	return s
}

func TestAMentionGoesWithItsPromptOrElseTheDraftStays(t *testing.T) {
	s := sitInProject(t)
	s.write("read @not:3")
	s.enter()
	s.ui.Until("the completion", func() bool { return s.typed() == "read @src/notes.txt:3 " })
	s.enter()
	s.ui.Until("the refusal", func() bool { return strings.Contains(s.toast.text.Text, "has no line 3") && s.typed() != "" })

	s.native.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutSelectAll{})
	s.send("read @src/notes.txt:2, please")
	whole, err := s.desk.Store().Whole(s.chat.ID())
	if files := whole.Files(); err != nil || len(files) != 1 || files[0].Name != "src/notes.txt:2" || files[0].Size != int64(len("two\n")) {
		t.Errorf("the conversation has the files %v, %v", files, err)
	}
}

func TestAMentionOutOfSightIsListedBesideSend(t *testing.T) {
	s := sitInProject(t)
	s.chat.Drafts.Page.SetText("@src/notes.txt @nothing" + strings.Repeat("\n.", 40))
	listed := func() bool {
		return slices.ContainsFunc(kittest.Within[*kit.Text](s.chat), func(t *kit.Text) bool { return t.Text == "Sends src/notes.txt" })
	}
	s.ui.Until("the list", listed)
	s.enter()
	s.ui.Until("no list", func() bool { return !listed() })
}

func (s sitting) paste(text string) {
	s.app.Clipboard().SetContent(text)
	s.native.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutPaste{Clipboard: s.app.Clipboard()})
}

func TestEnterRightAfterAPasteSendsNoFileUnseen(t *testing.T) {
	s := sitInProject(t)
	const prompt = "see @src/notes.txt"
	s.paste(prompt)
	s.enter()
	s.ui.Until("the warning", func() bool { return strings.Contains(s.toast.text.Text, "Not sent yet") })
	if s.chat.Begun() || s.typed() != prompt || !slices.Contains(kittest.Texts(s.chat), "Sends src/notes.txt") {
		t.Fatalf("the composer has %q, and the pane says %q", s.typed(), kittest.Texts(s.chat))
	}
	s.ui.Until("a later Enter to send", func() bool {
		s.enter()
		return s.chat.Begun()
	})
}

func TestEnterRightAfterAPasteThatNamesNoFileSends(t *testing.T) {
	s := sitInProject(t)
	s.paste("ask @nobody at a@example.com")
	s.enter()
	s.ui.Until("the prompt to leave", s.chat.Begun)
}

func TestASavedPromptIsSentAndOurOwnCommandIsNot(t *testing.T) {
	s := sit(t, home(t, twoAgents+"[[prompts]]\nname = 'review'\ntext = 'Review $ARGUMENTS closely'\n"), "")
	first := s.chat.ID()
	s.send("/review this")
	s.write("/new")
	s.enter()
	s.enter()
	s.ui.Until("a new chat", func() bool { return s.chat.Conversation().ID != first && s.chat.Conversation().State != agent.Done })
	s.desk.Stored(first, "user: Review this closely", "assistant: You said Review this closely")
	s.native.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyUp})
	if got := s.typed(); got != "Review this closely" {
		t.Errorf("Up recalled %q", got)
	}
}
