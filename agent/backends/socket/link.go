package socket

import (
	"errors"
	"slices"

	"github.com/gorilla/websocket"

	"agentdesk/agent/wire"
)

// connect sees to it that there is a connection, or an attempt at once. The lock is held.
func (b *backend) connect() {
	switch {
	case b.ctx.Err() != nil || b.conn != nil:
	case b.linked:
		wire.Signal(b.hurry)
	default:
		b.linked, b.state = true, wire.Connecting
		link := wire.Link{Dial: b.dialer.Dial, Serve: b.serve, Lost: b.lost, Changed: b.changed, Hurry: b.hurry}
		b.workers.Go(func() { link.Run(b.ctx) })
	}
}

func (b *backend) serve(conn *wire.Conn) error {
	b.opened(conn)
	for {
		m, err := conn.Read()
		if err != nil {
			return err
		}
		b.take(m.Data)
	}
}

func (b *backend) take(data []byte) {
	if f, ok := decode(data); ok {
		b.receive(f)
	} else if string(data) != heartbeatReply {
		b.skip("skipped a frame that could not be read", data)
	}
}

func (b *backend) opened(conn *wire.Conn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.conn = conn
	drain(b.hurry)
	if b.config.Profile.Hello {
		b.sendCue(Frame{Type: TypeHello, ChatID: b.handle.ChatID})
	}
	for _, runID := range b.handle.Owed {
		b.sendCancel(runID)
	}
	for _, op := range slices.Clone(b.operations) {
		op.opened()
	}
}

func (b *backend) receive(f *received) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch f.Type {
	case TypeCall:
		b.noteStart(f)
		b.openCall(f)
	case TypeCancel, TypeWithdraw:
		b.withdrawCall(f.ID)
	case TypeToken, TypeText, TypeTool, TypeDone, TypeEnd, TypeUsage, TypeEvent, TypeSnapshot, TypeHistory, TypeFailed:
		b.route(f) // with no taker, it is late for something that has ended
	default:
		if !b.route(f) {
			b.skip("skipped an unknown frame", f.raw)
		}
	}
}

// noteStart takes a call as proof that the server has the run, unless it names another.
func (b *backend) noteStart(call *received) {
	for _, op := range b.operations {
		if r, ok := op.(*run); ok && (call.RunID == "" || call.RunID == r.RunID) {
			r.started = true
		}
	}
}

func (b *backend) route(f *received) (taken bool) {
	for _, op := range b.operations {
		if op.base().ctx.Err() == nil && op.receive(f) {
			return true
		}
	}
	return false
}

// lost reports whether anything still needs a connection.
func (b *backend) lost(err error) (again bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.config.Log.Info("no connection", "reason", err)
	if b.conn == nil {
		wire.Signal(b.settled)
	}
	b.conn, b.echoes = nil, echoes{}
	b.dropCalls()
	if closed, ok := errors.AsType[*wire.ClosedError](err); ok && closed.Code == websocket.CloseUnsupportedData {
		b.clearOwed(b.handle.Owed...) // a server that does not know cancel would refuse every connection
	}
	final := wire.Final(err)
	if final {
		b.linked = false // so that an operation which now owes a cancel starts another link
		wire.Signal(b.settled)
	}
	for _, op := range slices.Clone(b.operations) {
		op.lost(err)
	}
	if !final {
		b.linked = len(b.operations) > 0 || len(b.handle.Owed) > 0
	}
	return b.linked
}

func (b *backend) changed(state wire.State) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state = state
	b.showState()
}

// showState shows how the connection stands, while something waits for it.
func (b *backend) showState() {
	var note string
	switch {
	case len(b.operations) == 0:
	case b.state == wire.Connecting:
		note = "Connecting…"
	case b.state == wire.Reconnecting:
		note = "Reconnecting…"
	}
	if note != b.note {
		b.note = note
		b.client.Status(note)
	}
}

// send queues f on the connection, if there is one. Nothing is kept for the next.
func (b *backend) send(f Frame) {
	if b.conn == nil {
		return
	}
	if err := b.conn.SendJSON(f); err != nil {
		b.config.Log.Error("could not write a frame", "type", f.Type, "error", err)
	}
}

func (b *backend) skip(why string, data []byte) {
	b.config.Log.Warn(why, "frame", wire.Excerpt(string(data), b.config.Access.Secrets))
}
