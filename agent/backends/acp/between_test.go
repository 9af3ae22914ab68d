package acp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/backends/acp/acptest"
)

var endTurn = result(`"result":{"stopReason":"end_turn"}`)

// afterwards returns what came between turns, once its text ends in these words.
func (c *chat) afterwards(words string) (m agent.Message) {
	c.t.Helper()
	agenttest.Eventually(c.t, words, func() bool {
		fold := agent.NewFold(agent.Message{})
		for _, e := range c.Emitted() {
			_ = fold.Apply(e)
		}
		m = fold.Message()
		return strings.HasSuffix(m.Text(), words)
	})
	return m
}

func TestNothingAfterATurnIsLost(t *testing.T) {
	for _, delay := range []string{"0s", "50ms"} {
		t.Run(delay, func(t *testing.T) {
			c := newChat(t, acptest.Options{})
			run := c.start("later " + delay + " touch file")
			equal(t, "the answer", c.finish(run).Text(), acptest.Started)
			equal(t, "whether the end was marked", run.MarkedEnd(), true)
			c.answer(byUser(true, ""))
			m := c.afterwards(acptest.Ran)
			equal(t, "the text", m.Text(), acptest.Later+agent.Paragraph+acptest.Ran)
			equal(t, "the call's output", m.Parts[1].Tool.Output, "touched")
		})
	}
}

func TestThinkingPlansAndCostAfterATurn(t *testing.T) {
	c := newChat(t, acptest.Options{})
	cost := func(total string) string {
		return acptest.Update(`{"sessionUpdate":"usage_update","cost":{"currency":"USD","amount":` + total + `}}`)
	}
	c.send(raw(cost("1"), endTurn, cost("1"), chunk("thought", "", "hm"),
		acptest.Update(`{"sessionUpdate":"plan","entries":[{"content":"Go on"}]}`), cost("3"), cost("3.5"), chunk("message", "", "done")))
	c.afterwards("done")
	var kinds []agent.Kind
	var spent agent.Usage
	for _, e := range c.Emitted() {
		kinds = append(kinds, e.Kind)
		if e.Usage != nil {
			spent = spent.Plus(*e.Usage)
		}
	}
	equal(t, "what came", kinds, []agent.Kind{agent.Thinking, agent.Plan, agent.Spent, agent.Spent, agent.Text})
	equal(t, "the cost", *spent.CostUSD, 2.5)
}

func TestAnUpdateToAnEarlierCallCarriesAllOfIt(t *testing.T) {
	c := newChat(t, acptest.Options{})
	c.send(raw(announce(`"job","name":"shell","status":"in_progress","rawInput":{"command":"make"}`)))
	update := acptest.Update(`{"sessionUpdate":"tool_call_update","toolCallId":"job","rawOutput":"built"}`)
	c.send(raw(endTurn, update, update, chunk("message", "", "done")))
	c.afterwards("done")
	for _, e := range c.Emitted()[:2] {
		equal(t, "the call", *e.Tool, agent.ToolCall{ID: "job", Name: "shell", Subject: "make", Progress: agent.Working, Args: []byte(`{"command":"make"}`), Output: "built"})
	}
}

func TestARequestBetweenTurnsStaysOpen(t *testing.T) {
	for name, end := range map[string]func(*chat){
		"until it is answered": func(c *chat) { c.answer(byUser(true, "")); c.afterwards(acptest.Ran) },
		"until a stop":         func(c *chat) { c.stopAtFirstWords("wait never") },
		"until the end":        func(c *chat) { c.fails("die now", agent.Cut) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, acptest.Options{})
			c.send("later 0s touch file")
			key := c.Waiting(t, 1)[0].Key
			c.send("hello")
			equal(t, "the request after another turn", c.Waiting(t, 1)[0].Key, key)
			end(c)
			c.Waiting(t, 0)
		})
	}
}

func TestARequestOutlivesTheTurnThatMadeIt(t *testing.T) {
	c := newChat(t, acptest.Options{})
	c.send(raw(permission("r", `"1","title":"Deploy"`, fourWays), endTurn))
	agenttest.Eventually(t, "the call to be shown again", func() bool { return len(c.Emitted()) > 0 })
	equal(t, "the request", c.answer(byUser(true, "")).Title, "Deploy")
	c.afterwards(picked("yes"))
}

func TestAStoppedTurnsLastWordsAreDropped(t *testing.T) {
	c := newChat(t, acptest.Options{})
	c.stopAtFirstWords("wait never")
	c.send("later 0s hello")
	equal(t, "what came between turns", c.afterwards(acptest.Greeting).Text(), acptest.Later+agent.Paragraph+acptest.Greeting)
}

func TestRestatedOutputIsStoredOnce(t *testing.T) {
	c := newChat(t, acptest.Options{})
	run := c.start("restate 200")
	output := c.finish(run).Parts[0].Tool.Output
	if stored, _ := json.Marshal(run.Events()); len(output) != 200*len(acptest.Line(0)) || len(stored) > len(output)*5/4 {
		t.Errorf("%d bytes of output took %d", len(output), len(stored))
	}
}

func TestJunkOnTheOutputCostsNoMessage(t *testing.T) {
	c := newChat(t, acptest.Options{})
	say := func(text string) string { return chunk("message", "", text) }
	m := c.send(raw("Loading..."+say("a"), "\x1b[2K\uFEFF"+say("b")+`{"half`+say("c")+"}\r", `{"id":$TURN,"result":"a log line"}`, say("d")))
	equal(t, "the text", m.Text(), "abcd")
}

func TestAReplayIsNeverEmitted(t *testing.T) {
	for name, o := range map[string]acptest.Options{
		"in time": {}, "after the reply": {Replay: acptest.AfterReply}, "after the prompt": {Replay: acptest.AfterPrompt},
		"around the prompt": {Replay: acptest.Straddling}, "from Gemini": {Name: "gemini-cli", Replay: acptest.AfterPrompt},
	} {
		t.Run(name, func(t *testing.T) {
			o.Mode = "auto"
			c := newChat(t, o, func(c *chat) { c.config.Profile.Unasked = true })
			c.send("hello")
			c.send("touch file")
			c.send("hello")
			for _, prompt := range []string{"hello", "touch file", "greet"} {
				session, _, _ := strings.Cut(c.Handle(), "\n") // without the time for which Gemini would be waited on
				c.Remember(session)
				c.relaunch()
				m := c.send(prompt)
				if prompt == "touch file" {
					equal(t, "the answer", []any{m.Text(), len(m.Parts)}, []any{acptest.Ran, 2})
				} else {
					equal(t, "the answer", []any{m.Parts[0].Text, m.Text(), len(m.Parts)}, []any{acptest.Thought, acptest.Greeting, 3})
				}
			}
			equal(t, "what came between turns", len(c.Emitted()), 0)
		})
	}
}

func TestAnAnswerLikeOneThatWasNotReplayedSurvives(t *testing.T) {
	for _, earlier := range []string{acptest.Greeting, "Hello from elsewhere."} {
		t.Run(earlier, func(t *testing.T) {
			c := newChat(t, acptest.Options{})
			c.send("raw junk") // the agent will replay this prompt with no answer
			c.transcript[1].Parts = []agent.Part{{Kind: agent.Thinking, Text: acptest.Thought}, {Kind: agent.Plan}, {Kind: agent.Text, Text: earlier}}
			c.relaunch()
			equal(t, "the answer", c.send("hello").Text(), acptest.Greeting)
		})
	}
}

func TestThePluginGoesToTheSendersTemporaryFolder(t *testing.T) {
	folder := t.TempDir()
	c := newChat(t, acptest.Options{}, func(c *chat) { c.config.Environ = append(c.config.Environ, "TMPDIR="+folder) })
	c.send("hello")
	if found, _ := filepath.Glob(filepath.Join(folder, "agentdesk-*")); len(found) != 1 {
		t.Errorf("the folder holds %q", found)
	}
}

// BenchmarkAnswerAfterARelaunch starts the program, loads its session and plays a turn.
func BenchmarkAnswerAfterARelaunch(b *testing.B) {
	for _, name := range []string{"scripted", "gemini-cli"} {
		b.Run(name, func(b *testing.B) {
			client, config := agenttest.NewClient(), agenttest.Config(b, acptest.Target(b, acptest.Options{Name: name}))
			config.Environ = []string{"PATH=" + os.Getenv("PATH")}
			answer := func() {
				config.Handle, _, _ = strings.Cut(client.Handle(), "\n")
				backend, err := acp.Protocol().Open(config, client)
				if err == nil {
					err = backend.Run(b.Context(), agent.Turn{Prompt: "hello"}, func(agent.Event) {})
				}
				if err != nil {
					b.Fatal(err)
				}
				b.StopTimer()
				backend.Close()
				b.StartTimer()
			}
			answer()
			for b.Loop() {
				answer()
			}
		})
	}
}
