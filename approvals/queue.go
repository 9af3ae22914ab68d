package approvals

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// MaxWaiting is how many requests of one agent may wait at once.
const MaxWaiting = 1000

var (
	// ErrWithdrawn is the cause of a request's context when the agent took it back.
	ErrWithdrawn = errors.New("the request was withdrawn")
	// ErrExpired is that cause when its run has ended.
	ErrExpired = errors.New("the request expired")
	// ErrLate is the reply to an answer whose request was already settled.
	ErrLate = errors.New("too late: the request was already answered, withdrawn or timed out")
)

// A Ticket is a request's place in the queue.
type Ticket struct {
	// Key is never used again, so an answer can never land on a later request
	// that reuses the protocol's id. Post makes one up if it is empty.
	Key          string
	Conversation string
	Run          string
	Agent        string
	Arrived      time.Time
	Request      Request
	// Advice is replaced, and never changed, when the rules change.
	Advice *Advice
	Origin Origin `json:"-"`

	place uint64
}

// A Queue holds the waiting requests, and settles each exactly once.
type Queue struct {
	changed func()

	mu       sync.Mutex
	posted   uint64
	waiting  map[string]*waiter
	perAgent map[string]int
	ordered  []Ticket // nil when stale
}

type waiter struct {
	ticket Ticket
	ctx    context.Context
	reply  chan Decision
	cancel func()
}

// NewQueue returns an empty queue that calls changed, from any goroutine and with no
// lock held, whenever a request arrives or leaves.
func NewQueue(changed func()) *Queue {
	return &Queue{changed: changed, waiting: map[string]*waiter{}, perAgent: map[string]int{}}
}

// Post queues t without blocking. The channel yields one decision: an answer, or a denial
// once the request's deadline passes or ctx ends.
func (q *Queue) Post(ctx context.Context, t Ticket) <-chan Decision {
	reply := make(chan Decision, 1)
	q.mu.Lock()
	if q.perAgent[t.Agent] >= MaxWaiting {
		q.mu.Unlock()
		reply <- Decision{By: ByLimit, At: time.Now(), Reason: fmt.Sprintf("more than %d requests are waiting", MaxWaiting)}
		return reply
	}
	q.posted++
	t.Key, t.Arrived, t.place = cmp.Or(t.Key, rand.Text()), cmp.Or(t.Arrived, time.Now()), q.posted
	release := func() {}
	if !t.Request.Deadline.IsZero() {
		ctx, release = context.WithDeadline(ctx, t.Request.Deadline)
	}
	stop := context.AfterFunc(ctx, func() { q.settle(t.Key, Decision{}) })
	q.waiting[t.Key] = &waiter{t, ctx, reply, func() { stop(); release() }}
	q.perAgent[t.Agent]++
	q.ordered = nil
	q.mu.Unlock()
	q.changed()
	return reply
}

// Answer settles a request with a person's or a rule's decision, or returns ErrLate.
func (q *Queue) Answer(key string, d Decision) error {
	if !q.settle(key, d) {
		return ErrLate
	}
	return nil
}

// settle reports whether d became the decision. A request whose context has ended is
// settled by that, whoever gets here first.
func (q *Queue) settle(key string, d Decision) (won bool) {
	q.mu.Lock()
	w, ok := q.waiting[key]
	if !ok {
		q.mu.Unlock()
		return false
	}
	delete(q.waiting, key)
	q.perAgent[w.ticket.Agent]--
	q.ordered = nil
	q.mu.Unlock()

	won = w.ctx.Err() == nil
	if !won {
		d = Lapsed(w.ctx)
	}
	d.At = time.Now()
	w.cancel()
	w.reply <- d
	q.changed()
	return won
}

// Lapsed is the denial for a request whose context has ended.
func Lapsed(ctx context.Context) Decision {
	d := Decision{By: ByDisconnect, At: time.Now()}
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded):
		d.By = ByTimeout
	case errors.Is(cause, ErrWithdrawn):
		d.By = ByWithdrawal
	case errors.Is(cause, ErrExpired):
		d.By = ByExpiry
	}
	return d
}

// Ticket returns the waiting request with this key.
func (q *Queue) Ticket(key string) (Ticket, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if w, ok := q.waiting[key]; ok {
		return w.ticket, true
	}
	return Ticket{}, false
}

// Advise replaces the advice on a request, if that still waits.
func (q *Queue) Advise(key string, advice *Advice) {
	q.mu.Lock()
	if w, ok := q.waiting[key]; ok {
		w.ticket.Advice, q.ordered = advice, nil
	}
	q.mu.Unlock()
	q.changed()
}

// Waiting lists the requests, oldest first. The slice is shared: do not change it.
func (q *Queue) Waiting() []Ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ordered == nil {
		q.ordered = make([]Ticket, 0, len(q.waiting))
		for _, w := range q.waiting {
			q.ordered = append(q.ordered, w.ticket)
		}
		slices.SortFunc(q.ordered, func(a, b Ticket) int { return cmp.Compare(a.place, b.place) })
	}
	return q.ordered
}
