package socket

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/approvals"
)

var yes = approvals.Decision{Approved: true, By: approvals.ByUser}

func (g *rig) answer(ticket approvals.Ticket, d approvals.Decision) {
	g.t.Helper()
	if err := g.client.Queue.Answer(ticket.Key, d); err != nil {
		g.t.Fatal(err)
	}
}

func summary(text string) map[string]string { return map[string]string{"summary": text} }

func TestAnApprovalShowsAllAndFollowsTheTextBeforeIt(t *testing.T) {
	g := newRig(t, sockettest.Guide)
	run, served := g.start(agent.Turn{})
	served.Text("before")
	const params = `{"summary":"List","command":"ls","Command":"other"}`
	g.server.Send(`{"type":"call","id":12345678901234567890,"method":"approve_tool","params":` + params + `}`)
	ticket := g.client.Waiting(t, 1)[0]
	if r := ticket.Request; r.Title != "List" || r.Command != "ls" || string(r.Args) != params || !r.Broad || !r.Deadline.IsZero() || run.Message().Text() != "before" {
		t.Errorf("asked %+v after %q", r, run.Message().Text())
	}
	g.answer(ticket, yes)
	if got := g.server.Await(t, "result", 1)[0].Raw; got != `{"type":"result","id":12345678901234567890,"result":{"approved":true}}` {
		t.Errorf("replied %s", got)
	}
}

func TestEachCallGetsItsOwnReplyOrNone(t *testing.T) {
	inBothDialects(t, func(t *testing.T, g *rig) {
		run, served := g.start(agent.Turn{})
		a, b, c := served.Call("approve", summary("a")), served.Call("approve", summary("b")), served.Call("approve", summary("c"))
		g.server.Send(`{"type":"call","id":"q-2","method":"approve","params":{"summary":"b"}}`)
		served.Text("asked")
		g.awaitText(run, "asked")
		tickets := g.client.Waiting(t, 3)
		g.answer(tickets[2], yes)
		a.Withdraw()
		g.client.Waiting(t, 1)
		g.answer(tickets[1], approvals.Decision{By: approvals.ByUser, Reason: "not now"})
		if got := string(b.Wait().Result); got != `{"approved":false,"reason":"not now"}` || !c.Wait().Approved() {
			t.Errorf("b got %s and c got %+v", got, c.Wait())
		}
		g.heard("run result result")
	})
}

func TestACallGoesWithItsConnectionAndIsAskedAgain(t *testing.T) {
	g := newRig(t, sockettest.Recipe)
	run, served := g.start(agent.Turn{})
	served.Text("a")
	call := served.Call("approve", summary("Lunch?"))
	stale := g.client.Waiting(t, 1)[0]
	g.server.SetOffline(true)
	g.client.Waiting(t, 0)
	if err := g.client.Queue.Answer(stale.Key, yes); !errors.Is(err, approvals.ErrLate) {
		t.Errorf("a late answer got %v", err)
	}
	g.server.SetOffline(false)
	g.client.Waiting(t, 1)

	g.leave(run)
	run = g.resume(run.Offset())
	g.answer(g.client.Waiting(t, 1)[0], yes)
	if !call.Wait().Approved() {
		t.Errorf("the server got %+v", call.Wait())
	}
	served.Done("b")
	g.ends(run, "b", "")
	g.heard("run resume resume result")
}

func TestARepeatThatCrossesItsReplyIsNotAskedAgain(t *testing.T) {
	g := newRig(t, sockettest.Guide, func(c *agent.Config) { c.Profile.Hello = true })
	run, served := g.start(agent.Turn{})
	g.backend.mu.Lock()
	g.backend.echoes.until = g.backend.echoes.until.Add(time.Hour)
	g.backend.mu.Unlock()
	const call = `{"type":"call","id":"q","method":"approve","params":{"summary":"a"}}`
	g.server.Send(call)
	g.answer(g.client.Waiting(t, 1)[0], yes)
	g.server.Await(t, "result", 1)
	g.server.Send(call, strings.Replace(call, `"a"`, `"another"`, 1))
	served.Text("sent")
	g.awaitText(run, "sent")
	if got := g.client.Waiting(t, 1)[0].Request.Title; got != "another" {
		t.Errorf("asked about %q", got)
	}
}

func TestStoppingOrClosingAbortsWaitingCalls(t *testing.T) {
	for want, stop := range map[string]bool{"run cancel result": true, "run result": false} {
		g := newRig(t, sockettest.Recipe)
		run, served := g.start(agent.Turn{})
		served.Call("approve", summary("a"))
		g.client.Waiting(t, 1)
		if stop {
			run.Cancel(nil)
			g.client.Waiting(t, 0)
		}
		if frames := g.heard(want); !strings.HasPrefix(frames[len(frames)-1].Error, "AbortError: ") {
			t.Errorf("sent %+v", frames)
		}
	}
}

// toolbox has tools named for what they do.
type toolbox struct {
	agent.Toolbox
	ended chan error
}

func (tb toolbox) Call(ctx context.Context, call agent.ToolCall) (json.RawMessage, error) {
	switch call.Name {
	case "echo":
		return call.Args, nil
	case "break":
		return nil, errors.New("no file chosen")
	case "wait":
		<-ctx.Done()
		tb.ended <- context.Cause(ctx)
		return nil, errors.New("gave up")
	}
	return nil, agent.ErrNoSuchTool
}

func TestReplies(t *testing.T) {
	g := newRig(t, sockettest.Guide, func(c *agent.Config) {
		c.Tools, c.Profile.CallTimeout = toolbox{ended: make(chan error, 1)}, agent.Duration(time.Millisecond)
	})
	g.start(agent.Turn{})
	for i, test := range [][2]string{
		{`"method":"echo","params":{"a":1},"timeout":0`, `{"a":1}`},
		{`"method":"break","timeout":-1`, "Error: no file chosen"},
		{`"method":"novel","timeout":1e300`, "NotFoundError: "},
		{`"method":"wait","timeout":0.5`, "TimeoutError: "},
		{`"method":"approve","params":{},"timeout":2`, "TimeoutError: "},
		{`"method":"approve","params":{}`, "TimeoutError: "},
		{`"method":"approve","timeout":0`, "Error: params"},
		{`"method":"approve","params":[1],"timeout":0`, "Error: params"},
		{`"method":"approve","params":{"summary":1},"timeout":0`, "Error: summary"},
		{`"timeout":0,"method":5`, `Error: "method"`},
	} {
		g.server.Send(`{"type":"call","id":` + string(NumberID(int64(i))) + `,` + test[0] + `}`)
		if f := g.server.Await(t, "result", i+1)[i]; !strings.HasPrefix(f.Error+string(f.Result), test[1]) {
			t.Errorf("%s got %s", test[0], f.Raw)
		}
	}
	g.client.Waiting(t, 0)
}

func TestWithdrawingEndsATool(t *testing.T) {
	tools := toolbox{ended: make(chan error, 1)}
	g := newRig(t, sockettest.Recipe, func(c *agent.Config) { c.Tools = tools })
	_, served := g.start(agent.Turn{})
	served.Call("wait", nil).Withdraw()
	if cause := <-tools.ended; !errors.Is(cause, approvals.ErrWithdrawn) {
		t.Errorf("ended with %v", cause)
	}
	g.heard("run")
}

func TestWithNoToolboxThereAreNoTools(t *testing.T) {
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) { r.Text(r.Call("pick_file", nil).Wait().Error) }})
	g := newRig(t, sockettest.Recipe, func(c *agent.Config) { c.Target = server.URL })
	g.ends(agenttest.Start(t, g.backend, agent.Turn{RunID: "r-1"}), `NotFoundError: no such tool: "pick_file"`, "")
}
