package settings

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/zalando/go-keyring"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

type bench struct {
	*kittest.Desk
	t     *testing.T
	d     *Dialog
	c     *hosttest.Desk
	saved settings.Settings // as the window was last told
	added []string
}

// newBench has two made-up protocols, so the form can know them by their description alone.
func newBench(t *testing.T, file string) *bench {
	keyring.MockInit()
	b := &bench{Desk: kittest.New(t), t: t}
	server := agenttest.Scripted(func(agenttest.Play) error { return nil })
	program := server
	server.Kind, server.Label, server.Example = "wire", "A server", "https://example.com/agent"
	server.Settings = []agent.Setting{agent.SetModel, agent.SetOneOff, agent.SetCallTimeout}
	server.Abilities = func(p agent.Profile) agent.Abilities { return agent.Abilities{Tools: !p.OneOff} }
	program.Kind, program.Label, program.Example, program.Program = "local", "A program", "agent --serve", true
	program.Settings = []agent.Setting{agent.SetFolder, agent.SetUnasked}

	b.c = hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{server, program}})
	t.Cleanup(b.Pump.Close)
	b.must(folders.WriteFile(string(b.c.Settings.File), []byte(file)))
	b.d = New(Options{Window: b.Window, Editor: b.c.Settings, Pump: b.Pump,
		Changed: func(s settings.Settings) { b.saved = s }, Added: func(name string) { b.added = append(b.added, name) }})
	return b
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) file() string {
	content, err := os.ReadFile(string(b.c.Settings.File))
	b.must(err)
	return string(content)
}

// fill sets the first entry that has this placeholder.
func (b *bench) fill(placeholder, text string) {
	b.t.Helper()
	for _, e := range kittest.All[*kit.Area](b.Desk) {
		if strings.HasPrefix(e.Placeholder, placeholder) {
			e.Change(text)
			return
		}
	}
	b.t.Fatalf("no entry %q in: %s", placeholder, b.Text())
}

func (b *bench) save() {
	b.t.Helper()
	b.Click("Save")
	b.Until("the form to close", func() bool { return b.Button("Test connection") == nil })
}

func (b *bench) secret(v agent.Value) string {
	secret, _ := keyring.Get("AgentDesk", v.Keyring)
	return v.Text + secret
}

func TestAddAnAgentWithASecret(t *testing.T) {
	b := newBench(t, "[[mcp_servers]]\nname = 'files'\ncommand = 'serve-files'")
	b.d.AddAgent()
	b.Click("Save")
	b.See("Give the agent’s address")
	b.FocusIs("Address")
	b.fill("https://", "https://agents.example.com/a")
	b.Click("Add API key")
	b.Type("dummy-token")
	b.Click("Add query parameter")
	b.Type("team")
	b.Click("Text", "Variable")
	b.fill("NAME", "TEAM_ID")
	b.Click("Test connection")
	b.See("TEAM_ID, which holds the secret for team, is not set")
	t.Setenv("TEAM_ID", "seven")
	b.Click("Test connection")
	b.See("scripted")
	b.Fits("agent", "Save", "Test connection")
	b.Tick("pick_file")
	b.Tick("MCP server files")
	b.fill("No limit", "soon")
	b.Click("Save")
	b.See("not a length of time")
	b.fill("No limit", "90s")
	b.fill("Input", "$3")
	b.save()

	got := b.saved.Agents[0]
	want := agent.Profile{Name: "agents.example.com", Address: "wire:https://agents.example.com/a", Headers: got.Headers,
		Query: []agent.Value{{Name: "team", Variable: "TEAM_ID"}}, CallTimeout: agent.Duration(90 * time.Second),
		Tools: &[]string{}, Servers: []string{"files"}, InputPrice: 3}
	if !reflect.DeepEqual(got, want) || !slices.Equal(b.added, []string{want.Name}) {
		t.Errorf("saved %+v, and added %q", got, b.added)
	}
	if b.secret(got.Headers[0]) != "Bearer dummy-token" || strings.Contains(b.file(), "dummy-token") {
		t.Errorf("the secret is %q, and the file:\n%s", b.secret(got.Headers[0]), b.file())
	}

	b.d.EditAgent(want.Name)
	if b.save(); !reflect.DeepEqual(b.saved.Agents[0], want) || b.secret(got.Headers[0]) != "Bearer dummy-token" || len(b.added) != 1 {
		t.Errorf("saving it untouched made %+v", b.saved.Agents[0])
	}
	b.d.EditAgent(want.Name)
	b.See("Edit agents.example.com")
	b.fill("Unchanged", "newer-token")
	if b.save(); b.secret(b.saved.Agents[0].Headers[0]) != "Bearer newer-token" {
		t.Errorf("the new secret is %q", b.secret(b.saved.Agents[0].Headers[0]))
	}
}

func TestTheFormFollowsTheProtocol(t *testing.T) {
	b := newBench(t, "")
	b.d.AddAgent()
	b.See("pick_file")
	b.Tick("Send one-off")
	if text := b.Text(); strings.Contains(text, "pick_file") || strings.Contains(text, "Working folder") {
		t.Errorf("it shows: %s", text)
	}
	b.Type("local:/bin/helper --serve")
	if text := b.Text(); !strings.Contains(text, "Working folder") || strings.Contains(text, "Model") || strings.Contains(text, "Add header") {
		t.Errorf("it shows: %s", text)
	}
	b.Fits("agent-program", "Save")
	if b.save(); !reflect.DeepEqual(b.saved.Agents, []agent.Profile{{Name: "helper", Address: "local:/bin/helper --serve"}}) {
		t.Errorf("saved %+v", b.saved.Agents)
	}
}

func TestAFailedSaveLosesNothing(t *testing.T) {
	b := newBench(t, "")
	keyring.MockInitWithError(errors.New("no keyring runs"))
	b.d.AddAgent()
	b.See("Add agent")
	b.Type("https://example.com")
	b.Click("Add API key")
	b.Type("dummy-token")
	b.Click("Save")
	b.Click("Back")
	b.See("name an environment variable")
	b.Click("Secret", "Variable")
	if strings.Contains(b.Text(), "dummy-token") {
		t.Error("the secret came into sight")
	}
	b.fill("NAME", "Bearer API_KEY")
	if b.save(); b.saved.Agents[0].Headers[0] != (agent.Value{Name: "Authorization", Text: "Bearer ", Variable: "API_KEY"}) {
		t.Errorf("saved %+v", b.saved.Agents)
	}
}

func TestRemovingAnAgentAsksFirst(t *testing.T) {
	b := newBench(t, "[[agents]]\nname = 'Support'\naddress = 'wire:https://example.com'\n[[agents]]\nname = 'Coder'\naddress = 'local:agent --serve'")
	b.d.Open()
	b.See("Support")
	b.Fits("agents", "Add agent", "Close")
	b.Click("Remove")
	b.Fits("confirm", "Remove")
	b.Press(fyne.KeyReturn) // cancels
	b.Click("Remove", "Remove")
	b.Until("one agent", func() bool { return len(b.saved.Agents) == 1 })
	if text := b.Text(); b.saved.Agents[0].Name != "Coder" || strings.Contains(text, "Support") {
		t.Errorf("it shows: %s", text)
	}
}

func TestAMistakeInTheFileIsShownAndKept(t *testing.T) {
	const broken = "theme = 'dark'\nthmee = 1\n"
	b := newBench(t, broken)
	b.d.AddAgent()
	b.See(`line 2: there is no setting named "thmee"`)
	b.Fits("mistake", "Read it again")
	if b.Click("Budgets"); b.Button("Save") != nil || b.file() != broken {
		t.Errorf("it shows %s, and the file is %q", b.Text(), b.file())
	}
	b.must(folders.WriteFile(string(b.c.Settings.File), []byte("theme = 'dark'")))
	b.Click("Read it again")
	b.See("For one run")
}

func TestAddPasteTestAndRemoveServers(t *testing.T) {
	b := newBench(t, "")
	b.d.Open()
	b.Click("MCP servers", "Paste JSON")
	b.Type(`{"mcpServers": {"notes": {"command": "no-such-server", "env": {"KEY": "dummy-key"}}}`)
	b.Click("Save")
	b.See("not valid JSON")
	b.Press(fyne.KeyTab)
	b.Type("}")
	b.Fits("paste", "Save")
	if b.save(); b.secret(b.saved.Servers[0].Env[0]) != "dummy-key" || strings.Contains(b.file(), "dummy-key") {
		t.Fatalf("the file is:\n%s", b.file())
	}
	b.Click("Test")
	b.Until("the failure", func() bool { return strings.Count(b.Text(), "no-such-server") > 1 })
	b.Fits("servers", "Add server", "Paste JSON")

	b.Click("Add server")
	b.Type("notes")
	b.fill("npx", "serve a; b")
	b.Click("Save")
	b.See("No shell runs")
	b.fill("npx", `serve "my notes"`)
	b.Fits("server", "Save")
	b.Click("Save", "Replace")
	b.Until("the new server", func() bool { return slices.Equal(b.saved.Servers[0].Args, []string{"my notes"}) })
	b.Click("Remove", "Remove")
	b.See("No MCP servers yet")
}

func TestRemoveARule(t *testing.T) {
	b := newBench(t, "")
	b.must(b.c.Store().SaveRule(approvals.Rule{AgentName: "Coder", Tool: "fetch", Created: time.Now()}))
	b.must(b.c.Store().SaveRule(approvals.Rule{Allow: true, AgentName: "Coder", Tool: "shell", Exact: "x", Shown: "git\u200b status", Created: time.Now()}))
	b.d.Open()
	b.Click("Rules")
	b.See("git⟦U+200B⟧ status")
	b.Fits("rules", "Remove")
	b.Click("Remove")
	b.See("Removed")
	if rules, err := b.c.Store().Rules(); err != nil || len(rules) != 1 || rules[0].Tool != "shell" {
		t.Errorf("left %+v, %v", rules, err)
	}
}

func TestAddAndEditARule(t *testing.T) {
	b := newBench(t, "[[agents]]\nname = 'Remote'\naddress = 'socket:ws://127.0.0.1:1'\n")
	const prefix = "The first words, such as go test"
	b.d.Open()
	b.Click("Rules", "Add rule")
	b.fill(prefix, "go test | sh")
	b.Click("Save")
	b.See("one command")
	b.Fits("rule", "Save")
	b.fill(prefix, "go test")
	b.Click("Save")
	b.See("Everywhere go test … Every agent · used 0 times")

	b.Click("Edit", "Allow", "Deny", "Every agent", "Remote")
	b.fill(prefix, "git push")
	b.Click("Save")
	b.See("git push … Remote")
	if rules, err := b.c.Store().Rules(); err != nil || len(rules) != 1 || rules[0].Allow || rules[0].Agent != "Remote\nsocket:ws://127.0.0.1:1" {
		t.Errorf("the rules are %+v, %v", rules, err)
	}
}

func TestSearchViewAndExportDecisions(t *testing.T) {
	b := newBench(t, "")
	b.must(b.c.Store().Create("c", "Coder", ""))
	for i := range listPage + 6 {
		record := &approvals.Record{Key: strings.Repeat("k", i+1), Asked: time.Now(), Request: approvals.Request{Kind: approvals.Approval, Tool: "shell", Command: "make test"},
			Decision: &approvals.Decision{Approved: i%2 == 1, By: approvals.ByUser, At: time.Now()}}
		if i == 0 {
			record.Request.Command, record.Decision.Reason = "rm -r build", "too wide"
		}
		b.must(b.c.Store().Append("c", "Tidy up", agent.Message{ID: record.Key, Role: agent.Assistant, State: agent.Done, Parts: []agent.Part{{Kind: agent.Request, Request: record}}}))
	}
	b.d.Open()
	b.Click("Decisions")
	b.See("make test")
	b.Fits("decisions", "Export JSON…")
	b.Click("Show more")
	b.See("rm -r build")
	b.fill("Search", "WIDE")
	b.Until("one decision", func() bool { return !strings.Contains(b.Text(), "make test") })
	b.Click("View")
	b.See("Run this command?")
	b.Fits("decision", "Close")
	b.Press(fyne.KeyEscape)

	path := filepath.Join(t.TempDir(), "out.json")
	b.d.export("make", path)
	b.See("Exported 45")
	var exported []agent.Logged
	content, _ := os.ReadFile(path)
	if err := json.Unmarshal(content, &exported); err != nil || len(exported) != 45 || exported[0].Request.Command != "make test" {
		t.Errorf("exported %s, %v", content, err)
	}
}

func TestBudgetsAndAppearance(t *testing.T) {
	b := newBench(t, "")
	b.d.Open()
	b.Click("Budgets")
	for _, wrong := range []string{"1,50", "-1", "NaN", "Inf"} {
		b.fill("No limit", wrong)
		b.Click("Save")
		b.See(`"` + wrong + `" is not an amount`)
	}
	b.fill("No limit", "0.50")
	b.Click("Save")
	b.See("Saved")
	b.Fits("budgets", "Save")
	b.Click("Window", "As the system", "Dark", "100%", "120%")
	b.Fits("appearance")
	b.Until("the changes", func() bool {
		return b.saved.Theme == "dark" && b.saved.Zoom == 1.2 && b.saved.Budget == agent.Budget{Run: 0.5}
	})
}

func TestChooseAnEditor(t *testing.T) {
	b := newBench(t, "")
	b.d.Open()
	b.Click("Window")
	b.fill("The one that is installed", `sh -c "vim {file}"`)
	b.Click("Save")
	b.See("{file} must be an argument")
	b.fill("The one that is installed", "zed")
	b.Click("Save")
	b.Until("the change", func() bool { return b.saved.Editor == "zed" })
}
