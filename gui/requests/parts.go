package requests

import (
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

const (
	partHeight  = 30
	askEachTime = "Ask each time"
)

// A partRow marks one part of a request as allowed or as needing an answer, and picks the rule that
// the answer makes of it. Picking answers nothing.
type partRow struct {
	kit.Panel
	approvals.Part
	a *approval

	index int             // of the offer that shows
	reach approvals.Reach // empty for no rule
	allow bool

	mark            *kit.Icon
	name, status    *kit.Label
	narrower, wider *kit.IconButton
	rule            *kit.Button
}

func newPartRow(a *approval, part approvals.Part) *partRow {
	r := &partRow{Part: part, a: a, index: part.Proposed, mark: kit.NewIcon(icons.Ring, kit.Waiting),
		name: kit.NewShrinkingLabel("", kit.Style{}), status: kit.NewShrinkingLabel("needs your answer", kit.Style{Size: 13, Tone: kit.Muted})}
	r.wider = kit.NewIconButton(icons.Left, "A wider rule: shorten the prefix", func() { r.step(1) })
	r.narrower = kit.NewIconButton(icons.Right, "A narrower rule: lengthen the prefix", func() { r.step(-1) })
	if a.Request.Command == "" {
		r.wider.Tip, r.narrower.Tip = "A wider rule", "A narrower rule"
	}
	r.rule = kit.NewButton("", kit.Outlined, func() { a.showMenu(r.rule, r.choices()) })
	r.rule.Arrow, r.rule.Compact = true, true
	r.nameControls()
	switch {
	case part.AllowedBy != "":
		r.mark, r.rule.Hidden = kit.NewIcon(icons.Tick, kit.Good), true
		r.status.Text = "allowed by your rule " + line(part.AllowedBy)
	case part.Whole || r.isOnlyRule():
		r.mark.Hidden, r.status.Text = true, ""
	}
	r.wider.Hidden, r.narrower.Hidden = len(part.Offers) == 1, len(part.Offers) == 1
	r.Least.Height = partHeight
	r.Init(r, r.arrange, r.mark, r.name, r.status, r.wider, r.narrower, r.rule)
	r.update()
	return r
}

func (r *partRow) arrange(size fyne.Size) {
	const gap = 8
	indent := float32(24)
	if r.isOnlyRule() {
		indent = 0
	}
	middle := size.Height / 2
	right := kit.PlaceRight(r.rule, size.Width, middle) - 4
	right = kit.PlaceRight(r.wider, kit.PlaceRight(r.narrower, right, middle), middle) - gap
	kit.PlaceLeft(r.mark, 0, middle, indent)
	width := min(r.name.FullWidth(), right-indent)
	kit.Place(r.name, indent, 0, width, size.Height)
	kit.Place(r.status, indent+width+gap, 0, max(0, right-indent-width-gap), size.Height)
}

// isOnlyRule reports whether the request has no parts to tell apart, so that the row does no more than pick a rule.
func (r *partRow) isOnlyRule() bool {
	return r.a.Request.Command == "" && len(r.a.advice.Parts) == 1 && r.AllowedBy == ""
}

func (r *partRow) offer() approvals.Offer { return r.Offers[r.index] }

// words name the offer, as in "allow edits in this project".
func (r *partRow) words() string {
	switch offer := r.offer(); {
	case offer.Kind == approvals.ExactRule && r.a.Request.Command != "":
		return "exactly this line"
	case offer.Kind == approvals.ExactRule:
		return "exactly this request"
	case offer.Kind == approvals.EditRule:
		return "edits in this project"
	default:
		return line(offer.String())
	}
}

func (r *partRow) update() {
	words := r.words()
	switch {
	case r.offer().Kind == approvals.CommandRule:
		r.name.Set(words, kit.Style{Mono: true, Size: 13})
	case r.isOnlyRule():
		r.name.Set("Rule for "+words, kit.Style{Size: 13, Tone: kit.Muted})
	default:
		r.name.Set(kit.Capitalized(words), kit.Style{Size: 13})
	}
	label := askEachTime
	if r.reach != "" {
		label = kit.Capitalized(approvals.Rule{Allow: r.allow}.Verb()) + " " + r.place(r.reach)
	}
	r.rule.SetText(label)
	r.Refresh()
}

func (r *partRow) place(reach approvals.Reach) string {
	return shorten(reach.Words(r.a.advice.Project))
}

// step moves to a wider or a narrower offer, and drops a choice that it does not have.
func (r *partRow) step(by int) {
	r.index = min(max(r.index+by, 0), len(r.Offers)-1)
	if r.allow && !r.offer().Allowable || !slices.Contains(r.a.advice.Reaches(r.offer().Match), r.reach) {
		r.reach = ""
	}
	r.update()
	r.a.p.step()
}

func (r *partRow) choices() []kit.MenuItem {
	choice := func(label string, allow bool, reach approvals.Reach) kit.MenuItem {
		return kit.MenuItem{Label: label, Chosen: reach == r.reach && (allow == r.allow || reach == ""), Do: func() {
			r.allow, r.reach = allow, reach
			r.update()
			r.a.restartGuard() // the menu lay over the buttons
		}}
	}
	items, holder := []kit.MenuItem{choice(askEachTime, false, "")}, ""
	if r.offer().Tool != "" {
		holder = ", for " + shorten(r.a.Agent)
	} else if r.a.advice.Holder != "" {
		holder = ", for " + shorten(r.a.advice.Holder)
	}
	for _, group := range []verdict{{"Always allow ", true}, {"Always deny ", false}} {
		if group.allows && !r.offer().Allowable {
			continue
		}
		items = append(items, kit.MenuItem{Label: group.heading + shorten(r.words()) + holder})
		for _, reach := range r.a.advice.Reaches(r.offer().Match) {
			items = append(items, choice(kit.Capitalized(approvals.Rule{Allow: group.allows}.Verb())+" "+r.place(reach), group.allows, reach))
		}
	}
	return items
}
