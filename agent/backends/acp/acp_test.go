package acp_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/approvals"
)

func TestMain(m *testing.M) {
	acptest.Main()
	goleak.VerifyTestMain(m)
}

type chat struct {
	*agenttest.Client
	t          *testing.T
	config     agent.Config
	backend    agent.Backend
	chosen     map[string]string
	transcript []agent.Message
}

func newChat(t *testing.T, o acptest.Options, changes ...func(*chat)) *chat {
	t.Parallel()
	c := &chat{Client: agenttest.NewClient(), t: t, config: agenttest.Config(t, acptest.Target(t, o))}
	c.config.Environ = []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	for _, change := range changes {
		change(c)
	}
	c.relaunch()
	t.Cleanup(func() { c.backend.Close() })
	return c
}

func (c *chat) relaunch() {
	if c.backend != nil {
		c.backend.Close()
		c.config.Handle = c.Handle()
	}
	var err error
	if c.backend, err = acp.Protocol().Open(c.config, c); err != nil {
		c.t.Fatal(err)
	}
}

func (c *chat) start(prompt string) *agenttest.Run {
	return agenttest.Start(c.t, c.backend, agent.Turn{Prompt: prompt, Chosen: c.chosen, Earlier: func() ([]agent.Message, error) { return c.transcript, nil }})
}

func (c *chat) finish(run *agenttest.Run) agent.Message {
	c.t.Helper()
	m, err := run.Wait(c.t)
	if err != nil {
		c.t.Fatal(err)
	}
	return m
}

func (c *chat) send(prompt string) agent.Message {
	c.t.Helper()
	return c.store(prompt, c.finish(c.start(prompt)))
}

// store adds a finished turn to the transcript.
func (c *chat) store(prompt string, answer agent.Message) agent.Message {
	answer.Role, answer.State = agent.Assistant, agent.Done
	c.transcript = append(c.transcript, agent.Message{Role: agent.User, Parts: []agent.Part{{Kind: agent.Text, Text: prompt}}}, answer)
	return answer
}

// fails checks that a prompt fails for this cause and with these words.
func (c *chat) fails(prompt string, cause agent.Cause, words ...string) agent.Message {
	c.t.Helper()
	m, err := c.start(prompt).Wait(c.t)
	f, ok := errors.AsType[*agent.Failure](err)
	if !ok || f.Cause != cause {
		c.t.Fatalf("the run ended with %#v, want the cause %q", err, cause)
	}
	for _, w := range words {
		if !strings.Contains(f.Text, w) {
			c.t.Errorf("%q lacks %q", f.Text, w)
		}
	}
	return m
}

func (c *chat) answer(d approvals.Decision) approvals.Request {
	c.t.Helper()
	ticket := c.Waiting(c.t, 1)[0]
	if err := c.Queue.Answer(ticket.Key, d); err != nil {
		c.t.Fatal(err)
	}
	return ticket.Request
}

func (c *chat) stopAtFirstWords(prompt string) {
	run := c.start(prompt)
	agenttest.Eventually(c.t, "the first words", func() bool { return run.Message().Text() != "" })
	run.Cancel(nil)
	if m, err := run.Wait(c.t); !errors.Is(err, context.Canceled) || m.Text() != "one " {
		c.t.Errorf("the stopped run gave %q, %v", m.Text(), err)
	}
}

func raw(lines ...string) string { return "raw " + strings.Join(lines, "\n") }

func chunk(kind, id, text string) string {
	return acptest.Update(`{"sessionUpdate":"agent_` + kind + `_chunk","messageId":"` + id + `","content":{"type":"text","text":"` + text + `"}}`)
}

func result(value string) string { return `{"jsonrpc":"2.0","id":$TURN,` + value + `}` }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

func TestAnswersAndContinuesAfterARelaunch(t *testing.T) {
	c := newChat(t, acptest.Options{})
	for turn := range 3 {
		if turn == 2 {
			c.relaunch()
		}
		m := c.send("hello")
		equal(t, "the text", m.Text(), acptest.Greeting)
		equal(t, "the thinking", m.Parts[0].Text, acptest.Thought)
		equal(t, "the plan", m.Parts[1].Plan, []agent.Step{{Text: "Greet", Progress: agent.Completed}})
		equal(t, "the usage", m.Usage, agent.Usage{InputTokens: new(int64(100)), OutputTokens: new(int64(10)), CostUSD: new(0.25)})
	}
	equal(t, "the agent's memory", c.send("recall").Text(), "hello\nhello\nhello\nrecall\n")
}

func TestASessionThatCannotBeContinuedIsRetold(t *testing.T) {
	for name, o := range map[string]acptest.Options{"no such session": {}, "cannot load": {CannotLoad: true}} {
		t.Run(name, func(t *testing.T) {
			o.Folder = t.TempDir()
			c := newChat(t, o, func(c *chat) { c.config.Handle = "forgotten" })
			c.store("Call me Ann", agent.Message{Parts: []agent.Part{{Kind: agent.Text, Text: "Hello, Ann"}}})
			if first := c.send("/status").Parts[0]; first.Kind != agent.Notice || !strings.Contains(first.Text, name) {
				t.Errorf("the answer starts with %+v", first)
			}
			c.send("Who am I?")
			sent, _ := os.ReadFile(filepath.Join(o.Folder, strings.Fields(c.Handle())[0]+".updates"))
			if !strings.Contains(string(sent), `"/status"`) || !strings.Contains(string(sent), `[user]\nCall me Ann\n\n[assistant]\nHello, Ann\n\n`) || !strings.Contains(string(sent), `[user, now]\nWho am I?`) {
				t.Errorf("the agent was sent %s", sent)
			}
			equal(t, "the next answer", c.send("hello").Text(), acptest.Greeting)
			if h := c.Handle(); h == "" || h == "forgotten" {
				t.Errorf("the handle is %q", h)
			}
		})
	}
}

func TestBlocksOfText(t *testing.T) {
	c := newChat(t, acptest.Options{})
	tool := func(kind, id string) string {
		return acptest.Update(`{"sessionUpdate":"` + kind + `","toolCallId":"` + id + `"}`)
	}
	m := c.send(raw(
		"a line that is not JSON", acptest.Update(`{"sessionUpdate":"from_the_future"}`), chunk("message", "", ""),
		acptest.Update(`{"sessionUpdate":"user_message_chunk","content":{"type":"text","text":"synthetic"}}`),
		strings.Replace(chunk("message", "", "another session's"), "$SESSION", "other", 1),
		chunk("message", "", "a"), tool("tool_call", "1"), chunk("message", "", "b"), tool("tool_call_update", "1"), chunk("message", "x", `c\n`),
		chunk("message", "y", `d\n`), chunk("message", "y", `\n`), chunk("thought", "", "hm"), chunk("message", "", "e")))
	equal(t, "the text", m.Text(), "a\n\nbc\n\nd\n\ne")
}

func TestBurstsAndLongLines(t *testing.T) {
	c := newChat(t, acptest.Options{})
	equal(t, "the length", len(c.send(raw("flood 5000", "big 11000000")).Text()), 11_005_000)
	m := c.fails(raw("flood 1", "big 34000000"), agent.Limit, "32 MiB")
	equal(t, "what came before", m.Text(), "x")
}

func TestUsageInEachAgentsForm(t *testing.T) {
	c := newChat(t, acptest.Options{})
	counted := acptest.Update(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":""},"_meta":{"usage":{"inputTokens":50,"outputTokens":5,"cachedReadTokens":20,"totalTokens":55}}}`)
	for _, prompt := range []string{
		raw(counted, counted),
		raw(result(`"result":{"stopReason":"end_turn","_meta":{"quota":{"token_count":{"input_tokens":100,"output_tokens":10}}}}`)),
		raw(result(`"result":{"stopReason":"end_turn","usage":{"inputTokens":10,"cachedReadTokens":90,"outputTokens":4,"thoughtTokens":6,"totalTokens":110}}`)),
	} {
		equal(t, "the usage", c.send(prompt).Usage, agent.Usage{InputTokens: new(int64(100)), OutputTokens: new(int64(10))})
	}
}

func TestEndingsOtherThanSuccess(t *testing.T) {
	c := newChat(t, acptest.Options{}, func(c *chat) {
		c.config.Access.Secrets = agent.Secrets{"hunter2"}
		c.config.Environ = append(c.config.Environ, "MODEL_API_KEY=inherited-key")
	})
	c.fails(raw(result(`"result":{"stopReason":"max_tokens"}`)), agent.Limit, "tokens")
	c.fails(raw(result(`"result":{"stopReason":"refusal"}`)), agent.Own, "refused")
	c.fails(raw(result(`"result":{"stopReason":"cancelled"}`)), agent.Cut)
	c.fails(raw(result(`"error":{"code":-32603,"message":"Internal error","data":{"details":"bad key hunter2"}}`)), agent.Own, "Internal error: bad key [secret]")
	m := c.fails("die no room for hunter2 or inherited-key", agent.Cut, "exit status 3", "no room for [secret] or [secret]")
	equal(t, "the partial answer", m.Text(), "one ")
	if text := c.send("recall").Text(); !strings.Contains(text, "die no room") {
		t.Errorf("the restarted agent remembers %q", text)
	}
}

func TestSetupMessages(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*chat)
		words  string
	}{
		"missing":       {change: func(c *chat) { c.config.Target, c.config.Environ = "opencode acp", nil }, words: "npm install -g opencode-ai"},
		"no folder":     {change: func(c *chat) { c.config.Folder = filepath.Join(c.config.Folder, "gone") }, words: "gone does not exist"},
		"not ACP":       {change: func(c *chat) { c.config.Target = `sh -c 'echo unknown flag >&2; exit 2'` }, words: "unknown flag"},
		"no such model": {change: func(c *chat) { c.chosen = map[string]string{"model": "retired"} }, words: `model "retired"`},
	} {
		t.Run(name, func(t *testing.T) { newChat(t, acptest.Options{}, test.change).fails("hello", agent.Setup, test.words) })
	}
	for _, target := range []string{"", `agent "unclosed`, "agent | tee log", "KEY=x agent"} {
		if _, err := acp.Protocol().Open(agent.Config{Target: target}, nil); err == nil {
			t.Errorf("%q was accepted", target)
		}
	}
}

func TestALoginThatCannotBeDoneUnaidedIsExplained(t *testing.T) {
	for name, words := range map[string]string{"scripted": "Run “scripted login”", "codex-acp": "codex-acp login"} {
		t.Run(name, func(t *testing.T) {
			newChat(t, acptest.Options{Name: name, Login: acptest.Refused}).fails("hello", agent.LoggedOut, words, "there is no key")
		})
	}
}

func TestStopKeepsTheSessionAndLeaksNothingIntoTheNextTurn(t *testing.T) {
	c := newChat(t, acptest.Options{})
	c.stopAtFirstWords("wait never")
	equal(t, "the next answer", c.send("recall").Text(), "wait never\nrecall\n")
	equal(t, "the statuses", c.Statuses(), []string{"Starting the agent…", ""})
}

func TestAnAgentThatIgnoresStopIsReplaced(t *testing.T) {
	c := newChat(t, acptest.Options{})
	c.stopAtFirstWords("deaf")
	equal(t, "the next answer", c.send("recall").Text(), "deaf\nrecall\n")
}

func TestCloseEndsARun(t *testing.T) {
	c := newChat(t, acptest.Options{})
	run := c.start("touch file")
	c.Waiting(t, 1)
	c.backend.Close()
	if _, err := run.Wait(t); err == nil {
		t.Error("the run succeeded")
	}
	c.Waiting(t, 0)
	c.fails("hello", agent.Cut, "closed")
}

func TestKnownAgentsAreMadeToAsk(t *testing.T) {
	for _, o := range []acptest.Options{{Name: "@agentclientprotocol/claude-agent-acp"}, {Name: "gemini-cli", OldStyle: true, CannotLoad: true}, {Name: "qwen-code"}} {
		t.Run(o.Name, func(t *testing.T) {
			o.Mode = "auto"
			c := newChat(t, o)
			for range 2 {
				run := c.start("touch file")
				c.answer(approvals.Decision{By: approvals.ByUser})
				c.finish(run)
				equal(t, "the manner", c.Offered().Manner, "asks before acting")
				c.relaunch()
			}
			c.chosen = map[string]string{"mode": "auto", "model": "large"}
			if text := c.send("touch file").Text(); !strings.HasSuffix(text, acptest.Ran) {
				t.Errorf("in the mode that the user chose, the answer is %q", text)
			}
			offer := c.Offered()
			offer.Choices = slices.DeleteFunc(offer.Choices, func(c agent.Choice) bool { return c.ID == "fast" })
			equal(t, "the offer", offer, agent.Offer{Manner: "acts without asking", AskingMode: "default", NoPictures: true, Choices: []agent.Choice{
				{ID: "mode", Label: "Mode", Current: "auto", Values: []agent.ChoiceValue{{ID: "auto", Label: "Auto"}, {ID: "default", Label: "Default"}}},
				{ID: "model", Label: "Model", Current: "large", Values: []agent.ChoiceValue{{ID: "small", Label: "Small"}, {ID: "large", Label: "Large"}}},
			}})
		})
	}
}

func TestAKnownAgentThatWouldNotAskIsNotPrompted(t *testing.T) {
	for _, o := range []acptest.Options{{Name: "claude-agent-acp", Stubborn: true}, {Name: "codex-acp"}, {Name: "OpenCode"}} {
		t.Run(o.Name, func(t *testing.T) {
			o.Mode = "auto"
			c := newChat(t, o)
			c.fails("touch file", agent.Setup, "Nothing was sent")
			c.config.Profile.Unasked = true
			c.relaunch()
			equal(t, "what it was ever sent", c.send("recall").Text(), "recall\n")
			equal(t, "the manner", c.Offered().Manner, "acts without asking")
		})
	}
}

func TestTheMannerFollowsTheAgentsOwnChangeOfMode(t *testing.T) {
	c := newChat(t, acptest.Options{Name: "claude-agent-acp"})
	c.send(raw(acptest.Update(`{"sessionUpdate":"current_mode_update","currentModeId":"auto"}`)))
	equal(t, "the manner", c.Offered().Manner, "acts without asking")
	c.send("hello")
	equal(t, "the manner at the next prompt", c.Offered().Manner, "asks before acting")
}

func TestCheckOffersAndRemembersNothing(t *testing.T) {
	c := newChat(t, acptest.Options{})
	found, err := c.backend.Check(t.Context())
	if found != "scripted 1.0 is ready, and may act without asking." || err != nil || c.Handle() != "" || len(c.Offered().Choices) != 3 {
		t.Errorf("Check = %q, %v, with the handle %q and the offer %v", found, err, c.Handle(), c.Offered())
	}
}

func FuzzUpdates(f *testing.F) {
	f.Add(`{"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":"a"},"_meta":{"usage":{"inputTokens":1}}}`,
		`{"sessionUpdate":"plan","entries":[{"content":"a","status":"pending"}]}`)
	f.Add(`{"sessionUpdate":"tool_call","toolCallId":"c","kind":"edit","rawInput":{"a":1},"content":[{"type":"diff","path":"p","newText":"n"}]}`,
		`{"sessionUpdate":"tool_call_update","toolCallId":"c","status":"completed","rawOutput":"x"}`)
	f.Add(`{"sessionUpdate":"config_option_update","configOptions":[{"id":"m","category":"model","options":[{"value":"a"}]}]}`,
		`{"sessionUpdate":"usage_update","cost":{"amount":1,"currency":"USD"}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		c := newChat(t, acptest.Options{})
		oneLine := strings.NewReplacer("\n", " ", "\r", " ").Replace
		m, _ := c.start("raw " + acptest.Update(oneLine(first)) + "\n" + acptest.Update(oneLine(second))).Wait(t)
		m.ID, m.Role = "m", agent.Assistant
		if _, err := json.Marshal(m); errors.Join(err, m.Check()) != nil {
			t.Errorf("the answer cannot be stored or shown: %v, %v", err, m.Check())
		}
	})
}

func TestATerminalsOutputIsEmittedOnce(t *testing.T) {
	c := newChat(t, acptest.Options{})
	update := func(members string) string {
		return acptest.Update(`{"sessionUpdate":"tool_call_update","toolCallId":"c",` + members + `}`)
	}
	piece := update(`"_meta":{"terminal_output_delta":{"data":"line;"}}`)
	prompt := raw(piece, piece, update(`"rawOutput":"running"`), piece, update(`"status":"completed"`), result(`"result":{"stopReason":"end_turn"}`))
	fold, emitted := agent.NewFold(agent.Message{}), ""
	err := c.backend.Run(t.Context(), agent.Turn{Prompt: prompt}, func(e agent.Event) {
		_ = fold.Apply(e)
		if e.Tool != nil {
			emitted += e.Tool.Output + e.Text
		}
	})
	equal(t, "the error", err, nil)
	equal(t, "what was emitted", emitted, "line;line;line;")
	equal(t, "the output", fold.Tool("c").Output, emitted)
}
