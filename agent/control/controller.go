// Package control runs conversations: it starts backends, folds and stores their events,
// queues their requests, and resumes or follows runs that were begun elsewhere. The window,
// the terminal and the host are thin faces on one Controller each.
//
// Overview, View, Watch and Changed touch memory only. Every other method may do I/O, so
// it does not belong on a UI thread.
package control

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// beat is how often streamed events are stored, and the store is checked for the work of
// other processes. A kill loses no more than this and the time of one write.
const beat = 200 * time.Millisecond

// housekeeping is how often the trash and the search index are seen to.
const housekeeping = time.Second

var errClosed = errors.New("AgentDesk is closing")

// Options set up a Controller.
type Options struct {
	Paths     storage.Paths
	Protocols agent.Protocols
	// Peers reaches the other processes on this store. Without it, every run stays in this
	// process, and those of others are seen only as they are stored.
	Peers Peers
	// ResumeAll is for the window. It resumes every unfinished run, and not only those of watched
	// conversations, and it empties the trash and feeds the search index in the background.
	ResumeAll bool
	// Agent is what the user typed for an agent at launch, if anything. A secret in it is
	// taken before any run is resumed, which may need it.
	Agent string
	// Model is the model that the user named at launch, if any. New conversations with Agent start on it.
	Model string
}

// Peers are the other processes that use the same store.
type Peers interface {
	// Listen offers c's runs to the others, and returns the address at which they find it.
	Listen(c *Controller) (address string, err error)
	// Hand gives a job to the background host, which it starts if need be. It returns false,
	// having done nothing, in the host itself.
	Hand(Job) (taken bool, err error)
	// Follow is Observe on the process at address, without blocking. Unless text is set, only
	// requests, usage, status and the end are emitted. lost is called if the link breaks.
	Follow(address, run string, text bool, emit func(agent.Event), lost func()) (stop func())
	Stop(address, run string) error
	// Answer returns approvals.ErrLate unless d settled the request.
	Answer(address, key string, d approvals.Decision) error
}

// A Controller holds the conversations of one store. It is safe for concurrent use.
type Controller struct {
	opts     Options
	named    string
	store    *storage.Store
	settings storage.SettingsFile
	secrets  storage.Secrets
	logFile  *storage.Log
	log      *slog.Logger
	queue    *approvals.Queue

	changed chan struct{} // wakes the face
	stale   chan struct{} // has the overview refreshed before the next beat
	closing context.Context
	quit    context.CancelFunc
	runs    sync.WaitGroup // goroutines that play runs
	chores  sync.WaitGroup // all others

	refreshing sync.Mutex // guards revision
	revision   int64
	flushing   sync.Mutex

	// mu guards what follows, and the threads and runs. No I/O happens under it.
	mu            sync.Mutex
	threads       map[string]*thread
	opened        []*thread // those whose messages are loaded, least recent first
	watched       map[string]bool
	unflushed     map[*run]bool
	unsettled     map[*thread]bool // to be reconciled again at the next beat
	overview      Overview
	listsArchived bool
	listed        int // how many conversations the overview holds at most
}

// Open opens the store and takes up what is unfinished in it.
func Open(opts Options) (*Controller, error) {
	store, err := storage.Open(opts.Paths.Data)
	if err != nil {
		return nil, err
	}
	c := &Controller{
		opts: opts, store: store, settings: opts.Paths.SettingsFile(), logFile: storage.NewLog(opts.Paths),
		changed: make(chan struct{}, 1), stale: make(chan struct{}, 1), revision: -1, listed: listPage,
		threads: map[string]*thread{}, unflushed: map[*run]bool{}, unsettled: map[*thread]bool{},
	}
	c.log = c.logFile.Logger(nil)
	c.queue = approvals.NewQueue(c.wake)
	c.closing, c.quit = context.WithCancel(context.Background())
	if opts.Agent != "" {
		c.named, err = c.Identify(opts.Agent)
	}
	if err == nil {
		err = c.refresh()
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.chores.Go(func() { c.every(beat, nil, c.flush) })
	c.chores.Go(func() { c.every(beat, c.stale, c.refresh) })
	if opts.ResumeAll {
		c.chores.Go(func() { c.every(housekeeping, nil, c.keepHouse) })
	}
	return c, nil
}

// Named is Options.Agent as conversations store it, or "".
func (c *Controller) Named() string { return c.named }

// NamedModel is Options.Model.
func (c *Controller) NamedModel() string { return c.opts.Model }

// Store gives the store, for what needs no controller: lists, drafts, rules and the record.
func (c *Controller) Store() *storage.Store { return c.store }

// Settings gives the settings file.
func (c *Controller) Settings() storage.SettingsFile { return c.settings }

// Protocols gives the kinds of agent.
func (c *Controller) Protocols() agent.Protocols { return c.opts.Protocols }

// Log gives the log.
func (c *Controller) Log() *slog.Logger { return c.log }

// Changed yields after the overview or a watched conversation has changed. Wake-ups merge,
// and there is one receiver.
func (c *Controller) Changed() <-chan struct{} { return c.changed }

func (c *Controller) wake() { wire.Signal(c.changed) }

// every does a chore after each period and each wake-up, until the controller closes.
func (c *Controller) every(period time.Duration, wakeUp <-chan struct{}, chore func() error) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-c.closing.Done():
			return
		case <-ticker.C:
		case <-wakeUp:
		}
		c.report(chore())
	}
}

// spawn runs a chore that Close waits for, unless closing has begun. c.mu is held.
func (c *Controller) spawn(chore func()) {
	if c.closing.Err() == nil {
		c.chores.Go(chore)
	}
}

// report shows a failure that has no caller to return to.
func (c *Controller) report(err error) {
	if err == nil {
		return
	}
	c.mu.Lock()
	known := c.overview.Trouble != nil && c.overview.Trouble.Error() == err.Error()
	c.overview.Trouble = err
	c.mu.Unlock()
	if !known {
		c.log.Error("store", "error", err)
		c.wake()
	}
}

// Close leaves runs that can be resumed, and those of other processes, to go on; it stops
// the rest. All that has arrived is stored when it returns nil.
func (c *Controller) Close() error {
	c.mu.Lock()
	c.quit()
	for _, th := range c.threads {
		if r := th.live; r != nil {
			c.leave(r)
		}
	}
	c.mu.Unlock()
	c.runs.Wait()

	c.mu.Lock()
	for _, th := range c.threads {
		if l := th.takeLine(); l != nil {
			c.chores.Go(l.close)
		}
	}
	c.mu.Unlock()
	c.chores.Wait()
	err := c.flush()
	if c.opts.ResumeAll {
		briefly, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		err = errors.Join(err, c.emptyTrash(briefly, time.Now()))
	}
	return errors.Join(err, c.store.Close())
}
