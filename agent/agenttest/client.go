// Package agenttest stands in for the controller in tests of backends and tools.
package agenttest

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// Patience is how long a test waits for something that should happen at once.
const Patience = 60 * time.Second

// A Client is an agent.Client on a real queue, which notes what the backend tells it.
type Client struct {
	Queue *approvals.Queue

	mu       sync.Mutex
	handle   string
	statuses []string
	offer    agent.Offer
	emitted  []agent.Event
	chosen   map[string]string
}

// NewClient returns a client with an empty queue.
func NewClient() *Client {
	return &Client{Queue: approvals.NewQueue(func() {}), chosen: map[string]string{}}
}

// Config returns the least configuration for a target, logging to the test.
func Config(t testing.TB, target string) agent.Config {
	return agent.Config{Target: target, Conversation: "conversation-1", Folder: t.TempDir(), Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

// Ask implements agent.Client.
func (c *Client) Ask(ctx context.Context, r approvals.Request) <-chan approvals.Decision {
	return c.Queue.Post(ctx, approvals.Ticket{Request: r})
}

// Ruled implements agent.Client. There are no rules.
func (c *Client) Ruled(approvals.Request) (approvals.Decision, bool) {
	return approvals.Decision{}, false
}

// Emit implements agent.Client.
func (c *Client) Emit(e agent.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emitted = append(c.emitted, e)
}

// Emitted returns every event that came between turns.
func (c *Client) Emitted() []agent.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.emitted)
}

// Remember implements agent.Client.
func (c *Client) Remember(handle string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handle = handle
}

// Status implements agent.Client.
func (c *Client) Status(note string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.statuses = append(c.statuses, note)
}

// Offer implements agent.Client.
func (c *Client) Offer(o agent.Offer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offer = o
}

// Choose implements agent.Client.
func (c *Client) Choose(choice, value string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.chosen[choice] = value
}

// Chosen returns the values that the backend has asked to keep.
func (c *Client) Chosen() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.chosen)
}

// Handle returns what was last remembered.
func (c *Client) Handle() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.handle
}

// Statuses returns every status so far.
func (c *Client) Statuses() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.statuses)
}

// Offered returns the last offer.
func (c *Client) Offered() agent.Offer {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.offer
}

// Waiting returns the queue once exactly n requests are in it.
func (c *Client) Waiting(t testing.TB, n int) (tickets []approvals.Ticket) {
	t.Helper()
	Eventually(t, "the requests to arrive or leave", func() bool {
		tickets = c.Queue.Waiting()
		return len(tickets) == n
	})
	return tickets
}

// Long marks a test that takes seconds, which `make check` and `go test -short` leave out.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long test")
	}
}

// Rounds is how many rounds a seeded random test plays: all of them under `make stress`, and otherwise the first quarter.
func Rounds(all int) int {
	if os.Getenv("AGENTDESK_ALL_ROUNDS") != "" {
		return all
	}
	return all / 4
}

// Eventually waits until done reports true, and fails the test after Patience.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(Pause(start)) {
		if time.Since(start) > Patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Pause is how long to rest in a wait that began at start. It grows, so that a long wait leaves the
// processor to what is waited for.
func Pause(start time.Time) time.Duration {
	return min(2*time.Millisecond+time.Since(start)/4, 50*time.Millisecond)
}
