//go:build linux

package stress

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/host/hosttest"
	"agentdesk/storage"
	"agentdesk/storage/folders"
)

var (
	enabled = flag.Bool("stress", false, "run the long trials")
	program = flag.String("program", "", "the built program to try")
)

// patience is how long any one condition may take on a busy machine.
const patience = 5 * time.Minute

func TestMain(m *testing.M) {
	acptest.Main()
	if slices.Contains(os.Args, carelessServer) {
		serveCarelessly()
		return
	}
	flag.Parse()
	if *enabled {
		m.Run()
	}
}

// A user has an empty home folder, a clean environment and a project to work in.
type user struct {
	t       *testing.T
	home    string
	project string
	env     []string
}

func newUser(t *testing.T) *user {
	// A socket's path has to be short, and t.TempDir's holds the name of the test.
	home, err := os.MkdirTemp("", "stress") //nolint:usetesting // see above
	u := &user{t: t, home: home, project: filepath.Join(home, "shop"), env: []string{
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "HOME=" + home, "FYNE_THEME=light", "FYNE_SCALE=1",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home, "no-bus"), // keeps the test off the real desktop
		"AGENTDESK_MODEL_PORTS=", // and off its model servers
	}}
	u.must(err)
	u.must(os.Mkdir(u.project, 0o700))
	t.Cleanup(func() {
		u.signalHost(syscall.SIGKILL)
		_ = os.RemoveAll(home)
	})
	return u
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// write puts a file in the home folder, and returns its path.
func (u *user) write(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	u.must(folders.WriteFile(path, []byte(content)))
	return path
}

func (u *user) read(name string) string {
	u.t.Helper()
	content, err := os.ReadFile(filepath.Join(u.home, name))
	u.must(err)
	return string(content)
}

const settingsFile = ".config/agentdesk/settings.toml"

func savedAgent(name, address string) string {
	return fmt.Sprintf("[[agents]]\nname = %q\naddress = %q\n", name, address)
}

func (u *user) git(args ...string) {
	u.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	cmd.Env, cmd.Dir = u.env, u.project
	if out, err := cmd.CombinedOutput(); err != nil {
		u.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// commitProject makes the project a repository, with all its files committed.
func (u *user) commitProject() {
	u.git("init", "-q")
	u.git("add", ".")
	u.git("commit", "-qm", "Start")
}

func (u *user) dataFolder() string { return filepath.Join(u.home, ".local", "share", "agentdesk") }

// openStore lets a test read the store beside the host, which is cheaper than a command.
func (u *user) openStore() *storage.Store {
	store, err := storage.Open(u.dataFolder())
	u.must(err)
	u.t.Cleanup(func() { _ = store.Close() })
	return store
}

// newestRun is the zero Run before the first.
func (u *user) newestRun(store *storage.Store) (newest agent.Run) {
	runs, err := store.Runs(1)
	u.must(err)
	for _, run := range runs {
		if run.Started.After(newest.Started) {
			newest = run
		}
	}
	return newest
}

func (u *user) hostPID() int { return hosttest.PID(u.dataFolder()) }

// signalHost ends the user's host and waits for that. It reports whether there was one.
func (u *user) signalHost(signal syscall.Signal) bool {
	pid := u.hostPID()
	if pid == 0 || syscall.Kill(pid, signal) != nil {
		return false
	}
	u.await("the host to end", func() bool { return u.hostPID() != pid })
	return true
}

// A process is one start of the program.
type process struct {
	*exec.Cmd
	stdout, stderr hosttest.Output
	ended          chan struct{}
}

func (u *user) command(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(u.t.Context(), *program, args...), ended: make(chan struct{})}
	p.Env, p.Dir, p.WaitDelay = u.env, u.project, time.Second
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	return p
}

func (u *user) start(input string, args ...string) *process {
	u.t.Helper()
	p := u.command(args...)
	p.Stdin = strings.NewReader(input)
	u.must(p.Start())
	go func() {
		_ = p.Wait() // the status says it
		close(p.ended)
	}()
	return p
}

// run gives a command all its input, and waits for it.
func (u *user) run(input string, args ...string) *process {
	u.t.Helper()
	p := u.start(input, args...)
	u.await(fmt.Sprintf("%.80q to end", args), p.hasEnded)
	return p
}

// succeed runs a command that has to succeed, and returns its standard output.
func (u *user) succeed(input string, args ...string) string {
	u.t.Helper()
	p := u.run(input, args...)
	if !p.ProcessState.Success() {
		u.t.Fatalf("%.80q: %v\n%.2000s", args, p.ProcessState, &p.stderr)
	}
	return p.stdout.String()
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// kill is kill -9. It reports whether the process was still there for it.
func (p *process) kill() bool {
	_ = p.Process.Kill() // it may have ended already
	<-p.ended
	return !p.ProcessState.Exited()
}

// await polls until a condition holds, ever less often, and fails the test if it never does.
func (u *user) await(what string, holds func() bool) {
	u.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond + time.Since(start)/20) {
		if time.Since(start) > patience {
			u.t.Fatalf("gave up waiting for %s", what)
		}
	}
}
