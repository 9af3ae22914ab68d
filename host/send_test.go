package host_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
	"go.uber.org/goleak"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/backends/stream"
	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

func TestMain(m *testing.M) {
	acptest.Main()
	keyring.MockInit()
	// Programs work in the current folder, and each turn would record this whole repository.
	folder, err := os.MkdirTemp("", "project")
	if err = errors.Join(err, os.Chdir(folder)); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		_ = os.RemoveAll(folder)
		os.Exit(status)
	}))
}

func open(t testing.TB, paths folders.Paths, play func(agenttest.Play) error) *hosttest.Desk {
	t.Helper()
	return hosttest.Open(t, hosttest.Options{Paths: paths,
		Protocols: agent.Protocols{agenttest.Scripted(play), stream.Protocol(), socket.Protocol(), acp.Protocol()}})
}

func newPaths(t testing.TB) folders.Paths { return folders.PathsIn(t.TempDir()) }

func echo(p agenttest.Play) error {
	p.Say("re: ", p.Prompt)
	if p.Prompt == "hold" {
		return p.Wait(nil)
	}
	return nil
}

func TestTheLastSendWinsAndLeavesNoEmptyAnswer(t *testing.T) {
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		if r.Prompt != "silent" {
			r.Token("re: " + r.Prompt)
		}
		if r.Prompt != "last" {
			r.Wait(nil)
		}
	}})
	d := open(t, newPaths(t), nil)
	id := d.Chat(server.Address())
	d.Say(id, "first")
	d.Shows(id, "re: first")
	d.Say(id, "silent")
	agenttest.Eventually(t, "the second request", func() bool { return len(server.Requests()) == 2 })
	d.Ended(id, d.Say(id, "last"))
	d.Stored(id, "user: first", "assistant (stopped): re: first", "user (stopped): silent", "user: last", "assistant: re: last")
	agenttest.Eventually(t, "both connections to close", func() bool { return server.Requests()[0].Aborted && server.Requests()[1].Aborted })
}

func TestTheHandleOutlivesALaunchButNotAReset(t *testing.T) {
	server, paths := streamtest.Start(t, streamtest.Options{}), newPaths(t)
	d := open(t, paths, nil)
	id := d.Chat(server.Address())
	d.Ended(id, d.Say(id, "one"))
	d.Quit()
	d = open(t, paths, nil)
	d.Ended(id, d.Say(id, "two"))
	fresh := agent.NewID()
	d.Tell(controller.Reset{Conversation: id, Fresh: fresh})
	d.Ended(fresh, d.Say(fresh, "three"))
	d.Stored(fresh, "user: three", "assistant: You said: three")
	d.Stored(id)
	if r := server.Requests(); r[0].ContextID != "" || r[1].ContextID != "ctx-1" || r[2].ContextID != "" {
		t.Errorf("context ids: %q, %q, %q", r[0].ContextID, r[1].ContextID, r[2].ContextID)
	}
}

func TestASendDuringARunWaitsItsTurn(t *testing.T) {
	gate := make(chan struct{})
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		p.Say("re: ", p.Prompt)
		return p.Wait(gate)
	})
	id := d.Chat("script")
	d.Say(id, "a")
	d.Shows(id, "re: a")
	removed, last := d.Say(id, "b"), d.Say(id, "c")
	if queued := d.View(id).Queued; len(queued) != 2 || queued[0].Prompt != "b" {
		t.Fatalf("queued: %v", queued)
	}
	d.Tell(controller.Unqueue{Conversation: id, Run: removed})
	close(gate)
	d.Ended(id, last)
	d.Stored(id, "user: a", "assistant: re: a", "user: c", "assistant: re: c")
	if v := d.View(id); len(v.Messages) != 4 || v.Live != nil || v.Messages[3].Parent != v.Messages[2].ID {
		t.Errorf("the view has %d messages and live %v", len(v.Messages), v.Live)
	}
}

func TestStopHoldsBackWhatWasQueued(t *testing.T) {
	d := open(t, newPaths(t), echo)
	id := d.Chat("script")
	first, second := d.Say(id, "hold"), d.Say(id, "then")
	d.Shows(id, "re: hold")
	d.Stop(id)
	d.Ended(id, first)
	d.Open(id)
	if v := d.View(id); len(v.Queued) != 1 || v.Live != nil {
		t.Fatalf("after Stop: queued %v, live %v", v.Queued, v.Live)
	}
	d.Tell(controller.SendQueued{Conversation: id, Run: second})
	d.Ended(id, second)
	d.Stored(id, "user: hold", "assistant (stopped): re: hold", "user: then", "assistant: re: then")
}

func TestAStopThatFailsSaysSo(t *testing.T) {
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		_ = echo(p) // until it is stopped
		return agent.Failf(agent.Unstopped, "It may be going on.")
	})
	id := d.Chat("script")
	run := d.Say(id, "hold")
	d.Shows(id, "re: hold")
	d.Stop(id)
	if m := d.Ended(id, run); m.State != agent.Stopped || m.Failure == nil || m.Failure.Text != "It may be going on." {
		t.Errorf("it ended %s, with %v", m.State, m.Failure)
	}
}

func TestRetryKeepsThePromptAndThePartialAnswer(t *testing.T) {
	attempts := 0
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		switch attempts++; attempts {
		case 1:
			return agent.Failf(agent.Transport, "no route")
		case 2:
			p.Say("half")
			return agent.Failf(agent.Cut, "gone")
		}
		return echo(p)
	})
	id := d.Chat("script")
	if m := d.Ended(id, d.Say(id, "hi")); m.Failure == nil || m.Failure.Text != "no route" {
		t.Fatalf("failure: %v", m.Failure)
	}
	d.Stored(id, "user (failed): hi")
	for range 2 {
		run := d.Retry(id)
		d.Ended(id, run)
	}
	d.Stored(id, "user: hi", "assistant (interrupted): half", "assistant: re: hi")
}

func TestDeleteStopsTheRunAndNoOther(t *testing.T) {
	d := open(t, newPaths(t), echo)
	doomed, other := d.Chat("script"), d.Chat("script")
	d.Say(doomed, "hold")
	d.Say(other, "hold")
	d.Shows(doomed, "re: hold")
	d.Tell(controller.Trash{Conversation: doomed})
	d.Shows(other, "re: hold")
	agenttest.Eventually(t, "one running conversation", func() bool {
		list := d.Overview().Conversations
		return len(list) == 1 && list[0].ID == other && list[0].State == agent.Running
	})
}

func TestOlderMessagesLoadByPage(t *testing.T) {
	d := open(t, newPaths(t), echo)
	id := agent.NewID()
	d.Tell(controller.Create{Conversation: id, Agent: "script"})
	var messages []agent.Message
	for i := range 130 {
		messages = append(messages, agent.Message{ID: fmt.Sprint(i)})
	}
	d.Must(d.Store().Append(id, "long", messages...))
	for _, step := range []struct {
		load  func(context.Context, string) error
		first string
	}{{func(context.Context, string) error { d.Open(id); return nil }, "90"}, {d.LoadOlder, "50"}, {d.LoadAll, "0"}} {
		d.Must(step.load(t.Context(), id))
		if v := d.View(id); v.Messages[0].ID != step.first || v.Messages[len(v.Messages)-1].ID != "129" || v.Older != (step.first != "0") {
			t.Errorf("from %s, older %v; want from %s", v.Messages[0].ID, v.Older, step.first)
		}
	}
}

// breakWrites makes the store refuse new rows in some tables, as a full disk would, until mend is called.
func breakWrites(t *testing.T, paths folders.Paths, tables ...string) (mend func()) {
	exec := func(statement string) {
		db, err := sql.Open("sqlite", filepath.Join(paths.Data, "agentdesk.db")+"?_pragma=busy_timeout(10000)")
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range tables {
			_, failed := db.Exec(fmt.Sprintf(statement, table))
			err = errors.Join(err, failed)
		}
		if err = errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
	}
	exec(`CREATE TRIGGER full_%[1]s BEFORE INSERT ON %[1]s BEGIN SELECT raise(FAIL, 'disk is full'); END`)
	return func() { exec(`DROP TRIGGER full_%s`) }
}

func TestAFailedWriteIsShownApprovesNothingAndLosesNothing(t *testing.T) {
	paths := newPaths(t)
	d := open(t, paths, func(p agenttest.Play) error {
		p.Say(fmt.Sprint("approved: ", p.Shell("ls").Approved))
		return nil
	})
	id := d.Chat("script")
	run := d.Say(id, "hi")
	ticket := d.Waiting(1)[0]
	mend := breakWrites(t, paths, "journal", "messages")
	d.Must(d.Answer(ticket.Key, yes))
	d.Shows(id, "approved: false")
	if trouble := d.Overview().Trouble; trouble == nil || !strings.Contains(trouble.Error(), "disk is full") {
		t.Errorf("trouble: %v", trouble)
	}
	mend()
	d.Ended(id, run)
	d.Stored(id, "user: hi", "assistant: approved: false")
	if log, trouble := logged(d, ""), d.Overview().Trouble; log != `["Refused"]` || trouble != nil {
		t.Errorf("the record is %s, and the trouble %v", log, trouble)
	}
}

func TestASecretReachesNoFile(t *testing.T) {
	const canary = "canary-7f3a+b/c="
	t.Setenv("OTHER_AGENTS_KEY", canary)
	root := t.TempDir()
	d := open(t, folders.PathsIn(root), func(p agenttest.Play) error {
		secret := p.Config.Access.Query.Get("token") + strings.TrimPrefix(p.Config.Access.Header.Get("Authorization"), "Bearer ")
		if secret != canary || strings.Contains(p.Config.Target+strings.Join(p.Config.Environ, " "), canary) {
			t.Errorf("the backend got the secret %q and the target %q, or another's variable", secret, p.Config.Target)
		}
		p.Config.Log.Warn("echo", "reply", []byte(secret), "error", errors.New(secret))
		p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "1", Subject: "env", Output: "KEY=" + secret}})
		p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "1"}, Text: "AGAIN=" + secret})
		return agent.Failf(agent.Own, "bad token %s", secret)
	})
	d.SaveAgent(agent.Profile{Name: "other", Address: "script", Env: []agent.Value{{Name: "K", Variable: "OTHER_AGENTS_KEY"}}})
	d.SaveAgent(agent.Profile{Name: "in address", Address: "script:wss://h/?a=1&token=" + canary})
	d.SaveAgent(agent.Profile{Name: "as text", Address: "script", Headers: []agent.Value{{Name: "Authorization", Text: "Bearer " + canary}}})
	d.Must(d.Settings.SaveServers([]agent.Server{{Name: "pasted", Command: "x", Env: []agent.Value{{Name: "DB", Text: "mysql://me:canary@db"}},
		Args: []string{"postgresql://me:canary@db/shop", "https://h/mcp?token=canary", "--api-key", canary, "-e", "GH_TOKEN=canary", "Authorization: Bearer canary"}}}))
	unsaved, err := d.Settings.Identify("script:wss://h/?token=" + canary)
	d.Must(err)
	for _, name := range []string{"in address", "as text", unsaved} {
		id := d.Chat(name)
		if m := d.Ended(id, d.Say(id, "hi")); m.Failure.Text != "bad token [secret]" {
			t.Errorf("%s: %s", name, m.Failure.Text)
		}
	}
	d.Must(filepath.WalkDir(root, func(path string, _ os.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), "canary") {
			t.Errorf("%s has the secret", path)
		}
		return err
	}))
}

func TestBudgets(t *testing.T) {
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		p.Say("working")
		if p.Config.Profile.Name == "free" {
			return nil
		}
		p.Emit(agent.Event{Kind: agent.Spent, Usage: &agent.Usage{OutputTokens: new(int64(len(p.Prompt) * 100_000))}})
		return p.Wait(nil)
	})
	d.SaveAgent(agent.Profile{Name: "paid", Address: "script", OutputPrice: 1})
	d.SaveAgent(agent.Profile{Name: "free", Address: "script"})
	d.Must(d.Settings.File.Update(func(s *settings.Settings) error {
		s.Budget = agent.Budget{Run: 0.5, Day: 0.75}
		return nil
	}))
	id := d.Chat("paid")
	for _, c := range []struct{ prompt, text, want string }{
		{"123456", "working", "This run's budget of $0.50 is used up: about $0.60 spent."},
		{"12", "working", "Today's budget of $0.75 is used up: about $0.80 spent."},
		{"1", "", "Today's budget of $0.75 is used up: about $0.80 spent."},
	} {
		if m := d.Ended(id, d.Say(id, c.prompt)); m.State != agent.OverBudget || m.Text() != c.text || !strings.HasPrefix(m.Failure.Text, c.want) {
			t.Errorf("%s: %s with %q, %v", c.prompt, m.State, m.Text(), m.Failure)
		}
	}
	if today := d.Overview().Today.String(); today != "about $0.80 · 800,000 tokens" {
		t.Errorf("with a run that was refused, today is %q", today)
	}
	free := d.Chat("free")
	if m := d.Ended(free, d.Say(free, "hi")); m.State != agent.Done || d.View(free).Spent.CostUSD != nil {
		t.Errorf("an agent that costs nothing ended %s, at %v", m.State, d.View(free).Spent)
	}
	if today := d.Overview().Today.String(); today != "about $0.80+ · 800,000+ tokens" {
		t.Errorf("with an answer that reported nothing, today is %q", today)
	}
}

func TestFollowingATurnThatIsHeldBackEnds(t *testing.T) {
	d := open(t, newPaths(t), echo)
	id := d.Chat("script")
	d.Say(id, "hold")
	f := d.Follow(controller.Follow{Conversation: id, Run: d.Say(id, "then")})
	defer f.Close()
	d.Shows(id, "re: hold")
	agenttest.Eventually(t, "the end", func() bool {
		d.Stop(id)
		progress, err := f.Take()
		d.Must(err)
		return slices.ContainsFunc(progress.Events, func(e agent.Event) bool { return e.Kind == agent.End })
	})
}

func TestTheLastOfTwoQuickSendsWins(t *testing.T) {
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		if r.Prompt == "first" {
			r.Wait(nil)
		}
		r.Token("re: " + r.Prompt)
	}})
	d := open(t, newPaths(t), nil)
	for range 20 {
		id := d.Chat(server.Address())
		d.Start(controller.Send{Conversation: id, Run: agent.NewID(), Prompt: "first"}, func(link.Nothing, error) {})
		d.Ended(id, d.Say(id, "last"))
		d.Stored(id, "user (stopped): first", "user: last", "assistant: re: last")
	}
}
