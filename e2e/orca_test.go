//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/interop/peers"
)

// An orca is the real screen reader with no voice. Its log has all that it would speak.
type orca struct {
	*screen
	log   string
	heard int // how many utterances the test has gone past
}

func startOrca(t *testing.T, s *screen, bus string) *orca {
	environ, home := peers.Environ(t)
	o := &orca{screen: s, log: filepath.Join(home, "orca.log")}
	unbuffered := "import orca.debug\norca.debug.debugFile.reconfigure(line_buffering=True)\n"
	if err := os.WriteFile(filepath.Join(home, "orca-customizations.py"), []byte(unbuffered), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("orca", "--user-prefs", home, "--disable", "braille", "--debug-file", o.log)
	cmd.Env = slices.Concat(environ, []string{"DISPLAY=" + s.display, "DBUS_SESSION_BUS_ADDRESS=" + bus, "XDG_RUNTIME_DIR=" + home,
		"GSETTINGS_BACKEND=memory", "SPEECHD_CMD=/bin/false"})
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
		t.Logf("Orca said:\n%s", strings.Join(o.speech(), "\n"))
		if dir := os.Getenv("AGENTDESK_SCREENSHOTS"); dir != "" {
			log, _ := os.ReadFile(o.log)
			_ = os.WriteFile(filepath.Join(dir, "orca.log"), log, 0o600) // only an aid
		}
	})
	o.hear("Screen reader on")
	return o
}

var utterance = regexp.MustCompile(`(?s)SPEECH OUTPUT: '(.*?)' ?(?:[{[]|voice=|\n\d\d:)`)

func (o *orca) speech() (said []string) {
	log, _ := os.ReadFile(o.log) // it is missing at first
	for _, match := range utterance.FindAllSubmatch(log, -1) {
		said = append(said, strings.Join(strings.Fields(string(match[1])), " "))
	}
	return said
}

// hear waits for each phrase in turn, after what was heard before.
func (o *orca) hear(phrases ...string) {
	o.t.Helper()
	for _, phrase := range phrases {
		await(o.t, "Orca to say "+phrase, func() bool {
			i := slices.IndexFunc(o.speech()[o.heard:], func(said string) bool { return strings.Contains(said, phrase) })
			o.heard += i + 1
			return i >= 0
		})
	}
}

// after presses a key, and waits for what Orca says to it.
func (o *orca) after(key string, phrases ...string) {
	o.t.Helper()
	o.press(key)
	o.hear(phrases...)
}

func (o *orca) count(phrase string) int { return strings.Count(strings.Join(o.speech(), "\n"), phrase) }

func TestOrcaSpeaksTheMainJob(t *testing.T) {
	peers.NeedSystem(t, "orca", "orca")
	const answer = "## Prices\n\nApples are **cheap** today, says [the shop](https://example.com/).\n\n- Pears cost $x^2$\n\n```python\ntotal = 3\n```\n"
	server := sockettest.Start(t, sockettest.Options{Agent: func(run *sockettest.Run) {
		switch run.Prompt {
		case "prices":
			for word := range strings.SplitAfterSeq(answer, " ") {
				run.Text(word)
				time.Sleep(50 * time.Millisecond) // so that it comes over many frames
			}
		case "refund":
			if run.Approve("Refund order 1182\nto the card ending in 42") {
				run.Text("The refund is made.")
			}
		case "break":
			run.Fail("The shop is closed")
		default:
			run.Text("Noted.")
		}
	}})
	u := newUser(t)
	for _, title := range []string{"Fruit", "Travel"} {
		u.output("ask", "--agent", server.Address(), title)
	}
	bus := u.startReader()
	bus.Switch(false) // Orca switches it on
	w := u.start("--agent", server.Address())
	o := startOrca(t, u.screen, bus.Address)
	o.hear("Message entry")

	o.after("ctrl+shift+l", "Conversations", "Travel")
	o.after("Down", "Fruit")
	o.after("Return", "Message entry")

	w.write("pricesx")
	o.hear("x")
	o.after("BackSpace", "x")
	o.after("Return", "Answer: Prices Apples are cheap today, says the shop.")

	o.after("F6", "Agent", "Prices heading level 2")
	o.after("Down", "Apples are cheap today, says the shop link")
	o.after("ctrl+Right", "Apples")
	o.after("ctrl+Right", "are")
	o.after("Down", "Pears cost $x^2$")
	o.after("Down", "python code", "push button")
	o.after("Right", "push button")
	o.after("Down", "total = 3")
	o.after("ctrl+Up", "Prices")
	o.after("ctrl+Up", "You", "prices")
	o.after("Right", "r")
	o.after("KP_Enter", "prices") // Orca's own Where am I
	o.after("KP_Up", "prices")    // and its flat review

	o.after("ctrl+l", "Message entry")
	w.send("refund")
	o.hear("dialog", "Refund order 1182 to the card ending in 42")
	o.after("Tab", "Request", "Tool: approve")
	o.after("Down", "Refund order 1182")
	o.after("Down", "to the card ending in 42")
	o.after("Tab", "exactly this request")
	o.after("Tab", "exactly this request")
	o.after("Tab", "Rule for exactly this request combo box")
	o.after("Tab", "Or tell the agent what to do instead")
	o.after("Tab", "Deny")
	o.after("Tab", "Approve", "Ctrl+Shift+Y")
	o.after("ctrl+shift+y", "Answer: The refund is made.")

	w.send("break")
	o.hear("The shop is closed")
	o.after("ctrl+comma", "Settings")
	o.after("Escape", "Message entry")
	o.after("ctrl+k", "Type a command", "New chat")
	o.after("Down", "New chat in a folder")
	o.after("Escape", "Message entry")
	o.after("F10", "Chat menu")
	o.after("Escape", "Message entry")
	w.press("ctrl+q")
	w.awaitExit()
	if n := o.count("Request waiting"); n != 0 {
		t.Errorf("Orca announced the request %d times, besides reading it", n)
	}
	for _, once := range []string{"Answer: Prices", "The refund is made", "The shop is closed"} {
		if n := o.count(once); n != 1 {
			t.Errorf("Orca said %q %d times", once, n)
		}
	}
}
