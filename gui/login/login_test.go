package login

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
)

const awkward = `it's $(not) run; "at" all`

type account struct {
	agent.Backend
	record   string // the file that the terminal's command writes
	browser  chan struct{}
	loggedIn atomic.Bool
}

func (a *account) terminalMethod() agent.LoginMethod {
	return agent.LoginMethod{ID: "terminal", Name: "Use a terminal", Env: []string{"MARK=" + awkward},
		Command: []string{"/bin/sh", "-c", `printf '%s|%s' "$1" "$MARK" > "$2"`, "sh", awkward, a.record}}
}

func (a *account) Logins(context.Context) (agent.Logins, error) {
	methods := []agent.LoginMethod{{ID: "web", Name: "Use a browser"}, {ID: "key", Name: "Use a key"}, a.terminalMethod()}
	return agent.Logins{Methods: methods, CanLogOut: true}, nil
}

func (a *account) LogIn(ctx context.Context, method string, show func(agent.LoginStep)) error {
	if method == "key" {
		return errors.New("the key is not set")
	}
	show(agent.LoginStep{Note: "Enter the code 1234", URL: "http://127.0.0.1/device"})
	select {
	case <-a.browser:
		a.loggedIn.Store(true)
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (a *account) LogOut(context.Context) error {
	a.loggedIn.Store(false)
	return nil
}

func (*account) Close() error { return nil }

func open(t *testing.T, openLink func(string)) (*kittest.Desk, *account) {
	a := &account{record: filepath.Join(t.TempDir(), "record"), browser: make(chan struct{})}
	protocol := agenttest.Scripted(nil)
	protocol.Open = func(agent.Config, agent.Client) (agent.Backend, error) { return a, nil }
	host, d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{protocol}}), kittest.New(t)
	Show(Options{Canvas: d.Window.Canvas(), Controller: host.Controller, Pump: d.Pump, Agent: "script", OpenLink: openLink, Closed: func() {}})
	return d, a
}

func TestAnAddressIsOpenedOnlyOnAClick(t *testing.T) {
	opened := ""
	d, a := open(t, func(address string) { opened += address })
	d.Click("Use a key")
	d.See("the key is not set")
	d.Click("Back")
	d.Fits("login-methods", "Log out", "Close")
	d.Click("Use a browser")
	d.See("http://127.0.0.1/device")
	d.Fits("login-address", "Back", "Close")
	if opened != "" || !strings.Contains(d.Text(), "1234") {
		t.Errorf("it opened %q, and says: %s", opened, d.Text())
	}
	d.Click("Open the address")
	close(a.browser)
	d.See("You are logged in.")
	if opened != "http://127.0.0.1/device" || !a.loggedIn.Load() {
		t.Errorf("it opened %q", opened)
	}
	d.Click("Back", "Log out")
	d.See("You are logged out.")
	if a.loggedIn.Load() {
		t.Error("the agent is still logged in")
	}
}

func TestACommandReachesATerminalOrAShellUnchanged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a POSIX shell")
	}
	programs := t.TempDir()
	t.Setenv("PATH", programs)
	t.Setenv("TERMINAL", "")
	d, a := open(t, nil)
	recorded := func() bool {
		record, _ := os.ReadFile(a.record)
		return string(record) == awkward+"|"+awkward
	}
	d.Click("Use a terminal", "Run it in a terminal")
	d.See("No terminal program was found")
	d.Fits("login-command", "Close")
	if err := os.WriteFile(filepath.Join(programs, "xterm"), []byte("#!/bin/sh\nshift\nexec \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	d.Click("Run it in a terminal")
	d.Until("the command to run", recorded)

	a.record += "-copied"
	shell := exec.Command("/bin/sh", "-c", commandLine(a.terminalMethod()))
	shell.Env = []string{"PATH=/usr/bin:/bin"}
	if out, err := shell.CombinedOutput(); err != nil || !recorded() {
		t.Errorf("the copied command gave %v: %s", err, out)
	}
}
