//go:build cgo && unix && !darwin

package glfwhook

import (
	"context"
	"time"

	"github.com/go-gl/glfw/v3.4/glfw"

	"agentdesk/gui/access"
	"agentdesk/gui/pump"
)

const (
	// patience is how long after it was pressed a key reaches the window, even if the reader hangs.
	patience = 500 * time.Millisecond
	// mostUnanswered is how many keys are kept for a reader that hangs. It misses those that follow.
	mostUnanswered = 64
)

// A stroke is a key and what it types. Text from an input method has no key.
type stroke struct {
	isKey    bool
	key      glfw.Key
	scancode int
	action   glfw.Action
	mods     glfw.ModifierKey
	typed    []rune

	made    time.Time
	offered access.Key
	timeout *time.Timer // nil until it has been offered
}

// A queue holds strokes in order until the reader has said whether it takes them, so that the UI thread need not
// wait. It belongs to the UI thread.
type queue struct {
	pump     *pump.Pump
	describe func(*stroke) access.Key
	deliver  func(*stroke)

	strokes []*stroke
	offers  chan *stroke
	down    map[int]access.Key // how each key that is held was described, by its scancode
}

// start shows each key to offer, off the UI thread, until stop is called. That delivers the strokes which
// still wait, or later keys would overtake them.
func (q *queue) start(offer func(access.Key) (taken bool)) (stop func()) {
	q.offers, q.down = make(chan *stroke, mostUnanswered), map[int]access.Key{}
	cancel := q.pump.Go(func(ctx context.Context) error {
		for {
			select {
			case s := <-q.offers:
				taken := offer(s.offered)
				q.pump.Post(func() { q.settle(s, taken) })
			case <-ctx.Done():
				return nil
			}
		}
	}, nil)
	return func() {
		cancel()
		waiting := q.strokes
		q.strokes = nil
		for _, s := range waiting {
			q.deliver(s)
		}
	}
}

func (q *queue) add(s *stroke) {
	s.made = time.Now()
	q.strokes = append(q.strokes, s)
	// Going by way of the background puts this after GLFW's events, and so after the stroke's character.
	q.pump.Go(func(context.Context) error { return nil }, func(error) { q.offerFirst() })
}

// addRune is called straight after add, for a key that types something.
func (q *queue) addRune(r rune) {
	last := len(q.strokes) - 1
	if last < 0 || q.strokes[last].timeout != nil || q.strokes[last].action == glfw.Release {
		q.add(&stroke{action: glfw.Press, typed: []rune{r}})
		return
	}
	q.strokes[last].typed = append(q.strokes[last].typed, r)
}

func (q *queue) offerFirst() {
	if len(q.strokes) == 0 || q.strokes[0].timeout != nil {
		return
	}
	s, wait := q.strokes[0], time.Duration(0)
	if s.isKey {
		s.offered = q.keyOf(s)
		select {
		case q.offers <- s:
			wait = patience - time.Since(s.made)
		default:
		}
	}
	s.timeout = time.AfterFunc(wait, func() { q.pump.Post(func() { q.settle(s, false) }) })
}

// keyOf describes a release as its press was, so that the last character of a secret stays hidden when it is
// released after the focus has moved on.
func (q *queue) keyOf(s *stroke) access.Key {
	key := q.describe(s)
	if key.Down {
		q.down[s.scancode] = key
	} else if press, held := q.down[s.scancode]; held {
		delete(q.down, s.scancode)
		key.Symbol, key.Code = press.Symbol, press.Code
	}
	return key
}

// settle takes the reader's answer or the timeout, whichever comes first.
func (q *queue) settle(s *stroke, taken bool) {
	if len(q.strokes) == 0 || q.strokes[0] != s {
		return
	}
	s.timeout.Stop()
	q.strokes = q.strokes[1:]
	if !taken {
		q.deliver(s)
	}
	q.offerFirst()
}
