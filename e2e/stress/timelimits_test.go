//go:build linux

package stress

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/document/documenttest"
	"agentdesk/agent/tools/oauth/oauthtest"
)

// A timeLimit is like a limit. try has to succeed with a wait a little under most, and to fail with one a little over.
type timeLimit struct {
	name   string
	most   time.Duration
	beyond string
	try    func(u *user, wait time.Duration) error
}

// The waits are real, so they all run at once.
func TestLimitsOnTime(t *testing.T) {
	const margin = 10 * time.Second
	capMemory(t)
	var tries sync.WaitGroup
	defer tries.Wait()
	for _, l := range []timeLimit{
		{"a model before its answer", 30 * time.Minute, "in time", silenceAfter()},
		{"a model within its answer", 30 * time.Minute, "sent nothing for 30m", silenceAfter("The start. ")},
		{"a title", 2 * time.Minute, "the title is hello", (*user).slowTitle},
		{"a login", 10 * time.Minute, "within 10 minutes", (*user).slowLogin},
		{"a checkpoint", 3 * time.Minute, "took more than 3m", (*user).slowCheckpoint},
		{"a document", 30 * time.Second, "limit of 30s", (*user).slowDocument},
	} {
		tries.Go(func() {
			t.Run(l.name+" in time", func(t *testing.T) { expect(t, l.try(newUser(t), l.most-margin), "") })
		})
		tries.Go(func() {
			t.Run(l.name+" too late", func(t *testing.T) { expect(t, l.try(newUser(t), l.most+margin), l.beyond) })
		})
	}
}

// endsWithin waits for a command, but no longer than a time.
func (p *process) endsWithin(wait time.Duration) bool {
	select {
	case <-p.ended:
		return true
	case <-time.After(wait):
		return false
	}
}

// silenceAfter has a model fall silent after some pieces of text.
func silenceAfter(pieces ...string) func(*user, time.Duration) error {
	return func(u *user, wait time.Duration) error {
		server := modeltest.Start(u.t, modeltest.Options{Model: func(r *modeltest.Reply) {
			r.Text(pieces...)
			time.Sleep(wait)
			r.Text("The end.")
		}})
		ask := u.start("", "ask", "--agent", server.Address(), "hello")
		if !ask.endsWithin(wait + patience) {
			return errors.New("it is still waiting")
		}
		return ask.failure()
	}
}

func (u *user) slowTitle(wait time.Duration) error {
	server := modeltest.Start(u.t, modeltest.Options{Titles: true, Model: func(r *modeltest.Reply) {
		if r.AsksForTitle() {
			time.Sleep(wait)
		}
		r.Text("A greeting")
	}})
	u.converse("--agent", server.Address(), "hello")
	time.Sleep(wait + 5*time.Second) // nothing says when a title is given up
	store := u.openStore()
	conv, err := store.Conversation(u.newestRun(store).Conversation)
	if err == nil && conv.Title != "A greeting" {
		return errors.New("the title is " + conv.Title)
	}
	return err
}

func (u *user) slowLogin(wait time.Duration) error {
	u.startKeyring()
	u.write(settingsFile, fmt.Sprintf("[[mcp_servers]]\nname = 'server'\nurl = %q\n", oauthtest.New(u.t).URL))
	login, address := u.beginLogin("server")
	if !login.endsWithin(wait) {
		oauthtest.Visit(u.t, address)
		u.await("the login", login.hasEnded)
	}
	return login.failure()
}

// standIn puts a shell script ahead of any program of that name, and returns the new PATH.
func (u *user) standIn(name, script string) string {
	path := u.write("bin/"+name, "#!/bin/sh\n"+script)
	u.must(os.Chmod(path, 0o700))
	return filepath.Dir(path) + ":" + os.Getenv("PATH")
}

func (u *user) slowCheckpoint(wait time.Duration) error {
	git, err := exec.LookPath("git")
	u.must(err)
	u.write("shop/file", "old")
	sleepOnce := fmt.Sprintf(`case "$*" in *check-ignore*) mkdir "$HOME/slept" && sleep %.0f; esac`, wait.Seconds())
	u.env = append(u.env, "PATH="+u.standIn("git", sleepOnce+"\nexec "+git+` "$@"`))
	return u.recorded("file")
}

// slowDocument pauses the process that reads an attachment.
func (u *user) slowDocument(wait time.Duration) error {
	// Mapping all the codes of a font so many times keeps the reader at work for long enough to be found.
	font := documenttest.Stream("", strings.Repeat("<0000> <ffff> <0041> ", 20)+"endbfrange")
	pdf := documenttest.PDFWith("/Font << /F1 << /ToUnicode 3 0 R >> >>", []string{font}, documenttest.Line(72, 700, "a"))
	ask := u.start("", "ask", "--agent", u.terseModel(), "--attach", u.write("slow.pdf", string(pdf)), "Read this")
	var reader int
	u.await("the reader", func() bool {
		reader = busyChildOf(ask.Process.Pid)
		return reader != 0 || ask.hasEnded()
	})
	if reader == 0 {
		return errors.Join(errors.New("no reader was seen"), ask.failure())
	}
	u.must(syscall.Kill(reader, syscall.SIGSTOP))
	if !ask.endsWithin(wait) {
		u.must(syscall.Kill(reader, syscall.SIGCONT))
	}
	u.await("the answer", ask.hasEnded)
	return ask.failure()
}

// busyChildOf finds a child that has used 100 ms of CPU time, and so is past its start. It is 0 if there is none.
func busyChildOf(parent int) (child int) {
	const userTimeField, ticks = 13, 10
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, path := range lists {
		list, _ := os.ReadFile(path) // any of these may have ended
		if _, err := fmt.Sscan(string(list), &child); err != nil {
			continue
		}
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child))
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child))
		if fields := strings.Fields(string(stat)); strings.Contains(string(command), "document") && len(fields) > userTimeField {
			if used, _ := strconv.Atoi(fields[userTimeField]); used >= ticks {
				return child
			}
		}
	}
	return 0
}
