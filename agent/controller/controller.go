// Package controller is what a face binds to: the window, a terminal command or `serve`. It sends
// commands to the host, and keeps views of the host's state. The link is all that it knows of the
// host, and when that ends it connects to another.
//
// Overview, View, Watch, Changed and Start never wait, so a UI thread may call them.
package controller

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
)

const (
	// noticeable is how long a wait may last before the overview says what it is for.
	noticeable = 400 * time.Millisecond
	// redialAfter is the pause after a failure to connect, unless a command comes first.
	redialAfter = 2 * time.Second
	// closePatience is how long Close waits for the host.
	closePatience = 2 * time.Second
)

const theHost = "the background host"

var errClosed = errors.New("AgentDesk is closing")

// Options set up a Controller.
type Options struct {
	// Dial connects to the host, and starts one if need be. While its error wraps link.ErrOlder,
	// commands wait; any other fails them.
	Dial     func(context.Context) (io.ReadWriteCloser, error)
	Launcher Launcher
	// Window fills the overview's Listing, and resumes every suspended run.
	Window bool
	// OnDelay, if set, is told each new value of Overview.Delay, from any goroutine.
	OnDelay func(what string)
}

// An Opening is what a launch of the window names on its command line. Each field may be empty.
type Opening struct {
	Agent, Model string
	Folder       string // in which to start a chat; absolute
}

// A Controller is safe for concurrent use.
type Controller struct {
	*views
	opts    Options
	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	running sync.WaitGroup
	redial  chan struct{}
	call    atomic.Pointer[activeCall]

	mu      sync.Mutex // comes before the lock of views
	conn    *link.Conn // nil while there is no host
	pending []*pending // oldest first
}

// Open returns at once, and connects in the background. Commands wait until it has.
func Open(opts Options) *Controller {
	c := &Controller{views: newViews(opts.OnDelay), opts: opts, redial: make(chan struct{}, 1)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.running.Go(c.stayConnected)
	return c
}

func (c *Controller) stayConnected() {
	for c.ctx.Err() == nil {
		err := c.connect()
		if err == nil {
			continue
		}
		c.setLinkError(err)
		if !errors.Is(err, link.ErrOlder) {
			c.failPending(err)
		}
		select {
		case <-c.ctx.Done():
		case <-c.redial:
		case <-time.After(redialAfter):
		}
	}
	c.failPending(errClosed)
}

// connect uses one connection until it ends.
func (c *Controller) connect() error {
	answered := sync.OnceFunc(c.noteWait(theHost))
	defer answered()
	stream, err := c.opts.Dial(c.ctx)
	if err != nil {
		return err
	}
	c.setLinkError(nil)
	conn := link.New(stream)
	conn.OnNotice(func(u Update) {
		answered()
		c.apply(u)
	})
	conn.HandleGet(c.prepare)
	conn.HandleGet(c.silence)
	conn.HandleGet(c.serverToken)
	conn.HandleGet(func(_ context.Context, r Describe) (Description, error) {
		return c.opts.Launcher.Describe(r.Agent), nil
	})
	defer context.AfterFunc(c.ctx, conn.Close)()

	c.mu.Lock()
	c.conn = conn
	c.resubscribe(conn, c.opts.Window)
	for _, p := range c.pending {
		p.send(conn)
	}
	c.mu.Unlock()

	err = conn.Run()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn = nil
	c.dropRequests()
	return err
}

// prepare answers the host.
func (c *Controller) prepare(ctx context.Context, r Prepare) (agent.Launch, error) {
	return withKeyring(ctx, c, func() (agent.Launch, error) {
		launch := c.opts.Launcher.Launch(r.Agent, r.Folder)
		return c.opts.Launcher.SwitchServers(launch, r.Servers), nil
	})
}

func (c *Controller) serverToken(ctx context.Context, r ServerToken) (string, error) {
	return withKeyring(ctx, c, func() (string, error) { return c.opts.Launcher.ServerToken(ctx, r) })
}

// withKeyring ends with ctx. A keyring cannot be interrupted, so one that hangs is left behind.
func withKeyring[T any](ctx context.Context, c *Controller, use func() (T, error)) (none T, _ error) {
	defer c.noteWait("the system keyring")()
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = use()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Redial has the controller try to connect now, and not after its pause.
func (c *Controller) Redial() { wire.Signal(c.redial) }

// Close gives the host a moment to carry out the quick commands that are under way, and then
// disconnects. Runs go on or stop by their policy. Each command has had its reply when it returns.
func (c *Controller) Close() {
	ctx, cancel := context.WithTimeout(c.ctx, closePatience)
	defer cancel()
	c.mu.Lock()
	pending := slices.Clone(c.pending)
	connected := c.conn != nil
	c.mu.Unlock()
	for _, p := range pending {
		if p.quick && c.Overview().linkError == nil {
			select {
			case <-p.finished:
				connected = true
			case <-ctx.Done():
			}
		}
	}
	if connected && c.Overview().linkError == nil {
		_ = c.Do(ctx, Leave{}) // a turn that is not prepared by now stays queued
	}
	c.cancel()
	c.running.Wait()
}
