//go:build linux

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A window is one launch of the program.
type window struct {
	*screen
	id     string // the X server's
	cmd    *exec.Cmd
	exited chan struct{}
}

// launch opens the window on the whole screen, and returns once it takes keys.
func (u *user) launch(args ...string) *window {
	u.t.Helper()
	w := u.start(args...)
	// Fyne sets its own size once more after the first frame, so one request may be undone.
	full := func() bool { return w.picture().RGBAAt(screenWidth-1, screenHeight-1).R != 0 }
	await(u.t, "the window to be painted", func() bool { return w.picture().RGBAAt(1, 1).R != 0 })
	await(u.t, "the window to fill the screen", func() bool {
		w.resize(screenWidth, screenHeight)
		return full() && !within(300*time.Millisecond, func() bool { return !full() })
	})
	return w
}

// start opens the window at the size that it chooses.
func (u *user) start(args ...string) *window {
	t := u.t
	t.Helper()
	if u.screen == nil {
		u.screen = newScreen(t)
		u.env = append(u.env, "DISPLAY="+u.screen.display)
	}
	w := &window{screen: u.screen, cmd: u.command(args...), exited: make(chan struct{})}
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
		if dir := os.Getenv("AGENTDESK_SCREENSHOTS"); dir != "" && w.running() {
			w.save(filepath.Join(dir, strings.ReplaceAll(t.Name(), "/", "-")+".png"))
		}
		if w.kill(); t.Failed() {
			t.Logf("the window printed:\n%s", &printed)
		}
	})
	await(t, "the window", func() bool {
		if !w.running() {
			t.Fatal("the program ended before it opened a window")
		}
		id, err := w.try("search", "--onlyvisible", "--pid", strconv.Itoa(w.cmd.Process.Pid))
		w.id = id
		return err == nil
	})
	w.xdotool("windowmove", w.id, "0", "0", "windowfocus", "--sync", w.id)
	return w
}

func (w *window) resize(width, height int) {
	w.t.Helper()
	w.xdotool("windowsize", w.id, strconv.Itoa(width), strconv.Itoa(height))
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

// insist repeats an act until it has its effect. A request's dialog ignores input at first, by design.
func (w *window) insist(what string, act func(), done func() bool) {
	w.t.Helper()
	await(w.t, what, func() bool {
		act()
		return within(3*time.Second, done)
	})
}
