package socket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
)

const (
	// echoWindow is how long after a cue the server's repeats may still be on their way.
	echoWindow = 2 * time.Second
	// longestTimeout keeps a server's figure within what a Duration holds.
	longestTimeout = 365 * 24 * time.Hour
)

// errAborted marks a call that went away on our side with nobody having answered it.
var errAborted = errors.New("the request was closed without an answer")

// A call is a question from the server. It is in the backend's calls for as long as it is
// due a reply, and so gets at most one, on the connection that it came on.
type call struct {
	id      ID
	method  string
	params  json.RawMessage
	request *approvals.Request // from our own host
	end     context.CancelCauseFunc
}

// echoes recognises a repeat that crossed our reply on the wire. Taken for a new call, it
// would ask the user, or run a tool, twice.
type echoes struct {
	until    time.Time
	answered map[[3]string]bool
}

func (c *call) key() [3]string { return [3]string{c.id.String(), c.method, string(c.params)} }

// sendCue sends a frame that makes the server repeat its unanswered calls.
func (b *backend) sendCue(f Frame) {
	b.send(f)
	if time.Now().After(b.echoes.until) {
		b.echoes.answered = map[[3]string]bool{}
	}
	b.echoes.until = time.Now().Add(echoWindow)
}

// openCall runs in the read loop, so a request is posted after the events before it.
func (b *backend) openCall(f *received) {
	c := &call{id: f.ID, method: f.Method, params: f.Params, request: f.Request}
	switch {
	case f.ID == "":
		b.skip("skipped a call with no id", f.raw)
		return
	case b.calls[f.ID.String()] != nil, b.leaving(), b.ctx.Err() != nil:
		return
	case time.Now().Before(b.echoes.until) && b.echoes.answered[c.key()]:
		return
	}
	ctx, end := context.WithCancelCause(context.Background())
	c.end, b.calls[f.ID.String()] = end, c
	ctx, release := b.withTimeout(ctx, f.Timeout)
	work := b.dispatch(ctx, c, f.badField)
	b.workers.Go(func() {
		defer release()
		result, err := work()
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = ctx.Err()
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.reply(c, result, err)
	})
}

func (b *backend) withTimeout(ctx context.Context, milliseconds *float64) (context.Context, context.CancelFunc) {
	limit := time.Duration(b.config.Profile.CallTimeout)
	if milliseconds != nil {
		limit = time.Duration(min(max(*milliseconds, 0)*float64(time.Millisecond), float64(longestTimeout)))
	}
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}

// A job waits for a call's result.
type job func() (json.RawMessage, error)

func failing(err error) job { return func() (json.RawMessage, error) { return nil, err } }

func (b *backend) dispatch(ctx context.Context, c *call, badField string) job {
	switch {
	case badField == "method" || badField == "timeout":
		return failing(fmt.Errorf("%q has the wrong type", badField))
	case c.request != nil && badField == "":
		return b.askFull(ctx, c)
	case c.method == "approve" || c.method == "approve_tool":
		return b.ask(ctx, c)
	case b.config.Tools == nil:
		return failing(fmt.Errorf("%w: %q", agent.ErrNoSuchTool, c.method))
	}
	use := agent.ToolCall{ID: c.id.String(), Name: c.method, Args: c.params}
	return func() (json.RawMessage, error) { return b.config.Tools.Call(ctx, use) }
}

func (b *backend) ask(ctx context.Context, c *call) job {
	r := approvals.Request{ID: c.id.String(), Kind: approvals.Approval, Tool: c.method, Args: c.params, Broad: true, TakesReason: true}
	r.Deadline, _ = ctx.Deadline()
	// A map, because a struct would also take "Command", which the server does not run.
	var params map[string]json.RawMessage
	if json.Unmarshal(c.params, &params) != nil || params == nil {
		return failing(errors.New("params must be an object"))
	}
	if summary, ok := params["summary"]; ok && json.Unmarshal(summary, &r.Title) != nil {
		return failing(errors.New("summary must be a string"))
	}
	_ = json.Unmarshal(params["command"], &r.Command) // any other kind shows among the arguments
	decided := b.client.Ask(ctx, r)
	return func() (json.RawMessage, error) { return resultOf(<-decided) }
}

// A Verdict is the result of an approval. Option and Args answer a call that came with a Request.
type Verdict struct {
	Approved bool            `json:"approved"`
	Reason   string          `json:"reason,omitempty"`
	Option   string          `json:"option,omitempty"`
	Args     json.RawMessage `json:"args,omitempty"`
}

func resultOf(d approvals.Decision) (json.RawMessage, error) {
	switch d.By {
	case approvals.ByUser, approvals.ByRule:
		result := Verdict{Approved: d.Approved, Option: d.Option, Args: d.Args}
		if !d.Approved {
			result.Reason = d.Reason
		}
		return json.Marshal(result)
	case approvals.ByTimeout:
		return nil, context.DeadlineExceeded
	case approvals.ByLimit, approvals.ByFailure:
		return nil, fmt.Errorf("the request was refused: %s", d.Reason)
	}
	return nil, errAborted
}

// reply settles c, unless something else has.
func (b *backend) reply(c *call, result json.RawMessage, err error) {
	if b.calls[c.id.String()] != c {
		return
	}
	b.forget(c, approvals.ErrWithdrawn)
	if err != nil && b.leaving() {
		return // the server is to repeat it
	}
	f := Frame{Type: TypeResult, ID: c.id}
	switch {
	case err != nil:
		f.Error = b.config.Access.Secrets.Redact(errorText(err))
	case !json.Valid(result):
		f.Error = "Error: the tool gave no valid result"
	default:
		f.Result = result
	}
	b.send(f)
	b.replied = time.Now()
	if b.replied.Before(b.echoes.until) {
		b.echoes.answered[c.key()] = true
	}
}

// errorText begins with the name that a server tells errors apart by.
func errorText(err error) string {
	switch {
	case errors.Is(err, agent.ErrNoSuchTool):
		return "NotFoundError: " + err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return "TimeoutError: no answer came in time"
	case errors.Is(err, errAborted):
		return "AbortError: " + err.Error()
	}
	return "Error: " + err.Error()
}

func (b *backend) forget(c *call, cause error) {
	delete(b.calls, c.id.String())
	c.end(cause)
}

func (b *backend) withdrawCall(id ID) {
	if c := b.calls[id.String()]; c != nil {
		b.forget(c, approvals.ErrWithdrawn)
	}
}

// dropCalls ends the calls with no reply.
func (b *backend) dropCalls() {
	for _, c := range b.calls {
		b.forget(c, nil)
	}
}

// abortCalls tells the server that its calls will get no answer.
func (b *backend) abortCalls(why string) {
	for _, c := range b.calls {
		b.reply(c, nil, fmt.Errorf("%w: %s", errAborted, why))
	}
}
