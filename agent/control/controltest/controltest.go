// Package controltest drives a real controller in tests.
package controltest

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/control"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// A Desk is a controller whose errors fail the test.
type Desk struct {
	*control.Controller
	// Quit closes the controller, which otherwise happens at the end of the test.
	Quit func()

	t testing.TB
}

// Open opens a controller, on a new store unless opts name one.
func Open(t testing.TB, opts control.Options) *Desk {
	t.Helper()
	if opts.Paths == (storage.Paths{}) {
		opts.Paths = storage.PathsIn(t.TempDir())
	}
	c, err := control.Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	d := &Desk{Controller: c, t: t}
	d.Quit = sync.OnceFunc(func() {
		if err := c.Close(); err != nil {
			t.Error("close:", err)
		}
	})
	t.Cleanup(d.Quit)
	return d
}

// Must fails the test on an error.
func (d *Desk) Must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// Chat creates and loads a conversation.
func (d *Desk) Chat(agentName string) string {
	d.t.Helper()
	id, err := d.Create(agentName)
	d.Must(err)
	d.Must(d.Load(id))
	return id
}

// Say sends a prompt, and returns its run's id.
func (d *Desk) Say(conversation, prompt string) string {
	d.t.Helper()
	run, err := d.Send(conversation, prompt)
	d.Must(err)
	return run
}

// Ended observes a run to its end, and returns the answer as observed.
func (d *Desk) Ended(conversation, run string) agent.Message {
	d.t.Helper()
	o, err := d.Observe(conversation, run)
	d.Must(err)
	defer o.Close()
	fold := agent.NewFold(agent.Message{})
	for limit := time.After(agenttest.Patience); ; {
		select {
		case <-o.Ready():
		case <-limit:
			d.t.Fatalf("the run did not end; it has %q", fold.Message().Text())
		}
		for _, e := range o.Take() {
			if d.Must(fold.Apply(e)); e.Kind == agent.End {
				return fold.Message()
			}
		}
	}
}

// Shows waits until a watched conversation's live answer has this text.
func (d *Desk) Shows(conversation, text string) {
	d.t.Helper()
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
	messages, err := d.Store().Transcript(conversation)
	d.Must(err)
	var got []string
	for _, m := range messages {
		state := ""
		if m.State != agent.Done {
			state = " (" + string(m.State) + ")"
		}
		got = append(got, fmt.Sprintf("%s%s: %s", m.Role, state, m.Text()))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		d.t.Errorf("stored:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
