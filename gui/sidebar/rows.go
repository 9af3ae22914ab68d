package sidebar

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/agent"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

const (
	padding   = 10 // inside a row
	textLeft  = 34
	menuWidth = 32 // the strip at a conversation's right end that opens its menu
)

// A face is all that a row shows.
type face struct {
	icon     icons.Icon // on the left
	text     string
	style    kit.Style
	tip      string
	chosen   bool
	worktree bool // shown by a sign before those on the right
	// On the right are a hint, a badge and a mark. Under the pointer, action takes their place.
	hint, badge string
	mark        icons.Icon
	markTone    kit.Tone
	action      icons.Icon
}

// A row is any line of the panel.
type row struct {
	kit.Tile
	face face
	menu func(at fyne.Position) // nil if it has none

	surface            canvas.Rectangle
	icon, mark, branch *kit.Icon
	text, hint         *kit.Label
	badge              *kit.Badge
}

func newRow(f face, tapped func()) *row {
	r := &row{face: f, icon: kit.NewIcon("", kit.Normal), mark: kit.NewIcon("", kit.Muted), branch: kit.NewIcon(icons.Branch, kit.Muted),
		text: kit.NewLabel("", kit.Style{}), hint: kit.NewLabel("", kit.Small()), badge: kit.NewBadge("", kit.Waiting)}
	r.OnTapped = tapped
	r.Init(r, r.arrange, &r.surface, r.icon, r.text, r.hint, r.badge, r.mark, r.branch)
	return r
}

func (r *row) set(f face) {
	if f != r.face {
		r.face = f
		r.Refresh()
	}
}

func (r *row) arrange(size fyne.Size) {
	f, middle := r.face, size.Height/2
	if r.Hovered && f.action != "" {
		f.hint, f.badge, f.mark, f.markTone = "", "", f.action, kit.Muted
	}
	r.Highlight(&r.surface, f.chosen, kit.Frame{Width: size.Width, Height: size.Height})
	r.icon.Set(f.icon, kit.Normal)
	r.mark.Set(f.mark, f.markTone)
	r.hint.SetText(f.hint)
	r.badge.SetText(f.badge)
	r.text.Set(f.text, f.style)
	kit.SetVisible(r.icon, f.icon != "")
	kit.SetVisible(r.mark, f.mark != "")
	kit.SetVisible(r.hint, f.hint != "")
	kit.SetVisible(r.badge, f.badge != "")
	right := size.Width - padding
	for _, o := range []fyne.CanvasObject{r.mark, r.badge, r.hint} {
		right = kit.PlaceRight(o, right, middle)
	}
	kit.SetVisible(r.branch, f.worktree)
	if f.worktree {
		right = kit.PlaceRight(r.branch, right-4, middle)
	}
	kit.PlaceLeft(r.icon, padding, middle, size.Width)
	kit.PlaceLeft(r.text, textLeft, middle, right-textLeft-6)
}

// Tapped implements fyne.Tappable.
func (r *row) Tapped(e *fyne.PointEvent) {
	kit.HideTip(r)
	if r.menu != nil && e.Position.X > r.Size().Width-menuWidth {
		r.menu(e.AbsolutePosition)
	} else {
		r.OnTapped()
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (r *row) TappedSecondary(e *fyne.PointEvent) {
	kit.HideTip(r)
	if r.menu != nil {
		r.menu(e.AbsolutePosition)
	}
}

// MouseIn implements desktop.Hoverable.
func (r *row) MouseIn(e *desktop.MouseEvent) {
	r.Tile.MouseIn(e)
	kit.ShowTip(r, r.face.tip)
}

// MouseOut implements desktop.Hoverable.
func (r *row) MouseOut() {
	r.Tile.MouseOut()
	kit.HideTip(r)
}

// marked gives a conversation's face the most urgent of its marks, and says in the tip what that means.
// With none, it keeps its hint.
func (f face) marked(state agent.State, waiting int, unread bool) face {
	meaning := state.Words()
	switch {
	case waiting > 0:
		f.badge, meaning = strconv.Itoa(waiting), "waiting for you"
	case state == agent.Running:
		f.mark, f.markTone = icons.Dot, kit.Accent
	case state == agent.Failed || state == agent.Interrupted || state == agent.OverBudget:
		f.mark, f.markTone, f.style.Bold = icons.Cross, kit.Bad, unread
	case state == agent.Done && unread:
		f.mark, f.markTone, f.style.Bold, meaning = icons.Tick, kit.Good, true, "finished, and unread"
	default:
		return f
	}
	f.hint, f.tip = "", f.tip+" · "+meaning
	return f
}
