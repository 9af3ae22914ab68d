package socket

import (
	"cmp"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a backend and a server whose runs the test writes by hand.
type rig struct {
	t       *testing.T
	server  *sockettest.Server
	config  agent.Config
	client  *agenttest.Client
	backend *backend
}

func newRig(t *testing.T, dialect sockettest.Dialect, adjust ...func(*agent.Config)) *rig {
	server := sockettest.Start(t, sockettest.Options{Dialect: dialect, Agent: func(r *sockettest.Run) { r.Wait(nil) }})
	g := &rig{t: t, server: server, config: agenttest.Config(t, server.URL)}
	for _, change := range adjust {
		change(&g.config)
	}
	g.launch()
	return g
}

func inBothDialects(t *testing.T, test func(*testing.T, *rig)) {
	t.Run("recipe", func(t *testing.T) { test(t, newRig(t, sockettest.Recipe)) })
	t.Run("guide", func(t *testing.T) { test(t, newRig(t, sockettest.Guide)) })
}

func quiet(c *agent.Config) { c.Log = slog.New(slog.DiscardHandler) }

// launch opens a backend that does not sit out the wait between attempts.
func (g *rig) launch() {
	g.client = agenttest.NewClient()
	opened, err := Protocol().Open(g.config, g.client)
	if err != nil {
		g.t.Fatal(err)
	}
	b := opened.(*backend)
	b.workers.Go(func() {
		for ticks := time.Tick(3 * time.Millisecond); b.ctx.Err() == nil; <-ticks {
			wire.Signal(b.hurry)
		}
	})
	g.backend = b
	g.t.Cleanup(func() { _ = b.Close() })
}

func (g *rig) relaunch() {
	_ = g.backend.Close()
	g.config.Handle = cmp.Or(g.client.Handle(), g.config.Handle)
	g.launch()
}

// start sends a prompt, and returns the two sides of its run.
func (g *rig) start(turn agent.Turn) (*agenttest.Run, *sockettest.Run) {
	before := len(g.server.Runs())
	turn.RunID, turn.Prompt = cmp.Or(turn.RunID, "r-1"), "hi"
	ours := agenttest.Start(g.t, g.backend, turn)
	agenttest.Eventually(g.t, "the run to start", func() bool { return len(g.server.Runs()) > before })
	return ours, g.server.Runs()[before]
}

func (g *rig) resume(after int64) *agenttest.Run {
	return agenttest.Start(g.t, g.backend, agent.Turn{RunID: "r-1", Prompt: "hi", Resume: true, After: after})
}

func (g *rig) leave(run *agenttest.Run) {
	run.Cancel(agent.ErrLeaving)
	_, _ = run.Wait(g.t)
	g.relaunch()
}

func (g *rig) awaitText(run *agenttest.Run, text string) {
	g.t.Helper()
	agenttest.Eventually(g.t, "the text "+text, func() bool { return run.Message().Text() == text })
}

// ends checks a run's text, and its failure: none where cause is empty.
func (g *rig) ends(run *agenttest.Run, text string, cause agent.Cause, words ...string) agent.Message {
	g.t.Helper()
	m, err := run.Wait(g.t)
	if m.Text() != text {
		g.t.Errorf("the text is %q, want %q", m.Text(), text)
	}
	wantCause(g.t, err, cause, words...)
	return m
}

func wantCause(t *testing.T, err error, cause agent.Cause, words ...string) {
	t.Helper()
	if cause == "" && err == nil {
		return
	}
	if failure, ok := errors.AsType[*agent.Failure](err); !ok || failure.Cause != cause {
		t.Fatalf("got %#v (%v), want cause %q", err, err, cause)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
}

// heard closes the backend, so that all it sent has arrived, and checks the types of it.
func (g *rig) heard(want string) []sockettest.Frame {
	g.t.Helper()
	_ = g.backend.Close()
	var types []string
	frames := g.server.Received()
	for _, f := range frames {
		types = append(types, f.Type)
	}
	if got := strings.Join(types, " "); got != want {
		g.t.Fatalf("the server heard %q, want %q", got, want)
	}
	return frames
}
