package review

import (
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

// A Row is a file in a list.
type Row struct {
	kit.Cell

	path         string
	choice       *choice // nil outside a checklist
	box          *kit.Icon
	name, remark *kit.Label
	counts       *kit.LineCounts
}

// NewRow returns an empty row.
func NewRow() *Row {
	r := &Row{box: kit.NewIcon("", kit.Accent), name: kit.NewShrinkingLabel("", kit.Style{Size: 12.5, Mono: true}),
		remark: kit.NewLabel("", kit.Small()), counts: kit.NewLineCounts()}
	r.box.Hidden = true
	r.Tip = func() string { return r.path }
	r.Init(r, func(size fyne.Size) {
		const margin = 8
		left, middle := float32(margin), size.Height/2
		if r.box.Visible() {
			left = kit.PlaceLeft(r.box, left, middle, size.Width) + margin
		}
		right := kit.PlaceRight(r.counts, size.Width-margin, middle)
		right = kit.PlaceRight(r.remark, right, middle) - margin
		r.name.SetText(tail(r.path, right-left, r.name.Style))
		kit.Place(r.name, left, float32(int(middle-9)), right-left, 18)
	}, r.box, r.name, r.remark, r.counts)
	return r
}

// tail drops the first folders of a path until it fits, since the file's own name tells the most.
func tail(path string, width float32, style kit.Style) string {
	shown := path
	for style.Width(shown) > width {
		_, rest, more := strings.Cut(path, "/")
		if !more {
			break
		}
		path, shown = rest, "…/"+rest
	}
	return shown
}

// Set makes it the row of a change.
func (r *Row) Set(file agent.FileChange, chosen bool) {
	path := approvals.Visible(file.Path)
	r.SetChosen(chosen)
	if r.counts.Set(file.Added, file.Removed) || path != r.path {
		r.path = path
		r.Refresh()
	}
}

// showChoice makes it a row of a checklist.
func (r *Row) showChoice(c choice) {
	switch {
	case c.fixed:
		r.box.Set(icons.Dash, kit.Muted)
	case c.ticked:
		r.box.Set(icons.TickedBox, kit.Accent)
	default:
		r.box.Set(icons.Box, kit.Muted)
	}
	r.box.Hidden = false
	r.remark.Set(c.remark, kit.Style{Size: look.SmallSize, Tone: c.tone})
	r.path, r.choice = approvals.Visible(c.path), &c
	r.Refresh()
}

// Describe implements access.Describer.
func (r *Row) Describe(n *access.Node) {
	r.Cell.Describe(n)
	n.Key, n.Name, n.Description = r.path, r.path, r.counts.Words()
	if c := r.choice; c != nil {
		n.Role, n.Description = access.CheckBox, c.remark
		n.Set(access.Checked, c.ticked)
		n.Set(access.Disabled, c.fixed)
	}
}
