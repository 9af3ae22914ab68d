package host

import (
	"cmp"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
)

// BenchmarkToken times one token from the backend to the window's controller.
func BenchmarkToken(b *testing.B) {
	for name, policy := range map[string]agent.Policy{"in the window": agent.Cancel, "through the host": agent.Keep} {
		b.Run(name, func(b *testing.B) {
			next := make(chan struct{})
			d := newMachine(b, func(p agenttest.Play) error {
				for p.Say("go"); p.Wait(next) == nil; {
					p.Say("x")
				}
				return nil
			}).window()
			d.Must(d.SaveAgent("", agent.Profile{Name: "it", Address: "script", Policy: policy}))
			id := d.Chat("it")
			d.Watch(id)
			d.Say(id, "hi")
			d.Shows(id, "go")
			for length := len("go"); b.Loop(); {
				next <- struct{}{}
				for length++; len(d.View(id).Live.Parts[0].Text) < length; {
					<-d.Changed()
				}
			}
		})
	}
}

// BenchmarkReattach times a launch until the end of a hosted run of 100,000 events is in its view.
func BenchmarkReattach(b *testing.B) {
	const events = 100_000
	m := newMachine(b, func(p agenttest.Play) error {
		for i := range events {
			if p.Say("word "); i%100 == 0 {
				p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: time.Duration(i).String(), Name: "read", Progress: agent.Completed}})
			}
		}
		return p.Wait(nil)
	})
	first := m.window()
	id := first.Chat("script")
	first.Say(id, "hi")
	attach := func() {
		d := m.window()
		defer d.Quit()
		d.Watch(id)
		d.Must(d.Load(id))
		for live := d.View(id).Live; live == nil || len(live.Text()) < events*len("word "); live = d.View(id).Live {
			<-d.Changed()
		}
	}
	attach()
	for b.Loop() {
		attach()
	}
}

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
