// Package pump is the only way onto and off the UI thread. It keeps at most one update in
// Fyne's unbounded queue, paces frames, and runs I/O and the host's commands in the background.
package pump

import (
	"context"
	"sync"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent/controller"
	"agentdesk/agent/link"
)

// Repaints set the cost of streaming, so frames come no faster than their use calls for.
const (
	Reading  = 38 * time.Millisecond  // about 26 a second, which is smooth to read
	Skimming = 100 * time.Millisecond // for text that comes too fast to be read
	Glancing = 144 * time.Millisecond // for many texts at once
)

// ToFyne is the dispatcher of a real window.
func ToFyne(update func()) { fyne.Do(update) }

// A Pump carries functions between the UI thread and the background. It is safe for concurrent use.
type Pump struct {
	dispatch func(func())
	closing  context.Context
	quit     context.CancelFunc
	workers  sync.WaitGroup

	mu      sync.Mutex
	updates []func()
	sent    bool // the dispatcher holds a drain, or one is running
	jobs    []func()
	working bool
}

// New returns a pump whose dispatch runs a function on the UI thread: ToFyne, or a test's own.
func New(dispatch func(func())) *Pump {
	p := &Pump{dispatch: dispatch}
	p.closing, p.quit = context.WithCancel(context.Background())
	return p
}

// Post runs update on the UI thread soon. Updates keep their order; after Close they are dropped.
func (p *Pump) Post(update func()) {
	p.mu.Lock()
	if p.closing.Err() != nil {
		p.mu.Unlock()
		return
	}
	p.updates = append(p.updates, update)
	send := !p.sent
	p.sent = true
	p.mu.Unlock()
	if send {
		p.dispatch(p.drain)
	}
}

// drain runs what was posted so far. Later posts queue again, so that they cannot starve input.
func (p *Pump) drain() {
	p.mu.Lock()
	updates := p.updates
	p.updates = nil
	p.mu.Unlock()
	for _, update := range updates {
		if p.closing.Err() == nil {
			update()
		}
	}
	p.mu.Lock()
	p.sent = len(p.updates) > 0
	again := p.sent
	p.mu.Unlock()
	if again {
		p.dispatch(p.drain)
	}
}

// Ask sends the host a request, and calls done with the reply on the UI thread. No request waits
// for another here, so a slow one delays only what the host has to do after it.
func (p *Pump) Ask[Out any](c *controller.Controller, request link.Request[Out], done func(Out, error)) (cancel func()) {
	return c.Start(request, func(out Out, err error) { p.Post(func() { done(out, err) }) })
}

// Send is Ask for a command.
func (p *Pump) Send(c *controller.Controller, command controller.Command, done func(error)) {
	p.Ask(c, command, func(_ link.Nothing, err error) { done(err) })
}

// Do runs local work, such as a change of the settings file, on the one ordered worker, and then done,
// unless it is nil, on the UI thread.
func (p *Pump) Do(work func() error, done func(error)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closing.Err() != nil {
		return
	}
	p.jobs = append(p.jobs, func() { p.finish(done, work()) })
	if !p.working {
		p.working = true
		p.workers.Go(p.work)
	}
}

func (p *Pump) work() {
	for {
		p.mu.Lock()
		jobs := p.jobs
		p.jobs, p.working = nil, len(jobs) > 0
		p.mu.Unlock()
		if len(jobs) == 0 {
			return
		}
		for _, job := range jobs {
			job()
		}
	}
}

func (p *Pump) finish(done func(error), err error) {
	if done != nil {
		p.Post(func() { done(err) })
	}
}

// Go is Do for slow work, which gets a goroutine of its own. Its context ends on cancel and on
// Close. done is called after cancel too, with whatever work returned.
func (p *Pump) Go(work func(ctx context.Context) error, done func(error)) (cancel func()) {
	ctx, stop := context.WithCancel(p.closing)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closing.Err() == nil {
		p.workers.Go(func() {
			defer stop()
			p.finish(done, work(ctx))
		})
	}
	return stop
}

// Frames calls draw on the UI thread after each wake-up: at once after a pause, and otherwise
// once in the period that it last returned, until Close.
func (p *Pump) Frames(changed <-chan struct{}, draw func() (period time.Duration)) {
	p.Go(func(ctx context.Context) error {
		drawn := make(chan struct{}, 1)
		for received(ctx, changed) {
			var next <-chan time.Time
			asked := time.Now()
			p.Post(func() {
				period := draw()
				next = time.After(period - time.Since(asked))
				drawn <- struct{}{}
			})
			if !received(ctx, drawn) || !received(ctx, next) {
				break
			}
		}
		return nil
	}, nil)
}

func received[T any](ctx context.Context, from <-chan T) bool {
	select {
	case <-from:
		return true
	case <-ctx.Done():
		return false
	}
}

// Close ends the slow work, finishes the ordered work, and waits for both, but not for a keyring
// that hangs. Nothing more reaches the UI thread, so it may be called there.
func (p *Pump) Close() {
	const patience = 3 * time.Second
	p.mu.Lock()
	p.quit()
	p.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		p.workers.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(patience):
	}
}
