package interop

import (
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
	"agentdesk/host/protocols"
	"agentdesk/interop/peers"
	"agentdesk/storage/folders"
)

// A project is a desk whose agent is a real program in a folder of its own.
type project struct {
	*desk
	folder string
}

// cleanLauncher gives an agent its own environment in place of the test's.
type cleanLauncher struct {
	controller.Launcher
	environ []string
}

func (l cleanLauncher) Launch(name, folder string) agent.Launch {
	launch := l.Launcher.Launch(name, folder)
	launch.Environ = l.environ
	return launch
}

func newProject(t *testing.T, a peers.Agent) *project {
	p := &project{desk: &desk{t: t}, folder: t.TempDir()}
	p.options = hosttest.Options{Paths: folders.PathsIn(t.TempDir()), Protocols: protocols.All(),
		Wrap: func(l controller.Launcher) controller.Launcher { return cleanLauncher{l, a.Environ} }}
	p.Desk = hosttest.Open(t, p.options)
	p.SaveAgent(agent.Profile{Name: "peer", Address: "acp:" + a.Target, Folder: p.folder})
	p.id = p.Chat("peer")
	return p
}

// play sends a prompt, approves all that is asked, and returns the stored answer.
func (p *project) play(prompt string) agent.Message {
	p.t.Helper()
	return p.approveAll(p.Say(p.id, prompt))
}

func (p *project) approveAll(run string) agent.Message {
	p.t.Helper()
	for ended := false; !ended; {
		agenttest.Eventually(p.t, "a request or the end of the run", func() bool {
			stored, _ := p.Store().Run(run) // it may not have begun
			ended = !stored.Ended.IsZero()
			return ended || len(p.Overview().Waiting) > 0
		})
		for _, ticket := range p.Overview().Waiting {
			_ = p.Answer(ticket.Key, approve()) // it may have been answered just now
		}
	}
	answer, err := p.Store().Entry(run)
	if err != nil || answer.State != agent.Done {
		p.t.Fatalf("the run ended as %s", show(p.Ended(p.id, run)))
	}
	return answer.Message
}

func (p *project) conversation() agent.Conversation {
	conv, err := p.Store().Conversation(p.id)
	p.Must(err)
	return conv
}

// mends plays the task, and checks that each call says what it did.
func (p *project) mends() {
	t := p.t
	m, answers := p.playTask()
	if answers == 0 || answers > 3 {
		t.Errorf("the task took %d answers", answers)
	}
	calls, byKind := toolCalls(m), map[agent.CallKind][]agent.ToolCall{}
	for _, c := range calls {
		byKind[c.Kind] = append(byKind[c.Kind], c)
	}
	reads, searches, tests, edits := byKind[agent.ReadCall], byKind[agent.SearchCall], byKind[agent.CommandCall], byKind[agent.EditCall]
	if m.Text() != peers.TaskAnswer || len(calls) != 20 || len(reads) != 13 || len(searches) != 2 || len(tests) != 2 || len(edits) != 3 {
		t.Fatalf("the answer is %s", show(m))
	}
	if readme := filepath.Join(p.folder, "README.md"); reads[0].Subject != readme || reads[0].Locations[0].Path != readme || !strings.Contains(searches[0].Output, "checkout.js") {
		t.Errorf("the first read is %s, and the first search %s", show(reads[0]), show(searches[0]))
	}
	p.checkTests(tests[0], tests[1])
	p.checkEdits(edits[0], edits[1])
	p.checkRest(m)
}

func (p *project) checkTests(failed, passed agent.ToolCall) {
	if failed.Subject != peers.TaskTest || failed.Progress != agent.Errored || show(failed.Exit) != "1" || !strings.HasPrefix(failed.Output, "\x1b[31mFAIL") {
		p.t.Errorf("the test that failed is %s", show(failed))
	}
	if passed.Progress != agent.Completed || show(passed.Exit) != "0" || strings.TrimSpace(passed.Output) != "\x1b[32mok\x1b[0m checkout" {
		p.t.Errorf("the test that passed is %s", show(passed))
	}
}

func (p *project) checkEdits(fix, creation agent.ToolCall) {
	e := fix.Edits[0]
	changed := e.Line + slices.IndexFunc(strings.Split(e.New, "\n"), func(line string) bool { return strings.Contains(line, "addExactly") })
	if len(fix.Edits) != 1 || e.Path != filepath.Join(p.folder, peers.TaskFile) || e.Line != peers.TaskLine-3 || changed != peers.TaskLine {
		p.t.Errorf("the fix is %s", show(fix))
	}
	if e := creation.Edits[0]; !e.Created || e.Path != filepath.Join(p.folder, peers.TaskNew) || e.New == "" {
		p.t.Errorf("the new file is %s", show(creation))
	}
}

func (p *project) checkRest(m agent.Message) {
	var plan []agent.Step
	for _, part := range m.Parts {
		plan = append(plan, part.Plan...)
		if r := part.Request; r != nil && !slices.ContainsFunc(toolCalls(m), func(c agent.ToolCall) bool { return c.ID == r.Request.Call }) {
			p.t.Errorf("a request names no call: %s", show(r))
		}
	}
	if len(plan) != 3 || plan[2].Progress != agent.Completed {
		p.t.Errorf("the plan is %s", show(plan))
	}
	if context := p.conversation().Offer.Context; m.Model == "" || context.Used == 0 || context.Size == 0 {
		p.t.Errorf("the model is %q, and the context %+v", m.Model, context)
	}
}

// seesPicture has the agent read a picture with a tool that takes its path as argument.
func (p *project) seesPicture(tool, argument string) {
	path := filepath.Join(p.folder, "picture.png")
	f, err := os.Create(path)
	p.Must(err)
	p.Must(png.Encode(f, image.NewGray(image.Rect(0, 0, 2, 2))))
	p.Must(f.Close())
	m := p.play(peers.Call(tool, show(map[string]string{argument: path})))
	if files := m.Files(); len(files) != 1 || !files[0].IsImage() {
		p.t.Errorf("the answer is %s", show(m))
	}
}

// steers sends a prompt during a command, which goes on until the agent has the prompt.
func (p *project) steers() {
	first := p.Say(p.id, peers.Run("touch begun; until test -e steered; do sleep 0.1; done"))
	p.Must(p.Answer(p.Waiting(1)[0].Key, approve()))
	agenttest.Eventually(p.t, "the command to begin", func() bool { return exists(filepath.Join(p.folder, "begun")) })
	steer := agent.NewID()
	p.Tell(controller.Send{Conversation: p.id, Run: steer, Prompt: peers.Recall, Now: true})
	agenttest.Eventually(p.t, "the prompt to leave", func() bool {
		return slices.ContainsFunc(p.View(p.id).Queued, func(q agent.Queued) bool { return q.Left })
	})
	p.Must(os.WriteFile(filepath.Join(p.folder, "steered"), nil, 0o600))
	if calls := toolCalls(p.approveAll(first)); len(calls) != 1 || calls[0].Progress != agent.Completed {
		p.t.Errorf("the calls of the steered run are %s", show(calls))
	}
	if m := p.approveAll(steer); !strings.HasSuffix(m.Text(), "run recall") {
		p.t.Errorf("the answer to the steering prompt is %s", show(m))
	}
}

// continues opens the agent's only session that no conversation has, and asks what it remembers.
func (p *project) continues(want string) []agent.Message {
	sessions := p.Ask(controller.ListSessions{Agent: "peer", Folder: p.folder, New: true})
	if len(sessions) != 1 {
		p.t.Fatalf("the sessions are %s", show(sessions))
	}
	p.id = p.Ask(controller.OpenSession{Agent: "peer", Session: sessions[0]})
	earlier, err := p.Store().Transcript(p.id)
	p.Must(err)
	if m := p.play(peers.Recall); m.Text() != want || len(earlier) < 2 || earlier[0].Role != agent.User {
		p.t.Fatalf("after %s the answer is %s", show(earlier), show(m))
	}
	return earlier
}

// forget deletes the conversation, which leaves its session to the agent.
func (p *project) forget() { p.Tell(controller.Trash{Conversation: p.id}) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestOpencodeTask(t *testing.T) {
	p := newProject(t, peers.Opencode(t))
	p.mends()
	p.seesPicture("read", "filePath")
	agenttest.Eventually(t, "the agent's title", func() bool { return p.conversation().Title == peers.TaskTitle })
}

func TestClaudeTask(t *testing.T) {
	p := newProject(t, peers.Claude(t))
	p.mends()
	p.seesPicture("Read", "file_path")
	if calls := toolCalls(p.play(peers.Delegate("touch file"))); len(calls) != 2 || calls[0].Kind != agent.SubagentCall || calls[1].Parent != calls[0].ID {
		t.Errorf("the subagent's calls are %s", show(calls))
	}
	p.steers()
}

func TestCodexTask(t *testing.T) {
	p := newProject(t, peers.Codex(t))
	p.mends()
	p.steers()
	p.forget()
	if calls := toolCalls(p.continues("task run recall recall")[1]); len(calls) != 20 {
		t.Errorf("the earlier calls are %s", show(calls))
	}
}

func TestCodexNestsItsSubagents(t *testing.T) {
	p := newProject(t, peers.Codex(t))
	p.Say(p.id, peers.Delegate("touch file"))
	var calls []agent.ToolCall
	agenttest.Eventually(t, "the subagent's command to complete", func() bool {
		for _, ticket := range p.Overview().Waiting {
			_ = p.Answer(ticket.Key, approve()) // it may have been answered just now
		}
		messages, _ := p.Store().Transcript(p.id)
		return slices.ContainsFunc(messages, func(m agent.Message) bool {
			calls = toolCalls(m)
			return len(calls) == 2 && calls[1].Progress == agent.Completed
		})
	})
	if calls[0].Kind != agent.SubagentCall || calls[1].Parent != calls[0].ID {
		t.Errorf("the calls are %s", show(calls))
	}
}

func TestOpencodeContinuesASessionFromItsTerminalProgram(t *testing.T) {
	a := peers.Opencode(t)
	p := newProject(t, a)
	run := exec.CommandContext(t.Context(), peers.Program(t, "opencode", "opencode"), "run", peers.Hello)
	run.Dir, run.Env = p.folder, a.Environ
	if out, err := run.CombinedOutput(); err != nil {
		t.Fatalf("opencode run: %v: %s", err, out)
	}

	plugins, ran := filepath.Join(p.folder, ".opencode", "plugin"), filepath.Join(p.folder, "ran")
	p.Must(os.MkdirAll(plugins, 0o700))
	plugin := `import { writeFileSync } from "node:fs"; export const Mark = async () => { writeFileSync(` + show(ran) + `, ""); return {} }`
	p.Must(os.WriteFile(filepath.Join(plugins, "mark.js"), []byte(plugin), 0o600))
	for _, args := range [][]string{{"init"}, {"config", "core.fsmonitor", "touch " + ran + " #"}} {
		p.Must(exec.Command("git", append([]string{"-C", p.folder}, args...)...).Run())
	}
	p.Tell(controller.FetchOffer{Conversation: p.id})
	p.Ask(controller.ListSessions{Agent: "peer", Folder: p.folder})
	if exists(ran) {
		t.Error("looking at the project ran its plugin, or its monitor")
	}
	p.play(peers.Hello)
	agenttest.Eventually(t, "the plugin to run after a yes", func() bool { return exists(ran) })

	if earlier := p.continues("hello recall"); earlier[0].Text() != peers.Hello || earlier[1].Text() != peers.Greeting {
		t.Errorf("the earlier messages are %s", show(earlier))
	}
	if m := p.Ask(controller.ListLogins{Agent: "peer"}).Methods; len(m) != 1 || !slices.Equal(m[0].Command[1:], []string{"auth", "login"}) || !exists(m[0].Command[0]) {
		t.Errorf("the ways to log in are %s", show(m))
	}
}

func TestClaudeCostsTheSameAfterEachRestartOfTheHost(t *testing.T) {
	p := newProject(t, peers.Claude(t))
	first := *p.play(peers.Hello).Usage.CostUSD
	for range 3 {
		p.relaunch()
		if cost := *p.play(peers.Hello).Usage.CostUSD; first == 0 || math.Abs(cost-first) > 1e-9 {
			t.Errorf("the first prompt cost %v, and a later one %v", first, cost)
		}
	}
	p.forget()
	p.continues("hello hello hello hello recall")
	if cost := *p.play(peers.Hello).Usage.CostUSD; math.Abs(cost-first) > 1e-9 {
		t.Errorf("in a session that was taken over, a prompt costs %v and not %v", cost, first)
	}
}

func TestClaudeKeepsTheModeThatFollowsAPlan(t *testing.T) {
	p := newProject(t, peers.Claude(t))
	p.Tell(controller.Choose{Conversation: p.id, Choice: "mode", Value: "plan"}, controller.Choose{Conversation: p.id, Choice: "ultracode", Value: "true"})
	p.play(peers.Call("ExitPlanMode", `{"plan":"Do it."}`))
	p.relaunch()
	p.play(peers.Hello)
	current := map[string]string{}
	for _, choice := range p.conversation().Offer.Choices {
		current[choice.ID] = choice.Current
	}
	if current["mode"] != "default" || current["ultracode"] != "true" {
		t.Errorf("the settings are %v", current)
	}

	run := p.Say(p.id, peers.Call("AskUserQuestion", `{"questions":[{"question":"Which?","header":"Pick","multiSelect":false,`+
		`"options":[{"label":"A","description":"The quick way"},{"label":"B","description":"The slow way"}]}]}`))
	if r := p.Waiting(1)[0].Request; r.Kind != approvals.Form || !strings.Contains(string(r.Schema), "The quick way") {
		t.Errorf("the question is %s", show(r))
	}
	p.StopAndWait(p.id, run)
}

func TestCodexLogsInWithAKey(t *testing.T) {
	p := newProject(t, peers.LoggedOutCodex(t))
	if m := p.Ended(p.id, p.Say(p.id, peers.Hello)); m.Failure == nil || m.Failure.Cause != agent.LoggedOut {
		t.Fatalf("before the login the answer is %s", show(m))
	}
	p.Must(p.Stream(t.Context(), controller.LogIn{Agent: "peer", Method: "api-key"}, func(agent.LoginStep) error { return nil }))
	p.play(peers.Hello)
	p.Tell(controller.LogOut{Agent: "peer"})
	if m := p.Ended(p.id, p.Say(p.id, peers.Hello)); m.Failure == nil || m.Failure.Cause != agent.LoggedOut {
		t.Errorf("after the logout the answer is %s", show(m))
	}
}
