// Package pumptest makes a test's own goroutine the UI thread.
package pumptest

import (
	"testing"
	"time"

	"agentdesk/agent/controller"
	"agentdesk/gui/pump"
)

const patience = 30 * time.Second

// A Thread runs a pump's updates only while the test waits.
type Thread struct {
	*pump.Pump
	t       testing.TB
	updates chan func()
}

// New returns a thread whose pump closes at the end of the test.
func New(t testing.TB) *Thread {
	th := &Thread{t: t, updates: make(chan func(), 1)} // a pump has one in flight
	th.Pump = pump.New(func(update func()) { th.updates <- update })
	t.Cleanup(th.Close)
	return th
}

// Until runs updates until a condition holds.
func (th *Thread) Until(what string, holds func() bool) {
	th.t.Helper()
	for limit := time.After(patience); !holds(); {
		select {
		case update := <-th.updates:
			update()
		case <-time.After(5 * time.Millisecond):
		case <-limit:
			th.t.Fatal("gave up waiting for", what)
		}
	}
}

// Settle runs updates until the ordered work so far is done, and the host has replied to what was asked
// about these conversations. It does that again for what the results order in turn.
func (th *Thread) Settle(c *controller.Controller, conversations ...string) {
	th.t.Helper()
	for range 3 {
		left := 1 + len(conversations)
		th.Do(func() error { return nil }, func(error) { left-- })
		for _, id := range conversations {
			th.Ask(c, controller.GetDraft{Conversation: id}, func(string, error) { left-- })
		}
		th.Until("the work so far", func() bool { return left == 0 })
	}
}
