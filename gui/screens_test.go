package gui

import (
	"os"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/gui/access"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
	"agentdesk/storage/settings"
)

func (s sitting) tree() *access.Tree { return new(access.Builder).Build(s.native.Canvas(), appName) }

// focusIs fails unless a screen reader would be on a node of that name.
func (s sitting) focusIs(t *testing.T, name string) {
	t.Helper()
	if got := s.tree().Focus; got == nil || got.Name != name {
		t.Fatalf("the focus is on %+v, want %q", got, name)
	}
}

func (s sitting) press(keys ...fyne.KeyName) { kittest.Press(s.native.Canvas(), keys...) }

// tabTo presses Tab until a control has the focus.
func (s sitting) tabTo(t *testing.T, name string) {
	t.Helper()
	for range 50 {
		s.press(fyne.KeyTab)
		if at := s.tree().Focus; at != nil && at.Name == name {
			return
		}
	}
	t.Fatalf("Tab does not lead to %q", name)
}

func TestEveryScreenIsNamedAndWorksByKeyboard(t *testing.T) {
	worker := agenttest.Scripted(func(p agenttest.Play) error {
		p.Emit(agent.Event{Kind: agent.Plan, Plan: []agent.Step{{Text: "Look around"}}})
		p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "1", Kind: agent.CommandCall, Subject: "make", Progress: agent.Completed}})
		p.Say("You said " + p.Prompt)
		if p.Prompt == "ask" {
			p.Shell("make install")
		}
		return nil
	})
	worker.Label, worker.Example = "Script", "script:1"
	worker.Abilities = func(agent.Profile) agent.Abilities { return agent.Abilities{Files: true, Branches: true} }
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: home(t, twoAgents), Protocols: agent.Protocols{worker}}), "")
	audit := func(screen string) {
		t.Helper()
		s.settle()
		kittest.Audit(t, screen, s.native.Canvas())
	}
	visit := func(commands ...string) {
		t.Helper()
		for _, command := range commands {
			s.do(t, command)
			audit(command)
			s.press(fyne.KeyEscape)
			s.focusIs(t, "Message")
		}
	}
	s.ui.Until("the start screen", s.chat.Starting)
	audit("the start screen")
	visit("Choose the project…", "Choose the agent…")
	s.send("one")
	notes := filepath.Join(t.TempDir(), "notes.txt")
	s.desk.Must(os.WriteFile(notes, []byte("tea"), 0o600))
	s.chat.Attach(notes)
	audit("a conversation")
	visit("Command palette…", "Menus", "Keyboard shortcuts", "Rename…", "Reset…", "Edit the last prompt…", "Saved prompts…",
		"Find in this conversation…", "Runs, and back", "Settings…", "Add agent…")

	s.desk.Must(s.desk.Store().Index(t.Context(), nil))
	s.focusSearch()
	s.write("said")
	s.ui.Until("a hit", func() bool { return s.tree().Find(access.List, "Search results") != nil })
	audit("a search")
	s.press(fyne.KeyEscape)

	s.write("ask")
	s.enter()
	s.ui.Until("the request", s.requests.IsOpen)
	audit("a request")
	s.showRuns()
	audit("the inbox")
	s.native.Resize(fyne.NewSize(leastWidth, leastHeight))
	audit("a small window")
}

func TestTheSidebarIsOneStopWithArrowsAndAMenu(t *testing.T) {
	s := sit(t, home(t, twoAgents), "")
	s.send("apples")
	apples := s.chat.ID()
	s.newChat()
	s.settle()
	s.send("pears")
	s.settle()
	s.do(t, "List of conversations")
	s.focusIs(t, "pears")
	s.press(fyne.KeyDown, desktop.KeyMenu)
	s.focusIs(t, "Rename…")
	s.press(fyne.KeyDown, fyne.KeyReturn) // Pin, which moves the row to the top
	s.settle()
	s.focusIs(t, "apples")
	s.press(fyne.KeyTab)
	s.focusIs(t, "Settings")
	s.native.Canvas().FocusPrevious()
	s.press(fyne.KeyReturn)
	s.focusIs(t, "Message")
	if s.chat.ID() != apples {
		t.Error("Enter opened another conversation")
	}
}

func TestTheFocusReturnsToTheComposerWhenItsControlGoes(t *testing.T) {
	s := sit(t, home(t, twoAgents), "")
	notes := filepath.Join(t.TempDir(), "notes.txt")
	s.desk.Must(os.WriteFile(notes, []byte("tea"), 0o600))
	s.chat.Attach(notes)
	s.settle()
	s.tabTo(t, "Remove notes.txt")
	s.press(fyne.KeyReturn)
	s.focusIs(t, "Message")

	s.tabTo(t, "New chat")
	s.native.Resize(fyne.NewSize(leastWidth, leastHeight))
	s.focusIs(t, "Message")
}

func TestTheZoomIsTheWindowsScaleAndIsKept(t *testing.T) {
	t.Setenv("FYNE_SCALE", "2")
	paths := home(t, twoAgents)
	s := sit(t, paths, "")
	for range 5 {
		s.do(t, "Zoom in")
	}
	s.settle()
	saved, err := settings.FileIn(paths).Load()
	if scale := fyne.CurrentApp().Settings().Scale(); scale != 3 || saved.Zoom != 1.5 || err != nil {
		t.Errorf("the scale is %v, and %v is saved: %v", scale, saved.Zoom, err)
	}
	for range 20 {
		s.do(t, "Zoom out")
	}
	if scale := fyne.CurrentApp().Settings().Scale(); scale != 2*leastZoom {
		t.Errorf("the least scale is %v", scale)
	}
}
