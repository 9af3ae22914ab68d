//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/gui/access/atspitest"
	"agentdesk/storage"
	"agentdesk/storage/folders"
)

// patience is how long any one condition may take on a busy machine.
const patience = 90 * time.Second

// binary builds the program once, and returns its path.
var binary func() (string, error)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "agentdesk-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = sync.OnceValues(func() (string, error) {
		path := filepath.Join(dir, "agentdesk")
		// Tests run with the race detector and benchmarks without, and so does the program.
		built, _ := debug.ReadBuildInfo()
		race := slices.Contains(built.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
		if out, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-ldflags=-w", "-o", path, "..").CombinedOutput(); err != nil {
			return "", fmt.Errorf("build the program: %w\n%s", err, out)
		}
		return path, nil
	})
	m.Run()
}

func need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed; `make test` installs it", program)
		}
	}
}

// A user has an empty home folder and a clean environment. A data race in any process that
// runs as this user fails the test.
type user struct {
	t       testing.TB
	program string
	home    string
	env     []string       // more may be added before a launch
	screen  *screen        // nil until the first launch
	tree    *atspitest.Bus // nil until startReader
}

func newUser(t testing.TB) *user {
	t.Helper()
	need(t, "Xvfb", "xdotool")
	program, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	// A socket's path has to be short, and t.TempDir's holds the name of the test.
	home, err := os.MkdirTemp("", "home") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, program: program, home: home, env: []string{
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "HOME=" + home, "XDG_RUNTIME_DIR=" + home, "FYNE_THEME=light", "FYNE_SCALE=1",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home, "no-bus"), // keeps the test off the real desktop
		"AGENTDESK_MODEL_PORTS=", // and off its model servers
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(home, ".race"),
	}}
	t.Cleanup(u.leave)
	return u
}

func (u *user) leave() {
	for _, pid := range u.processes() {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended meanwhile
	}
	reports, _ := filepath.Glob(filepath.Join(u.home, ".race.*"))
	for _, path := range reports {
		report, _ := os.ReadFile(path)
		u.t.Errorf("data race:\n%s", report)
	}
	_ = os.RemoveAll(u.home)
}

// processes finds what this test started, the detached host included, by its private runtime folder.
func (u *user) processes() (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		environ, _ := os.ReadFile(path)
		if slices.Contains(strings.Split(string(environ), "\x00"), "XDG_RUNTIME_DIR="+u.home) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// write puts a file in the home folder, and returns its path.
func (u *user) write(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	if err := folders.WriteFile(path, []byte(content)); err != nil {
		u.t.Fatal(err)
	}
	return path
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.program, args...)
	cmd.Env, cmd.Dir = u.env, u.home
	return cmd
}

// output runs a terminal command that has to succeed.
func (u *user) output(args ...string) []byte {
	u.t.Helper()
	var stderr bytes.Buffer
	cmd := u.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("agentdesk %v: %v\n%s", args, err, &stderr)
	}
	return out
}

func (u *user) decode(into any, args ...string) {
	u.t.Helper()
	if err := json.Unmarshal(u.output(args...), into); err != nil {
		u.t.Fatalf("agentdesk %v: %v", args, err)
	}
}

// conversations lists the stored conversations, newest first.
func (u *user) conversations() (list []agent.Summary) {
	u.t.Helper()
	u.decode(&list, "list", "--json")
	return list
}

// messages returns what is stored of the newest conversation.
func (u *user) messages() []agent.Message {
	u.t.Helper()
	list := u.conversations()
	if len(list) == 0 {
		return nil
	}
	var exported struct{ Messages []agent.Message }
	u.decode(&exported, "export", list[0].ID, "--format", "json")
	return exported.Messages
}

// last is the newest conversation's last message, if there is one.
func (u *user) last() (m agent.Message) {
	u.t.Helper()
	if all := u.messages(); len(all) > 0 {
		m = all[len(all)-1]
	}
	return m
}

func (u *user) dataFolder() string { return filepath.Join(u.home, ".local", "share", "agentdesk") }

// draft is the newest conversation's unsent text, as it is stored.
func (u *user) draft() string {
	u.t.Helper()
	list := u.conversations()
	if len(list) == 0 {
		return ""
	}
	store, err := storage.Open(u.dataFolder())
	if err != nil {
		u.t.Fatal(err)
	}
	defer store.Close()
	text, err := store.Draft(list[0].ID)
	if err != nil {
		u.t.Fatal(err)
	}
	return text
}

// awaitAnswer returns the newest conversation's last message, once it is an answer that satisfies ready.
func (u *user) awaitAnswer(what string, ready func(agent.Message) bool) (answer agent.Message) {
	u.t.Helper()
	await(u.t, what, func() bool {
		answer = u.last()
		return answer.Role == agent.Assistant && ready(answer)
	})
	return answer
}

func ended(m agent.Message) bool { return m.State != agent.Running }

// await polls until a condition holds, and fails the test if it never does.
func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !within(patience, holds) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// within rests for at least as long as each look took, since many of them run the program.
func within(limit time.Duration, holds func() bool) bool {
	for start := time.Now(); ; {
		looked := time.Now()
		if holds() {
			return true
		}
		if looked.Sub(start) > limit {
			return false
		}
		time.Sleep(max(agenttest.Pause(start), time.Since(looked)))
	}
}
