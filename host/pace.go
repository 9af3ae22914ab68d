package host

import (
	"time"

	"golang.org/x/time/rate"
)

// newPace lets a stream of small events collect between sendings. Waking two processes for each token costs
// more than all the work on it, and no screen shows more than one sending in a frame. A few go at once.
func newPace() *rate.Limiter {
	const frame, atOnce = 16 * time.Millisecond, 8
	return rate.NewLimiter(rate.Every(frame), atOnce)
}
