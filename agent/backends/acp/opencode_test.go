package acp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agentdesk/agent/backends/acp/acptest"
)

func TestOnlyTheLocksOfAnOpencodeThatHasEndedAreReleased(t *testing.T) {
	state := t.TempDir()
	c := newChat(t, acptest.Options{Name: "OpenCode"}, unasked, func(c *chat) { c.config.Environ = append(c.config.Environ, "XDG_STATE_HOME="+state) })
	c.send("hello")
	ended := exec.Command(os.Args[0], "-test.run=^$")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	here, _ := os.Hostname()
	owner := func(pid int, host string) string { return fmt.Sprintf(`{"pid":%d,"hostname":%q}`, pid, host) }
	locks := filepath.Join(state, "opencode", "locks")
	for name, meta := range map[string]string{
		"ended": owner(ended.Process.Pid, here), "unnamed": "", "alive": owner(os.Getpid(), here), "remote": owner(ended.Process.Pid, "elsewhere"),
	} {
		if err := os.MkdirAll(filepath.Join(locks, name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(locks, name, "meta.json"), []byte(meta), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c.backend.Close()
	left, _ := filepath.Glob(filepath.Join(locks, "*"))
	equal(t, "the locks", left, []string{filepath.Join(locks, "alive"), filepath.Join(locks, "remote")})
}
