package sockettest

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// A Call is a question to the client. It is repeated on each resume until it is settled.
type Call struct {
	ID string // "q-N" for the server's Nth call

	run     *Run
	frame   []byte
	settled chan struct{}
	reply   Reply
}

// A Reply is how a call ended.
type Reply struct {
	Result    json.RawMessage
	Error     string
	Withdrawn bool // no reply came: the call was taken back, or its run ended
}

// Approved reports whether the reply is a plain yes.
func (r Reply) Approved() bool {
	var result struct{ Approved bool }
	return r.Error == "" && json.Unmarshal(r.Result, &result) == nil && result.Approved
}

// Approve asks for leave in the server's dialect, and waits for it.
func (r *Run) Approve(summary string) bool {
	return r.Call(r.inDialect("approve", "approve_tool"), object{"summary": summary}).Wait().Approved()
}

// Call sends a call, without waiting for its reply. Nil params are left out.
func (r *Run) Call(method string, params any) *Call { return r.CallWithin(0, method, params) }

// CallWithin is Call with a timeout, which the client is to enforce.
func (r *Run) CallWithin(timeout time.Duration, method string, params any) *Call {
	defer r.lock()()
	r.server.lastCall++
	c := &Call{ID: fmt.Sprint("q-", r.server.lastCall), run: r, settled: make(chan struct{})}
	frame := object{"type": "call", "id": c.ID, "method": method}
	if params != nil {
		frame["params"] = params
	}
	if timeout != 0 {
		frame["timeout"] = timeout.Milliseconds()
	}
	c.frame = encode(frame)
	if !r.ended {
		r.server.calls = append(r.server.calls, c)
		r.broadcast(c.frame)
	}
	return c
}

// Wait blocks until the call is settled or its run ends.
func (c *Call) Wait() Reply {
	if c.run.Wait(c.settled) {
		return c.reply
	}
	return Reply{Withdrawn: true}
}

// Withdraw takes the call back, unless it is settled.
func (c *Call) Withdraw() {
	defer c.run.lock()()
	c.settle(Reply{Withdrawn: true}, true)
}

func (c *Call) settle(reply Reply, retract bool) {
	s := c.run.server
	i := slices.Index(s.calls, c)
	if i < 0 {
		return
	}
	s.calls = slices.Delete(s.calls, i, i+1)
	if retract {
		c.run.broadcast(encode(object{"type": c.run.inDialect("withdraw", "cancel"), "id": c.ID}))
	}
	c.reply = reply
	close(c.settled)
}
