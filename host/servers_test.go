package host_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/agent/tools/oauth/oauthtest"
	"agentdesk/approvals"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// whoami says what the first MCP tool returns, or why there is none.
func whoami(p agenttest.Play) error {
	specs, err := p.Config.Tools.List(p.Ctx)
	if len(specs) < 2 {
		p.Say(fmt.Sprint("no tool: ", err))
		return nil
	}
	result, err := p.Config.Tools.Call(p.Ctx, agent.ToolCall{ID: "1", Name: specs[1].Name})
	p.Say(fmt.Sprint(string(result), err))
	return nil
}

func TestALoginIsUsedRenewedAndKeptOutOfEveryFile(t *testing.T) {
	root, remote := t.TempDir(), oauthtest.New(t)
	d := open(t, folders.PathsIn(root), whoami)
	server := agent.Server{Name: "private", URL: remote.URL}
	d.Must(d.Settings.SaveServers([]agent.Server{server}))
	d.SaveAgent(agent.Profile{Name: "helper", Address: "script:", Servers: []string{"private"}})
	id := d.Chat("helper")
	expect := func(asks bool, want, state string) {
		t.Helper()
		run := d.Say(id, "who am I?")
		if asks {
			d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{Approved: true}))
		}
		answer := d.Ended(id, run).Text()
		states, err := d.Settings.ServerStates(t.Context(), server)
		if !strings.Contains(answer, want) || err != nil || states["private"].Summary() != state {
			t.Fatalf("the answer is %q, and the state %+v, %v", answer, states, err)
		}
	}
	logIn := func() {
		d.Must(d.Settings.LogIn(t.Context(), server, func(address string) { oauthtest.Visit(t, address) }))
	}

	expect(false, "agentdesk mcp login private", "Needs a login")
	logIn()
	expect(true, "Bearer [secret]", "Connected")
	remote.Expire()
	expect(true, "Bearer [secret]", "Connected")
	remote.Expire() // the second renewal works only if the first one's refresh token was kept
	expect(true, "Bearer [secret]", "Connected")
	if remote.Renewals() != 2 {
		t.Errorf("there were %d renewals", remote.Renewals())
	}
	remote.Revoke()
	expect(true, "needs a login", "Needs a login")
	logIn()
	expect(true, "Bearer [secret]", "Connected")
	d.Must(d.Settings.LogOut(t.Context(), server))
	expect(true, "needs a login", "Needs a login")

	logIn()
	other := controller.ServerToken{Server: "private", URL: "https://example.com/mcp"}
	if token, _ := d.Settings.ServerToken(t.Context(), other); token != "" {
		t.Error("another address got the token")
	}
	d.Must(d.Settings.RemoveServer("private"))
	if token, _ := d.Settings.ServerToken(t.Context(), controller.ServerToken{Server: "private", URL: remote.URL}); token != "" {
		t.Error("the login outlasted its server")
	}
	d.Quit()
	d.Must(filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), oauthtest.Marker) {
			t.Errorf("%s holds a token", path)
		}
		return err
	}))
}

func TestAServerIsSwitchedForOneConversation(t *testing.T) {
	d := open(t, newPaths(t), whoami)
	d.Must(d.Settings.SaveServers([]agent.Server{{Name: "own", Command: "no-such-program"}, {Name: "extra", Command: "no-such-program"}, {Name: "imported", Command: "no-such-program", Off: true}}))
	d.SaveAgent(agent.Profile{Name: "helper", Address: "script:", Servers: []string{"own"}})
	switched, plain := d.Chat("helper"), d.Chat("helper")
	for name, on := range map[string]bool{"own": false, "extra": true, "imported": true, "removed": true} {
		choice, value := agent.SwitchServer(name, on)
		d.Tell(controller.Choose{Conversation: switched, Choice: choice, Value: value})
	}
	for id, want := range map[string]string{switched: `"extra"`, plain: `"own"`} {
		if answer := d.Ended(id, d.Say(id, "go")).Text(); !strings.Contains(answer, want) || strings.Count(answer, "the MCP server") != 1 {
			t.Errorf("with %s alone, the answer is %q", want, answer)
		}
	}
}

func TestWithoutAKeyringALoginLastsAsLongAsItsFace(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring runs"))
	defer keyring.MockInit()
	d, server := open(t, newPaths(t), whoami), agent.Server{Name: "private", URL: oauthtest.New(t).URL}
	other := d.Another()
	if err := d.Settings.LogIn(t.Context(), server, func(address string) { oauthtest.Visit(t, address) }); !errors.Is(err, settings.ErrNoKeyring) {
		t.Fatalf("the login gave %v", err)
	}
	d.Ask(controller.ListServerStates{}) // so that it is connected
	if _, err := other.Settings.CheckServer(t.Context(), server); err != nil {
		t.Errorf("while that face is open: %v", err)
	}
	d.Close()
	if _, err := other.Settings.CheckServer(t.Context(), server); err == nil {
		t.Error("the login outlasted its face")
	}
}

func TestWhatToolsAddOutlastsARestatement(t *testing.T) {
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		p.Client.Emit(agent.Event{Kind: agent.Notice, Text: "Some tools are left out"})
		p.Client.Emit(agent.Event{Kind: agent.Attached, File: &agent.File{Name: "picture.png", MediaType: "image/png", Data: []byte("dots"), Call: "1"}})
		p.Emit(agent.Event{Kind: agent.Restate, Parts: []agent.Part{{Kind: agent.Text, Text: "again"}}})
		return nil
	})
	d.SaveAgent(agent.Profile{Name: "helper", Address: "script:"})
	id := d.Chat("helper")
	if m := d.Ended(id, d.Say(id, "go")); len(m.Parts) != 3 || len(m.Files()) != 1 {
		t.Errorf("the answer is %+v", m.Parts)
	}
}
