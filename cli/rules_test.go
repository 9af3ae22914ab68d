//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/socket/sockettest"
)

// rules runs a subcommand that must succeed.
func (h *home) rules(args ...string) string {
	h.t.Helper()
	stdout, stderr, status := h.run("", append([]string{"rules"}, args...)...)
	if status != 0 {
		h.t.Fatalf("rules %v: %s", args, stderr)
	}
	return stdout
}

func TestRulesInTheTerminal(t *testing.T) {
	h := newHome(t)
	h.folder = h.dir
	h.must(os.Mkdir(filepath.Join(h.dir, "made"), 0o700))
	program := "acp:" + acptest.Target(t, acptest.Options{})
	ask := func(input, prompt string) string {
		stdout, stderr, _ := h.run(input, "ask", "--agent", program, prompt)
		return stdout + stderr
	}
	h.rules("allow", "touch", "made/a")
	h.rules("deny", "--everywhere", "git push")
	for prompt, want := range map[string]string{
		"touch made/a b":             "Approved by a rule (allow touch made/a … in " + filepath.Base(h.dir) + ")",
		"touch made/a && go vet ./x": "go vet … needs your answer",
		"touch made/a > out":         "it writes to a file by redirection",
		"touch made/a; git push":     "Denied by a rule (deny git push … everywhere)",
	} {
		if got := ask("", prompt); !strings.Contains(got, want) {
			t.Errorf("%s: %q is not in:\n%s", prompt, want, got)
		}
	}

	var listed []listedRule
	h.must(json.Unmarshal([]byte(h.rules("list", "--json")), &listed))
	if len(listed) != 2 || listed[1].Prefix != "touch made/a" || listed[1].Uses != 1 || listed[1].Project == "" {
		t.Fatalf("the rules are %+v", listed)
	}
	h.rules("remove", fmt.Sprint(listed[1].ID))
	if got := ask("always\n", "touch made/a"); !strings.Contains(got, `Type "always" to allow touch … in`) || !strings.Contains(got, acptest.Ran) {
		t.Errorf("to always: %s", got)
	}
	if got := ask("", "touch made/other"); !strings.Contains(got, acptest.Ran) {
		t.Errorf("after always: %s", got)
	}
	for want, args := range map[string][]string{"no rule": {"remove", "99"}, "one command": {"allow", "a | b"}, "quotes": {"deny", "rm", "-rf"}, "home folder": {"allow", "--edits"}} {
		if _, stderr, status := h.run("", append([]string{"rules"}, args...)...); status != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d, stderr %q", args, status, stderr)
		}
	}
}

func TestARemoteAgentNeedsARuleThatNamesIt(t *testing.T) {
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		r.Text(string(r.Call("approve", map[string]string{"command": r.Prompt}).Wait().Result))
	}})
	h := newHome(t)
	approved := func() bool {
		stdout, _, _ := h.run("", "ask", "--agent", server.Address(), "go test")
		return strings.Contains(stdout, "true")
	}
	h.rules("allow", "--everywhere", "go test")
	if approved() {
		t.Error("a rule for this machine covered it")
	}
	h.rules("allow", "--agent", server.Address(), "go test")
	if !approved() {
		t.Error("its own rule did not cover it")
	}
}

func TestWordsAfterNoBecomeTheNextPrompt(t *testing.T) {
	stdout, stderr, status := newHome(t).run("No, recall\n", "ask", "--agent", "acp:"+acptest.Target(t, acptest.Options{}), "touch x")
	if status != 0 || stdout != acptest.NotRun+"\ntouch x\nrecall\n" {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout, stderr)
	}
}
