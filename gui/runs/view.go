// Package runs is the dashboard: one inbox of the requests that wait, and a card for each run.
// Only what is in sight is laid out, and only the runs near it are sent their text.
package runs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/typeset"
)

const (
	margin       = 20
	gap          = 14
	leastCard    = 280 // wide
	cardHeight   = 178
	ticketHeight = 52
)

// Options tie a View to its window.
type Options struct {
	// Live gives the answer that a conversation's run is writing, if any.
	Live func(conversation string) *agent.Message
	// Watch is told the conversations whose live cards are in or near sight.
	Watch func(conversations ...string)

	ShowSidebar func()
	Open        func(conversation string)
	Review      func(key string)
	Stop        func(agent.Run)
	StopAll     func()
}

// A View belongs to the UI thread.
type View struct {
	kit.Panel
	Header *kit.Header
	List   *kit.List

	options Options
	stopAll *kit.Button
	empty   *kit.Label
	inbox   kit.Cells[*ticket]
	cards   kit.Cells[*card]
	setter  *typeset.Setter

	overview controller.Overview
	budget   float64
	now      time.Time
	fonts    int             // the setter's edition
	asking   map[string]bool // the conversations in which a request waits
	watched  []string
}

// New returns an empty view.
func New(options Options) *View {
	v := &View{options: options, setter: typeset.New(), asking: map[string]bool{},
		stopAll: kit.NewButton("Stop all", kit.Outlined, options.StopAll),
		empty:   kit.NewShrinkingLabel("Nothing has run yet. Each answer of any agent gets a card here.", kit.Style{Tone: kit.Muted, Align: fyne.TextAlignCenter})}
	v.Header = kit.NewHeader(options.ShowSidebar, kit.Inset(0, 8, 0, 0, v.stopAll))
	v.inbox = kit.Cells[*ticket]{
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{X: margin, Y: margin + float32(i)*(ticketHeight+gap), Width: width - 2*margin, Height: ticketHeight}
		},
		New:  func() *ticket { return newTicket(options.Review) },
		Bind: func(i int, t *ticket) { t.set(&v.overview.Waiting[i], v.now) },
	}
	v.cards = kit.Cells[*card]{Frame: v.cardFrame, New: func() *card { return newCard(v) }, Bind: v.bindCard}
	v.List = kit.NewList("Requests and runs", margin, &v.inbox, &v.cards)
	v.List.OnMounted, v.Annotate = v.watchNear, access.As(access.Group, "Runs")
	v.Init(v, func(size fyne.Size) {
		kit.Place(v.Header, 0, 0, size.Width, kit.HeaderHeight)
		kit.Place(v.List, 0, kit.HeaderHeight, size.Width, size.Height-kit.HeaderHeight)
		kit.Place(v.empty, margin, float32(int(size.Height/2)), size.Width-2*margin, 20)
	}, v.Header, v.List, v.empty)
	return v
}

func columns(width float32) int { return max(1, int((width-2*margin+gap)/(leastCard+gap))) }

func (v *View) cardFrame(i int, width float32) kit.Frame {
	n, top := columns(width), float32(margin)
	if v.inbox.Count > 0 {
		top += float32(v.inbox.Count)*(ticketHeight+gap) + margin - gap
	}
	edge := func(column int) float32 {
		return float32(int(margin + float32(column)*(width-2*margin+gap)/float32(n)))
	}
	return kit.Frame{X: edge(i % n), Y: top + float32(i/n)*(cardHeight+gap), Width: edge(i%n+1) - edge(i%n) - gap, Height: cardHeight}
}

// Update shows an overview. budget is that of one run.
func (v *View) Update(o controller.Overview, budget float64, now time.Time) {
	v.overview, v.budget, v.now = o, budget, now
	v.inbox.Count, v.cards.Count = len(o.Waiting), len(o.Runs)
	v.fonts, _ = v.setter.Poll()
	clear(v.asking)
	for i := range o.Waiting {
		v.asking[o.Waiting[i].Conversation] = true
	}
	v.List.Reload()

	live := len(o.Unfinished())
	var facts []string
	if len(o.Waiting) > 0 {
		facts = append(facts, fmt.Sprintf("%d waiting", len(o.Waiting)))
	}
	facts = append(facts, fmt.Sprintf("%d running", max(0, live-len(v.asking))))
	if o.Today.CostUSD != nil {
		facts = append(facts, o.Today.Cost()+" today")
		if o.Today.PartialCost {
			facts = append(facts, "some costs are unknown")
		}
	}
	v.Header.Set("Runs", "", kit.Fact{Text: strings.Join(facts, " · ")})
	if kit.SetVisible(v.stopAll, live > 0) {
		v.Header.Refresh()
	}
	if kit.SetVisible(v.empty, len(o.Runs)+len(o.Waiting) == 0) {
		v.Refresh()
	}
}

func (v *View) bindCard(i int, c *card) {
	run := &v.overview.Runs[i].Run
	face := cardFace{run: run.ID, title: run.Title, state: run.State, text: run.Preview, fonts: v.fonts}
	spent, when := run.Usage, ago(v.now.Sub(run.Ended))
	if run.State == agent.Running {
		face.waiting, when = v.asking[run.Conversation], agent.Elapsed(v.now.Sub(run.Started).Truncate(time.Second))
		if live := v.options.Live(run.Conversation); live != nil && live.ID == run.ID {
			placeholder := "Working…"
			if face.waiting {
				placeholder = "Waiting for your answer."
			}
			face.text, spent = cmp.Or(live.Preview(), placeholder), live.Usage
		}
	}
	if run.Failure != nil && (face.text == "" || run.State == agent.Failed) {
		face.text, face.fromStart = run.Failure.Text, true
	}
	face.byline = run.Agent + " · " + when
	face.cost, face.share = spent.Against(v.budget)
	face.budgeted = v.budget > 0 && spent.CostUSD != nil
	c.set(run, face)
}

func ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return agent.Elapsed(d) + " ago"
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h ago", d/time.Hour)
	}
	return fmt.Sprintf("%d days ago", d/(24*time.Hour))
}

// watchNear watches the live runs in sight, and one row more on either side.
func (v *View) watchNear() {
	if !v.Visible() {
		return
	}
	live, row := v.overview.Unfinished(), columns(v.List.Size().Width)
	first, end := v.cards.InSight()
	var near []string
	for i := max(0, first-row); i < min(len(live), end+row); i++ {
		near = append(near, live[i].Conversation)
	}
	if !slices.Equal(near, v.watched) {
		v.watched = near
		v.options.Watch(near...)
	}
}

// Focus gives the list the keyboard, or leaves it with the window while that is empty.
func (v *View) Focus() {
	c := kit.CanvasFor(v)
	c.Unfocus()
	c.Focus(v.List)
}

// Show implements fyne.CanvasObject. Whatever was watched before is let go.
func (v *View) Show() {
	v.watched = nil
	v.options.Watch()
	v.Panel.Show()
}
