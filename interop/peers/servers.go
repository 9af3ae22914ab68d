package peers

import (
	"embed"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent/agenttest"
)

//go:embed scripts
var scripts embed.FS

// FreeAddress is a host and port on loopback that nothing listens on.
func FreeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Command is a program with a clean environment, which ends with the test at the latest.
func Command(t testing.TB, variables []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	environ, home := Environ(t)
	cmd.Env, cmd.Dir, cmd.WaitDelay = slices.Concat(environ, variables), home, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it ends its own children
	return cmd
}

// Script is Node.js on one of our scripts, with the packages of a peer.
func Script(t testing.TB, peer, name string, args ...string) *exec.Cmd {
	t.Helper()
	NeedNode(t, 26)
	modules := filepath.Join(toolsFolder(t), peer, "node_modules")
	if _, err := os.Stat(modules); err != nil {
		t.Skipf("%s is not installed; run scripts/interop.sh %[1]s", peer)
	}
	cmd := Command(t, []string{"COPILOTKIT_TELEMETRY_DISABLED=true"}, "node", append([]string{name}, args...)...)
	source, err := scripts.ReadFile("scripts/" + name)
	if err == nil {
		err = os.WriteFile(filepath.Join(cmd.Dir, name), source, 0o600)
	}
	if err == nil {
		err = os.Symlink(modules, filepath.Join(cmd.Dir, "node_modules"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return cmd
}

// Serve starts a server, and returns once it answers at a URL with anything but 503.
func Serve(t testing.TB, cmd *exec.Cmd, url string) {
	t.Helper()
	var printed strings.Builder
	cmd.Stdout, cmd.Stderr = &printed, &printed
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	t.Cleanup(func() {
		if err := <-ended; t.Failed() {
			t.Logf("%s ended with %v, and printed:\n%s", filepath.Base(cmd.Path), err, printed.String()[max(0, printed.Len()-4000):])
		}
	})
	agenttest.Eventually(t, url, func() bool {
		if len(ended) > 0 {
			t.Fatal("the server has ended")
		}
		time.Sleep(50 * time.Millisecond)
		resp, err := http.Get(url)
		return err == nil && resp.Body.Close() == nil && resp.StatusCode != http.StatusServiceUnavailable
	})
}
