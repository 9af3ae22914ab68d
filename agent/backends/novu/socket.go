package novu

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// keepAlive is how often the plain socket wants to hear "ping". It promises no answer.
const keepAlive = 25 * time.Second

// listen keeps the socket up until the backend closes or the server refuses it for good.
func (b *backend) listen() {
	if b.closing.Err() != nil || !b.listener.TryLock() {
		return
	}
	b.workers.Go(func() {
		defer b.listener.Unlock()
		wire.Link{Dial: b.dial, Serve: b.serve, Lost: func(err error) bool {
			if wire.Final(err) {
				b.inbox.note("No live updates. " + err.Error())
			} else {
				b.inbox.note("Reconnecting…")
			}
			b.markTry()
			return true
		}}.Run(b.closing)
	})
}

// dial takes an unknown server for Socket.IO, as Novu's client does, unless it has no such route.
func (b *backend) dial(ctx context.Context) (conn *wire.Conn, err error) {
	err = b.api.signedIn(ctx, func(s *session) error {
		framing := b.api.framing
		b.mustJoin = true
		if framing != plain {
			conn, err = b.dialAt(ctx, s, "socket.io/", url.Values{"EIO": {"4"}, "transport": {"websocket"}})
		}
		if status := wire.Status(err); framing == plain || framing == "" && (status == http.StatusNotFound || status == http.StatusBadRequest) {
			b.mustJoin = false
			conn, err = b.dialAt(ctx, s, "/", url.Values{})
		}
		return err
	})
	return conn, err
}

func (b *backend) dialAt(ctx context.Context, s *session, path string, query url.Values) (*wire.Conn, error) {
	access := b.api.with(s.token)
	query.Set("token", s.token)
	access.Header, access.Query = b.api.access.Header, query
	dialer, err := wire.NewDialer(b.api.socket.JoinPath(path).String(), access)
	if err != nil {
		return nil, err
	}
	return dialer.Dial(ctx)
}

func (b *backend) serve(conn *wire.Conn) error {
	ctx, cancel := context.WithCancel(b.closing)
	defer cancel()
	if !b.mustJoin {
		wire.Signal(b.inbox.behind) // what was sent while the socket was down is in the history
	}
	b.workers.Go(func() { b.keepUp(ctx) })
	pinging, stopPinging := context.WithCancel(ctx)
	defer stopPinging()
	b.workers.Go(func() {
		for wire.Pause(pinging, keepAlive) == nil {
			conn.Send(wire.Message{Data: []byte("ping")})
		}
	})
	for {
		m, err := conn.Read()
		if err != nil {
			return err
		}
		f, err := parseFrame(m.Data)
		switch {
		case err != nil:
			b.config.Log.Warn("a frame was skipped", "error", err)
		case f.reply != "":
			stopPinging() // Socket.IO pings by itself, and would hang up on ours
			conn.Send(wire.Message{Data: []byte(f.reply)})
		case f.joined:
			wire.Signal(b.inbox.behind)
		case f.dismissed:
			return b.renewToken(ctx)
		case f.envelope != nil && !b.inbox.deliver(f.envelope):
			return errors.New("too many events were waiting")
		}
	}
}

// keepUp catches up whenever the inbox asks, and again for as long as a gap stays open.
func (b *backend) keepUp(ctx context.Context) {
	for {
		var again <-chan time.Time
		if b.inbox.newest() > 0 {
			again = time.After(pollEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-b.inbox.behind:
		case <-again:
		}
		b.catchUpWithRetries(ctx)
	}
}

// renewToken handles a disconnect by the server, which is how Socket.IO refuses a token.
func (b *backend) renewToken(ctx context.Context) error {
	s, err := b.api.signIn(ctx, nil)
	if err == nil {
		_, err = b.api.signIn(ctx, s)
	}
	return errors.Join(agent.Failf(agent.Cut, "The server closed the socket."), err)
}

// catchUpWithRetries catches up, and tries a few times more while the history is out of reach.
func (b *backend) catchUpWithRetries(ctx context.Context) {
	for try := 1; ; try++ {
		err := b.catchUp(ctx)
		if err == nil {
			b.inbox.note("")
		} else if ctx.Err() == nil {
			b.inbox.note(missingNote + err.Error())
		}
		const tries = 4
		b.markTry()
		if !wire.Passing(err) || try == tries || wire.Pause(ctx, wire.Backoff(try, err)) != nil {
			return
		}
	}
}

// A frame is what one message of either socket means. Most mean nothing.
type frame struct {
	envelope          *envelope
	reply             string // to be sent at once
	joined, dismissed bool
}

const agentEvent = "agent_event"

// parseFrame reads both framings: a plain one is a JSON object, and Socket.IO's starts with digits.
func parseFrame(data []byte) (f frame, err error) {
	is := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	var name string
	e := &envelope{size: len(data)}
	switch {
	case is("{"):
		err = json.Unmarshal(data, &struct {
			Event *string   `json:"event"`
			Data  *envelope `json:"data"`
		}{&name, e})
	case is("42"):
		err = json.Unmarshal(bytes.TrimLeft(data, "0123456789"), &[2]any{&name, e}) // an id for an acknowledgement may follow the type
	case is("0"):
		return frame{reply: "40"}, nil
	case is("2"):
		return frame{reply: "3"}, nil
	default:
		return frame{joined: is("40"), dismissed: is("41") || is("44") || is("1")}, nil
	}
	if name != "" && name != agentEvent {
		return f, nil
	}
	return frame{envelope: e}, e.check(err)
}
