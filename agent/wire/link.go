package wire

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/gorilla/websocket"
)

const (
	firstDelay  = time.Second
	maxDelay    = 30 * time.Second
	maxAsked    = time.Hour       // the longest wait that a server can ask for
	stableAfter = 5 * time.Second // a connection that lasts this long resets the delay
)

// A State is how a Link stands.
type State string

// The states.
const (
	Connecting   State = "connecting"
	Open         State = "open"
	Reconnecting State = "reconnecting"
)

// A Link is a WebSocket that reconnects. Its functions are called one at a time, on the
// goroutine of Run.
type Link struct {
	// Dial makes one attempt, and may fetch a fresh token for it.
	Dial func(context.Context) (*Conn, error)
	// Serve sends what a new connection needs, then reads it until that fails.
	Serve func(*Conn) error
	// Lost hears of each failed attempt and each ended connection, and reports whether another
	// is wanted. After a Final error there is none, whatever it says.
	Lost func(error) (again bool)
	// Changed, if set, hears of each change of state.
	Changed func(State)
	// Hurry, if set, cuts short the wait before the next attempt.
	Hurry <-chan struct{}
}

// Run keeps the link up until ctx ends or no other attempt is due.
func (l Link) Run(ctx context.Context) {
	if l.Changed == nil {
		l.Changed = func(State) {}
	}
	l.Changed(Connecting)
	for try := 1; ; try++ {
		lasted, err := l.connect(ctx)
		if ctx.Err() != nil || !l.Lost(err) || Final(err) {
			return
		}
		if lasted >= stableAfter {
			try = 1
		}
		l.Changed(Reconnecting)
		select {
		case <-ctx.Done():
			return
		case <-l.Hurry:
		case <-time.After(delay(try, err)):
		}
	}
}

func (l Link) connect(ctx context.Context) (lasted time.Duration, err error) {
	conn, err := l.Dial(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	l.Changed(Open)
	opened := time.Now()
	err = l.Serve(conn)
	return time.Since(opened), err
}

// Final reports whether another attempt would only be refused in the same way.
func Final(err error) bool {
	if closed, ok := errors.AsType[*ClosedError](err); ok {
		switch closed.Code {
		case websocket.CloseProtocolError, websocket.CloseUnsupportedData, websocket.ClosePolicyViolation, websocket.CloseMessageTooBig:
			return true
		}
	}
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && refusal.Denied()
}

// delay is the wait before a try, counted from 1. It is random so that the clients of a
// restarted server do not all return at once.
func delay(try int, err error) time.Duration {
	usual := rand.N(min(maxDelay, firstDelay<<min(try-1, 8)))
	closed, ok := errors.AsType[*ClosedError](err)
	if !ok || (closed.Code != websocket.CloseServiceRestart && closed.Code != websocket.CloseTryAgainLater) {
		return usual
	}
	if wait, ok := askedWait(closed.Reason); ok {
		return wait + usual
	}
	if closed.Code == websocket.CloseTryAgainLater {
		return rand.N(maxDelay)
	}
	return usual
}
