package wire

import "sync"

// An Outbox passes items from any goroutine to one writer, in order. A sender never waits for that writer.
type Outbox[T any] struct {
	wake chan struct{}

	mu    sync.Mutex
	items []T
}

// NewOutbox returns an empty one.
func NewOutbox[T any]() *Outbox[T] { return &Outbox[T]{wake: make(chan struct{}, 1)} }

// Put queues an item.
func (o *Outbox[T]) Put(item T) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.items = append(o.items, item)
	Signal(o.wake)
}

// Drain calls write with each item until done is closed. Those still queued then are dropped.
func (o *Outbox[T]) Drain(done <-chan struct{}, write func(T)) {
	for {
		select {
		case <-done:
			return
		case <-o.wake:
		}
		o.mu.Lock()
		items := o.items
		o.items = nil
		o.mu.Unlock()
		for _, item := range items {
			write(item)
		}
	}
}
