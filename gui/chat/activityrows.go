package chat

import (
	"cmp"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
)

// An activityRow is a step of the plan, or a tool call, which a click opens in the transcript.
type activityRow struct {
	kit.Cell
	sign       *kit.Icon
	name, note *kit.Label
	indent     float32
}

func newActivityRow() *activityRow {
	r := &activityRow{sign: kit.NewIcon(icons.Dot, kit.Accent), name: kit.NewShrinkingLabel("", kit.Style{}), note: kit.NewLabel("", kit.Small())}
	r.Init(r, func(size fyne.Size) {
		left := kit.PlaceLeft(r.sign, 8+r.indent, size.Height/2, size.Width) + 8
		right := kit.PlaceRight(r.note, size.Width-8, size.Height/2) - 6
		kit.Place(r.name, left, 4, right-left, 18)
	}, r.sign, r.name, r.note)
	return r
}

func (r *activityRow) showStep(step agent.Step) {
	style := kit.Style{Size: 13}
	if step.Progress.Final() {
		style.Tone = kit.Muted
	}
	r.Tip = func() string { return turns.Gist(step.Text) + " · " + string(cmp.Or(step.Progress, agent.Pending)) }
	r.setSign(turns.StepSign(step.Progress))
	r.name.Set(turns.Gist(step.Text), style)
}

func (r *activityRow) showCall(c callPlace, folder string, reveal func(message, item string)) {
	part := c.message.Parts[c.index]
	// A request comes after its call or just before it, so the rest of a long answer need not be searched.
	approval := agent.ApprovalOf(c.message.Parts[max(0, c.index-1):], part.Tool.ID)
	summary := agent.SummarizeCall(part, approval, folder)
	r.OnTapped = func() { reveal(c.message.ID, turns.PartKey(c.index)) }
	r.Tip = func() string { return turns.Gist(summary.String()) }
	r.setSign(turns.Sign(summary.State))

	name, style := summary.Verb+" "+summary.Subject, kit.Style{Size: 13}
	switch several := strings.Contains(summary.Subject, ", "); {
	case summary.Subject == "":
	case summary.Kind == agent.CommandCall:
		name, style = summary.Subject, kit.Style{Size: 12, Mono: true}
	case (summary.Kind == agent.ReadCall || summary.Kind == agent.EditCall) && !several:
		name = summary.Verb + " " + filepath.Base(summary.Subject)
	}
	r.name.Set(turns.Gist(name), style)

	note, indent := cmp.Or(summary.Status, summary.Took), float32(0)
	if part.Tool.Parent != "" {
		indent = 12
	}
	if note != r.note.Text || indent != r.indent {
		r.note.SetText(note)
		r.indent = indent
		r.Refresh()
	}
}

func (r *activityRow) setSign(sign transcript.Mark) {
	r.sign.Set(sign.Icon, [...]kit.Tone{
		transcript.Muted: kit.Muted, transcript.Busy: kit.Accent, transcript.Good: kit.Good, transcript.Bad: kit.Bad, transcript.Waiting: kit.Waiting,
	}[sign.Tone])
}

// Describe implements access.Describer. The tip says in words what the sign shows.
func (r *activityRow) Describe(n *access.Node) {
	r.Cell.Describe(n)
	n.Name, n.Description = r.Tip(), ""
}

// noMeter is the share of a gauge whose amount has no limit.
const noMeter = -1.0

// A gauge is an amount in words, below a meter if it has a limit.
type gauge struct {
	kit.Panel
	meter *kit.Meter
	words *kit.Label
}

func newGauge() *gauge {
	g := &gauge{meter: kit.NewMeter(), words: kit.NewShrinkingLabel("", kit.Small())}
	g.Init(g, func(size fyne.Size) {
		kit.Place(g.meter, 0, 3, size.Width, 5)
		kit.Place(g.words, 0, size.Height-22, size.Width, 17)
	}, g.meter, g.words)
	return g
}

func (g *gauge) height() float32 {
	switch {
	case g.Hidden:
		return 0
	case g.meter.Visible():
		return 35
	}
	return 23
}

func (g *gauge) set(shown bool, words string, share float64) (resized bool) {
	g.words.SetText(words)
	g.meter.SetShare(share)
	resized = kit.SetVisible(g.meter, share != noMeter)
	return kit.SetVisible(g, shown) || resized
}

func (g *gauge) setCost(shown bool, name string, spent agent.Usage, budget float64) (resized bool) {
	words, share := spent.Against(budget)
	if budget <= 0 || spent.CostUSD == nil {
		share = noMeter
	}
	return g.set(shown, name+": "+words, share)
}
