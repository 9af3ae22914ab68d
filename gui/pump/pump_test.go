package pump_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"agentdesk/gui/pump"
)

func TestPostsShareOneDispatchAndKeepTheirOrder(t *testing.T) {
	var queue []func()
	p := pump.New(func(f func()) { queue = append(queue, f) })
	defer p.Close()
	var got []int
	p.Post(func() {
		got = append(got, 1)
		p.Post(func() { got = append(got, 3) })
	})
	p.Post(func() { got = append(got, 2) })
	for len(queue) > 0 {
		if len(queue) != 1 {
			t.Fatalf("%d updates in flight", len(queue))
		}
		next := queue[0]
		queue = nil
		next()
	}
	if !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("ran %v", got)
	}
}

func TestCloseFinishesOrderedWorkAndEndsSlowWork(t *testing.T) {
	p := pump.New(func(func()) {})
	var got []int
	for i := range 100 {
		p.Do(func() error { got = append(got, i); return nil }, nil)
	}
	p.Go(func(ctx context.Context) error { <-ctx.Done(); return nil }, nil)
	p.Close()
	if len(got) != 100 || !slices.IsSorted(got) {
		t.Errorf("ran %v", got)
	}
}

func TestSlowWorkDoesNotHoldUpTheWorker(t *testing.T) {
	queue := make(chan func(), 1)
	p := pump.New(func(f func()) { queue <- f })
	defer p.Close()
	var got error
	note := func(err error) { got = err }
	cancel := p.Go(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, note)
	failure := errors.New("disk full")
	p.Do(func() error { return failure }, note)
	if (<-queue)(); !errors.Is(got, failure) {
		t.Errorf("the ordered work gave %v", got)
	}
	cancel()
	if (<-queue)(); !errors.Is(got, context.Canceled) {
		t.Errorf("the slow work gave %v", got)
	}
}

func TestFramesComeAtOnceAndThenAtAPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pump.New(func(f func()) { f() })
		changed, began := make(chan struct{}, 1), time.Now()
		var frames []time.Duration
		p.Frames(changed, func() time.Duration { frames = append(frames, time.Since(began)); return pump.Reading })
		for time.Since(began) < time.Second {
			select {
			case changed <- struct{}{}:
			default:
			}
			time.Sleep(time.Millisecond)
		}
		p.Close()
		if len(frames) < 24 || len(frames) > 30 || frames[0] != 0 {
			t.Errorf("frames at %v", frames)
		}
	})
}
