// Package host is the one process that runs agents and writes the store. Faces connect to it over
// the link, send it the commands in package controller, and follow its feed.
//
// A session is one face's connection, and its feed keeps that face up to date. A conversation holds
// the turns that wait, the open backend and the live run. The journal stores the events of all runs.
//
// Locks are taken in this order: conversation.changing, conversation.beginning, feed.sending,
// journal.flushing, conversation.mu, run.mu, and then any other.
package host

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
	"agentdesk/storage"
	"agentdesk/storage/folders"
	"agentdesk/workspace"
)

// A Host is safe for concurrent use.
type Host struct {
	store     *storage.Store
	protocols agent.Protocols
	logFile   *folders.Log
	log       *slog.Logger
	queue     *approvals.Queue
	machine   approvals.Machine
	journal   *journal
	upkeep    *upkeep
	activity  chan struct{} // signalled when something is stored or a face leaves
	servers   tools.Monitor
	// emptyFolder is where programs are started that must not see a project.
	emptyFolder string
	checkpoints *workspace.Store
	worktrees   workspace.Worktrees
	// adopting is held while a conversation is tied to one of an agent's own sessions.
	adopting sync.Mutex

	ctx     context.Context // ends when Close begins
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu            sync.Mutex
	conversations map[string]*conversation
	sessions      map[*session]bool
	health        controller.Health
}

// Open opens the store, and takes up the runs that an earlier host left unfinished. The caller must
// be the only host of that store.
func Open(paths folders.Paths, protocols agent.Protocols) (*Host, error) {
	store, err := storage.Open(paths.Data)
	if err != nil {
		return nil, err
	}
	h := &Host{store: store, protocols: protocols, logFile: folders.NewLog(paths), activity: make(chan struct{}, 1),
		emptyFolder: paths.Empty(), conversations: map[string]*conversation{}, sessions: map[*session]bool{}}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.log, h.journal, h.upkeep = h.logFile.Logger(nil), newJournal(h), newUpkeep(h)
	h.machine.Home, _ = os.UserHomeDir() // without one, there is none to keep clear of
	h.machine.Own = []string{paths.Config, paths.Data, paths.State}
	h.queue = approvals.NewQueue(h.wakeFeeds)
	h.checkpoints = workspace.NewStore(paths.Checkpoints(), paths.Config, paths.Data, paths.State)
	h.worktrees = workspace.Worktrees(paths.Worktrees())
	store.Changed = h.stored
	select {
	case h.health.Repair = <-store.Salvaged:
	default:
	}
	h.spawn(h.reportRepairs)
	h.spawn(h.upkeep.run)
	h.spawn(func() { h.tidyCheckpoints("") })
	if err := h.recoverRuns(); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

// Store gives the store, for tests.
func (h *Host) Store() *storage.Store { return h.store }

// Serve serves one face until it leaves or the host closes.
func (h *Host) Serve(stream io.ReadWriteCloser) {
	defer stream.Close()
	served := make(chan struct{})
	if h.spawn(func() {
		defer close(served)
		newSession(h, stream).serve()
	}) {
		<-served
	}
}

// Close leaves each run that its agent's server can go on with, and interrupts the others. All that
// has arrived is stored when it returns nil.
func (h *Host) Close() error {
	h.mu.Lock()
	h.cancel()
	h.mu.Unlock()
	h.workers.Wait()

	var closing sync.WaitGroup
	for _, c := range h.allConversations() {
		closing.Go(c.closeBackend)
	}
	closing.Wait()
	defer h.checkpoints.Close()
	return errors.Join(h.journal.flush(), h.upkeep.close(), h.store.Close())
}

// spawn does work that Close waits for. It does none, and returns false, once Close has begun.
func (h *Host) spawn(work func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() != nil {
		return false
	}
	h.workers.Go(work)
	return true
}

// after is spawn after a delay.
func (h *Host) after(delay time.Duration, work func()) *time.Timer {
	return time.AfterFunc(delay, func() { h.spawn(work) })
}

// conversation finds or adds a conversation's state.
func (h *Host) conversation(id string) *conversation {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.conversations[id]
	if c == nil {
		c = &conversation{host: h, id: id, moved: make(chan struct{})}
		h.conversations[id] = c
	}
	return c
}

func (h *Host) allConversations() []*conversation {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.conversations))
}

// liveRuns lists the runs that are not stored as finished.
func (h *Host) liveRuns() (runs []*run) {
	for _, c := range h.allConversations() {
		if r := c.liveRun(); r != nil {
			runs = append(runs, r)
		}
	}
	return runs
}
