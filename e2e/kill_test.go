//go:build linux

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/storage/export"
)

// signalHost signals the host that this user's commands have started, if there is one.
func (u *user) signalHost(signal syscall.Signal) {
	lock, _ := os.ReadFile(filepath.Join(u.dataFolder(), "host.lock"))
	if pid, _ := strconv.Atoi(strings.TrimSpace(string(lock))); slices.Contains(u.processes(), pid) {
		_ = syscall.Kill(pid, signal) // it may have ended meanwhile
	}
}

// typed counts where a text is stored in the newest conversation: as a prompt, queued or in the draft.
func (u *user) typed(text string) (places int) {
	u.t.Helper()
	list := u.conversations()
	if len(list) == 0 {
		return 0
	}
	var doc export.Document
	u.decode(&doc, "export", list[0].ID, "--format", "json")
	for _, m := range u.messages() {
		if m.Role == agent.User {
			places += strings.Count(m.Text(), text)
		}
	}
	for _, unsent := range doc.Queued {
		places += strings.Count(unsent.Prompt, text)
	}
	return places + strings.Count(doc.Draft, text)
}

func TestNothingTypedIsLostToAFrozenHost(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	w := u.launch("--agent", streamtest.Start(t, streamtest.Options{}).Address())
	w.send("warm up")
	w.tree.Hear("warm up")
	u.signalHost(syscall.SIGSTOP)
	w.send("apples")
	w.send("pears")
	w.write("plums")
	w.see("Waiting for the background host")
	await(t, "the draft to be kept", func() bool {
		kept, _ := os.ReadFile(filepath.Join(u.home, ".local", "state", "agentdesk", "unstored.json"))
		return strings.Contains(string(kept), "plums")
	})
	w.kill()
	u.signalHost(syscall.SIGCONT)

	w = u.launch()
	await(t, "the draft", func() bool { return u.draft() == "plums" })
	w.terminate()
	for _, text := range []string{"apples", "pears", "plums"} {
		if places := u.typed(text); places != 1 {
			t.Errorf("%q is stored %d times", text, places)
		}
	}
}

// AGENTDESK_KILLS sets the number of rounds.
func TestKillsJustAfterEnterLoseNothingDoubleNothingAndApproveNothing(t *testing.T) {
	t.Parallel()
	var heard sync.Map
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		if _, again := heard.LoadOrStore(r.Prompt, true); again {
			t.Errorf("%q was sent twice", r.Prompt)
		}
		r.Text("May I?")
		if r.Approve("Go on?") {
			t.Errorf("%q was approved", r.Prompt)
		}
	}})
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("AGENTDESK_KILLS"), "4"))
	u, random := newUser(t), rand.New(rand.NewPCG(3, 4))
	for round := range rounds {
		prompt, address := fmt.Sprintf("round%dend", round), fmt.Sprint(server.Address(), "?round=", round) // a new conversation
		w := u.start("--agent", address)
		w.write(prompt)
		await(t, "the draft", func() bool { return u.typed(prompt) == 1 })
		w.press("Return")
		for _, victim := range random.Perm(3) {
			time.Sleep(time.Duration(random.IntN(15)) * time.Millisecond) // the random moment
			switch victim {
			case 0:
				w.kill()
			case 1:
				u.signalHost(syscall.SIGKILL)
			}
		}
		w = u.start("--agent", address)
		w.terminate()
		if places := u.typed(prompt); places != 1 {
			t.Fatalf("%q is stored %d times", prompt, places)
		}
	}
}
