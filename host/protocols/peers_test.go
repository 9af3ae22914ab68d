package protocols_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"agentdesk/agent/backends/a2a/a2atest"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/agui/aguitest"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/backends/novu/novutest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/backends/stream/streamtest"
)

func TestMain(m *testing.M) {
	acptest.Main()
	m.Run()
}

// The prompts that every peer knows, and what it answers.
const (
	wait    = "wait"    // "one ", and "two" once the gate opens
	fail    = "fail"    // "one ", and then the error "out of cheese"
	approve = "approve" // asks, and says acptest.Ran or acptest.NotRun
)

// A stage is one test's side of a peer.
type stage struct {
	gate    chan struct{}
	stopped chan struct{} // closed if the peer learns that the run was stopped
	// prompts replaces the prompts, for a peer that has others.
	prompts map[string]string
}

// A script is what the scripted servers have in common.
type script struct {
	text    func(...string)
	wait    func(<-chan struct{}) bool
	fail    func(string)
	approve func()
}

func (s *stage) play(prompt string, p script) {
	if prompt == approve {
		p.approve()
		return
	}
	if _, file, attached := strings.Cut(prompt, "<file "); attached {
		p.text(file)
		return
	}
	p.text("one ")
	switch {
	case prompt == fail:
		p.fail("out of cheese")
	case p.wait(s.gate):
		p.text("two")
	default:
		close(s.stopped)
	}
}

func verdict(approved bool) string {
	if approved {
		return acptest.Ran
	}
	return acptest.NotRun
}

// A peer is a scripted agent of one protocol.
type peer struct {
	name  string
	start func(*testing.T, *stage) (address string)
	// asks says that the protocol has requests; unaware, that the test cannot see the peer stop.
	asks, unaware bool
}

func peers() []peer {
	return []peer{
		{name: "stream", start: streamPeer},
		{name: "socket guide", start: socketPeer(sockettest.Guide), asks: true},
		{name: "socket recipe", start: socketPeer(sockettest.Recipe), asks: true},
		{name: "acp", start: acpPeer, asks: true, unaware: true},
		{name: "openai chat", start: modelPeer(modeltest.Chat), asks: true},
		{name: "openai responses", start: modelPeer(modeltest.Responses), asks: true},
		{name: "openai ollama", start: modelPeer(modeltest.Ollama), asks: true},
		{name: "anthropic", start: modelPeer(modeltest.Messages), asks: true},
		{name: "agui plain", start: aguiPeer(false), asks: true},
		{name: "agui runtime", start: aguiPeer(true), asks: true},
		{name: "a2a 1.0", start: a2aPeer(false), asks: true},
		{name: "a2a 0.3", start: a2aPeer(true), asks: true},
		{name: "novu plain", start: novuPeer(false), asks: true},
		{name: "novu socket.io", start: novuPeer(true), asks: true},
	}
}

func streamPeer(t *testing.T, s *stage) string {
	return streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) { s.play(r.Prompt, script{r.Token, r.Wait, r.Fail, nil}) }}).Address()
}

func socketPeer(dialect sockettest.Dialect) func(*testing.T, *stage) string {
	return func(t *testing.T, s *stage) string {
		return sockettest.Start(t, sockettest.Options{Dialect: dialect, Agent: func(r *sockettest.Run) {
			s.play(r.Prompt, script{r.Text, r.Wait, r.Fail, func() { r.Text(verdict(r.Approve("touch x"))) }})
		}}).Address()
	}
}

func acpPeer(t *testing.T, s *stage) string {
	folder := t.TempDir()
	s.prompts = map[string]string{wait: "wait " + filepath.Join(folder, "gate"), fail: "die out of cheese", approve: "touch " + filepath.Join(folder, "x")}
	go func(ctx context.Context) {
		select {
		case <-s.gate:
			_ = os.WriteFile(filepath.Join(folder, "gate"), nil, 0o600) // without it the test fails
		case <-ctx.Done():
		}
	}(t.Context())
	return "acp:" + acptest.Target(t, acptest.Options{})
}

func modelPeer(dialect modeltest.Dialect) func(*testing.T, *stage) string {
	return func(t *testing.T, s *stage) string {
		return modeltest.Start(t, modeltest.Options{Dialect: dialect, Model: func(r *modeltest.Reply) {
			if last := r.Last(); last.Role == "tool" {
				r.Text(verdict(!strings.HasPrefix(last.Text(), "Error")))
				return
			}
			s.play(r.Last().Text(), script{r.Text, r.Wait, r.Fail, func() {
				r.Think("I need a file.")
				r.Call("pick_file", `{"reason":"To read"}`)
			}})
		}}).Address()
	}
}

func aguiPeer(runtime bool) func(*testing.T, *stage) string {
	return func(t *testing.T, s *stage) string {
		return aguitest.Start(t, aguitest.Options{Runtime: runtime, Agent: func(r *aguitest.Run) {
			if len(r.Resume) > 0 {
				r.Text(verdict(strings.Contains(string(r.Resume[0].Payload), `"approved":true`)))
				return
			}
			s.play(r.Last(), script{r.Text, r.Wait,
				func(message string) { r.End(aguitest.Fields{"type": "RUN_ERROR", "message": message}) },
				func() {
					r.Call("c", "shell", `{"command":"touch x"}`)
					r.Interrupt(aguitest.Fields{"id": "i", "reason": "tool_call", "toolCallId": "c"})
				}})
		}}).Address()
	}
}

func a2aPeer(old bool) func(*testing.T, *stage) string {
	return func(t *testing.T, s *stage) string {
		return a2atest.Start(t, a2atest.Options{Old: old, Agent: func(r *a2atest.Run) {
			if answer, ok := r.Message.Parts[0].Data().(map[string]any); ok {
				r.Text(verdict(answer["outcome"] == "proceed_once"))
				return
			}
			s.play(r.Prompt, script{r.Text, r.Wait,
				func(message string) { r.Status(sdk.TaskStateFailed, sdk.NewTextPart(message)) },
				func() {
					r.Status(sdk.TaskStateInputRequired, sdk.NewDataPart(map[string]any{"status": "awaiting_approval",
						"request": map[string]any{"callId": "c", "name": "run_shell_command", "args": map[string]any{"command": "touch x"}}}))
				}})
		}}).Address()
	}
}

func novuPeer(socketIO bool) func(*testing.T, *stage) string {
	return func(t *testing.T, s *stage) string {
		return novutest.Start(t, novutest.Options{SocketIO: socketIO, Agent: func(r *novutest.Run) {
			s.play(r.Prompt, script{r.Text, r.Wait, r.Fail, func() { r.Text(verdict(r.Approve("shell", novutest.Fields{"command": "touch x"}))) }})
		}}).Address()
	}
}
