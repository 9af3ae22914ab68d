package chat

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/review"
)

const (
	activityWidth  = 264
	activityMargin = 17
	mostCallRows   = 10 // the rest scroll
)

// activitySpacing is the height of a row or heading, and the gap above a section. A short panel is set closer.
func activitySpacing(panel fyne.Size) (rowHeight, sectionGap float32) {
	if panel.Height < 600 {
		return 22, 4
	}
	return 26, 14
}

// An activity panel shows a conversation's plan, tool calls and changes, how full its context is, and what it has cost.
type activity struct {
	kit.Panel
	rule               canvas.Rectangle
	title, none, count *kit.Label
	close              *kit.IconButton

	planHeading, callsHeading, changesHeading, contextHeading, costHeading *kit.Label

	stepList, callList, changeList *kit.List
	changeRows                     kit.Cells[*review.Row]
	stepRows, callRows             kit.Cells[*activityRow]
	context                        *gauge
	costs                          [3]*gauge // the last run, the conversation, today

	folder     string
	changed    changedFiles
	messages   []*agent.Entry
	work       work
	storedWork work // that of messages alone
}

// work is the tool calls of some messages, and the last plan among them.
type work struct {
	calls []callPlace
	plan  []agent.Step
}

// A callPlace is where a tool call is in the transcript.
type callPlace struct {
	message *agent.Message
	index   int
}

func (w *work) add(m *agent.Message) {
	for i := range m.Parts {
		switch p := &m.Parts[i]; {
		case p.Tool != nil:
			w.calls = append(w.calls, callPlace{m, i})
		case p.Kind == agent.Plan:
			w.plan = p.Plan
		}
	}
}

func newActivity(reveal func(message, item string), showChange func(path string), hide func()) *activity {
	heading := func(text string) *kit.Label { return kit.NewLabel(text, kit.Style{Size: 13, Bold: true}) }
	a := &activity{
		title: heading("Activity"), close: kit.NewIconButton(icons.Cross, "Hide Activity", hide),
		planHeading: heading("Plan"), callsHeading: heading("Tool calls"), changesHeading: heading("Changes"),
		contextHeading: heading("Context"), costHeading: heading("Cost"),
		none: kit.NewLabel("No tool has been called yet.", kit.Small()), count: kit.NewLabel("", kit.Small()), context: newGauge(),
		costs: [...]*gauge{newGauge(), newGauge(), newGauge()},
	}
	frame := func(i int, width float32) kit.Frame {
		rowHeight, _ := activitySpacing(a.Size())
		return kit.Frame{X: 8, Y: float32(i) * rowHeight, Width: width - 16, Height: rowHeight}
	}
	a.stepRows = kit.Cells[*activityRow]{Frame: frame, New: newActivityRow, Bind: func(i int, row *activityRow) { row.showStep(a.work.plan[i]) }}
	a.callRows = kit.Cells[*activityRow]{Frame: frame, New: newActivityRow, Bind: func(i int, row *activityRow) {
		row.showCall(a.work.calls[i], a.folder, reveal)
	}}
	a.changeRows = kit.Cells[*review.Row]{Frame: frame, New: review.NewRow, Bind: func(i int, row *review.Row) {
		file := a.changed.files[i]
		row.Set(file, false)
		row.OnTapped = func() { showChange(file.Path) }
	}}
	a.stepList, a.callList, a.changeList = kit.NewList("Plan", 0, &a.stepRows), kit.NewList("Tool calls", 0, &a.callRows), kit.NewList("Changes", 0, &a.changeRows)
	a.Annotate = access.As(access.Group, "Activity")
	a.Init(a, a.arrange, &a.rule, a.title, a.close, a.planHeading, a.stepList, a.callsHeading, a.count, a.none, a.callList,
		a.changesHeading, a.changeList, a.contextHeading, a.context, a.costHeading, a.costs[0], a.costs[1], a.costs[2])
	return a
}

// arrange stacks the sections. The lists share the room that the gauges leave.
func (a *activity) arrange(size fyne.Size) {
	width := size.Width - 2*activityMargin
	rowHeight, sectionGap := activitySpacing(size)
	kit.Fill(&a.rule, look.Current().Line, kit.Frame{Width: 1, Height: size.Height})
	kit.PlaceLeft(a.title, activityMargin, kit.HeaderHeight/2, width)
	kit.PlaceRight(a.close, size.Width-9, kit.HeaderHeight/2)

	room := size.Height - kit.HeaderHeight
	for _, heading := range []*kit.Label{a.planHeading, a.callsHeading, a.changesHeading, a.contextHeading, a.costHeading} {
		if heading.Visible() {
			room -= rowHeight + sectionGap
		}
	}
	for _, g := range append(a.costs[:], a.context) {
		room -= g.height()
	}
	rows := max(2, int(room/rowHeight))
	changeRows := min(a.changeRows.Count, max(1, rows/3))
	rows -= changeRows
	stepRows := min(a.stepRows.Count, max(rows/2, rows-max(1, a.callRows.Count)))
	callRows := max(1, min(a.callRows.Count, mostCallRows, rows-stepRows))

	y := kit.HeaderHeight - sectionGap
	begin := func(heading *kit.Label) {
		if heading.Visible() {
			kit.PlaceLeft(heading, activityMargin, y+sectionGap+rowHeight/2, width)
			y += sectionGap + rowHeight
		}
	}
	placeList := func(list *kit.List, rows int) {
		kit.Place(list, 1, y, size.Width-1, float32(rows)*rowHeight)
		y += float32(rows) * rowHeight
	}
	placeGauge := func(g *gauge) {
		kit.Place(g, activityMargin, y, width, g.height())
		y += g.height()
	}
	begin(a.planHeading)
	placeList(a.stepList, stepRows)
	begin(a.callsHeading)
	kit.SetVisible(a.count, a.callRows.Count > callRows)
	kit.PlaceRight(a.count, size.Width-activityMargin, y-rowHeight/2)
	kit.PlaceLeft(a.none, activityMargin, y+rowHeight/2, width)
	before := a.callList.Size()
	placeList(a.callList, callRows)
	if a.callList.Size() != before && !a.callList.Focused() {
		a.callList.ScrollToEnd()
	}
	begin(a.changesHeading)
	placeList(a.changeList, changeRows)
	begin(a.contextHeading)
	placeGauge(a.context)
	begin(a.costHeading)
	for _, g := range a.costs {
		placeGauge(g)
	}
}

func (a *activity) update(view controller.View, today agent.Usage, budget agent.Budget) {
	steps, calls, changes := a.stepRows.Count, a.callRows.Count, a.changeRows.Count
	a.gather(view)
	a.changed.update(view)
	a.changeRows.Count = len(a.changed.files)
	a.stepRows.Count, a.callRows.Count = len(a.work.plan), len(a.work.calls)
	a.count.SetText(humanize.Comma(int64(len(a.work.calls))) + " in all")
	resized := []bool{
		steps != a.stepRows.Count, calls != a.callRows.Count, changes != a.changeRows.Count,
		kit.SetVisible(a.changesHeading, a.changeRows.Count > 0),
		kit.SetVisible(a.changeList, a.changeRows.Count > 0),
		kit.SetVisible(a.planHeading, len(a.work.plan) > 0),
		kit.SetVisible(a.stepList, len(a.work.plan) > 0),
		kit.SetVisible(a.none, len(a.work.calls) == 0),
		a.showContext(view.Conversation.Offer.Context),
		a.showCosts(view, today, budget),
	}
	if slices.Contains(resized, true) {
		a.Refresh()
	}
	a.stepList.Reload()
	a.callList.Reload()
	a.changeList.Reload()
	if len(a.work.calls) > calls && !a.callList.Focused() {
		a.callList.ScrollToEnd()
	}
}

// gather finds the calls and the plan. The stored ones are read again only when the controller replaces its slice.
func (a *activity) gather(view controller.View) {
	if len(view.Messages) != len(a.messages) || len(a.messages) > 0 && &view.Messages[0] != &a.messages[0] {
		a.messages, a.work = view.Messages, work{}
		for _, entry := range view.Messages {
			a.work.add(&entry.Message)
		}
		a.storedWork = a.work
	}
	a.folder = view.Conversation.Folder
	a.work = work{a.work.calls[:len(a.storedWork.calls)], a.storedWork.plan}
	if view.Live != nil {
		a.work.add(view.Live)
	}
}

func (a *activity) showContext(c agent.Context) (resized bool) {
	words, share := humanize.Comma(c.Used)+" tokens", noMeter
	if c.Size > 0 {
		words, share = fmt.Sprintf("%s of %s tokens", humanize.Comma(c.Used), humanize.Comma(c.Size)), float64(c.Used)/float64(c.Size)
	}
	kit.SetVisible(a.contextHeading, c != agent.Context{})
	return a.context.set(c != agent.Context{}, words, share)
}

// showCosts shows a line only if it adds something, but says once that a cost is unknown.
func (a *activity) showCosts(view controller.View, today agent.Usage, budget agent.Budget) (resized bool) {
	var last agent.Usage
	if view.Live != nil {
		last = view.Live.Usage
	} else if n := len(view.Messages); n > 0 {
		last = view.Messages[n-1].Usage
	}
	ran := view.Conversation.State != ""
	return slices.Contains([]bool{
		a.costs[0].setCost(last != agent.Usage{}, "This run", last, budget.Run),
		a.costs[1].setCost(ran && (last == agent.Usage{} || last.String() != view.Spent.String()), "This chat", view.Spent, 0),
		a.costs[2].setCost(today.CostUSD != nil, "Today", today, budget.Day),
		kit.SetVisible(a.costHeading, ran || last != agent.Usage{} || today.CostUSD != nil),
	}, true)
}
