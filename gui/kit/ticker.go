package kit

import (
	"time"

	"fyne.io/fyne/v2"
)

// A Ticker has a function called before each frame. An animation does that on the UI thread, with
// no goroutine, no repaint and, unlike a timer, no wake-up of its own.
type Ticker struct {
	animation *fyne.Animation // nil at rest
}

// Keep starts or stops the calls to tick, and does nothing if that is so already.
func (t *Ticker) Keep(running bool, tick func()) {
	switch {
	case running && t.animation == nil:
		t.animation = &fyne.Animation{Duration: time.Second, RepeatCount: fyne.AnimationRepeatForever, Tick: func(float32) { tick() }}
		t.animation.Start()
	case !running && t.animation != nil:
		t.animation.Stop()
		t.animation = nil
	}
}
