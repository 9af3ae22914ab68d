//go:build unix

package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
)

func TestLoginByEachMethodAndLogout(t *testing.T) {
	h, address := newHome(t), "acp:"+acptest.Target(t, acptest.Options{Login: acptest.Lasting})
	answers := func() bool {
		stdout, _, _ := h.run("", "ask", "--agent", address, "hello")
		return stdout == acptest.Greeting+"\n"
	}
	if _, stderr, status := h.run("", "login", "--agent", address); status != 1 || !strings.Contains(stderr, "browser, terminal") {
		t.Errorf("with no method picked: status %d, stderr %q", status, stderr)
	}
	if _, stderr, _ := h.run("", "login", "--agent", address, "browser"); !strings.Contains(stderr, acptest.LoginURL) || !answers() {
		t.Errorf("the browser's login said %q, and may not have worked", stderr)
	}
	if _, stderr, status := h.run("", "logout", "--agent", address); status != 0 || answers() {
		t.Errorf("the logout said %q, and may not have worked", stderr)
	}
	if _, stderr, status := h.run("2\n", "login", "--agent", address); status != 1 || !strings.Contains(stderr, "This runs") || answers() {
		t.Errorf("with no yes, the terminal's login said %q", stderr)
	}
	if _, stderr, status := h.run("2\ny\n", "login", "--agent", address); status != 0 || !answers() {
		t.Errorf("the terminal's login said %q, and may not have worked", stderr)
	}
}

func TestASessionIsListedAndContinued(t *testing.T) {
	h, address := newHome(t), "acp:"+acptest.Target(t, acptest.Options{})
	h.run("", "ask", "--agent", address+" --as-another-agent", "hello")
	stdout, stderr, _ := h.run("", "sessions", "--agent", address, "--json")
	var sessions []agent.Session
	if err := json.Unmarshal([]byte(stdout), &sessions); err != nil || len(sessions) != 1 {
		t.Fatalf("stdout %q, stderr %q", stdout, stderr)
	}
	if stdout, stderr, _ := h.run("", "ask", "--agent", address, "--session", sessions[0].ID, "recall"); stdout != "hello\nrecall\n" {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
	if markdown, _, _ := h.run("", "export", h.newest().ID); !strings.Contains(markdown, acptest.Greeting) {
		t.Errorf("the export lacks the earlier answer: %s", markdown)
	}
}
