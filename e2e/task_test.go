//go:build linux

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/interop/peers"
)

var taskTheme = flag.String("theme", "light", "the theme in which the real agents do their task")

func TestOpencodeMendsATestInTheWindow(t *testing.T) { mendInTheWindow(t, peers.Opencode(t)) }

func TestClaudeMendsATestInTheWindow(t *testing.T) { mendInTheWindow(t, peers.Claude(t)) }

func TestCodexMendsATestInTheWindow(t *testing.T) { mendInTheWindow(t, peers.Codex(t)) }

func mendInTheWindow(t *testing.T, program peers.Agent) {
	theme := *taskTheme
	u := newUser(t)
	u.env = append(append(u.env, program.Environ...), "FYNE_THEME="+theme)
	shop := filepath.Join(u.home, "shop")
	prompt := peers.Task(t, shop)
	w := u.launch(shop, "--agent", "acp:"+program.Target)
	w.send(prompt)
	var answer agent.Message
	for answer.Role != agent.Assistant || !ended(answer) {
		answer = u.awaitAnswer("a request, or the end", func(m agent.Message) bool { return waits(m) || ended(m) })
		w.insist("the approval", func() { w.press("ctrl+shift+y") }, func() bool { return ended(answer) || decisions(u.last()) > decisions(answer) })
	}
	mended, err := os.ReadFile(filepath.Join(shop, peers.TaskFile))
	if answer.Text() != peers.TaskAnswer || err != nil || !strings.Contains(string(mended), "addExactly") {
		t.Errorf("the answer is %s, and reads %q; the file: %v", answer.State, answer.Text(), err)
	}
	if theme == "light" { // tesseract cannot read the other
		w.see("exit 1")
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
