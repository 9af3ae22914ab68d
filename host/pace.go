package host

import "time"

// A pacer lets a flood of small events collect, which costs far less than to send each by itself. It
// delays nothing that comes at the pace of a model.
type pacer struct {
	since time.Time
	sent  int
}

// wait is called before each sending.
func (p *pacer) wait() {
	const period, mostInPeriod = 10 * time.Millisecond, 5
	p.sent++
	if p.sent > mostInPeriod {
		time.Sleep(period - time.Since(p.since))
	}
	if time.Since(p.since) >= period {
		p.since, p.sent = time.Now(), 1
	}
}
