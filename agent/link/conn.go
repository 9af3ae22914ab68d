// Package link carries typed requests between two of the user's own processes, in both directions
// over one connection. A request is a struct whose type names its handler.
//
// On the wire, each frame is a line of JSON, followed by a body of the size that the line gives.
package link

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"agentdesk/agent/wire"
)

// ErrBroken ends each request that has no reply when the connection ends.
var ErrBroken = errors.New("the other AgentDesk process has ended")

type frameKind string

const (
	requestFrame frameKind = "request" // ID, Name and a body
	cancelFrame  frameKind = "cancel"  // ID
	resultFrame  frameKind = "result"  // ID and a body; a request may have any number of these
	endFrame     frameKind = "end"     // ID, and Error if the request failed
	noticeFrame  frameKind = "notice"  // Name and a body; it has no reply
)

type frame struct {
	Kind  frameKind
	ID    uint64       `json:",omitempty"`
	Name  string       `json:",omitempty"`
	Error *remoteError `json:",omitempty"`
	Size  int          `json:",omitempty"`
}

type outgoing struct {
	frame
	body    any
	written func(error) // may be nil
}

// A Conn is one end of a link. Register its handlers, and then call Run.
type Conn struct {
	// BeforeReply, if set, runs between each handler and its reply.
	BeforeReply func()

	stream   io.ReadWriteCloser
	handlers map[string]func(id uint64, body []byte) error
	ctx      context.Context // ends with the connection
	end      context.CancelFunc
	serving  sync.WaitGroup
	outbox   *wire.Outbox[outgoing] // a body is encoded later, so it must not change

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]caller             // our requests
	cancels map[uint64]context.CancelFunc // theirs
	queues  map[string]chan struct{}      // each closes when the last request in its queue has been handled
}

// New returns a connection that does no I/O until Run.
func New(stream io.ReadWriteCloser) *Conn {
	c := &Conn{stream: stream, handlers: map[string]func(uint64, []byte) error{}, outbox: wire.NewOutbox[outgoing](),
		waiting: map[uint64]caller{}, cancels: map[uint64]context.CancelFunc{}, queues: map[string]chan struct{}{}}
	c.ctx, c.end = context.WithCancel(context.Background())
	return c
}

// Run serves the connection until it ends, and then waits for the handlers. Requests that arrived
// are handled even if their sender has gone meanwhile.
func (c *Conn) Run() error {
	c.serving.Go(func() { c.outbox.Drain(c.ctx.Done(), c.write) })
	err := c.read()
	c.Close()

	c.mu.Lock()
	c.end()
	waiting := c.waiting
	c.waiting = nil
	c.mu.Unlock()
	for _, w := range waiting {
		w.done(ErrBroken)
	}
	c.serving.Wait()
	return err
}

// Close ends the connection, and with it Run.
func (c *Conn) Close() { _ = c.stream.Close() } // it may be closed already

// read returns nil when the stream ends in any way, and an error for what it cannot understand.
func (c *Conn) read() error {
	r := bufio.NewReaderSize(c.stream, 64<<10)
	for {
		var f frame
		line, err := r.ReadBytes('\n')
		if err != nil {
			return nil //nolint:nilerr // the other end has gone
		}
		if err := json.Unmarshal(line, &f); err != nil {
			return fmt.Errorf("read a frame: %w", err)
		}
		body := make([]byte, max(f.Size, 0))
		if _, err := io.ReadFull(r, body); err != nil {
			return nil //nolint:nilerr // likewise
		}
		if err := c.receive(f, body); err != nil {
			return fmt.Errorf("read the %s %s: %w", f.Kind, f.Name, err)
		}
	}
}

func (c *Conn) receive(f frame, body []byte) error {
	c.mu.Lock()
	w, waits := c.waiting[f.ID]
	cancel := c.cancels[f.ID]
	c.mu.Unlock()
	switch {
	case f.Kind == requestFrame || f.Kind == noticeFrame:
		handle := c.handlers[f.Name]
		if handle == nil {
			return errors.New("it has no handler")
		}
		return handle(f.ID, body)
	case f.Kind == cancelFrame && cancel != nil:
		cancel()
	case f.Kind == resultFrame && waits:
		return w.result(body)
	case f.Kind == endFrame && f.Error != nil:
		c.finish(f.ID, f.Error)
	case f.Kind == endFrame:
		c.finish(f.ID, nil)
	}
	return nil
}

// send queues a frame, and waits until it is written. So a slow reader slows the sender down.
func (c *Conn) send(f frame, body any) error {
	written := make(chan error, 1)
	c.outbox.Put(outgoing{f, body, func(err error) { written <- err }})
	select {
	case err := <-written:
		return err
	case <-c.ctx.Done():
		return ErrBroken
	}
}

func (c *Conn) write(o outgoing) {
	err := c.writeFrame(o)
	if o.written != nil {
		o.written(err)
	}
}

func (c *Conn) writeFrame(o outgoing) (err error) {
	var body []byte
	if o.body != nil {
		if body, err = wire.Marshal(o.body); err != nil {
			return err
		}
	}
	o.Size = len(body)
	line, err := json.Marshal(o.frame)
	if err != nil {
		return err
	}
	buffers := net.Buffers{append(line, '\n')}
	if len(body) > 0 {
		buffers = append(buffers, body)
	}
	// The reader goes on after a failure here: what the other end sent before it went still counts.
	if _, err := buffers.WriteTo(c.stream); err != nil {
		return ErrBroken
	}
	return nil
}
