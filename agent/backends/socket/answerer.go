package socket

import (
	"context"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// An Answerer answers a server's calls on a connection that is another package's, such as a voice socket.
type Answerer struct{ backend *backend }

// NewAnswerer returns an answerer that replies on conn.
func NewAnswerer(config agent.Config, client agent.Client, conn *wire.Conn) Answerer {
	b := &backend{config: config, client: client, conn: conn, calls: map[string]*call{}, turn: context.Background()}
	b.ctx, b.stop = context.WithCancel(context.Background())
	return Answerer{b}
}

// Take is given each frame that the connection's owner has no use for.
func (a Answerer) Take(m wire.Message) { a.backend.take(m.Data) }

// Close ends the calls that are open.
func (a Answerer) Close() { _ = a.backend.Close() } // it has no way to fail
