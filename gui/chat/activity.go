package chat

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/turns"
)

const (
	activityWidth  = 240
	activityMargin = 17
	callHeight     = 30
)

// An activity panel lists a conversation's tool calls and what it has cost.
type activity struct {
	kit.Panel
	rule        canvas.Rectangle
	title, cost *kit.Label
	none        *kit.Label
	list        *kit.List
	rows        kit.Cells[*callRow]
	sums        [3]*sum // the last run, the conversation, today

	messages []*agent.Entry
	calls    []call
	stored   int // how many of calls are from messages
	waiting  bool
}

// A call is a tool part and its place in the transcript.
type call struct {
	message string
	index   int
	part    *agent.Part
}

func newActivity(reveal func(message, item string)) *activity {
	a := &activity{title: kit.NewLabel("Activity", kit.Style{Bold: true}), cost: kit.NewLabel("Cost", kit.Style{Bold: true}),
		none: kit.NewLabel("No tool has been called yet.", kit.Small())}
	a.rows = kit.Cells[*callRow]{
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{X: 8, Y: float32(i) * callHeight, Width: width - 16, Height: callHeight}
		},
		New:  func() *callRow { return newCallRow(reveal) },
		Bind: func(i int, row *callRow) { row.set(a.calls[i], a.waiting) },
	}
	a.list = kit.NewList(0, &a.rows)
	objects := []fyne.CanvasObject{&a.rule, a.title, a.none, a.list, a.cost}
	for i, name := range []string{"Latest run", "This conversation", "Today, all agents"} {
		a.sums[i] = newSum(name)
		objects = append(objects, a.sums[i])
	}
	a.Init(a, a.arrange, objects...)
	return a
}

func (a *activity) arrange(size fyne.Size) {
	const listTop, costGap = 42, 52
	width := size.Width - 2*activityMargin
	kit.Fill(&a.rule, look.Current().Line, kit.Frame{Width: 1, Height: size.Height})
	kit.PlaceLeft(a.title, activityMargin, kit.HeaderHeight/2, width)
	kit.SetVisible(a.none, len(a.calls) == 0)
	kit.PlaceLeft(a.none, activityMargin, listTop+callHeight/2, width)
	room := size.Height - listTop - costGap
	for _, s := range a.sums {
		room -= s.height()
	}
	listHeight := min(float32(max(1, len(a.calls)))*callHeight, room)
	kit.Place(a.list, 1, listTop, size.Width-1, listHeight)
	y := listTop + listHeight + costGap
	kit.PlaceLeft(a.cost, activityMargin, y-16, width)
	for _, s := range a.sums {
		kit.Place(s, activityMargin, y, width, s.height())
		y += s.height()
	}
}

func (a *activity) update(view controller.View, waiting bool, today agent.Usage, budget agent.Budget) {
	before := len(a.calls)
	a.gather(view)
	a.waiting, a.rows.Count = waiting, len(a.calls)

	var last agent.Usage
	if view.Live != nil {
		last = view.Live.Usage
	} else if n := len(view.Messages); n > 0 {
		last = view.Messages[n-1].Usage
	}
	// A line shows only if it adds something, but an unknown cost is said once.
	ran := view.Conversation.State != ""
	resized := []bool{
		a.sums[0].set(last != agent.Usage{}, last, budget.Run),
		a.sums[1].set(ran && (last == agent.Usage{} || last.String() != view.Spent.String()), view.Spent, 0),
		a.sums[2].set(today.CostUSD != nil, today, budget.Day),
		kit.SetVisible(a.cost, ran || today.CostUSD != nil),
	}
	if len(a.calls) != before || slices.Contains(resized, true) {
		a.Refresh()
	}
	if a.list.Reload(); len(a.calls) > before {
		a.list.ScrollKey(fyne.KeyEnd)
	}
}

// gather lists the calls. The stored ones are listed again only when the controller replaces its slice.
func (a *activity) gather(view controller.View) {
	if len(view.Messages) != len(a.messages) || len(a.messages) > 0 && &view.Messages[0] != &a.messages[0] {
		a.messages, a.calls = view.Messages, nil
		for _, entry := range view.Messages {
			a.add(&entry.Message)
		}
		a.stored = len(a.calls)
	}
	if a.calls = a.calls[:a.stored]; view.Live != nil {
		a.add(view.Live)
	}
}

func (a *activity) add(m *agent.Message) {
	for i := range m.Parts {
		if m.Parts[i].Kind == agent.Tool {
			a.calls = append(a.calls, call{m.ID, i, &m.Parts[i]})
		}
	}
}

// A callRow opens its call in the transcript, with the arguments and the output.
type callRow struct {
	kit.Tile
	call       call
	sign       *kit.Icon
	name, note *kit.Label
}

func newCallRow(reveal func(message, item string)) *callRow {
	r := &callRow{sign: kit.NewIcon(icons.Dot, kit.Accent), name: kit.NewShrinkingLabel("", kit.Style{Size: 13}), note: kit.NewLabel("", kit.Small())}
	r.OnTapped = func() { reveal(r.call.message, turns.PartKey(r.call.index)) }
	surface := &canvas.Rectangle{}
	r.Init(r, func(size fyne.Size) {
		r.Highlight(surface, false, kit.Frame{Width: size.Width, Height: size.Height})
		left := kit.PlaceLeft(r.sign, 6, size.Height/2, size.Width) + 6
		right := kit.PlaceRight(r.note, size.Width-8, size.Height/2) - 6
		kit.Place(r.name, left, 6, right-left, 18)
	}, surface, r.sign, r.name, r.note)
	return r
}

func (r *callRow) set(c call, waiting bool) {
	r.call = c
	note := turns.CallNote(*c.part)
	switch progress := c.part.Tool.Progress; {
	case progress == agent.Completed:
		r.sign.Set(icons.Tick, kit.Good)
	case progress == agent.Errored:
		r.sign.Set(icons.Cross, kit.Bad)
	case progress == agent.Abandoned:
		r.sign.Set(icons.Dash, kit.Muted)
	case waiting:
		r.sign.Set(icons.Dot, kit.Waiting)
		note = "waiting"
	case progress == agent.Pending:
		r.sign.Set(icons.Ring, kit.Muted)
	default:
		r.sign.Set(icons.Dot, kit.Accent)
	}
	r.name.SetText(turns.Gist(c.part.Tool.Name))
	if note != r.note.Text {
		r.note.SetText(note)
		r.Refresh()
	}
}

// A sum is one line of cost, with a meter if it has a budget.
type sum struct {
	kit.Panel
	meter  *kit.Meter
	amount *kit.Label
}

func newSum(name string) *sum {
	s, label := &sum{meter: kit.NewMeter(), amount: kit.NewShrinkingLabel("", kit.Small())}, kit.NewShrinkingLabel(name, kit.Style{Size: 13})
	s.Init(s, func(size fyne.Size) {
		kit.Place(label, 0, 0, size.Width, 18)
		kit.Place(s.meter, 0, 23, size.Width, 5)
		kit.Place(s.amount, 0, size.Height-29, size.Width, 17)
	}, label, s.meter, s.amount)
	return s
}

func (s *sum) height() float32 {
	switch {
	case s.Hidden:
		return 0
	case s.meter.Visible():
		return 62
	}
	return 48
}

func (s *sum) set(shown bool, spent agent.Usage, budget float64) (resized bool) {
	words, share := spent.Against(budget)
	s.amount.SetText(words)
	s.meter.SetShare(share)
	resized = kit.SetVisible(s.meter, budget > 0 && spent.CostUSD != nil)
	return kit.SetVisible(s, shown) || resized
}
