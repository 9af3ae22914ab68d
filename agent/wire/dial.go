package wire

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
)

// A Dialer opens WebSocket connections to one server. It follows no redirect.
type Dialer struct {
	// Connect, if set, takes the place of TCP and of any proxy, as for a Unix socket.
	Connect func(context.Context) (net.Conn, error)
	// Heartbeat, if set, is a text frame that is sent in place of the protocol's own pings.
	Heartbeat string
	// SendBuffer, if set, bounds the bytes that the system holds for sending, which Conn.Queued cannot see.
	SendBuffer int

	endpoint
}

// NewDialer refuses a target that is no ws or wss URL, or that would expose a secret.
// It does no I/O.
func NewDialer(target string, access agent.Access) (*Dialer, error) {
	e, err := newEndpoint(target, access, "ws")
	if err != nil {
		return nil, err
	}
	return &Dialer{endpoint: e}, nil
}

// Address is the target in a form that can be shown.
func (d *Dialer) Address() string { return d.secrets.Redact(shown(d.url)) }

// Dial makes one attempt. A refused upgrade is a *StatusError. The connection outlives ctx.
func (d *Dialer) Dial(ctx context.Context) (conn *Conn, err error) {
	// gorilla does not watch the context during the upgrade.
	unwatch := func() bool { return true }
	dialer := websocket.Dialer{HandshakeTimeout: connectTimeout, ReadBufferSize: readBuffer}
	dialer.NetDialContext = func(limited context.Context, network, address string) (net.Conn, error) {
		raw, err := d.connect(limited, network, address)
		if tcp, ok := raw.(*net.TCPConn); ok && d.SendBuffer > 0 {
			_ = tcp.SetWriteBuffer(d.SendBuffer) // the default only delays
		}
		if err == nil {
			unwatch = context.AfterFunc(ctx, func() { _ = raw.Close() })
		}
		return raw, err
	}
	if d.url.Scheme == "wss" {
		dialer.TLSClientConfig = tlsConfig(d.network)
	}
	if d.Connect == nil {
		dialer.Proxy = d.proxy
	}
	defer func() {
		unwatch()
		// gorilla panics when a proxy refuses with no reason phrase.
		if cause := recover(); cause != nil {
			err = d.unreachable(fmt.Errorf("the proxy refused (%v)", cause))
		}
	}()
	ws, resp, err := dialer.DialContext(ctx, d.withQuery(d.url).String(), d.header) //nolint:bodyclose // a copy in memory
	switch {
	case errors.Is(err, websocket.ErrBadHandshake):
		return nil, d.unexpected(d.url, resp, "a WebSocket")
	case err != nil:
		return nil, d.unreachable(err)
	}
	return newConn(ws, d.Heartbeat, d.secrets, wallClock), nil
}

func (d *Dialer) connect(ctx context.Context, network, address string) (net.Conn, error) {
	if d.Connect != nil {
		return d.Connect(ctx)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
