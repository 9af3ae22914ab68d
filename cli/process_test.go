//go:build unix

package cli

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/zalando/go-keyring"

	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/host/hosttest"
	"agentdesk/storage"
	"agentdesk/storage/export"
)

// asProgram makes the test binary the command line itself, so that tests can kill it and it can
// start its own background host.
const asProgram = "AGENTDESK_TEST_PROGRAM"

func TestMain(m *testing.M) {
	acptest.Main()
	if os.Getenv(asProgram) != "" {
		keyring.MockInit()
		os.Exit(Main(nil, "test"))
	}
	os.Exit(m.Run())
}

// A home is one user's folders.
type home struct {
	t      *testing.T
	dir    string
	env    []string
	folder string // in which commands run
}

func newHome(t *testing.T) *home {
	h := &home{t: t, dir: t.TempDir(), folder: t.TempDir()}
	races := filepath.Join(h.dir, "race")
	h.env = []string{asProgram + "=1", "HOME=" + h.dir, "XDG_DATA_HOME=" + h.dir, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0 log_path=" + races}
	t.Cleanup(func() {
		h.signalHost(syscall.SIGTERM)
		reports, _ := filepath.Glob(races + ".*")
		for _, report := range reports {
			text, _ := os.ReadFile(report)
			t.Errorf("%s", text)
		}
	})
	return h
}

func (h *home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) store() *storage.Store {
	store, err := storage.Open(filepath.Join(h.dir, "agentdesk"))
	h.must(err)
	h.t.Cleanup(func() { h.must(store.Close()) })
	return store
}

// signalHost ends this home's background host, if it has one, and waits for that.
func (h *home) signalHost(signal syscall.Signal) {
	if pid := h.hostPID(); pid > 0 && syscall.Kill(pid, signal) == nil {
		agenttest.Eventually(h.t, "the host to end", func() bool { return h.hostPID() != pid })
	}
}

func (h *home) hostPID() int { return hosttest.PID(filepath.Join(h.dir, "agentdesk")) }

type process struct {
	*exec.Cmd
	home           *home
	in             io.WriteCloser
	stdout, stderr hosttest.Output
}

func (h *home) command(args ...string) *process {
	self, err := os.Executable()
	h.must(err)
	p := &process{Cmd: exec.CommandContext(h.t.Context(), self, args...), home: h}
	p.Dir = h.folder
	p.Env, p.Stdout, p.Stderr, p.SysProcAttr = h.env, &p.stdout, &p.stderr, &syscall.SysProcAttr{Setpgid: true}
	return p
}

func (h *home) start(args ...string) *process {
	p := h.command(args...)
	var err error
	p.in, err = p.StdinPipe()
	h.must(err)
	h.must(p.Start())
	return p
}

// run gives a command all its input, and waits for it. It leaves out the notice that only a busy machine brings.
func (h *home) run(input string, args ...string) (stdout, stderr string, status int) {
	p := h.command(args...)
	p.Stdin = strings.NewReader(input)
	h.must(p.Start())
	status = p.wait()
	return p.stdout.String(), strings.ReplaceAll(p.stderr.String(), "Waiting for the background host…\n", ""), status
}

func (p *process) wait() int {
	_ = p.Wait() // the status says it
	return p.ProcessState.ExitCode()
}

// kill ends the process and all of its group, as a closing terminal would.
func (p *process) kill() {
	p.home.must(syscall.Kill(-p.Process.Pid, syscall.SIGKILL))
	p.wait()
}

func (p *process) says(text string) {
	p.home.t.Helper()
	agenttest.Eventually(p.home.t, text, func() bool { return strings.Contains(p.stderr.String()+p.stdout.String(), text) })
}

// newest exports the newest conversation.
func (h *home) newest() (doc export.Document) {
	var list []struct{ ID string }
	listed, _, _ := h.run("", "list", "--json")
	h.must(json.Unmarshal([]byte(listed), &list))
	exported, _, _ := h.run("", "export", list[0].ID[:8], "--format", "json")
	h.must(json.Unmarshal([]byte(exported), &doc))
	return doc
}
