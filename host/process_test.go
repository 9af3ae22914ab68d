package host_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/host"
	"agentdesk/host/hosttest"
	"agentdesk/storage"
	"agentdesk/storage/folders"
)

// A machine has one data folder, on which windows open and a host starts by itself.
type machine struct {
	t         testing.TB
	paths     folders.Paths
	protocols agent.Protocols
	idleTime  time.Duration
	hosts     sync.WaitGroup
	started   atomic.Int32
	refusal   atomic.Pointer[error] // why no host can start
}

func newMachine(t testing.TB, play func(agenttest.Play) error) *machine {
	m := &machine{t: t, paths: newPaths(t), protocols: agent.Protocols{agenttest.Scripted(play)}, idleTime: time.Minute}
	t.Cleanup(m.hosts.Wait)
	return m
}

func (m *machine) startHost(context.Context) error {
	if refusal := m.refusal.Load(); refusal != nil {
		return *refusal
	}
	m.started.Add(1)
	said := make(chan error, 2)
	m.hosts.Go(func() { said <- host.Run(m.t.Context(), m.paths, m.protocols, m.idleTime, func() { said <- nil }) })
	return <-said
}

func (m *machine) window() *hosttest.Desk {
	return hosttest.Open(m.t, hosttest.Options{Paths: m.paths, Protocols: m.protocols, Dial: host.Dialer{Paths: m.paths, Start: m.startHost}.Dial})
}

func TestARunOutlivesItsWindowAndItsRequestWaits(t *testing.T) {
	gate := make(chan struct{})
	var ran atomic.Int32
	m := newMachine(t, func(p agenttest.Play) error {
		p.Say("before ")
		err := p.Wait(gate)
		if p.Shell("make").Approved {
			ran.Add(1)
		}
		p.Say("after")
		return err
	})
	first := m.window()
	id := first.Chat("script")
	first.Watch(id)
	run := first.Say(id, "hi")
	first.Shows(id, "before ")
	first.Quit()
	close(gate)

	second, third := m.window(), m.window()
	ticket := second.Waiting(1)[0]
	third.Waiting(1)
	if live := second.View(id).Live; live != nil && live.Text() != "" {
		t.Errorf("a conversation that nobody watches was sent %q", live.Text())
	}
	second.Watch(id)
	second.Shows(id, "before ")
	second.Must(second.Answer(ticket.Key, approvals.Decision{Approved: true}))
	if err := third.Answer(ticket.Key, approvals.Decision{}); !errors.Is(err, approvals.ErrLate) {
		t.Errorf("the second answer got %v", err)
	}
	if answer := third.Ended(id, run); answer.Text() != "before after" || ran.Load() != 1 || m.started.Load() != 1 {
		t.Errorf("answer %q, ran %d times, %d hosts", answer.Text(), ran.Load(), m.started.Load())
	}
	third.Waiting(0)
}

func TestWithNoClientRulesApplyAndTheHostExits(t *testing.T) {
	gate := make(chan struct{})
	m := newMachine(t, func(p agenttest.Play) error {
		p.Shell("ls")
		err := p.Wait(gate)
		p.Say(p.Shell("ls").Summary())
		return err
	})
	m.idleTime = 500 * time.Millisecond
	d := m.window()
	id := d.Chat("script")
	d.Say(id, "one")
	d.Say(id, "two")
	d.Must(d.AnswerAlways(d.Waiting(1)[0], approvals.Decision{Approved: true}, approvals.InConversation))
	d.Quit()
	close(gate)
	m.hosts.Wait()
	m.window().Stored(id, "user: one", "assistant: Approved by a rule", "user: two", "assistant: Approved by a rule")
}

func TestEachRunBringsItsEnvironment(t *testing.T) {
	m := newMachine(t, func(p agenttest.Play) error {
		p.Say(filepath.Base(p.Config.Folder), fmt.Sprint(slices.Contains(p.Config.Environ, "FLAVOUR="+p.Prompt)))
		return nil
	})
	m.paths = folders.PathsIn(filepath.Join(t.TempDir(), strings.Repeat("long", 30))) // too long for a socket
	d := m.window()
	id := d.Chat("script")
	for _, flavour := range []string{"sweet", "sour"} {
		t.Setenv("FLAVOUR", flavour)
		folder := filepath.Join(t.TempDir(), flavour)
		d.Must(os.Mkdir(folder, 0o700))
		t.Chdir(folder)
		if got := d.Ended(id, d.Say(id, flavour)).Text(); got != flavour+"true" || m.started.Load() != 1 {
			t.Errorf("got %q from %d hosts", got, m.started.Load())
		}
	}
}

func TestACancelRunStopsWithItsOwnFaceOnly(t *testing.T) {
	m := newMachine(t, echo)
	sender, bystander, watcher := m.window(), m.window(), m.window()
	sender.SaveAgent(agent.Profile{Name: "tied", Address: "script", Policy: agent.Cancel})
	id := sender.Chat("tied")
	run := sender.Say(id, "hold")
	bystander.Shows(id, "re: hold")
	bystander.Quit()
	watcher.Shows(id, "re: hold")
	if here, there := sender.Ask(controller.FindRun{Run: run}), watcher.Ask(controller.FindRun{Run: run}); !here.EndsWithFace || there.EndsWithFace {
		t.Errorf("the sender sees %+v, and another window %+v", here, there)
	}
	sender.Quit()
	watcher.Ended(id, run)
	watcher.Stored(id, "user: hold", "assistant (interrupted): re: hold")
}

func TestAHostThatCannotStartIsNamedAndTriedAgain(t *testing.T) {
	m := newMachine(t, echo)
	m.refusal.Store(new(errors.New("no room for a process")))
	d := m.window()
	err := d.Try(controller.Create{Conversation: "c", Agent: "script"})
	for _, err := range []error{err, d.Overview().Trouble} {
		if err == nil || !strings.Contains(err.Error(), "cannot start: no room for a process") {
			t.Errorf("got %v", err)
		}
	}
	m.refusal.Store(nil)
	id := d.Chat("script")
	d.Ended(id, d.Say(id, "hi"))
	if trouble := d.Overview().Trouble; trouble != nil {
		t.Errorf("it still says %v", trouble)
	}
}

func TestNothingLeavesOnceTheDataFolderIsDeleted(t *testing.T) {
	var prompts atomic.Int32
	m := newMachine(t, func(agenttest.Play) error { prompts.Add(1); return nil })
	d := m.window()
	id := d.Chat("script")
	d.Must(os.RemoveAll(m.paths.Data))
	if err := d.Try(controller.Send{Conversation: id, Run: "r", Prompt: "hi"}); !errors.Is(err, storage.ErrGone) || prompts.Load() > 0 {
		t.Errorf("got %v, and the agent %d prompts", err, prompts.Load())
	}
}

func TestAnOlderHostWithARunIsWaitedFor(t *testing.T) {
	m := newMachine(t, echo)
	store, err := storage.Open(m.paths.Data)
	if err != nil {
		t.Fatal(err)
	}
	unqueued := errors.Join(store.Create("c", "script", ""), store.Enqueue("c", "old", agent.Queued{ID: "r", Prompt: "old"}, false))
	_, _, unbegun := store.Begin(agent.Run{ID: "r", Conversation: "c"})
	older, err := net.Listen("unix", filepath.Join(t.TempDir(), "s"))
	if err = errors.Join(unqueued, unbegun, store.Close(), err); err != nil {
		t.Fatal(err)
	}
	defer older.Close()
	if err := folders.WriteFile(filepath.Join(m.paths.Data, "host.address"), []byte(older.Addr().String())); err != nil {
		t.Fatal(err)
	}

	d, listed := m.window(), make(chan error, 1)
	d.Start(controller.List{}, func(_ []agent.Summary, err error) { listed <- err })
	agenttest.Eventually(t, "the news", func() bool {
		found, ok := errors.AsType[*host.OlderHost](d.Overview().Trouble)
		return ok && found.Runs == 1
	})
	if m.started.Load() > 0 || len(listed) > 0 {
		t.Fatal("it did not wait")
	}
	d.Must(older.Close())
	d.Redial()
	d.Must(<-listed)
}
