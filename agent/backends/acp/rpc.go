package acp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"strconv"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent/wire"
)

// A message is one line of JSON-RPC.
type message struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id,omitempty"`
	Method  string            `json:"method,omitempty"`
	Params  json.RawMessage   `json:"params,omitempty"`
	Result  json.RawMessage   `json:"result,omitempty"`
	Error   *sdk.RequestError `json:"error,omitempty"`
}

// A conn is JSON-RPC over a program's pipes. The SDK's own connection will not do: it hangs
// up when 1,024 notifications wait or a line passes 10 MiB, and lets requests overtake each
// other. Here one goroutine handles everything, replies included, in the order it was sent.
type conn struct {
	ended  chan struct{} // closed when the program's output ends
	err    error         // why it did
	outbox *wire.Outbox[message]

	mu      sync.Mutex
	lastID  int
	pending map[string]func(message)
}

var errHungUp = errors.New("the program's output ended")

func newConn() *conn {
	return &conn{ended: make(chan struct{}), outbox: wire.NewOutbox[message](), pending: map[string]func(message){}}
}

// read passes requests and notifications to handle until the output ends.
func (c *conn) read(output io.Reader, log *slog.Logger, handle func(message)) {
	defer close(c.ended)
	messages := wire.NewRPCScanner(output, log)
	for {
		data, err := messages.Next()
		if err != nil {
			c.err = err
			return
		}
		var m message
		if err := wire.Unmarshal(data, &m); err != nil {
			log.Warn("skipped a message that could not be read", "bytes", len(data), "error", err)
		} else if m.Method != "" {
			handle(m)
		} else if replied := c.take(string(m.ID)); replied != nil {
			replied(m)
		}
	}
}

func (c *conn) take(id string) func(message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.pending, id)
	return c.pending[id]
}

// write empties the outbox, so that a program that has stopped reading blocks nobody else.
func (c *conn) write(input io.Writer) {
	lines := json.NewEncoder(input)
	c.outbox.Drain(c.ended, func(m message) {
		_ = lines.Encode(m) // the reader notices a program that has gone
	})
}

func (c *conn) send(m message) {
	m.Version = "2.0"
	c.outbox.Put(m)
}

// request sends a request. The reader calls onReply before it reads
// on; the channel then yields nil or the program's *sdk.RequestError.
func (c *conn) request(method string, params any, onReply func(message)) <-chan error {
	done := make(chan error, 1)
	c.mu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.pending[id] = func(m message) {
		onReply(m)
		if m.Error != nil {
			done <- m.Error
			return
		}
		done <- nil
	}
	c.mu.Unlock()
	c.send(message{ID: json.RawMessage(id), Method: method, Params: encode(params)})
	return done
}

// await returns a request's outcome, or why there will be none.
func (c *conn) await(ctx context.Context, done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.ended:
	}
	select {
	case err := <-done: // the reply was the program's last line
		return err
	default:
		return errHungUp
	}
}

// encode is for our own values, all of which have a JSON form.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

// decode reads what it can: agents add fields and change their shapes, and one field of an
// unexpected type must not cost the whole message.
func decode(data json.RawMessage, v any) {
	if wire.Unmarshal(data, v) != nil { // which is quicker, but stops at such a field
		_ = json.Unmarshal(data, v)
	}
}
