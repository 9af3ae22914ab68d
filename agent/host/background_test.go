package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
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
	"agentdesk/agent/control"
	"agentdesk/agent/control/controltest"
	"agentdesk/approvals"
	"agentdesk/storage"
)

func newPaths(t testing.TB) storage.Paths { return storage.PathsIn(t.TempDir()) }

// A machine has one store, on which windows open and a background host starts by itself.
type machine struct {
	t         testing.TB
	paths     storage.Paths
	protocols agent.Protocols
	idleTime  time.Duration
	hosts     sync.WaitGroup
	started   atomic.Int32
}

func newMachine(t testing.TB, play func(agenttest.Play) error) *machine {
	m := &machine{t: t, paths: newPaths(t), protocols: agent.Protocols{agenttest.Scripted(play)}, idleTime: time.Minute}
	t.Cleanup(m.hosts.Wait)
	return m
}

func (m *machine) startHost([]string) error {
	m.started.Add(1)
	m.hosts.Go(func() {
		if err := RunBackground(m.t.Context(), m.paths, m.protocols, m.idleTime); err != nil {
			m.t.Error("host:", err)
		}
	})
	return nil
}

func (m *machine) window() *controltest.Desk {
	peers := NewPeers(m.paths, m.startHost)
	m.t.Cleanup(peers.Close)
	d := controltest.Open(m.t, control.Options{Paths: m.paths, Protocols: m.protocols, Peers: peers, ResumeAll: true})
	quit := d.Quit
	d.Quit = func() {
		quit()
		peers.Close()
	}
	return d
}

func TestARunOutlivesItsWindowAndItsRequestWaits(t *testing.T) {
	gate, ran := make(chan struct{}), 0
	m := newMachine(t, func(p agenttest.Play) error {
		p.Say("before ")
		err := p.Wait(gate)
		if p.Shell("make").Approved {
			ran++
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
	if live := second.View(id).Live; live.Text() != "" {
		t.Errorf("a conversation that nobody watches was sent %q", live.Text())
	}
	second.Watch(id)
	second.Shows(id, "before ")
	second.Must(second.Answer(ticket.Key, approvals.Decision{Approved: true}))
	if err := third.Answer(ticket.Key, approvals.Decision{}); !errors.Is(err, approvals.ErrLate) {
		t.Errorf("the second answer got %v", err)
	}
	if answer := third.Ended(id, run); answer.Text() != "before after" || ran != 1 || m.started.Load() != 1 {
		t.Errorf("answer %q, ran %d times, %d hosts", answer.Text(), ran, m.started.Load())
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
	d.Must(d.AnswerAlways(d.Waiting(1)[0].Key, approvals.Decision{Approved: true}, approvals.Scope{}))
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
	m.paths = storage.PathsIn(filepath.Join(t.TempDir(), strings.Repeat("long", 30))) // too long for a socket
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

func TestStopAndDeleteReachTheHost(t *testing.T) {
	d := newMachine(t, hold).window()
	id := d.Chat("script")
	d.Watch(id)
	run := d.Say(id, "hi")
	d.Shows(id, "so far")
	d.Must(d.StopAndWait(id, run))
	d.Stored(id, "user: hi", "assistant (stopped): so far")
	d.Say(id, "again")
	d.Must(d.Delete(id))
	if runs, err := d.Store().Runs(10); err != nil || len(runs) > 0 {
		t.Errorf("left: %v, %v", runs, err)
	}
}

func TestAHostOfAnotherVersionIsLeftAlone(t *testing.T) {
	m := newMachine(t, func(p agenttest.Play) error {
		p.Say("ran here")
		return nil
	})
	d := m.window()
	listener, cleanUp, err := listenPrivately(m.paths.Data)
	d.Must(err)
	defer cleanUp()
	older := http.Server{Handler: http.NotFoundHandler()}
	go func() { _ = older.Serve(listener) }() // until it is closed
	defer older.Close()
	d.Must(storage.WriteFile(addressFile(m.paths), []byte(listener.Addr().String())))
	id := d.Chat("script")
	d.Ended(id, d.Say(id, "hi"))
	d.Stored(id, "user: hi", "assistant: ran here")
}

func TestASocketInAnOpenFolderIsNotTrusted(t *testing.T) {
	dir := t.TempDir()
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	if err = errors.Join(err, os.Chmod(dir, 0o777)); err != nil {
		t.Skip(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), agenttest.Patience)
	defer cancel()
	if _, err := dial(ctx, listener.Addr().String()); err == nil || !strings.Contains(err.Error(), "open to other users") {
		t.Errorf("got %v", err)
	}
}

func TestSplitKeepsCharactersWhole(t *testing.T) {
	long := "x" + strings.Repeat("中", pieceSize)
	fold := agent.NewFold(agent.Message{})
	for _, e := range split([]agent.Event{{Kind: agent.Restate, Parts: []agent.Part{{Kind: agent.Text, Text: long}}}, {Kind: agent.Final, Text: "y" + long}}) {
		if err := fold.Apply(e); err != nil || len(e.Text) > pieceSize || strings.ToValidUTF8(e.Text, "") != e.Text {
			t.Fatalf("a piece of %d bytes: %v", len(e.Text), err)
		}
	}
	if fold.Message().Text() != "y"+long {
		t.Error("the pieces fold to another text")
	}
}
