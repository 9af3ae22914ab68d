// Package hosttest runs a real host and its faces in a test's own process.
package hosttest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/approvals"
	"agentdesk/host"
	"agentdesk/storage"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// Options set up a Desk.
type Options struct {
	Paths     folders.Paths // new folders if it is empty
	Protocols agent.Protocols
	// Terminal makes the face no window: it has no listing, and resumes only the runs that it follows.
	Terminal bool
	// Wrap, if set, stands between the host and the face's Launcher.
	Wrap func(controller.Launcher) controller.Launcher
	// Dial, if set, takes the place of the desk's own host.
	Dial func(context.Context) (io.ReadWriteCloser, error)
}

// A Desk is a face whose errors fail the test.
type Desk struct {
	*controller.Controller
	Settings settings.Editor
	Paths    folders.Paths
	// Quit closes the face and, for a desk from Open, its host. That otherwise happens at the end of the test.
	Quit func()

	t       testing.TB
	host    *host.Host
	mu      sync.Mutex
	watched []string
}

// Open opens a host, and a face on it.
func Open(t testing.TB, opts Options) *Desk {
	t.Helper()
	if opts.Paths == (folders.Paths{}) {
		opts.Paths = folders.PathsIn(t.TempDir())
	}
	if opts.Dial != nil {
		return connect(t, nil, opts)
	}
	h, err := host.Open(opts.Paths, opts.Protocols)
	if err != nil {
		t.Fatal(err)
	}
	d := connect(t, h, opts)
	d.Quit = sync.OnceFunc(func() {
		d.Close()
		if err := h.Close(); err != nil {
			t.Error("close:", err)
		}
	})
	t.Cleanup(d.Quit)
	return d
}

// Another opens one more window on the desk's host.
func (d *Desk) Another() *Desk {
	return connect(d.t, d.host, Options{Paths: d.Paths, Protocols: d.Settings.Protocols})
}

func connect(t testing.TB, h *host.Host, opts Options) *Desk {
	launcher := &settings.Launcher{File: settings.FileIn(opts.Paths), Protocols: opts.Protocols, Log: folders.NewLog(opts.Paths).Logger(nil)}
	face := controller.Options{Launcher: launcher, Window: !opts.Terminal, Dial: opts.Dial}
	if opts.Wrap != nil {
		face.Launcher = opts.Wrap(launcher)
	}
	if h != nil {
		face.Dial = func(context.Context) (io.ReadWriteCloser, error) {
			ours, theirs := net.Pipe()
			go h.Serve(theirs)
			return ours, nil
		}
	}
	c := controller.Open(face)
	t.Cleanup(c.Close)
	return &Desk{Controller: c, Settings: settings.Editor{Launcher: launcher, Controller: c}, Paths: opts.Paths, Quit: c.Close, t: t, host: h}
}

// Store gives the store of the desk's own host.
func (d *Desk) Store() *storage.Store { return d.host.Store() }

// Must fails the test on an error.
func (d *Desk) Must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// Try carries out a command.
func (d *Desk) Try(command controller.Command) error {
	ctx, cancel := context.WithTimeout(context.Background(), agenttest.Patience)
	defer cancel()
	return d.Do(ctx, command)
}

// Tell carries out commands that must work.
func (d *Desk) Tell(commands ...controller.Command) {
	d.t.Helper()
	for _, command := range commands {
		d.Must(d.Try(command))
	}
}

// Ask returns the result of a request that must work.
func (d *Desk) Ask[Out any](request link.Request[Out]) Out {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), agenttest.Patience)
	defer cancel()
	out, err := d.Get(ctx, request)
	d.Must(err)
	return out
}

// SaveAgent adds an agent to the settings.
func (d *Desk) SaveAgent(p agent.Profile) {
	d.t.Helper()
	d.Must(d.Settings.SaveAgent(d.t.Context(), "", p))
}

// Chat creates and opens a conversation.
func (d *Desk) Chat(agentName string) string {
	d.t.Helper()
	id := agent.NewID()
	d.Tell(controller.Create{Conversation: id, Agent: agentName})
	d.Open(id)
	return id
}

// Open loads a conversation, and watches it beside those that were opened before.
func (d *Desk) Open(conversation string) {
	d.t.Helper()
	d.watch(conversation)
	loaded := make(chan error)
	d.Load(conversation, func(err error) { loaded <- err })
	d.Must(<-loaded)
}

func (d *Desk) watch(conversation string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Contains(d.watched, conversation) {
		d.watched = append(d.watched, conversation)
		d.Watch(d.watched...)
	}
}

// Say sends a prompt, and returns its run's id.
func (d *Desk) Say(conversation, prompt string, files ...agent.File) string {
	d.t.Helper()
	run := agent.NewID()
	d.Tell(controller.Send{Conversation: conversation, Run: run, Prompt: prompt, Files: files})
	return run
}

// Retry asks the last prompt again, and returns the run's id.
func (d *Desk) Retry(conversation string) string {
	d.t.Helper()
	run := agent.NewID()
	d.Tell(controller.Retry{Conversation: conversation, Run: run})
	return run
}

// Regenerate makes a new version of an answer, and returns the run's id.
func (d *Desk) Regenerate(conversation, message string) string {
	d.t.Helper()
	run := agent.NewID()
	d.Tell(controller.Regenerate{Conversation: conversation, Run: run, Message: message})
	return run
}

// Edit sends a new version of a prompt, and returns the run's id.
func (d *Desk) Edit(conversation, message, prompt string) string {
	d.t.Helper()
	run := agent.NewID()
	d.Tell(controller.Edit{Conversation: conversation, Run: run, Message: message, Prompt: prompt})
	return run
}

// Stop ends a conversation's run.
func (d *Desk) Stop(conversation string) {
	d.t.Helper()
	d.Tell(controller.Stop{Conversation: conversation})
}

// StopAndWait ends a run, and returns once that is stored.
func (d *Desk) StopAndWait(conversation, run string) {
	d.t.Helper()
	d.Tell(controller.Stop{Conversation: conversation, Run: run})
	d.Ended(conversation, run)
}

// Answer settles a request.
func (d *Desk) Answer(key string, decision approvals.Decision) error {
	return d.Try(controller.Answer{Key: key, Decision: decision})
}

// AnswerAlways is Answer, and makes the rules that are proposed for the request, with this reach.
func (d *Desk) AnswerAlways(t approvals.Ticket, decision approvals.Decision, reach approvals.Reach) error {
	always := t.Advice.Proposal(decision.Approved)
	for i := range always {
		always[i].Reach = reach
	}
	return d.Try(controller.Answer{Key: t.Key, Decision: decision, Always: always})
}

// Ended follows a run to its end, and returns the answer as followed.
func (d *Desk) Ended(conversation, run string) agent.Message {
	d.t.Helper()
	f := d.Follow(controller.Follow{Conversation: conversation, Run: run})
	defer f.Close()
	fold := agent.NewFold(agent.Message{})
	for limit := time.After(agenttest.Patience); ; {
		select {
		case <-f.Ready():
		case <-limit:
			d.t.Fatalf("the run did not end; it has %q", fold.Message().Text())
		}
		progress, err := f.Take()
		d.Must(err)
		if progress.Fresh {
			fold = agent.NewFold(agent.Message{})
		}
		for _, e := range progress.Events {
			d.Must(fold.Apply(e))
			if e.Kind == agent.End {
				return fold.Message()
			}
		}
	}
}

// Shows watches a conversation until its live answer has this text.
func (d *Desk) Shows(conversation, text string) {
	d.t.Helper()
	d.watch(conversation)
	defer func() {
		if d.t.Failed() {
			view, _ := json.Marshal(d.View(conversation))
			d.t.Logf("the view is %s", view)
		}
	}()
	agenttest.Eventually(d.t, fmt.Sprintf("the answer %q", text), func() bool {
		live := d.View(conversation).Live
		return live != nil && live.Text() == text
	})
}

// Waiting returns the queue once exactly n requests are in it.
func (d *Desk) Waiting(n int) (tickets []approvals.Ticket) {
	d.t.Helper()
	agenttest.Eventually(d.t, fmt.Sprint(n, " waiting requests"), func() bool {
		tickets = d.Overview().Waiting
		return len(tickets) == n
	})
	return tickets
}

// Stored checks the stored transcript against lines such as "user: hi" and "assistant (stopped): la".
func (d *Desk) Stored(conversation string, want ...string) {
	d.t.Helper()
	var got []string
	d.Must(d.Stream(d.t.Context(), controller.ReadTranscript{Conversation: conversation}, func(m agent.Message) error {
		state := ""
		if m.State != agent.Done {
			state = " (" + string(m.State) + ")"
		}
		got = append(got, fmt.Sprintf("%s%s: %s", m.Role, state, m.Text()))
		return nil
	}))
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		d.t.Errorf("stored:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
