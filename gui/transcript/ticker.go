package transcript

import (
	"time"

	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
)

// streamPause is how long after a snapshot new colours wait to be painted with the next
// one, rather than cost a frame of their own. It outlasts the slowest pace of a stream that is in sight.
const streamPause = pump.Skimming + 20*time.Millisecond

// A ticker has the view called before each frame while it has work in hand.
type ticker struct {
	kit.Ticker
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

func (v *View) keepTicking() { v.ticker.Keep(v.busy(), v.tick) }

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
	edition, v.ticker.seekingFonts = v.setter.Poll()
	if edition == v.style.fonts {
		return false
	}
	v.style.fonts = edition
	clear(v.sheets)
	return true
}
