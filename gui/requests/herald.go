package requests

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/pump"
	"agentdesk/storage"
)

const (
	// longRun is how long a run must have taken for its end to be news.
	longRun = 30 * time.Second
	// noticeGap is the least time between two notifications of one kind.
	noticeGap = 30 * time.Second
	// settling gives a new window the time to come to the front.
	settling = 2 * time.Second
)

// A notice is one kind of desktop notification. Its wording is fixed, because some systems
// pass it to a shell or read it as markup, and because it may show on a locked screen.
type notice struct {
	text    string
	owed    bool
	notTill time.Time
}

// A herald tells the user, while the window is not in front, that they are needed.
type herald struct {
	pump *pump.Pump
	send func(*fyne.Notification) // may block

	inFront bool
	sending bool
	told    bool // of waiting requests, since the user last looked or none waited
	running map[string]bool

	request, finish notice
}

func newHerald(app fyne.App, p *pump.Pump, now time.Time) *herald {
	h := &herald{
		pump: p, send: app.SendNotification,
		request: notice{text: "An agent is waiting for your answer.", notTill: now.Add(settling)},
		finish:  notice{text: "A run has finished.", notTill: now.Add(settling)},
	}
	app.Lifecycle().SetOnEnteredForeground(func() { h.inFront, h.told, h.request.owed, h.finish.owed = true, false, false, false })
	app.Lifecycle().SetOnExitedForeground(func() { h.inFront = false })
	return h
}

func (h *herald) noteRuns(runs []storage.Run) {
	before := h.running
	h.running = map[string]bool{}
	for _, run := range runs {
		if run.State == agent.Running {
			h.running[run.ID] = true
		} else if before[run.ID] && run.Ended.Sub(run.Started) >= longRun && !h.inFront {
			h.finish.owed = true
		}
	}
}

func (h *herald) owes() bool { return h.request.owed || h.finish.owed }

// noteRequests takes how many requests wait, and whether any of them is new.
func (h *herald) noteRequests(count int, arrived bool) {
	switch {
	case count == 0:
		h.told, h.request.owed = false, false
	case arrived && !h.inFront && !h.told:
		h.told, h.request.owed = true, true
	}
}

func (h *herald) step(now time.Time) {
	for _, n := range []*notice{&h.request, &h.finish} {
		if !n.owed || h.sending || now.Before(n.notTill) {
			continue
		}
		n.owed, n.notTill, h.sending = false, now.Add(noticeGap), true
		message := fyne.NewNotification("AgentDesk", n.text)
		h.pump.Go(func(ctx context.Context) error {
			// The call cannot be interrupted, and a stuck daemon must not hold up quitting.
			sent := make(chan struct{})
			go func() { h.send(message); close(sent) }()
			select {
			case <-sent:
			case <-ctx.Done():
			}
			return nil
		}, func(error) { h.sending = false })
	}
}
