package link

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"agentdesk/agent/wire"
)

// A Request is a struct that embeds Returns. Its results are of the type Out.
type Request[Out any] interface{ returns(Out) }

// Returns makes a Request of the struct that embeds it.
type Returns[Out any] struct{}

func (Returns[Out]) returns(Out) {}

// Nothing is the result of a request that has none.
type Nothing struct{}

// An Ordered request is handled only after the earlier ones of the same queue. All others are
// handled side by side.
type Ordered interface{ Queue() string }

// A caller takes the replies to one request.
type caller struct {
	result func(body []byte) error
	done   func(error)
}

// Start sends a request without waiting. It calls each with every result, and then done, once. Both
// run on the connection's own goroutines, and hold up all else that arrives. cancel ends the
// context of the handler, which still replies.
func (c *Conn) Start[Out any](request Request[Out], each func(Out), done func(error)) (cancel func()) {
	c.mu.Lock()
	c.lastID++
	id, open := c.lastID, c.waiting != nil
	if open {
		c.waiting[id] = caller{decodeFor(each), done}
	}
	c.mu.Unlock()
	if !open {
		go done(ErrBroken)
		return func() {}
	}
	c.outbox.Put(outgoing{frame{Kind: requestFrame, ID: id, Name: reflect.TypeOf(request).Name()}, request, func(err error) {
		if err != nil && !errors.Is(err, ErrBroken) { // Run ends all that wait on a broken link
			c.finish(id, err)
		}
	}})
	return func() { c.outbox.Put(outgoing{Kind: cancelFrame, ID: id}) }
}

func (c *Conn) finish(id uint64, err error) {
	c.mu.Lock()
	w, waits := c.waiting[id]
	delete(c.waiting, id)
	c.mu.Unlock()
	if waits {
		w.done(err)
	}
}

func decodeFor[T any](use func(T)) func([]byte) error {
	return func(body []byte) error {
		var value T
		err := wire.Unmarshal(body, &value)
		if err == nil {
			use(value)
		}
		return err
	}
}

// Get sends a request, and waits for its result or for ctx to end.
func (c *Conn) Get[Out any](ctx context.Context, request Request[Out]) (Out, error) {
	var result, none Out
	done := make(chan error, 1)
	cancel := c.Start(request, func(out Out) { result = out }, func(err error) { done <- err })
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		cancel()
		return none, context.Cause(ctx)
	}
}

// Notify sends a value that needs no reply, and waits until it is written.
func (c *Conn) Notify[T any](notice T) error {
	return c.send(frame{Kind: noticeFrame, Name: reflect.TypeFor[T]().Name()}, notice)
}

// Post is Notify without the wait.
func (c *Conn) Post[T any](notice T) {
	c.outbox.Put(outgoing{Kind: noticeFrame, Name: reflect.TypeFor[T]().Name(), body: notice})
}

// OnNotice has notices of one type passed to use, in order with all else that arrives.
func (c *Conn) OnNotice[T any](use func(T)) {
	decode := decodeFor(use)
	c.handlers[reflect.TypeFor[T]().Name()] = func(_ uint64, body []byte) error { return decode(body) }
}

// Handle registers the handler of a request that has no result.
func (c *Conn) Handle[In Request[Nothing]](handle func(context.Context, In) error) {
	c.HandleStream(func(ctx context.Context, in In, _ func(Nothing) error) error { return handle(ctx, in) })
}

// HandleGet registers the handler of a request that has one result.
func (c *Conn) HandleGet[In Request[Out], Out any](handle func(context.Context, In) (Out, error)) {
	c.HandleStream(func(ctx context.Context, in In, yield func(Out) error) error {
		out, err := handle(ctx, in)
		if err != nil {
			return err
		}
		return yield(out)
	})
}

// HandleStream registers the handler of a request that has any number of results. Its context ends
// when the request is cancelled or the connection ends.
func (c *Conn) HandleStream[In Request[Out], Out any](handle func(ctx context.Context, in In, yield func(Out) error) error) {
	c.handlers[reflect.TypeFor[In]().Name()] = func(id uint64, body []byte) error {
		return decodeFor(func(in In) {
			c.serve(id, in, func(ctx context.Context) error {
				return handle(ctx, in, func(out Out) error { return c.send(frame{Kind: resultFrame, ID: id}, out) })
			})
		})(body)
	}
}

// serve runs a handler on a goroutine of its own, after any that are before it in its queue.
func (c *Conn) serve(id uint64, request any, handle func(context.Context) error) {
	ctx, cancel := context.WithCancel(c.ctx)
	var (
		queue  string
		before chan struct{}
	)
	handled := make(chan struct{})
	c.mu.Lock()
	c.cancels[id] = cancel
	if ordered, ok := request.(Ordered); ok {
		queue = ordered.Queue()
		before, c.queues[queue] = c.queues[queue], handled
	}
	c.mu.Unlock()

	c.serving.Go(func() {
		defer cancel()
		if before != nil {
			<-before
		}
		err := handle(ctx)
		if c.BeforeReply != nil {
			c.BeforeReply()
		}
		c.outbox.Put(outgoing{Kind: endFrame, ID: id, Error: encodeError(err)})
		close(handled)

		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.cancels, id)
		if c.queues[queue] == handled {
			delete(c.queues, queue)
		}
	})
}

// A remoteError is a handler's error. errors.Is knows the errors that it wrapped by their text.
type remoteError struct {
	Text  string
	Wraps []string
}

func encodeError(err error) *remoteError {
	if err == nil {
		return nil
	}
	return &remoteError{err.Error(), innermost(err)}
}

func innermost(err error) (texts []string) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			texts = append(texts, innermost(inner)...)
		}
		return texts
	}
	if inner := errors.Unwrap(err); inner != nil {
		return innermost(inner)
	}
	return []string{err.Error()}
}

func (e *remoteError) Error() string        { return e.Text }
func (e *remoteError) Is(target error) bool { return slices.Contains(e.Wraps, target.Error()) }
