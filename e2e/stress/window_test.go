//go:build linux

package stress

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// startScreen gives the user a private X server. Its keys do not repeat, as they would if a release came late.
func (u *user) startScreen() {
	server := u.startService("", "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-r", "-screen", "0", "1280x800x24")
	number, err := server.ReadString('\n')
	u.must(err)
	u.env = append(u.env, "DISPLAY=:"+strings.TrimSpace(number))
}

func (u *user) xdotool(args ...string) (string, error) {
	cmd := exec.Command("xdotool", args...)
	cmd.Env = u.env
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// openWindow returns once the window has the keyboard.
func (u *user) openWindow(args ...string) *process {
	window := u.start("", args...)
	u.t.Cleanup(func() {
		if u.t.Failed() {
			u.t.Logf("a window printed: %.5000s", &window.stderr)
		}
	})
	u.await("the window", func() bool {
		if window.hasEnded() {
			u.t.Fatal("the window did not open")
		}
		id, err := u.xdotool("search", "--onlyvisible", "--pid", strconv.Itoa(window.Process.Pid))
		if err == nil {
			_, err = u.xdotool("windowmove", id, "0", "0", "windowfocus", "--sync", id)
		}
		return err == nil
	})
	return window
}

func (u *user) quit(window *process) {
	u.must(window.Process.Signal(syscall.SIGTERM))
	u.await("the window to end", window.hasEnded)
}

// press presses keys by their X names, such as "Return" or "ctrl+shift+y".
func (u *user) press(keys ...string) {
	u.t.Helper()
	_, err := u.xdotool(append([]string{"key"}, keys...)...)
	u.must(err)
}

func (u *user) typeText(text string) {
	u.t.Helper()
	_, err := u.xdotool("type", "--", text)
	u.must(err)
}
