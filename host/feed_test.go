package host_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
)

func TestALongRunCrossesTheLinkAbridgedAndIsKeptWhole(t *testing.T) {
	const lines = 6000
	var want strings.Builder
	for i := range lines {
		fmt.Fprintf(&want, "%999d\n", i)
	}
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		p.Say(slices.Collect(strings.Lines(want.String()))...)
		p.Shell("ls")
		return nil
	})
	id := d.Chat("script")
	run := d.Say(id, "hi")
	ticket := d.Waiting(1)[0]

	late := d.Another()
	late.Open(id)
	late.Waiting(1)
	isAbridged := func(m *agent.Message) {
		t.Helper()
		if text := m.Text(); len(text) > 2*agent.AbridgedSize || !strings.HasSuffix(want.String(), text) || m.Omitted()+len(text) != want.Len() {
			t.Errorf("a window holds %d bytes, and knows of %d more", len(text), m.Omitted())
		}
	}
	isAbridged(late.View(id).Live)
	d.Tell(controller.ShowWhole{Conversation: id, Message: run})
	d.Shows(id, want.String())

	late.Must(late.Answer(ticket.Key, yes))
	if followed := late.Ended(id, run).Text(); followed != want.String() {
		t.Errorf("a follower got %d of %d bytes", len(followed), want.Len())
	}
	isAbridged(&late.View(id).Messages[1].Message)
	late.Tell(controller.ShowWhole{Conversation: id, Message: run})
	var exported strings.Builder
	_, err := late.Copy(t.Context(), &exported, controller.Export{Conversation: id, Format: "markdown"})
	if shown := late.View(id).Messages[1].Text(); err != nil || shown != want.String() || !strings.Contains(exported.String(), strings.TrimSpace(shown)) {
		t.Errorf("%d bytes are shown and %d exported, of %d: %v", len(shown), exported.Len(), want.Len(), err)
	}
}

func TestRestatedOutputIsStoredOnce(t *testing.T) {
	const updates = 200
	d := open(t, newPaths(t), nil)
	id := d.Chat("acp:" + acptest.Target(t, acptest.Options{}))
	run := agent.NewID()
	d.Tell(controller.Send{Conversation: id, Run: run, Prompt: fmt.Sprint("restate ", updates), Served: true}) // which keeps the journal
	output := d.Ended(id, run).Parts[0].Tool.Output
	journal := 0
	for batch, err := range d.Store().Events(run) {
		d.Must(err)
		for _, e := range batch {
			journal += e.Size()
		}
	}
	if len(output) != updates*len(acptest.Line(0)) || journal > 2*len(output) {
		t.Errorf("%d bytes of output took %d in the journal", len(output), journal)
	}
}

// A stuckKeyring never lets the agent "locked" start, until it is closed.
type stuckKeyring struct {
	controller.Launcher
	unstuck chan struct{}
}

func (k stuckKeyring) Launch(name, folder string) agent.Launch {
	if name == "script:locked" {
		<-k.unstuck
	}
	return k.Launcher.Launch(name, folder)
}

func TestAKeyringThatDoesNotAnswerDelaysNothingElse(t *testing.T) {
	unstuck := make(chan struct{})
	d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{agenttest.Scripted(echo)},
		Wrap: func(l controller.Launcher) controller.Launcher { return stuckKeyring{l, unstuck} }})
	locked, other := d.Chat("script:locked"), d.Chat("script")
	running := d.Say(other, "hold")
	d.Shows(other, "re: hold")
	waiting := d.Say(locked, "hi")
	agenttest.Eventually(t, "the wait to be named", func() bool { return d.Overview().Delay == "the system keyring" })
	d.StopAndWait(other, running)
	d.Tell(controller.SetDraft{Conversation: locked, Text: "more"})
	close(unstuck)
	d.Ended(locked, waiting)
	d.Stored(locked, "user: hi", "assistant: re: hi")
	agenttest.Eventually(t, "the wait to end", func() bool { return d.Overview().Delay == "" })
}

func TestARepeatedCommandDoesNothingMore(t *testing.T) {
	d := open(t, newPaths(t), echo)
	id := d.Chat("script")
	d.Tell(controller.SetDraft{Conversation: id, Text: "hi"})
	send := controller.Send{Conversation: id, Run: "r", Prompt: "hi", WasDraft: true}
	d.Tell(send, send)
	if draft := d.Ask(controller.GetDraft{Conversation: id}); draft != "" {
		t.Errorf("the prompt is also the draft %q", draft)
	}
	d.Ended(id, "r")
	d.Tell(controller.Create{Conversation: id, Agent: "script"}, send)
	d.Ended(id, d.Say(id, "next"))
	d.Stored(id, "user: hi", "assistant: re: hi", "user: next", "assistant: re: next")
}

// BenchmarkToken times one token from a backend into a face's view. The link is a real socket.
func BenchmarkToken(b *testing.B) {
	next := make(chan struct{})
	d := newMachine(b, func(p agenttest.Play) error {
		for p.Say("go"); p.Wait(next) == nil; {
			p.Say("x")
		}
		return nil
	}).window()
	id := d.Chat("script")
	d.Say(id, "hi")
	d.Shows(id, "go")
	for length := len("go"); b.Loop(); {
		b.StopTimer()
		time.Sleep(3 * time.Millisecond) // the pace of a very fast model
		b.StartTimer()
		next <- struct{}{}
		for length++; len(d.View(id).Live.Parts[0].Text) < length; {
			<-d.Changed()
		}
	}
}

// BenchmarkReattach times a launch until a live run's request and the end of its output are in the view.
func BenchmarkReattach(b *testing.B) {
	for _, size := range []int{1 << 10, 1 << 20, 50 << 20} {
		b.Run(humanize.IBytes(uint64(size)), func(b *testing.B) {
			m := newMachine(b, func(p agenttest.Play) error {
				for range size >> 10 {
					p.Say(strings.Repeat("word ", 204) + "end\n")
				}
				p.Shell("ls")
				return nil
			})
			first := m.window()
			id := first.Chat("script")
			first.Say(id, "hi")
			first.Waiting(1)
			for b.Loop() {
				d := m.window()
				d.Open(id)
				for len(d.View(id).Live.Parts) < 2 || len(d.Overview().Waiting) == 0 {
					<-d.Changed()
				}
				d.Quit()
			}
		})
	}
}

// BenchmarkBurst times an answer of 20,000 small pieces, from a program into a window's view.
func BenchmarkBurst(b *testing.B) {
	m := newMachine(b, nil)
	m.protocols = agent.Protocols{acp.Protocol()}
	d := m.window()
	id := d.Chat("acp:" + acptest.Target(b, acptest.Options{}))
	for b.Loop() {
		run := d.Say(id, "raw flood 20000")
		for !slices.ContainsFunc(d.View(id).Messages, func(e *agent.Entry) bool { return e.ID == run }) {
			<-d.Changed()
		}
	}
}
