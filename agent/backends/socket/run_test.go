package socket

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket/sockettest"
)

func TestRunsShareOneConnection(t *testing.T) {
	inBothDialects(t, func(t *testing.T, g *rig) {
		for _, id := range []string{"r-1", "r-2"} {
			run, served := g.start(agent.Turn{RunID: id, Policy: agent.Keep})
			served.Text("one ", "two")
			served.Done("!")
			g.ends(run, "one two!", "")
		}
		if f := g.heard("run run")[1]; f.Connection != 1 || f.ChatID != "conversation-1" || f.Prompt != "hi" || f.Policy != "keep" {
			t.Errorf("sent %+v", f)
		}
	})
}

func TestDuplicatesAreDroppedByOffsetNotByText(t *testing.T) {
	for _, relaunch := range []bool{false, true} {
		g := newRig(t, sockettest.Recipe)
		run, served := g.start(agent.Turn{})
		served.Text("la ", "la ", "di ")
		g.awaitText(run, "la la di ")
		want := "la la di da"
		if relaunch {
			g.leave(run)
			run, want = g.resume(run.Offset()), "da"
		} else {
			g.server.Drop()
		}
		g.server.Await(t, "resume", 1)
		served.Lose(1)
		served.Text("da")
		served.Repeat(2, 3, 4, 2, 3, 4)
		served.Done("")
		g.ends(run, want, "")
		if after := g.heard("run resume")[1].After; after != 3 {
			t.Errorf("resumed after %d", after)
		}
	}
}

func TestAGapIsAskedAboutOnce(t *testing.T) {
	g := newRig(t, sockettest.Guide)
	g.backend.limits.gap = 50 * time.Millisecond
	run, served := g.start(agent.Turn{})
	served.Text("a")
	// The server has no second event, so the gap is never filled.
	g.server.Send(`{"type":"token","runId":"r-1","offset":3,"text":"c"}`, `{"type":"done","runId":"r-1","offset":4}`)
	g.ends(run, "a", agent.Cut, "missing")
	if after := g.heard("run resume cancel")[1].After; after != 1 {
		t.Errorf("asked for what follows %d", after)
	}
}

func TestStartIsRepeatedUntilTheFirstEvent(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	run, served := g.start(agent.Turn{})
	g.server.Drop()
	g.server.Await(t, "run", 2)
	served.Done("once")
	g.ends(run, "once", "")
	g.heard("run run")
	if got := g.client.Statuses(); !slices.Equal(got, []string{"Connecting…", "", "Reconnecting…", ""}) {
		t.Errorf("showed %q", got)
	}
}

func TestAStartThatMayBeForgottenIsNotRepeated(t *testing.T) {
	for name, before := range map[string]func(*rig, *sockettest.Run){
		"after a call": func(g *rig, served *sockettest.Run) {
			served.Call("approve_tool", summary("pay"))
			g.client.Waiting(g.t, 1)
		},
		"after a sleep": func(g *rig, _ *sockettest.Run) {
			g.backend.mu.Lock()
			defer g.backend.mu.Unlock()
			r := g.backend.operations[0].(*run)
			r.firstSent = r.firstSent.Add(-time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, sockettest.Guide)
			ours, served := g.start(agent.Turn{})
			before(g, served)
			g.server.Restart()
			g.ends(ours, "", agent.Cut, "could not continue")
			g.heard("run resume")
		})
	}
}

func TestAFullEventBringsOnlyWhatItsKindHolds(t *testing.T) {
	const file = `{"type":"file","origin":"o","opaque":1,"file":{"name":"a","blob":"ours","size":9},"request":{"decision":{"approved":true}}}`
	for _, event := range []string{file, `{"type":"restate","parts":[` + file + `,{"type":"request","request":{}},{"type":"card"}]}`} {
		g := newRig(t, sockettest.Guide)
		run, _ := g.start(agent.Turn{})
		g.server.Send(`{"type":"token","runId":"r-1","offset":1,"event":`+event+`}`, `{"type":"done","runId":"r-1","offset":2}`)
		parts := g.ends(run, "", "").Parts
		if len(parts) != 1 || parts[0].File.Name != "a" || parts[0].File.Blob+parts[0].Origin != "" || parts[0].Opaque != nil || parts[0].Request != nil {
			t.Errorf("%s gives %+v", event, parts)
		}
	}
}

func TestOddFramesLoseNothing(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	run, _ := g.start(agent.Turn{})
	g.server.Send(
		`{"type":"text","runId":"r-1","offset":41,"text":"a"}`,
		`not JSON`, `[]`, `null`, `{"type":"novel"}`, `{"type":"call","method":"approve"}`, `{"type":"withdraw","id":"nobody"}`,
		`{"type":"text","runId":"other","offset":42,"text":"x"}`,
		`{"type":"novel","runId":"r-1","offset":42}`,
		`{"type":"text","runId":"r-1","offset":43,"text":7}`,
		`{"type":"text","runId":"r-1","offset":"44","text":"x"}`,
		`{"type":"text","runId":"r-1","offset":44,"text":"b","message":"extra"}`,
		`{"type":"error","runId":"r-1","offset":45,"error":{"message":"boom"}}`)
	g.ends(run, "ab", agent.Own, "boom")
	g.heard("run")
}

func TestALabelLastsUntilTheNextTextAlsoAcrossARelaunch(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	run, served := g.start(agent.Turn{})
	served.Text("a")
	served.Tool("Searching")
	agenttest.Eventually(t, "the label", func() bool { return len(run.Message().Parts) == 2 })
	before := *run.Message().Parts[1].Tool
	g.leave(run)
	served.Done("b")
	after := *g.ends(g.resume(run.Offset()), "b", "").Parts[0].Tool
	if before.Name != "Searching" || before.Progress != agent.Working || after.ID != before.ID || after.Progress != agent.Completed {
		t.Errorf("went from %+v to %+v", before, after)
	}
}

func TestAForgottenRunIsToldFromAFailedOne(t *testing.T) {
	for _, pieces := range [][]string{{"ab"}, {"a", "b"}} {
		for cause, mishap := range map[agent.Cause]func(*rig, *sockettest.Run){
			agent.Cut: func(g *rig, _ *sockettest.Run) { g.server.Restart() },
			agent.Own: func(_ *rig, r *sockettest.Run) { r.Fail("boom") },
		} {
			g := newRig(t, sockettest.Recipe)
			g.backend.limits.probe = time.Hour
			run, served := g.start(agent.Turn{})
			served.Text(pieces...)
			g.awaitText(run, "ab")
			g.server.SetOffline(true)
			mishap(g, served)
			g.server.SetOffline(false)
			g.ends(run, "ab", cause)
			g.heard("run resume resume")
		}
	}
}

func TestFollowingARunByID(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	g.ends(g.resume(0), "", agent.Cut, "Unknown run")
	first, served := g.start(agent.Turn{})
	served.Text("from the ")
	g.leave(first)

	g.server.SetOffline(true)
	run := g.resume(0)
	agenttest.Eventually(t, "the status", func() bool { return slices.Contains(g.client.Statuses(), "Reconnecting…") })
	served.Done("start")
	g.server.SetOffline(false)
	g.ends(run, "from the start", "")
	g.heard("resume run resume")
}

func TestResumingAfterTheFinalEventEndsAtOnce(t *testing.T) {
	g := newRig(t, sockettest.Guide)
	run, served := g.start(agent.Turn{})
	served.Done("all")
	g.ends(run, "all", "")
	g.relaunch()
	g.ends(g.resume(run.Offset()), "", "")
}

func TestStopCancelsNow(t *testing.T) {
	inBothDialects(t, func(t *testing.T, g *rig) {
		run, served := g.start(agent.Turn{})
		run.Cancel(nil)
		if _, err := run.Wait(t); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		g.relaunch()
		g.heard("run cancel")
		if !served.Cancelled() || strings.Contains(g.config.Handle, "r-1") {
			t.Errorf("not cancelled, or still owed in %s", g.config.Handle)
		}
	})
}

func TestAStopWhileOfflineIsOwed(t *testing.T) {
	for name, later := range map[string]func(*rig){
		"the next connection": func(g *rig) { g.server.SetOffline(false); g.server.Await(t, "cancel", 1) },
		"the next launch":     func(g *rig) { g.relaunch(); g.server.SetOffline(false) },
	} {
		g := newRig(t, sockettest.Recipe, quiet)
		run, served := g.start(agent.Turn{})
		g.server.SetOffline(true)
		run.Cancel(nil)
		_, _ = run.Wait(t)
		later(g)
		g.heard("run cancel")
		if !served.Cancelled() {
			t.Errorf("%s did not cancel", name)
		}
	}
}

func TestTheCancelPolicy(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	run, served := g.start(agent.Turn{Policy: agent.Cancel})
	served.Text("so")
	g.awaitText(run, "so")
	g.server.Drop()
	g.ends(run, "so", agent.Cut)
	g.server.Await(t, "cancel", 1)

	run, _ = g.start(agent.Turn{RunID: "r-2", Policy: agent.Cancel})
	g.leave(run)
	g.ends(agenttest.Start(t, g.backend, agent.Turn{RunID: "r-2", Policy: agent.Cancel, Resume: true}), "", agent.Cut)
	g.heard("run cancel run cancel")
}

func TestAnIdleConversationDoesNotReconnect(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	run, served := g.start(agent.Turn{})
	served.Done("")
	g.ends(run, "", "")
	g.server.Drop()
	agenttest.Eventually(t, "the link to end", func() bool {
		g.backend.mu.Lock()
		defer g.backend.mu.Unlock()
		return !g.backend.linked
	})
	run, served = g.start(agent.Turn{RunID: "r-2"})
	served.Done("back")
	g.ends(run, "back", "")
	if g.server.Connections() != 2 {
		t.Errorf("made %d connections", g.server.Connections())
	}
}

func TestAnOversizedFrameKeepsTheTextAndStopsTheRun(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	run, served := g.start(agent.Turn{})
	served.Text("kept")
	g.server.Send(strings.Repeat("x", agent.MaxFrame+1))
	g.ends(run, "kept", agent.Limit, "32 MiB")
	g.heard("run cancel")
}

func TestAFirstConnectionThatFails(t *testing.T) {
	recipe := sockettest.Start(t, sockettest.Options{Token: "key"})
	guide := sockettest.Start(t, sockettest.Options{Token: "key", Dialect: sockettest.Guide})
	ownCode := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, _ := new(websocket.Upgrader).Upgrade(w, r, nil)
		defer ws.Close()
		_ = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(4401, "sign in"))
		for err := error(nil); err == nil; {
			_, _, err = ws.ReadMessage()
		}
	}))
	defer ownCode.Close()
	for _, test := range []struct {
		target, token string
		hello         bool
		cause         agent.Cause
		word          string
	}{
		{recipe.URL, "key", false, "", ""},
		{guide.URL, "key", true, "", ""},
		{recipe.URL, "stale", false, agent.Transport, "1008"},
		{guide.URL, "stale", false, agent.Transport, "401"},
		{recipe.URL + "/wrong", "key", false, agent.Transport, "404"},
		{recipe.URL, "key", true, agent.Transport, "1003"},
		{"ws" + strings.TrimPrefix(ownCode.URL, "http"), "key", false, agent.Cut, "sign in"},
	} {
		g := newRig(t, sockettest.Recipe, func(c *agent.Config) {
			c.Target, c.Profile.Hello, c.Access.Query = test.target, test.hello, url.Values{"token": {test.token}}
		})
		before := len(recipe.Runs()) + len(guide.Runs())
		_, err := g.backend.Check(t.Context())
		wantCause(t, err, test.cause, test.word)
		if len(recipe.Runs())+len(guide.Runs()) > before {
			t.Error("Check ran a prompt")
		}
		_, err = agenttest.Start(t, g.backend, agent.Turn{RunID: "r-1"}).Wait(t)
		wantCause(t, err, test.cause, test.word)
	}
}

func TestUsageReplacesUnderTheRulesOfItsTopic(t *testing.T) {
	g := newRig(t, sockettest.Guide, func(c *agent.Config) { c.Profile.Topics = true })
	run, served := g.start(agent.Turn{})
	costs := func(want float64) {
		t.Helper()
		agenttest.Eventually(t, "the cost", func() bool { got := run.Message().Usage.CostUSD; return got != nil && *got == want })
	}
	g.server.Await(t, "subscribe", 2)
	served.Usage(0.1)
	served.Text("a")
	g.awaitText(run, "a")
	costs(0.1)
	g.server.SetOffline(true)
	served.Usage(0.2)
	g.server.SetOffline(false)
	costs(0.2)
	const on = `"topic":"run:r-1:status","runId":"r-1"`
	g.server.Send(`{"type":"usage",`+on+`,"seq":2,"costUsd":9}`, `{"type":"usage",`+on+`,"seq":7,"costUsd":9}`)
	g.server.Await(t, "subscribe", 5)
	costs(0.2)
	g.server.Send(`{"type":"snapshot",` + on + `,"seq":1,"messages":[{"type":"usage","costUsd":0.05}]}`)
	costs(0.05)
	g.server.Send(`{"type":"usage","runId":"r-1","costUsd":0.3}`)
	costs(0.3)
	served.Done("")
	g.ends(run, "a", "")
	if f := g.heard("run subscribe subscribe resume subscribe subscribe subscribe unsubscribe unsubscribe"); f[1].After != 0 || f[4].After != 1 || f[6].After != 2 {
		t.Errorf("sent %+v", f)
	}
}

func TestHistoryOfAJoinedChat(t *testing.T) {
	g := newRig(t, sockettest.Recipe, func(c *agent.Config) { c.Handle = "42" })
	run, _ := g.start(agent.Turn{})
	run.Cancel(nil) // so that the handle is rewritten
	_, _ = run.Wait(t)
	g.relaunch()
	_, served := g.start(agent.Turn{RunID: "r-2"})
	served.Text("so far")
	past, err := g.backend.History(t.Context())
	want := []agent.Past{{Role: agent.User, Text: "hi"}, {Role: agent.Assistant}, {Role: agent.User, Text: "hi"}, {Role: agent.Assistant, Text: "so far", RunID: "r-2"}}
	if err != nil || !slices.Equal(past, want) || served.ChatID != "42" {
		t.Errorf("got %+v, %v in chat %q", past, err, served.ChatID)
	}

	g = newRig(t, sockettest.Guide)
	g.backend.limits.history = 10 * time.Millisecond
	_, err = g.backend.History(t.Context())
	wantCause(t, err, agent.Transport, "no history")
}

func TestOneOffPrompts(t *testing.T) {
	g := newRig(t, sockettest.Guide, func(c *agent.Config) { c.Profile.OneOff = true })
	run, served := g.start(agent.Turn{})
	run.Cancel(nil)
	_, _ = run.Wait(t)
	agenttest.Eventually(t, "the stop", served.Cancelled)

	run, served = g.start(agent.Turn{})
	g.server.Send(`{"type":"token","id":1,"text":"late"}`, `{"type":"token","id":"2","text":"a"}`)
	served.Done("b")
	g.ends(run, "ab", "")

	run, served = g.start(agent.Turn{})
	served.Fail("boom")
	g.ends(run, "", agent.Own, "boom")

	run, served = g.start(agent.Turn{})
	served.Text("so")
	g.awaitText(run, "so")
	g.server.Drop()
	g.ends(run, "so", agent.Cut)
	g.ends(g.resume(0), "", agent.Cut)

	g.backend.limits.token = 10 * time.Millisecond
	run, _ = g.start(agent.Turn{})
	g.ends(run, "", agent.Cut, "sent nothing")
	g.heard("prompt stop prompt prompt prompt prompt stop")
}
