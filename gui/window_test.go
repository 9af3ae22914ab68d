package gui

import (
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	uris "fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/document/documenttest"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
	"agentdesk/gui/pump/pumptest"
	"agentdesk/host"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

const twoAgents = `
[[agents]]
name = "first"
address = "script:1"
[[agents]]
name = "second"
address = "script:2"
`

// A sitting is one launch of the window, on Fyne's test driver.
type sitting struct {
	*window
	desk *hosttest.Desk
	ui   *pumptest.Thread
}

func home(t *testing.T, content string) folders.Paths {
	paths := folders.PathsIn(t.TempDir())
	if err := folders.WriteFile(string(settings.FileIn(paths)), []byte(content)); err != nil {
		t.Fatal(err)
	}
	return paths
}

func sit(t *testing.T, paths folders.Paths, named string) sitting {
	echo := agenttest.Scripted(func(p agenttest.Play) error { p.Say("You said " + p.Prompt); return nil })
	echo.Abilities = func(agent.Profile) agent.Abilities { return agent.Abilities{Files: true} }
	desk := hosttest.Open(t, hosttest.Options{Paths: paths, Protocols: agent.Protocols{echo, demo.Protocol()}})
	s := sitAt(t, desk, named)
	s.ui.Until("the conversation", func() bool { return s.chat.Conversation().ID != "" })
	s.settle()
	return s
}

func sitAt(t *testing.T, desk *hosttest.Desk, named string) sitting {
	ui := pumptest.New(t)
	options := Options{Controller: desk.Controller, Settings: desk.Settings, Paths: desk.Paths, Agent: named}
	return sitting{newWindow(test.NewTempApp(t), ui.Pump, options), desk, ui}
}

func (s sitting) settle() {
	s.ui.Settle(s.controller, s.chat.ID())
	s.draw()
}

func (s sitting) write(text string) { test.Type(s.native.Canvas().Focused(), text) }

func (s sitting) enter() { s.native.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn}) }

func (s sitting) send(prompt string) {
	s.write(prompt)
	s.enter()
	s.ui.Until("the answer", func() bool { return s.chat.Conversation().State == agent.Done })
}

func (s sitting) leave() {
	s.finish()
	s.desk.Quit()
}

func TestWhichConversationOpens(t *testing.T) {
	if got := sit(t, home(t, ""), "").chat.Conversation().Agent; got != demo.Name {
		t.Errorf("with no agent set up, it opened %q", got)
	}
	paths := home(t, twoAgents)
	for _, launch := range []struct{ named, agent, title, prompt string }{
		{"", "first", "", "one"},
		{"second", "second", "", "two"},
		{"", "second", "two", ""},
		{"first", "first", "one", ""},
		{"", "first", "one", ""},
	} {
		s := sit(t, paths, launch.named)
		if got := s.chat.Conversation(); got.Agent != launch.agent || got.Title != launch.title {
			t.Fatalf("%+v opened %q with %s", launch, got.Title, got.Agent)
		}
		if launch.prompt != "" {
			s.send(launch.prompt)
		}
		s.leave()
	}
}

func TestAWindowWithNoHostSaysWhyTakesTypingAndGoesOn(t *testing.T) {
	script := agenttest.Scripted(func(p agenttest.Play) error { p.Say("You said " + p.Prompt); return nil })
	paths := home(t, twoAgents)
	h, err := host.Open(paths, agent.Protocols{script})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	var mended atomic.Bool
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: paths, Protocols: agent.Protocols{script}, Dial: func(context.Context) (io.ReadWriteCloser, error) {
		if !mended.Load() {
			return nil, errors.New("the disk is on fire")
		}
		ours, theirs := net.Pipe()
		go h.Serve(theirs)
		return ours, nil
	}}), "")
	s.write("hello")
	s.enter()
	s.ui.Until("the cause", func() bool { return s.trouble.Visible() && s.trouble.text.Text == "The disk is on fire" })
	mended.Store(true)
	s.controller.Redial()
	s.ui.Until("the answer", func() bool { return s.chat.Conversation().State == agent.Done && !s.trouble.Visible() })
	s.desk.Stored(s.chat.ID(), "user: hello", "assistant: You said hello")
}

func TestAMistakeInTheSettingsIsShownAndLeftAlone(t *testing.T) {
	s := sit(t, home(t, "\ncolour = 1\n"), "")
	if !s.trouble.Visible() || !strings.Contains(s.trouble.text.Text, "line 2") {
		t.Errorf("the banner reads %q", s.trouble.text.Text)
	}
	s.zoom(1.5)
	if s.settle(); !strings.Contains(s.toast.text.Text, "line 2") {
		t.Errorf("saving the zoom said %q", s.toast.text.Text)
	}
}

func TestChangingTheAgentTakesTheFirstPromptAlong(t *testing.T) {
	s := sit(t, home(t, twoAgents), "")
	s.write("hello")
	s.chat.Drafts.Save()
	s.chat.SwitchAgent("second")
	s.send("")
	s.desk.Stored(s.chat.ID(), "user: hello", "assistant: You said hello")
	if list, err := s.desk.Store().Conversations(-1); err != nil || len(list) != 1 || list[0].Agent != "second" {
		t.Errorf("the conversations are %+v, %v", list, err)
	}
}

func TestKeysRightAfterNewChatGoToTheNewOne(t *testing.T) {
	s := sit(t, home(t, twoAgents), "second")
	s.write("one")
	s.enter()
	s.newChat()
	s.write("two")
	s.enter()
	s.ui.Until("the second answer", func() bool { return len(s.desk.View(s.chat.ID()).Messages) == 2 })
	s.desk.Stored(s.chat.ID(), "user: two", "assistant: You said two")
	if got := s.desk.View(s.chat.ID()).Conversation.Agent; got != "second" {
		t.Errorf("the new chat is with %q", got)
	}
}

func TestAConversationDeletedElsewhereIsLeft(t *testing.T) {
	s := sit(t, home(t, twoAgents), "")
	s.send("one")
	kept := s.chat.ID()
	s.open("gone")
	if s.settle(); s.chat.ID() != kept {
		t.Errorf("the window shows %q", s.chat.ID())
	}
}

func TestThePanelsFoldAwayInASmallWindow(t *testing.T) {
	s := sit(t, home(t, ""), "")
	shown := func() [3]bool {
		return [3]bool{s.sidebar.Visible(), s.chat.Activity.Shown(), s.chat.Header.Lead.Visible()}
	}
	for _, step := range []struct {
		name string
		do   func()
		want [3]bool
	}{
		{"at first", func() {}, [3]bool{true, true, false}},
		{"when small", func() { s.native.Resize(fyne.NewSize(leastWidth, leastHeight)) }, [3]bool{false, false, true}},
		{"asked for Activity", s.toggleActivity, [3]bool{false, true, true}},
		{"asked for the sidebar", s.toggleSidebar, [3]bool{true, false, true}},
		{"after a choice in it", s.newChat, [3]bool{false, false, true}},
		{"when large again", func() { s.native.Resize(fyne.NewSize(1280, 800)) }, [3]bool{true, true, false}},
	} {
		if step.do(); shown() != step.want {
			t.Errorf("%s, the sidebar, Activity and the sidebar's button are %v", step.name, shown())
		}
	}
}

func TestATitleNeverLeadsAnExportElsewhere(t *testing.T) {
	for title, want := range map[string]string{"../../.ssh/config": "ssh config", "Why? C:\\x\n": "Why C x", "…": "Conversation", "请先备份": "请先备份"} {
		if got := fileName(title); got != want {
			t.Errorf("%q became %q", title, got)
		}
	}
}

type focusable interface {
	fyne.CanvasObject
	fyne.Focusable
}

func TestADroppedFileGoesWithTheNextPromptIfTheAgentTakesIt(t *testing.T) {
	s := sit(t, home(t, twoAgents), "")
	for name, content := range map[string]string{"notes.txt": "tea\r\n", "dot.png": string(documenttest.PNG(1, 1))} {
		path := filepath.Join(t.TempDir(), name)
		s.desk.Must(folders.WriteFile(path, []byte(content)))
		s.dropped(fyne.Position{}, []fyne.URI{uris.NewFileURI(path)})
	}
	s.settle()
	s.write("read it")
	s.enter()
	s.ui.Until("the refusal", func() bool { return strings.HasPrefix(s.toast.text.Text, "Not sent: dot.png is a picture") })
	for _, chip := range kittest.Within[focusable](s.chat) {
		if slices.ContainsFunc(kittest.Within[*kit.Label](chip), func(l *kit.Label) bool { return l.Text == "Cannot be sent" }) {
			chip.TypedKey(&fyne.KeyEvent{Name: fyne.KeyDelete})
		}
	}
	s.send("")
	whole, err := s.desk.Store().Whole(s.chat.ID())
	if files := whole.Files(); err != nil || len(files) != 1 || files[0].Name != "notes.txt" || files[0].Size != int64(len("tea\n")) {
		t.Errorf("the conversation has the files %v, %v", files, err)
	}
}

func TestAPromptWaitsForAFileThatIsStillBeingRead(t *testing.T) {
	s, path := sit(t, home(t, twoAgents), ""), filepath.Join(t.TempDir(), "notes.txt")
	s.desk.Must(folders.WriteFile(path, []byte("tea")))
	s.write("read it")
	s.chat.Attach(path)
	s.enter()
	s.ui.Until("the answer", func() bool { return s.controller.View(s.chat.ID()).Conversation.State == agent.Done })
	if whole, err := s.desk.Store().Whole(s.chat.ID()); err != nil || len(whole.Files()) != 1 {
		t.Errorf("it went with the files %v, %v", whole.Files(), err)
	}
}
