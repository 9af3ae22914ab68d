package transcript

import (
	"time"

	"fyne.io/fyne/v2"
)

// streamPause is how long after a snapshot new colours wait to be painted with the next
// one, rather than cost a frame of their own.
const streamPause = 80 * time.Millisecond

// A ticker has the view called before each frame while it has work in hand. An animation
// does that on the UI thread, with no goroutine and no repaint.
type ticker struct {
	animation    *fyne.Animation // nil at rest
	lastSnapshot time.Time
	streaming    bool
	seekingFonts bool
}

// displayed notes a snapshot. No other is expected after one in which nothing grows.
func (t *ticker) displayed(growing bool) {
	now := time.Now()
	t.streaming, t.lastSnapshot = growing && now.Sub(t.lastSnapshot) < streamPause, now
}

func (v *View) busy() bool {
	return v.highlighter.Busy() || v.ticker.seekingFonts || v.content.behind || v.finder.busy() || v.overshoot() != 0
}

func (v *View) keepTicking() {
	switch t, busy := &v.ticker, v.busy(); {
	case busy && t.animation == nil:
		t.animation = &fyne.Animation{Duration: time.Second, RepeatCount: fyne.AnimationRepeatForever, Tick: func(float32) { v.tick() }}
		t.animation.Start()
	case !busy && t.animation != nil:
		t.animation.Stop()
		t.animation = nil
	}
}

func (v *View) tick() {
	changed := v.pollFonts()
	if t := v.ticker; !t.streaming || time.Since(t.lastSnapshot) > streamPause {
		changed = v.highlighter.Collect() || changed
	}
	if v.content.behind {
		v.content.invalidate()
		changed = true
	}
	if v.finder.busy() {
		v.search()
		changed = true
	}
	switch {
	case v.overshoot() != 0:
		v.scrollBy(v.overshoot())
		v.extendSelection()
	case changed:
		v.update()
	}
	v.keepTicking()
}

// pollFonts reports whether a font has arrived that text was missing.
func (v *View) pollFonts() bool {
	var edition int
	if edition, v.ticker.seekingFonts = v.setter.Poll(); edition == v.style.fonts {
		return false
	}
	v.style.fonts = edition
	clear(v.sheets)
	return true
}
