package gui

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"fyne.io/fyne/v2"
	uris "fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
)

// A program is a scripted agent that has models and sessions, and notes what it is started for.
type program struct {
	mu        sync.Mutex
	started   []string
	installed []agent.Profile
}

func (p *program) note(what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started = append(p.started, what)
}

func (p *program) notes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(slices.Values(p.started))
}

func (p *program) protocol() agent.Protocol {
	protocol := agenttest.Scripted(func(play agenttest.Play) error {
		play.Client.Offer(agent.Offer{Manner: "asks before acting", Context: agent.Context{Used: 62_000, Size: 200_000}})
		play.Say("You said " + play.Prompt)
		if play.Prompt == "wait" {
			return play.Wait(nil)
		}
		return nil
	})
	open := protocol.Open
	protocol.Program, protocol.Installs = true, []agent.Install{{Name: "Script", Command: "npm install -g script"}}
	protocol.Find = func(context.Context, []string) []agent.Profile { return p.installed }
	protocol.Abilities = func(agent.Profile) agent.Abilities { return agent.Abilities{Offers: true, Sessions: true, Warms: true} }
	protocol.Open = func(config agent.Config, client agent.Client) (agent.Backend, error) {
		backend, err := open(config, client)
		return programBackend{backend, p, client}, err
	}
	return protocol
}

type programBackend struct {
	agent.Backend
	*program
	client agent.Client
}

func (b programBackend) Check(context.Context) (string, error) {
	b.note("offer")
	models := agent.Choice{ID: agent.ModelChoice, Label: "Model", Current: "alpha"}
	for name := range strings.FieldsSeq("alpha beta gamma delta epsilon zeta eta theta iota kappa lambda") {
		models.Values = append(models.Values, agent.ChoiceValue{ID: name, Label: name})
	}
	b.client.Offer(agent.Offer{Choices: []agent.Choice{models}})
	return "ready", nil
}

func (b programBackend) Warm(context.Context, func() ([]agent.Message, error)) error {
	b.note("warm")
	return nil
}

func (b programBackend) Sessions(_ context.Context, folder string) ([]agent.Session, error) {
	b.note("sessions")
	return []agent.Session{{ID: "s1", Title: "Why is the build slow?", Folder: folder}}, nil
}

func (programBackend) Load(_ context.Context, id string) (string, []agent.Message, error) {
	return id, []agent.Message{{ID: agent.NewID(), Role: agent.User, State: agent.Done, Parts: []agent.Part{{Kind: agent.Text, Text: "earlier"}}}}, nil
}

func sitWith(t *testing.T, p *program, settings string) sitting {
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: home(t, settings), Protocols: agent.Protocols{p.protocol(), demo.Protocol()}}), "")
	s.ui.Until("the start screen", s.chat.Starting)
	s.settle()
	return s
}

func repository(t *testing.T, name string) string {
	folder := filepath.Join(t.TempDir(), name)
	if err := folders.WriteFile(filepath.Join(folder, ".git", "HEAD"), []byte("ref: refs/heads/trunk\n")); err != nil {
		t.Fatal(err)
	}
	return folder
}

// see waits until a text is written in the window.
func (s sitting) see(text string) {
	s.ui.Until(text, func() bool {
		return slices.ContainsFunc(kittest.Texts(s.window), func(t string) bool { return strings.Contains(t, text) })
	})
}

// click waits for a text, and taps the innermost control that shows it.
func (s sitting) click(text string) {
	type control interface {
		fyne.CanvasObject
		fyne.Tappable
	}
	s.see(text)
	for _, c := range slices.Backward(kittest.Within[control](s.window)) {
		if slices.ContainsFunc(kittest.Texts(c), func(t string) bool { return strings.Contains(t, text) }) {
			test.Tap(c)
			return
		}
	}
}

func (s sitting) drop(path string) {
	s.dropped(fyne.Position{}, []fyne.URI{uris.NewFileURI(path)})
	s.ui.Until("a chat in the folder", func() bool { return s.chat.Conversation().Folder == path })
}

func TestAProgramStartsOnlyForWhatTheUserDoes(t *testing.T) {
	p := &program{}
	s := sitWith(t, p, twoAgents)
	if started := p.notes(); len(started) > 0 {
		t.Fatalf("a mere launch started it for %q", started)
	}
	s.drop(repository(t, "shop"))
	s.see("Why is the build slow?")
	s.see("alpha")
	if started := p.notes(); !slices.Equal(started, []string{"offer", "sessions"}) {
		t.Fatalf("the start screen started it for %q", started)
	}
	s.write("hel")
	s.ui.Until("the program", func() bool { return slices.Contains(p.notes(), "warm") })
	s.send("lo")
	if started := p.notes(); !slices.Equal(started, []string{"offer", "sessions", "warm"}) {
		t.Errorf("one prompt started it for %q", started)
	}
	for _, fact := range []string{"trunk", "asks before acting", "31% of context"} {
		s.see(fact)
	}
}

func TestNewChatKeepsTheProjectTheAgentAndTheModel(t *testing.T) {
	s, shop := sitWith(t, &program{}, twoAgents), repository(t, "shop")
	s.launched(controller.Opening{Folder: shop, Agent: "second"})
	s.click("alpha")
	s.write("kap")
	s.enter()
	s.see("kappa")
	s.send("one")
	check := func(how string) {
		t.Helper()
		s.ui.Until(how, func() bool { return s.chat.Conversation().ID == s.chat.ID() })
		if got := s.chat.Conversation(); got.Folder != shop || got.Agent != "second" || got.Chosen[agent.ModelChoice] != "kappa" || !s.chat.Starting() {
			t.Errorf("%s gave %s in %s, with %v", how, got.Agent, got.Folder, got.Chosen)
		}
	}
	s.newChat()
	check("New chat")
	s.launched(controller.Opening{Folder: repository(t, "site"), Agent: "first"})
	s.see("site")
	s.click("shop")
	check("the project's heading")
}

func TestALaunchWithTheAddressOfASavedAgentUsesThatAgent(t *testing.T) {
	s := sit(t, home(t, twoAgents), "script:2")
	if got := s.chat.Conversation().Agent; got != "second" {
		t.Errorf("the first launch opened on %s", got)
	}
	s.launched(controller.Opening{Agent: "script:1"})
	s.ui.Until("the other agent", func() bool { return s.chat.Conversation().Agent == "first" })
}

func TestASessionThatWasBegunInATerminalIsContinued(t *testing.T) {
	s, shop := sitWith(t, &program{}, twoAgents), repository(t, "shop")
	s.drop(shop)
	s.write("and now?")
	s.click("Why is the build slow?")
	s.ui.Until("the session", func() bool { return s.chat.Conversation().Handle == "s1" })
	s.enter()
	s.ui.Until("the answer", func() bool { return len(s.desk.View(s.chat.ID()).Messages) == 3 })
	s.desk.Stored(s.chat.ID(), "user: earlier", "user: and now?", "assistant: You said and now?")
}

func TestDuringARunAPromptIsQueuedOrSentNow(t *testing.T) {
	for name, now := range map[string]func(sitting){
		"by mouse": func(s sitting) { s.click("Send now") },
		"by key":   func(s sitting) { s.do(t, "Send now, during a run") },
	} {
		t.Run(name, func(t *testing.T) {
			s := sitWith(t, &program{}, twoAgents)
			s.write("wait")
			s.enter()
			s.see("Queue a prompt")
			s.write("later")
			s.click("Queue")
			s.ui.Until("the queue", func() bool { return len(s.desk.View(s.chat.ID()).Queued) == 1 })
			s.write("urgent")
			now(s)
			s.ui.Until("the urgent answer", func() bool {
				return slices.ContainsFunc(s.desk.View(s.chat.ID()).Messages, func(e *agent.Entry) bool { return e.Text() == "You said urgent" })
			})
		})
	}
}

func TestAFolderThatHasGoneIsPointedOut(t *testing.T) {
	s, shop := sitWith(t, &program{}, twoAgents), repository(t, "shop")
	s.drop(shop)
	s.send("one")
	s.desk.Must(os.Rename(shop, shop+"2"))
	s.cameToFront()
	s.see("Choose its new place")
	s.desk.Tell(controller.MoveFolder{From: shop, To: shop + "2"})
	s.see("shop2")
	if slices.ContainsFunc(kittest.Within[*kit.Button](s.window), func(b *kit.Button) bool { return strings.Contains(b.Text, "new place") }) {
		t.Error("the notice has stayed")
	}
}

func TestWithNoAgentTheStartScreenOffersOne(t *testing.T) {
	s := sitWith(t, &program{}, "")
	s.see("npm install -g script")
	for _, button := range kittest.Within[*kit.IconButton](s.window) {
		if button.Tip == "Copy" {
			test.Tap(button)
		}
	}
	if copied := s.app.Clipboard().Content(); copied != "npm install -g script" {
		t.Errorf("it copied %q", copied)
	}
	s.leave()

	s = sitWith(t, &program{installed: []agent.Profile{{Name: "Script", Address: "script:found"}}}, "")
	s.click("Use Script")
	s.ui.Until("the agent", func() bool { return s.chat.Conversation().Agent == "Script" })
}

func TestATooltipLeavesTheKeyboardAlone(t *testing.T) {
	s := sitWith(t, &program{}, twoAgents)
	focused := s.native.Canvas().Focused()
	button := s.chat.MenuButton().(*kit.IconButton)
	button.MouseIn(nil)
	s.see("Menus")
	if c := s.native.Canvas(); c.Focused() != focused || c.Overlays().Top() != nil {
		t.Error("the tooltip has taken the keyboard")
	}
	button.MouseOut()
	if s.tooltip.Visible() {
		t.Error("the tooltip has stayed")
	}
}
