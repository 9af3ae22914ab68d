//go:build linux

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
)

// These tests are of a packaged program, on the system that `make test-deb` or `make test-wine` sets up.
var (
	installed = flag.String("installed", "", "a script that runs an installed agentdesk, on a system whose opencode is testdata/peer")
	explorer  = flag.String("explorer", "", "a script that opens the installed file that it is given, as a double click does")
)

func newUserOf(t *testing.T, script string) *user {
	if script == "" {
		t.Skip("`make test-deb` and `make test-wine` run this")
	}
	build := binary
	defer func() { binary = build }()
	binary = func() (string, error) { return script, nil }
	return newUser(t)
}

// seeOnlyOurWindow waits until no other window, such as a console, is on the screen.
func (s *screen) seeOnlyOurWindow() (id string) {
	s.t.Helper()
	await(s.t, "our window, and no other", func() bool {
		all, _ := s.try("search", "--onlyvisible", "--name", ".")
		id, _ = s.try("search", "--onlyvisible", "--name", "AgentDesk$")
		return id != "" && id == all && !strings.Contains(all, "\n")
	})
	return id
}

func TestInstalledProgramChatsAsksQuitsAndResumes(t *testing.T) {
	u := newUserOf(t, *installed)
	made := filepath.Join(u.home, "made")
	w := u.start("--agent", "acp:opencode acp")
	w.read("What shall we work on")
	w.send("hello")
	w.read(acptest.Greeting)
	w.send("touch made")
	w.read("decide later")
	w.seeOnlyOurWindow() // while the host and the agent run
	w.press("ctrl+q")
	w.read("still going")
	w.press("Tab", "Tab", "space") // from Cancel to "Keep going and quit"
	w.awaitExit()
	if _, err := os.Stat(made); err == nil || !waits(u.last()) {
		t.Fatal("the request did not wait for the next window")
	}

	w = u.start()
	w.read("Run this command")
	w.insist("the approval", func() { w.press("ctrl+shift+y") }, func() bool { return !waits(u.last()) })
	answer := u.awaitAnswer("the end of the answer", ended)
	if _, err := os.Stat(made); err != nil || answer.State != agent.Done || answer.Text() != acptest.Ran {
		t.Errorf("the answer is %s, and reads %q; the file: %v", answer.State, answer.Text(), err)
	}
	w.read("Ran touch made")
	if report := string(u.output("doctor")); !strings.Contains(report, "opencode was found") || !strings.Contains(report, "running, and answers") {
		t.Errorf("the doctor says:\n%s", report)
	}
}

func TestDoubleClickOpensTheWindowAndNoConsole(t *testing.T) {
	for _, file := range []string{"agentdesk.exe", "agentdesk.com"} {
		t.Run(file, func(t *testing.T) {
			u := newUserOf(t, *explorer)
			s := newScreen(t)
			u.env = append(u.env, "DISPLAY="+s.display)
			cmd := u.command(file)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			id := s.seeOnlyOurWindow()
			s.read("New chat")
			s.xdotool("windowfocus", "--sync", id)
			s.press("ctrl+q")
			await(t, "the window to close", func() bool {
				_, err := s.try("search", "--onlyvisible", "--name", ".")
				return err != nil
			})
			if err := cmd.Wait(); err != nil {
				t.Errorf("the program ended with %v", err)
			}
		})
	}
}
