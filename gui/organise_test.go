package gui

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/gui/kit"
	"agentdesk/host/hosttest"
)

// do runs the command with that label, which has to be on offer.
func (s sitting) do(t *testing.T, label string) {
	t.Helper()
	for _, menu := range s.commands() {
		for _, command := range menu.Commands {
			if command.Label == label && !command.Off {
				command.Do()
				s.settle()
				return
			}
		}
	}
	t.Fatalf("%q is not on offer", label)
}

func (s sitting) lists(titles ...string) {
	s.ui.Until("the list", func() bool {
		var listed []string
		for _, conv := range s.controller.Overview().Conversations {
			if !unused(conv) {
				listed = append(listed, conv.Title)
			}
		}
		return slices.Equal(listed, titles)
	})
	s.draw()
}

func TestPinArchiveAndDeleteWithUndo(t *testing.T) {
	s := sit(t, home(t, twoAgents), "")
	s.send("older")
	s.do(t, "Pin")
	s.do(t, "New chat")
	s.send("newer")
	s.lists("older", "newer")

	s.do(t, "Archive")
	s.lists("older")
	s.do(t, "Archived conversations, and back")
	s.lists("newer")
	s.do(t, "Unarchive")
	s.do(t, "Archived conversations, and back")
	s.lists("older", "newer")

	deleted := s.chat.ID()
	s.do(t, "Delete")
	s.lists("older")
	s.ui.Until("the offer to undo", s.toast.canUndo)
	s.notify("Something else")
	s.do(t, "Undo the deletion or rewind")
	s.lists("older", "newer")
	s.settle()
	if s.desk.Stored(deleted, "user: newer", "assistant: You said newer"); s.chat.ID() != deleted {
		t.Error("the conversation came back, but not onto the screen")
	}
}

func TestDeletingAsksOnlyWhileTheAnswerIsBeingWritten(t *testing.T) {
	letGo := make(chan struct{})
	defer close(letGo)
	slowToEnd := agenttest.Scripted(func(p agenttest.Play) error {
		p.Say("Working")
		<-letGo
		return nil
	})
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: home(t, twoAgents), Protocols: agent.Protocols{slowToEnd}}), "")
	s.ui.Until("the conversation", func() bool { return s.chat.Conversation().ID != "" })
	s.write("one")
	s.enter()
	s.ui.Until("the run", func() bool { return len(s.controller.Stoppable()) == 1 })
	asks := func() bool {
		s.delete(s.chat.Conversation().Summary)
		return kit.Covered(s.native.Canvas())
	}
	if !asks() {
		t.Fatal("a running conversation was deleted unasked")
	}
	s.native.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyEscape})

	s.desk.Stop(s.chat.ID())
	s.ui.Until("the answer to end", func() bool { return s.controller.View(s.chat.ID()).Live.State == agent.Stopped })
	if asks() {
		t.Error("it asked about a run that is shown as stopped")
	}
}

func TestABackupIsImportedOnAnotherMachine(t *testing.T) {
	file := filepath.Join(t.TempDir(), "all.zip")
	here := sit(t, home(t, twoAgents), "")
	here.send("one")
	id := here.chat.ID()
	here.backUp(file)
	here.ui.Until("the backup", func() bool { _, err := os.Stat(file); return err == nil })
	here.leave()

	there := sit(t, home(t, ""), "")
	there.importFrom(file)
	there.lists("one")
	if there.desk.Stored(id, "user: one", "assistant: You said one"); there.controller.View(id).Conversation.State == agent.Running {
		t.Error("a merged run is live")
	}
}
