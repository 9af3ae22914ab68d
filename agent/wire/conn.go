package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
)

const (
	writeTimeout = 2 * time.Minute // for one frame, which may be large
	closeTimeout = time.Second     // for all that is queued at Close
)

// A Message is one WebSocket frame.
type Message struct {
	Binary bool
	Data   []byte
}

// A ClosedError is the end of a connection.
type ClosedError struct {
	Code    int // 1006 when no close frame came
	Reason  string
	failure error
}

func (e *ClosedError) Error() string { return e.failure.Error() }

// Unwrap returns the *agent.Failure.
func (e *ClosedError) Unwrap() error { return e.failure }

// A Conn is one WebSocket connection, on either side. It has a writer of its own, so sending
// never blocks, and it notices a dead peer. One goroutine must keep calling Read; the other
// methods are safe from any.
type Conn struct {
	ws      *websocket.Conn
	secrets agent.Secrets
	in      bytes.Buffer
	heard   atomic.Bool // something came since the last ping

	ctx     context.Context // ends with the connection; its cause is the reason
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	wake    chan struct{}

	mu       sync.Mutex
	queue    []outgoing
	queued   int
	lastPing int
	pongs    map[int]chan struct{}
}

type outgoing struct {
	opcode int
	data   []byte
}

// NewConn takes over a connection that a server has accepted.
func NewConn(ws *websocket.Conn) *Conn { return newConn(ws, "", nil, wallClock) }

func newConn(ws *websocket.Conn, heartbeat string, secrets agent.Secrets, now func() time.Time) *Conn {
	c := &Conn{ws: ws, secrets: secrets, wake: make(chan struct{}, 1), pongs: map[int]chan struct{}{}}
	c.ctx, c.end = context.WithCancelCause(context.Background())
	ws.SetReadLimit(agent.MaxFrame)
	ws.SetPongHandler(c.pong)
	c.workers.Go(c.write)
	c.workers.Go(func() { c.watch(heartbeat, now) })
	return c
}

// Read returns the next frame, whose data is valid until the next call. Its error is a
// *ClosedError, after which only Close may be called.
func (c *Conn) Read() (Message, error) {
	c.in.Reset()
	if c.in.Cap() > 16*readBuffer {
		c.in = bytes.Buffer{}
	}
	opcode, frame, err := c.ws.NextReader()
	if err == nil {
		_, err = c.in.ReadFrom(activityReader{frame, &c.heard})
	}
	if err != nil {
		c.end(c.closedBy(err))
		return Message{}, context.Cause(c.ctx)
	}
	return Message{Binary: opcode == websocket.BinaryMessage, Data: c.in.Bytes()}, nil
}

// activityReader counts each piece of a frame as a sign of life, since a pong waits behind all of it.
type activityReader struct {
	io.Reader
	heard *atomic.Bool
}

func (l activityReader) Read(p []byte) (int, error) {
	l.heard.Store(true)
	return l.Reader.Read(p)
}

func (c *Conn) closedBy(err error) *ClosedError {
	if errors.Is(err, websocket.ErrReadLimit) {
		return &ClosedError{Code: websocket.CloseMessageTooBig, failure: tooLarge("a frame")}
	}
	frame, ok := errors.AsType[*websocket.CloseError](err)
	if !ok || frame.Code == websocket.CloseAbnormalClosure {
		return &ClosedError{Code: websocket.CloseAbnormalClosure, failure: agent.Failf(agent.Cut, "The connection was lost.")}
	}
	detail := fmt.Sprint("code ", frame.Code)
	if frame.Text != "" {
		detail += ": " + Excerpt(frame.Text, c.secrets)
	}
	cause := agent.Transport
	var format string
	switch frame.Code {
	case websocket.ClosePolicyViolation:
		format = "The server refused access (%s). Check the agent's token and headers."
	case websocket.CloseProtocolError, websocket.CloseUnsupportedData:
		format = "The server did not understand a message (%s). Check the address and the agent's settings."
	case websocket.CloseMessageTooBig:
		format = "The server found a message too large (%s)."
	default:
		cause, format = agent.Cut, "The server closed the connection (%s)."
	}
	return &ClosedError{Code: frame.Code, Reason: frame.Text, failure: agent.Failf(cause, format, detail)}
}

// Send queues a frame and takes over its data. What is queued when the connection ends is lost.
func (c *Conn) Send(m Message) {
	if m.Binary {
		c.enqueue(websocket.BinaryMessage, m.Data)
	} else {
		c.enqueue(websocket.TextMessage, m.Data)
	}
}

// SendJSON is Send for a value, as a text frame. It fails only if the value cannot be encoded.
func (c *Conn) SendJSON(value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		c.enqueue(websocket.TextMessage, data)
	}
	return err
}

// SendFirst is Send for text frames that go, in their order, ahead of all that is queued.
func (c *Conn) SendFirst(frames ...[]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	later := c.queue
	c.queue = nil
	for _, data := range frames {
		c.push(websocket.TextMessage, data)
	}
	c.queue = slices.Concat(c.queue, later)
}

// Queued is the number of bytes that wait to be sent, by which a sender can tell a slow peer.
func (c *Conn) Queued() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.queued
}

// Confirm returns nil once the peer has read all that was sent before the call. A write
// proves nothing, as it also succeeds on a dead connection; the pong to a later ping does.
func (c *Conn) Confirm(ctx context.Context) error {
	answered := make(chan struct{})
	c.mu.Lock()
	c.lastPing++
	c.pongs[c.lastPing] = answered
	c.push(websocket.PingMessage, []byte(strconv.Itoa(c.lastPing)))
	c.mu.Unlock()
	select {
	case <-answered:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
}

// pong also settles earlier pings, because a peer may answer only the latest.
func (c *Conn) pong(payload string) error {
	c.heard.Store(true)
	latest, _ := strconv.Atoi(payload)
	c.mu.Lock()
	defer c.mu.Unlock()
	for n, answered := range c.pongs {
		if n <= latest {
			close(answered)
			delete(c.pongs, n)
		}
	}
	return nil
}

// Close makes a short try at sending what is queued, says goodbye and ends the connection.
func (c *Conn) Close() { c.CloseWith(websocket.CloseNormalClosure, "") }

// Leave is Close for the goroutine that reads. It reads on, or Close would wait in vain for the peer's goodbye.
func (c *Conn) Leave() {
	var reader sync.WaitGroup
	reader.Go(func() {
		for c.ctx.Err() == nil {
			_, _ = c.Read() // which ends c.ctx when it fails
		}
	})
	c.Close()
	reader.Wait()
}

// CloseWith is Close with a code and a reason for the peer.
func (c *Conn) CloseWith(code int, reason string) {
	c.hangUp(code, reason, agent.Failf(agent.Cut, "The connection was closed."))
	c.workers.Wait()
}

// hangUp waits for the peer's own close frame: closing a socket that has unread data
// resets it, and the peer may then lose our last frames.
func (c *Conn) hangUp(code int, reason string, failure error) {
	c.enqueue(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason))
	select {
	case <-c.ctx.Done():
	case <-time.After(closeTimeout):
	}
	c.end(&ClosedError{Code: code, Reason: reason, failure: failure})
	_ = c.ws.Close()
}

func (c *Conn) enqueue(opcode int, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.push(opcode, data)
}

func (c *Conn) push(opcode int, data []byte) {
	if c.ctx.Err() != nil {
		return
	}
	c.queue, c.queued = append(c.queue, outgoing{opcode, data}), c.queued+len(data)
	Signal(c.wake)
}

// write is the one writer. It leaves a failure for Read to report, which may yet find the
// close frame that explains it; failing that, the next ping goes unanswered.
func (c *Conn) write() {
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.wake:
		}
		for frame, ok := c.next(); ok; frame, ok = c.next() {
			_ = c.ws.SetWriteDeadline(time.Now().Add(writeTimeout))
			if c.ws.WriteMessage(frame.opcode, frame.data) != nil {
				return
			}
		}
	}
}

// next takes the first frame off the queue.
func (c *Conn) next() (frame outgoing, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 {
		return frame, false
	}
	frame, c.queue[0] = c.queue[0], outgoing{}
	c.queue, c.queued = c.queue[1:], c.queued-len(frame.data)
	return frame, true
}
