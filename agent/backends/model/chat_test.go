package model_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/controller"
	"agentdesk/agent/document/documenttest"
	"agentdesk/agent/tools"
	"agentdesk/host/hosttest"
)

type reply = modeltest.Reply

// chat starts a conversation with an agent that may read the time zone unasked.
func chat(t *testing.T, script func(*reply)) (*modeltest.Server, *hosttest.Desk, string) {
	server := modeltest.Start(t, modeltest.Options{Model: script})
	d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model.OpenAI()}})
	d.SaveAgent(agent.Profile{Name: "model", Address: server.Address(), System: "Be brief.", Tools: &[]string{tools.GetTimeZone}})
	return server, d, d.Chat("model")
}

func outline(m agent.Message) string {
	var parts []string
	for _, p := range m.Parts {
		if p.Tool != nil {
			p.Text = p.Tool.Name + string(p.Tool.Args)
		}
		parts = append(parts, string(p.Kind)+" "+strings.TrimSpace(p.Text))
	}
	return strings.Join(parts, "|")
}

// answerTo plays these deltas, and says "done" to whatever tool results follow.
func answerTo(t *testing.T, deltas ...string) agent.Message {
	_, d, id := chat(t, func(r *reply) {
		if r.N > 1 {
			r.Text("done")
			return
		}
		for _, delta := range deltas {
			r.Delta(delta)
		}
	})
	return d.Ended(id, d.Say(id, "go"))
}

func TestThinkingInEachForm(t *testing.T) {
	letters := func(text string) (deltas []string) {
		for _, r := range text {
			deltas = append(deltas, fmt.Sprintf(`{"content":%q}`, string(r)))
		}
		return deltas
	}
	for name, deltas := range map[string][]string{
		"reasoning_content": {`{"content":null,"reasoning_content":"Hm."}`, `{"content":"a < b"}`},
		"reasoning":         {`{"content":"","reasoning":"Hm."}`, `{"content":"a < b"}`},
		"both alike":        {`{"reasoning":"Hm.","reasoning_content":"Hm."}`, `{"content":"a < b"}`},
		"details":           {`{"reasoning_details":[{"type":"reasoning.text","text":"Hm."}]}`, `{"content":"a < b"}`},
		"blocks":            {`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}]}`, `{"content":"a < b"}`},
		"tags":              letters("<think>\nHm.</think>\n\na < b"),
		"a closing tag":     letters("Hm.\n</think>\n\na < b"),
	} {
		if got := outline(answerTo(t, deltas...)); got != "thinking Hm.|text a < b" {
			t.Errorf("%s: the answer is %q", name, got)
		}
	}
	if got := outline(answerTo(t, letters("Write <think> and </think>.")...)); got != "text Write <think> and </think>." {
		t.Errorf("an answer about tags is %q", got)
	}
}

func TestParallelCallsHoweverTheyAreNumbered(t *testing.T) {
	call := func(index int, id, name, arguments string) string {
		return fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%s}}]}`, index, id, name, arguments)
	}
	const a, b = `"{\"x\":1}"`, `"{\"x\":2}"`
	for name, deltas := range map[string][]string{
		"whole":              {call(0, "1", "f", a), call(1, "2", "g", b)},
		"interleaved":        {call(0, "1", "f", `"{\"x\""`), call(1, "2", "g", `"{\"x\""`), call(0, "", "", `":1}"`), call(1, "", "", `":2}"`)},
		"all numbered 0":     {call(0, "1", "f", a), call(0, "2", "g", `"{\"x\""`), call(0, "", "", `":2}"`)},
		"no ids":             {call(0, "", "f", a), call(0, "", "g", b)},
		"one id":             {call(0, "1", "f", a), call(1, "1", "g", b)},
		"objects":            {call(0, "1", "f", `{"x":1}`), call(1, "2", "g", `{"x":2}`)},
		"the name each time": {call(0, "1", "f", `"{\"x\""`), call(0, "1", "f", `":1}"`), call(1, "2", "g", b)},
	} {
		if got := outline(answerTo(t, deltas...)); got != `tool f{"x":1}|tool g{"x":2}|text done` {
			t.Errorf("%s: the answer is %q", name, got)
		}
	}
}

func TestRealServersStreams(t *testing.T) {
	for _, name := range []string{"llama-cpp-9222", "ollama-0.24.0"} {
		capture, err := os.ReadFile("../../../../shared/protocols/captures/" + name + ".sse")
		if err != nil {
			t.Skip("the captured streams are not beside this checkout")
		}
		_, d, id := chat(t, func(r *reply) {
			if r.N == 1 {
				r.Raw(string(capture))
				r.Cut()
			}
		})
		m := d.Ended(id, d.Say(id, "go"))
		if round := m.Rounds()[0]; round.Thinking == "" || round.Text == "" || len(round.Calls) != 2 || round.Calls[1].Args == nil {
			t.Errorf("%s: the answer is %q, %v", name, outline(m), m.Failure)
		}
	}
}

func TestTheLoopSendsResultsBackAndAddsUpTheCost(t *testing.T) {
	server, d, id := chat(t, func(r *reply) {
		if r.N == 1 {
			r.Call(tools.GetTimeZone, `{}`)
			r.Call(tools.GetTimeZone, `{"broken`)
		}
	})
	m := d.Ended(id, d.Say(id, "go"))
	if m.Parts[0].Tool.Progress != agent.Completed || m.Parts[1].Tool.Progress != agent.Errored || *m.Usage.CostUSD != 0.5 {
		t.Errorf("the calls are %+v and %+v, for %v", m.Parts[0].Tool, m.Parts[1].Tool, m.Usage)
	}
	var roles []string
	second := server.Requests()[1]
	for _, sent := range second.Messages {
		roles = append(roles, sent.Role)
	}
	if got := strings.Join(roles, " "); got != "system user assistant tool tool" || !strings.HasPrefix(second.Last().Text(), "Error") || second.Model != "small" {
		t.Errorf("the second request is %s", second.Body)
	}
}

func TestFailuresSayWhatHappened(t *testing.T) {
	for want, c := range map[string]struct {
		model    func(*reply)
		requests int
	}{
		"25 steps": {func(r *reply) { r.Call(tools.GetTimeZone, `{}`) }, 25},
		"context window, even by itself": {func(r *reply) {
			r.Refuse(http.StatusInternalServerError, "the request exceeds the available context size")
		}, 1},
		"output limit":    {func(r *reply) { r.Call(tools.GetTimeZone, `{}`); r.Finish("length") }, 1},
		"ended before":    {func(r *reply) { r.Text("a"); r.Cut() }, 1},
		"overloaded":      {func(r *reply) { r.Text("a"); r.Chunk(`{"error":{"code":502,"message":"overloaded"}}`) }, 1},
		"wait of 10 min":  {func(r *reply) { r.RetryAfter("600"); r.Refuse(http.StatusTooManyRequests, "later") }, 1},
		"Too many tokens": {func(r *reply) { r.RetryAfter("0"); r.Refuse(http.StatusTooManyRequests, "Too many tokens") }, 5},
		"slow down":       {func(r *reply) { r.RetryAfter("0"); r.Refuse(http.StatusTooManyRequests, "slow down") }, 5},
	} {
		server, d, id := chat(t, c.model)
		if m := d.Ended(id, d.Say(id, "go")); m.Failure == nil || !strings.Contains(m.Failure.Text, want) || len(server.Requests()) != c.requests {
			t.Errorf("want %q after %d requests; got %v after %d", want, c.requests, m.Failure, len(server.Requests()))
		}
	}
}

func TestABusyServerIsAskedAgain(t *testing.T) {
	_, d, id := chat(t, func(r *reply) {
		if r.N == 1 {
			r.RetryAfter("0")
			r.Refuse(http.StatusServiceUnavailable, "loading")
		}
		r.Text("ready")
	})
	d.Ended(id, d.Say(id, "go"))
	d.Stored(id, "user: go", "assistant: ready")
}

func TestOnlyAPromptThatWasRefusedLosesItsFiles(t *testing.T) {
	for _, c := range []struct {
		status        int
		wait, message string
		kept          bool
	}{
		{http.StatusTooManyRequests, "0", "Too many tokens, please wait", true},
		{http.StatusTooManyRequests, "600", "later", true},
		{http.StatusTooManyRequests, "0", "insufficient_quota", true},
		{http.StatusServiceUnavailable, "0", "loading", true},
		{http.StatusTooManyRequests, "0", "Request too large", false},
		{http.StatusInternalServerError, "0", "image input is not supported", false},
		{http.StatusBadRequest, "0", "too many tokens", false},
	} {
		server, d, id := chat(t, func(r *reply) {
			if !strings.Contains(r.Body, "again") {
				r.RetryAfter(c.wait)
				r.Refuse(c.status, c.message)
			}
		})
		run := d.Say(id, "look", agent.File{Name: "a.png", MediaType: "image/png", Data: documenttest.PNG(1, 1)})
		d.Ended(id, run)
		d.Ended(id, d.Say(id, "again"))
		if sent := server.Requests(); strings.Contains(sent[len(sent)-1].Body, "base64") != c.kept {
			t.Errorf("after %q the request is %s", c.message, sent[len(sent)-1].Body)
		}
	}
}

func TestTheChosenModelGetsThePicture(t *testing.T) {
	server, d, id := chat(t, nil)
	d.Tell(controller.Choose{Conversation: id, Choice: agent.ModelChoice, Value: "large"})
	run := d.Say(id, "look", agent.File{Name: "a.png", MediaType: "image/png", Data: documenttest.PNG(1, 1)})
	d.Ended(id, run)
	if sent := server.Requests()[0]; sent.Model != "large" || !strings.Contains(sent.Body, `"url":"data:image/png;base64,iVBOR`) {
		t.Errorf("the request is %s", sent.Body)
	}
}

func TestFindLooksOnTheGivenPortsOnly(t *testing.T) {
	port := func(s *modeltest.Server) string {
		address, _ := url.Parse(s.URL)
		return address.Port()
	}
	server, other := modeltest.Start(t, modeltest.Options{}), modeltest.Start(t, modeltest.Options{NoList: true})
	found := model.OpenAI().Find(t.Context(), []string{model.PortsVariable + "=" + port(other) + "," + port(server)})
	if len(found) != 1 || found[0].Address != server.Address() || len(server.Requests()) > 0 {
		t.Errorf("found %+v", found)
	}
}
