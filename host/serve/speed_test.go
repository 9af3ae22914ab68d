package serve

import (
	"cmp"
	"testing"
	"time"

	"agentdesk/agent/agenttest"
)

// BenchmarkDashboard counts the messages for 30 runs at 10 tokens a second, 4 of them on screen, in 3 s.
func BenchmarkDashboard(b *testing.B) {
	const runs, visible = 30, 4
	for b.Loop() {
		start := make(chan struct{})
		o := offer(b, func(p agenttest.Play) error {
			p.Say("first")
			err := p.Wait(start)
			for range 30 {
				time.Sleep(100 * time.Millisecond)
				p.Say("word ")
			}
			return cmp.Or(err, p.Wait(nil))
		})
		starter, dashboard := o.connect(b), o.connect(b)
		for i := range runs {
			starter.say(`{"type":"run","runId":"%d","chatId":"%[1]d","prompt":"hi"}`, i)
			starter.until("text", 0)
			dashboard.say(`{"type":"subscribe","topic":"run:%d%s"}`, i, map[bool]string{true: tokensTopic, false: statusTopic}[i < visible])
		}
		close(start)
		o.Must(dashboard.SetReadDeadline(time.Now().Add(3500 * time.Millisecond)))
		messages := 0
		for dashboard.ReadJSON(new(heard)) == nil {
			messages++
		}
		b.ReportMetric(float64(messages), "messages")
	}
}
