package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

// linkPath names the version of what peers say to each other. Raise it with any change to jobs
// or events that an older process would misread: the two then refuse each other, and each
// keeps to its own runs.
const linkPath = "/link/2"

const replyPatience = 20 * time.Second

var errUnlinked = errors.New("the AgentDesk process that runs this cannot be reached")

// A link is the connection to one other process. It is not renewed: once it breaks, whoever
// needs that process makes another.
type link struct {
	broken chan struct{}
	cause  error // set before broken closes

	mu      sync.Mutex
	conn    *wire.Conn
	early   []frame // sent before the connection was up
	lastID  int64
	readers map[socket.ID]reader
}

// A reader takes the frames that answer one request.
type reader struct {
	receive func(frame)
	lost    func()
}

// run connects and reads until the link breaks or ctx ends.
func (l *link) run(ctx context.Context, address string) {
	conn, err := dial(ctx, address)
	if err == nil {
		stop := context.AfterFunc(ctx, conn.Close)
		err = l.read(conn)
		stop()
		conn.Close()
	}
	l.mu.Lock()
	readers := l.readers
	l.readers, l.cause = nil, fmt.Errorf("%w: %w", errUnlinked, err)
	close(l.broken)
	l.mu.Unlock()
	for _, r := range readers {
		r.lost()
	}
}

func dial(ctx context.Context, address string) (*wire.Conn, error) {
	dialer, err := wire.NewDialer("ws://localhost"+linkPath, agent.Access{})
	if err != nil {
		return nil, err
	}
	dialer.Connect = func(ctx context.Context) (net.Conn, error) {
		if err := checkPrivate(address); err != nil {
			return nil, err
		}
		return new(net.Dialer).DialContext(ctx, "unix", address)
	}
	return dialer.Dial(ctx)
}

func (l *link) read(conn *wire.Conn) error {
	l.mu.Lock()
	l.conn = conn
	for _, f := range l.early {
		_ = l.write(f) // it was encoded once already
	}
	l.early = nil
	l.mu.Unlock()
	for {
		m, err := conn.Read()
		if err != nil {
			return err
		}
		var f frame
		if err := json.Unmarshal(m.Data, &f); err != nil {
			return err
		}
		l.mu.Lock()
		r, wanted := l.readers[f.ID]
		l.mu.Unlock()
		if wanted {
			r.receive(f)
		}
	}
}

// write sends a frame, or keeps it until there is a connection. l.mu is held.
func (l *link) write(f frame) error {
	if l.conn != nil {
		return l.conn.SendJSON(f)
	}
	l.early = append(l.early, f)
	_, err := json.Marshal(f)
	return err
}

// open sends f, under an id of its own unless it has one, and passes r each answer until
// forget is called.
func (l *link) open(f frame, r reader) (id socket.ID, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cause != nil {
		return "", l.cause
	}
	if l.lastID++; f.ID == "" {
		f.ID = socket.NumberID(l.lastID)
	}
	if _, open := l.readers[f.ID]; open {
		return "", approvals.ErrLate // only a result brings its own id, and the first one counts
	}
	if err = l.write(f); err == nil {
		l.readers[f.ID] = r
	}
	return f.ID, err
}

// forget stops reading the answers to a request, and says goodbye if there is something to say.
func (l *link) forget(id socket.ID, goodbye *frame) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.readers, id)
	if goodbye != nil && l.cause == nil {
		_ = l.write(*goodbye) // it has no raw field
	}
}

// request sends f and waits for its acknowledgement.
func (l *link) request(f frame) error {
	acked := make(chan string, 1)
	id, err := l.open(f, reader{func(ack frame) { acked <- ack.Error }, func() {}})
	if err != nil {
		return err
	}
	defer l.forget(id, nil)
	select {
	case text := <-acked:
		return errorOf(text)
	case <-l.broken:
		if len(acked) > 0 {
			return errorOf(<-acked)
		}
		return l.cause
	case <-time.After(replyPatience):
		return errors.New("the AgentDesk process that runs this does not answer")
	}
}

// errorOf restores the errors that callers tell apart.
func errorOf(text string) error {
	for _, known := range []error{approvals.ErrLate, errDraining} {
		if text == known.Error() {
			return known
		}
	}
	if text == "" {
		return nil
	}
	return errors.New(text)
}
