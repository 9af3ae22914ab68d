package controller

import (
	"context"
	"errors"
	"io"
	"slices"

	"agentdesk/agent/link"
	"agentdesk/agent/wire"
)

// mostAttempts keeps a command that makes the host crash from doing so for ever.
const mostAttempts = 5

// A pending command has had no reply yet. The controller's lock guards it.
type pending struct {
	request  any
	quick    bool
	send     func(*link.Conn)
	cancel   func() // nil until it is sent
	done     func(error)
	finished chan struct{}

	attempts   int
	repeatable bool
}

// Start sends a request without waiting, and calls done with its result. Replies come one at a time
// on the controller's own goroutine, so done must not wait. cancel asks the host to give up.
func (c *Controller) Start[Out any](request link.Request[Out], done func(Out, error)) (cancel func()) {
	var result Out
	return c.start(request, func(out Out) { result = out }, func(err error) { done(result, err) })
}

// Do carries out a command, and waits for it or for ctx to end.
func (c *Controller) Do(ctx context.Context, command Command) error {
	_, err := c.Get(ctx, command)
	return err
}

// Get is Do for a request that has a result.
func (c *Controller) Get[Out any](ctx context.Context, request link.Request[Out]) (result Out, err error) {
	err = c.Stream(ctx, request, func(out Out) error {
		result = out
		return nil
	})
	return result, err
}

// Stream is Do for a request that has several results. each runs on the caller's goroutine, and
// holds up the link for as long as it takes.
func (c *Controller) Stream[Out any](ctx context.Context, request link.Request[Out], each func(Out) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	results, done := make(chan Out), make(chan error, 1)
	cancel := c.start(request, func(out Out) {
		select {
		case results <- out:
		case <-ctx.Done():
		}
	}, func(err error) { done <- err })
	defer cancel()
	for {
		select {
		case out := <-results:
			if err := each(out); err != nil {
				return err
			}
		case err := <-done:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Copy writes the file that a request gives to w.
func (c *Controller) Copy(ctx context.Context, w io.Writer, request link.Request[Page]) (last Page, err error) {
	err = c.Stream(ctx, request, func(page Page) error {
		last = page
		_, err := w.Write(page.Data)
		return err
	})
	return last, err
}

func (c *Controller) start[Out any](request link.Request[Out], each func(Out), done func(error)) (cancel func()) {
	_, quick := request.(link.Ordered)
	_, once := any(request).(Act)
	_, follows := any(request).(Follow)
	p := &pending{request: request, quick: quick, repeatable: !once, done: done, finished: make(chan struct{})}
	if quick {
		over := c.noteWait(theHost)
		p.done = func(err error) {
			over()
			done(err)
		}
	}
	p.send = func(conn *link.Conn) {
		p.attempts++
		p.cancel = conn.Start(request, func(out Out) {
			c.mu.Lock()
			if follows { // which starts afresh with each host, for as long as they make progress
				p.attempts = 0
			} else if !quick {
				p.repeatable = false // its results would come twice
			}
			c.mu.Unlock()
			each(out)
		}, func(err error) { c.finish(p, err) })
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.ctx.Err() != nil:
		go p.done(errClosed)
		return func() {}
	case c.conn != nil:
		p.send(c.conn)
	default:
		c.Redial()
	}
	c.pending = append(c.pending, p)
	if _, shows := any(request).(Send); shows {
		wire.Signal(c.changed)
	}
	return func() { c.abandon(p) }
}

// abandon asks the host to give up, and ends a command that no host has.
func (c *Controller) abandon(p *pending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.repeatable = false
	switch {
	case !slices.Contains(c.pending, p):
	case c.conn != nil && p.cancel != nil:
		p.cancel()
	default:
		go c.finish(p, context.Canceled)
	}
}

// finish ends a command, unless the next host is to have it.
func (c *Controller) finish(p *pending, err error) {
	c.mu.Lock()
	i := slices.Index(c.pending, p)
	if i < 0 || errors.Is(err, link.ErrBroken) && p.repeatable && p.attempts < mostAttempts {
		p.cancel = nil
		c.mu.Unlock()
		return
	}
	c.pending = slices.Delete(c.pending, i, i+1)
	c.mu.Unlock()
	p.done(err)
	close(p.finished)
}

func (c *Controller) failPending(err error) {
	c.mu.Lock()
	all := slices.Clone(c.pending)
	c.mu.Unlock()
	for _, p := range all {
		c.finish(p, err)
	}
}
