package review

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

// A Row is a file in a list. It takes no focus, since its list has keys of its own.
type Row struct {
	kit.Panel
	OnTapped func()

	path            string
	chosen, hovered bool
	box             *kit.Icon // hidden outside a checklist
	name, remark    *kit.Label
	counts          *kit.LineCounts
}

// NewRow returns an empty row.
func NewRow() *Row {
	r := &Row{box: kit.NewIcon("", kit.Accent), name: kit.NewShrinkingLabel("", kit.Style{Size: 12.5, Mono: true}),
		remark: kit.NewLabel("", kit.Small()), counts: kit.NewLineCounts()}
	r.box.Hidden = true
	surface := &canvas.Rectangle{CornerRadius: 8}
	r.Init(r, func(size fyne.Size) {
		const margin = 8
		fill, middle := look.Current().Chosen, size.Height/2
		switch {
		case r.chosen:
		case r.hovered:
			fill.A = 0x90
		default:
			fill.A = 0
		}
		kit.Fill(surface, fill, kit.Frame{Width: size.Width, Height: size.Height})
		left := float32(margin)
		if r.box.Visible() {
			left = kit.PlaceLeft(r.box, left, middle, size.Width) + margin
		}
		right := kit.PlaceRight(r.counts, size.Width-margin, middle)
		right = kit.PlaceRight(r.remark, right, middle) - margin
		r.name.SetText(tail(r.path, right-left, r.name.Style))
		kit.Place(r.name, left, float32(int(middle-9)), right-left, 18)
	}, surface, r.box, r.name, r.remark, r.counts)
	return r
}

// tail drops the first folders of a path until it fits, since the file's own name tells the most.
func tail(path string, width float32, style kit.Style) string {
	shown := path
	for fyne.MeasureText(shown, style.Size, fyne.TextStyle{Monospace: true}).Width > width {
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
	if r.counts.Set(file.Added, file.Removed) || path != r.path || chosen != r.chosen {
		r.path, r.chosen = path, chosen
		r.Refresh()
	}
}

// showChoice makes it a row of a checklist.
func (r *Row) showChoice(c choice, chosen bool) {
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
	r.path, r.chosen = approvals.Visible(c.path), chosen
	r.Refresh()
}

// Tapped implements fyne.Tappable.
func (r *Row) Tapped(*fyne.PointEvent) {
	kit.HideTip(r)
	r.OnTapped()
}

// MouseIn implements desktop.Hoverable.
func (r *Row) MouseIn(*desktop.MouseEvent) {
	r.hovered = true
	r.Refresh()
	kit.ShowTip(r, r.path)
}

// MouseMoved implements desktop.Hoverable.
func (r *Row) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (r *Row) MouseOut() {
	r.hovered = false
	r.Refresh()
	kit.HideTip(r)
}
