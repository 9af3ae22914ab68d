//go:build linux

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/interop/peers"
)

var taskTheme = flag.String("theme", "light", "the theme in which the real agents do their task")

func TestOpencodeMendsATestInTheWindow(t *testing.T) { mendInTheWindow(t, peers.Opencode(t)) }

func TestClaudeMendsATestInTheWindow(t *testing.T) { mendInTheWindow(t, peers.Claude(t)) }

func TestCodexMendsATestInTheWindow(t *testing.T) { mendInTheWindow(t, peers.Codex(t)) }

func mendInTheWindow(t *testing.T, program peers.Agent) {
	t.Parallel()
	u := newUser(t)
	u.env = append(append(u.env, program.Environ...), "FYNE_THEME="+*taskTheme)
	shop := filepath.Join(u.home, "shop")
	prompt := peers.Task(t, shop)
	w := u.launch(shop, "--agent", "acp:"+program.Target)
	w.send(prompt)
	answer := u.approveUntil(w, ended)
	mended, err := os.ReadFile(filepath.Join(shop, peers.TaskFile))
	if answer.Text() != peers.TaskAnswer || err != nil || !strings.Contains(string(mended), "addExactly") {
		t.Errorf("the answer is %s, and reads %q; the file: %v", answer.State, answer.Text(), err)
	}
	w.see("exit 1")
}

// approveUntil approves all that the newest conversation asks, until its last answer is as wanted.
func (u *user) approveUntil(w *window, wanted func(agent.Message) bool) agent.Message {
	u.t.Helper()
	for {
		answer := u.awaitAnswer("a request, or the end", func(m agent.Message) bool { return waits(m) || wanted(m) })
		if wanted(answer) {
			return answer
		}
		w.tree.Click(access.Button, "Approve")
		u.awaitAnswer("the approval", func(m agent.Message) bool { return decisions(m) > decisions(answer) })
	}
}

func decisions(m agent.Message) (n int) {
	for _, p := range m.Parts {
		if p.Request != nil && p.Request.Decision != nil {
			n++
		}
	}
	return n
}
