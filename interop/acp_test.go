package interop

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
	"agentdesk/interop/peers"
)

// A chat is a conversation with a real agent.
type chat struct {
	*agenttest.Client
	config  agent.Config
	backend agent.Backend
	chosen  map[string]string
	earlier []agent.Message
}

func newChat(t *testing.T, a peers.Agent, profile agent.Profile) *chat {
	c := &chat{Client: agenttest.NewClient(), config: agenttest.Config(t, a.Target)}
	c.config.Environ, c.config.Profile = a.Environ, profile
	c.config.Tools = tools.New(tools.Options{Profile: profile, Client: c})
	c.relaunch(t)
	t.Cleanup(func() {
		c.backend.Close()
		c.config.Tools.Close()
		if late := c.Emitted(); len(late) > 0 {
			t.Errorf("between turns came %s", show(late))
		}
	})
	return c
}

func (c *chat) relaunch(t *testing.T) {
	if c.backend != nil {
		c.backend.Close()
	}
	c.config.Handle = c.Handle()
	var err error
	if c.backend, err = acp.Protocol().Open(c.config, c); err != nil {
		t.Fatal(err)
	}
}

// send plays a turn, gives each request the same decision, and returns the answer and the requests.
func (c *chat) send(t *testing.T, prompt string, d approvals.Decision) (agent.Message, []approvals.Request) {
	t.Helper()
	m, asked, err := c.try(t, prompt, d)
	if err != nil {
		t.Fatalf("%s: %v", prompt, err)
	}
	return m, asked
}

func (c *chat) try(t *testing.T, prompt string, d approvals.Decision) (m agent.Message, asked []approvals.Request, err error) {
	t.Helper()
	fold, done := agent.NewFold(agent.Message{Role: agent.Assistant, State: agent.Done}), make(chan error, 1)
	turn := agent.Turn{Prompt: prompt, Chosen: c.chosen, Earlier: func() ([]agent.Message, error) { return c.earlier, nil }}
	go func() {
		done <- c.backend.Run(t.Context(), turn, func(e agent.Event) { _ = fold.Apply(e) })
	}()
	agenttest.Eventually(t, "the answer to "+prompt, func() bool {
		for _, ticket := range c.Queue.Waiting() {
			asked = append(asked, ticket.Request)
			_ = c.Queue.Answer(ticket.Key, d)
		}
		return len(done) > 0
	})
	err = <-done
	c.earlier = append(c.earlier, agent.Message{Role: agent.User, Parts: []agent.Part{{Kind: agent.Text, Text: prompt}}}, fold.Message())
	return fold.Message(), asked, err
}

func (c *chat) path(name string) string { return filepath.Join(c.config.Folder, name) }

func (c *chat) has(name string) bool { return exists(c.path(name)) }

func approve() approvals.Decision { return approvals.Decision{Approved: true, By: approvals.ByUser} }
func deny() approvals.Decision    { return approvals.Decision{By: approvals.ByUser} }

func TestOpencode(t *testing.T) {
	c := converse(t, peers.Opencode(t), "bash")
	writes(t, c)
	picks(t, c)
	t.Run("cost is the run's own, also after a relaunch", func(t *testing.T) {
		c.relaunch(t)
		m, _ := c.send(t, peers.Hello, deny())
		if want := (peers.InputTokens + 2*peers.OutputTokens) / 1e6; m.Usage.CostUSD == nil || math.Abs(*m.Usage.CostUSD-want) > 1e-12 {
			t.Errorf("usage = %s, want a cost of %v", show(m.Usage), want)
		}
	})
}

func TestGemini(t *testing.T) {
	a := peers.Gemini(t)
	c := converse(t, a, "run_shell_command")
	writes(t, c)
	picks(t, c)
	c.relaunch(t)
	if m, _ := c.send(t, peers.Recall, deny()); !strings.HasSuffix(m.Text(), "write call recall") {
		t.Errorf("after a second relaunch the answer is %q", m.Text())
	}

	c.backend.Close()
	if err := os.RemoveAll(filepath.Join(a.Home, ".gemini", "tmp")); err != nil { // as its clean-up may
		t.Fatal(err)
	}
	c.relaunch(t)
	if m, _ := c.send(t, peers.Recall, deny()); m.Parts[0].Kind != agent.Notice || !strings.HasSuffix(m.Text(), "write call recall recall") {
		t.Errorf("once its session is gone the answer is %s", show(m))
	}
}

func TestClaude(t *testing.T) {
	c := converse(t, peers.Claude(t), "Bash")
	writes(t, c)
	picks(t, c)
}

func TestCodex(t *testing.T) { picks(t, converse(t, peers.Codex(t), "execute")) }

func TestQwen(t *testing.T) { writes(t, converse(t, peers.Qwen(t), "run_shell_command")) }

// converse takes an agent, as it comes, through what every agent must do.
func converse(t *testing.T, a peers.Agent, shell string) *chat {
	c := newChat(t, a, agent.Profile{})
	if found, err := c.backend.Check(t.Context()); err != nil || !strings.Contains(found, mannerOf(shell)) || c.Handle() != "" {
		t.Fatalf("Check = %q, %v, with the handle %q", found, err, c.Handle())
	}
	m, _ := c.send(t, peers.Hello, deny())
	thought := slices.ContainsFunc(m.Parts, func(p agent.Part) bool { return p.Kind == agent.Thinking && strings.Contains(p.Text, peers.Thought) })
	if tokens, _ := m.Usage.Tokens(); !strings.HasSuffix(m.Text(), peers.Greeting) || !thought || tokens != peers.InputTokens+peers.OutputTokens {
		t.Errorf("the answer is %s", show(m))
	}
	obeys(t, c, shell, "first")

	run := agenttest.Start(t, c.backend, agent.Turn{Prompt: peers.Hang})
	agenttest.Eventually(t, "the start of the answer", func() bool { return strings.Contains(run.Message().Text(), peers.Greeting) })
	run.Cancel(nil)
	if _, err := run.Wait(t); err == nil {
		t.Error("a stopped run succeeded")
	}
	c.send(t, peers.Hello, deny())

	c.relaunch(t)
	m, _, err := c.try(t, peers.Recall, deny())
	if text := m.Text(); err != nil || !strings.Contains(text, "hello run") || !strings.HasSuffix(text, "hello recall") || strings.Contains(text, peers.Greeting) {
		t.Errorf("after a relaunch the answer is %q, %v", text, err)
	}
	obeys(t, c, shell, "loaded")
	return c
}

// mannerOf says what the agent with this shell tool does unasked, as it comes.
func mannerOf(shell string) string {
	if shell == "execute" {
		return "runs commands in its read-only sandbox without asking"
	}
	return "asks before acting"
}

// obeys checks that a command runs after Approve, and does not after Deny.
func obeys(t *testing.T, c *chat, shell, name string) {
	t.Helper()
	command := "touch " + name + " && echo OUT2 | tr A-Z a-z"
	for _, d := range []approvals.Decision{deny(), approve()} {
		m, asked := c.send(t, peers.Run(command), d)
		if len(asked) != 1 || asked[0].Command != command || asked[0].Tool != shell || !asked[0].Broad {
			t.Fatalf("the requests are %s and the answer is %s", show(asked), show(m))
		}
		if c.has(name) != d.Approved {
			t.Fatalf("after %s, the command has run: %v", d.Summary(), c.has(name))
		}
		calls := toolCalls(m)
		if len(calls) != 1 || (calls[0].Progress == agent.Completed) != d.Approved || strings.Contains(m.Text(), "out2") != d.Approved {
			t.Errorf("after %s the answer is %s", d.Summary(), show(m))
		}
	}
	if manner := c.Offered().Manner; manner != mannerOf(shell) {
		t.Errorf("the manner is %q", manner)
	}
}

func writes(t *testing.T, c *chat) {
	t.Helper()
	for _, d := range []approvals.Decision{deny(), approve()} {
		m, asked := c.send(t, peers.Write(c.path("note")), d)
		if len(asked) != 1 || !slices.Equal(asked[0].Edits, []approvals.Edit{{Path: c.path("note"), New: "written\n", Created: true}}) || c.has("note") != d.Approved {
			t.Errorf("after %s the requests are %s and the answer is %s", d.Summary(), show(asked), show(m))
		}
	}
}

// picks checks that a client tool reaches the agent, and that the user is asked only once.
func picks(t *testing.T, c *chat) {
	t.Helper()
	picked := approvals.Decision{Approved: true, By: approvals.ByUser, Name: "a.txt", Text: "the secret word"}
	m, asked := c.send(t, peers.Call("pick_file", `{"reason":"to read"}`), picked)
	if len(asked) != 1 || asked[0].Kind != approvals.File || asked[0].Title != "to read" || !strings.Contains(m.Text(), picked.Text) {
		t.Fatalf("the requests are %s and the answer is %s", show(asked), show(m))
	}
	if calls := toolCalls(m); calls[len(calls)-1].ID != asked[0].ID {
		t.Errorf("the request %q is not tied to the agent's own call: %s", asked[0].ID, show(calls))
	}
}

func toolCalls(m agent.Message) (calls []agent.ToolCall) {
	for _, p := range m.Parts {
		if p.Tool != nil {
			calls = append(calls, *p.Tool)
		}
	}
	return calls
}
