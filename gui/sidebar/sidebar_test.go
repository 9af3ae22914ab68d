package sidebar

import (
	"strconv"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/look"
)

func TestDaysAreTheCalendarsOwn(t *testing.T) {
	now := time.Date(2026, time.March, 10, 0, 5, 0, 0, time.FixedZone("east", 9*3600))
	const day = 24 * time.Hour
	for ago, want := range map[time.Duration]string{
		-time.Hour: "Today", 5 * time.Minute: "Today", 6 * time.Minute: "Yesterday", 2 * day: "Past week", 20 * day: "February", 90 * day: "December 2025",
	} {
		if got := dayGroup(now.Add(-ago).UTC(), now); got != want {
			t.Errorf("%v ago is %q, not %q", ago, got, want)
		}
	}
}

func TestALongListMountsAScreenfulAndAsksForMoreAtItsEnd(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{})
	asked, opened := 0, ""
	s := New(Options{More: func() { asked++ }, Open: func(id string) { opened = id }})
	test.NewTempWindow(t, s).Resize(fyne.NewSize(Width, 600))
	o := controller.Overview{More: true}
	for i := range 5000 {
		o.Conversations = append(o.Conversations, agent.Summary{ID: strconv.Itoa(i)})
	}
	s.Update(o, "2500")
	if first, end := s.rows.InSight(); first > 2500 || end <= 2500 || end-first > 12 || asked != 0 {
		t.Errorf("rows %d to %d are mounted, and more was asked for %d times", first, end, asked)
	}
	if s.Step(1); opened != "2501" {
		t.Errorf("a step down opened %q", opened)
	}
	s.list.ScrollKey(fyne.KeyEnd)
	if s.Update(o, "2500"); asked != 1 {
		t.Errorf("at the end, more was asked for %d times", asked)
	}
}
