//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"agentdesk/gui/access"
	"agentdesk/gui/access/atspi"
	"agentdesk/gui/access/atspitest"
)

// A window is one launch of the program.
type window struct {
	*screen
	tree   *atspitest.Bus // nil on a desktop with no accessibility bus
	id     string         // the X server's
	cmd    *exec.Cmd
	exited chan struct{}
}

// launch opens the window on a desktop with accessibility on, and returns once it takes keys.
func (u *user) launch(args ...string) *window {
	u.t.Helper()
	u.startReader()
	w := u.start(args...)
	w.tree.Find(access.Window, "*", atspi.Active)
	return w
}

// startScreen gives the user an X server, if there is none yet.
func (u *user) startScreen() {
	u.t.Helper()
	if u.screen == nil {
		u.screen = newScreen(u.t)
		u.env = append(u.env, "DISPLAY="+u.screen.display)
	}
}

// startReader gives the user a desktop with accessibility on, if there is none yet.
func (u *user) startReader() *atspitest.Bus {
	u.t.Helper()
	u.startScreen()
	if u.tree == nil {
		u.tree = atspitest.Start(u.t, u.screen.display)
		u.env = append(u.env, "DBUS_SESSION_BUS_ADDRESS="+u.tree.Address)
	}
	return u.tree
}

// start opens the window on the desktop as it is. A new user's has no accessibility bus.
func (u *user) start(args ...string) *window {
	t := u.t
	t.Helper()
	u.startScreen()
	w := &window{screen: u.screen, tree: u.tree, cmd: u.command(args...), exited: make(chan struct{})}
	var printed bytes.Buffer
	w.cmd.Stdout, w.cmd.Stderr, w.cmd.WaitDelay = &printed, &printed, time.Second
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := w.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = w.cmd.Wait() // awaitExit reads the status
		close(w.exited)
	}()
	t.Cleanup(func() {
		if w.running() && w.id != "" {
			w.keep(strings.ReplaceAll(t.Name(), "/", "-"))
		}
		w.kill()
		if t.Failed() {
			t.Logf("the window printed:\n%s", &printed)
		}
	})
	await(t, "the window", func() bool {
		if !w.running() {
			t.Fatal("the program ended before it opened a window")
		}
		id, err := w.try("search", "--onlyvisible", "--pid", strconv.Itoa(w.cmd.Process.Pid))
		if err == nil {
			w.id = id
		}
		return err == nil
	})
	w.xdotool("windowmove", w.id, "0", "0", "windowfocus", "--sync", w.id)
	return w
}

// size is the window's, as the X server has it.
func (w *window) size() (size image.Point) {
	geometry, _ := w.try("getwindowgeometry", w.id) // a window that has gone has no size
	_, numbers, _ := strings.Cut(geometry, "Geometry: ")
	_, _ = fmt.Sscanf(numbers, "%dx%d", &size.X, &size.Y)
	return size
}

// resize asks until the window agrees, because Fyne sets its own size once more after the first frame.
func (w *window) resize(size image.Point) {
	w.t.Helper()
	w.tree.Await(fmt.Sprint("the size ", size), func() bool {
		w.xdotool("windowsize", w.id, strconv.Itoa(size.X), strconv.Itoa(size.Y))
		return w.tree.Find(access.Window, "*").Bounds().Size() == size
	})
}

// keep saves what the window shows now, if screenshots are wanted.
func (w *window) keep(name string) {
	w.t.Helper()
	dir := os.Getenv("AGENTDESK_SCREENSHOTS")
	if dir == "" {
		return
	}
	if size := w.size(); size.X > 0 {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), w.png(image.Rectangle{Max: size}), 0o600); err != nil {
			w.t.Error(err)
		}
	}
}

func (w *window) title() string {
	w.t.Helper()
	return w.xdotool("getwindowname", w.id)
}

// send types a prompt and presses Enter.
func (w *window) send(prompt string) {
	w.t.Helper()
	w.write(prompt)
	w.press("Return")
}

// command picks the first that the palette has for some letters.
func (w *window) command(letters string) {
	w.t.Helper()
	w.press("ctrl+k")
	w.send(letters)
}

func (w *window) running() bool {
	select {
	case <-w.exited:
		return false
	default:
		return true
	}
}

// kill is kill -9.
func (w *window) kill() {
	_ = w.cmd.Process.Kill() // it may have ended already
	<-w.exited
}

// terminate asks the program to end, as a logout does, and expects a clean exit.
func (w *window) terminate() {
	w.t.Helper()
	if err := w.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		w.t.Fatal(err)
	}
	w.awaitExit()
}

func (w *window) awaitExit() {
	w.t.Helper()
	await(w.t, "the program to end", func() bool { return !w.running() })
	if !w.cmd.ProcessState.Success() {
		w.t.Errorf("the program ended with %v", w.cmd.ProcessState)
	}
}

// insist repeats an act until it has its effect. It is for input that the window takes or drops by the clock,
// where no tree tells when: a double click, or an approval with no accessibility bus.
func (w *window) insist(what string, act func(), done func() bool) {
	w.t.Helper()
	await(w.t, what, func() bool {
		act()
		return within(time.Second, done)
	})
}
