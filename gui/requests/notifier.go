package requests

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/pump"
)

const (
	// longRun is how long a run must have taken for its end to be news.
	longRun = 30 * time.Second
	// noticeGap is the least time between two notifications of one kind.
	noticeGap = 30 * time.Second
	// launchDelay gives a new window the time to come to the front.
	launchDelay = 2 * time.Second
)

// A notice is one kind of desktop notification. Its wording is fixed, because some systems
// pass it to a shell or read it as markup, and because it may show on a locked screen.
type notice struct {
	text    string
	owed    bool
	notTill time.Time
}

// A notifier tells the user, while the window is not in front, that they are needed.
type notifier struct {
	pump *pump.Pump
	send func(*fyne.Notification) // may block

	inFront bool
	sending bool
	told    bool // of waiting requests, since the user last looked or none waited
	running map[string]bool

	request, finish notice
}

func newNotifier(app fyne.App, p *pump.Pump, now time.Time, inFront func()) *notifier {
	n := &notifier{
		pump: p, send: app.SendNotification,
		request: notice{text: "An agent is waiting for your answer.", notTill: now.Add(launchDelay)},
		finish:  notice{text: "A run has finished.", notTill: now.Add(launchDelay)},
	}
	app.Lifecycle().SetOnEnteredForeground(func() {
		n.inFront, n.told, n.request.owed, n.finish.owed = true, false, false, false
		if inFront != nil {
			inFront()
		}
	})
	app.Lifecycle().SetOnExitedForeground(func() { n.inFront = false })
	return n
}

func (n *notifier) noteRuns(runs []controller.Run) {
	before := n.running
	n.running = map[string]bool{}
	for _, run := range runs {
		if run.State == agent.Running {
			n.running[run.ID] = true
		} else if before[run.ID] && run.Ended.Sub(run.Started) >= longRun && !n.inFront {
			n.finish.owed = true
		}
	}
}

func (n *notifier) owes() bool { return n.request.owed || n.finish.owed }

// noteRequests takes how many requests wait, and whether any of them is new.
func (n *notifier) noteRequests(count int, arrived bool) {
	switch {
	case count == 0:
		n.told, n.request.owed = false, false
	case arrived && !n.inFront && !n.told:
		n.told, n.request.owed = true, true
	}
}

func (n *notifier) step(now time.Time) {
	for _, kind := range []*notice{&n.request, &n.finish} {
		if !kind.owed || n.sending || now.Before(kind.notTill) {
			continue
		}
		kind.owed, kind.notTill, n.sending = false, now.Add(noticeGap), true
		message := fyne.NewNotification("AgentDesk", kind.text)
		n.pump.Go(func(ctx context.Context) error {
			// The call cannot be interrupted, and a stuck daemon must not hold up quitting.
			sent := make(chan struct{})
			go func() {
				n.send(message)
				close(sent)
			}()
			select {
			case <-sent:
			case <-ctx.Done():
			}
			return nil
		}, func(error) { n.sending = false })
	}
}
