package sidebar

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/gui/access"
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

// A faceView draws a face, inside a row or a link.
type faceView struct {
	face               face
	icon, mark, branch *kit.Icon
	text, hint         *kit.Label
	badge              *kit.Badge
}

func newFaceView() faceView {
	return faceView{icon: kit.NewIcon("", kit.Normal), mark: kit.NewIcon("", kit.Muted), branch: kit.NewIcon(icons.Branch, kit.Muted),
		text: kit.NewLabel("", kit.Style{}), hint: kit.NewLabel("", kit.Small()), badge: kit.NewBadge("", kit.Waiting)}
}

func (r *faceView) objects() []fyne.CanvasObject {
	return []fyne.CanvasObject{r.icon, r.text, r.hint, r.badge, r.mark, r.branch}
}

func (r *faceView) draw(size fyne.Size, hovered bool) {
	f, middle := r.face, size.Height/2
	if hovered && f.action != "" {
		f.hint, f.badge, f.mark, f.markTone = "", "", f.action, kit.Muted
	}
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

// A row is a line of the list.
type row struct {
	kit.Cell
	faceView
	key lineKey
}

func newRow() *row {
	r := &row{faceView: newFaceView()}
	r.Tip = func() string { return r.face.tip }
	r.Init(r, func(size fyne.Size) { r.draw(size, r.Hovered()) }, r.objects()...)
	return r
}

func (r *row) set(f face) {
	if f != r.face {
		r.face = f
		r.SetChosen(f.chosen)
		r.Refresh()
	}
}

// Describe implements access.Describer.
func (r *row) Describe(n *access.Node) {
	r.Cell.Describe(n)
	n.Key, n.Name = fmt.Sprint(r.key), r.face.text
	n.Description = strings.TrimPrefix(r.face.tip, n.Name+" · ")
	if r.face.hint != "" {
		n.Description += " · " + r.face.hint
	}
}

// Tapped implements fyne.Tappable.
func (r *row) Tapped(e *fyne.PointEvent) {
	if r.OnMenu != nil && e.Position.X > r.Size().Width-menuWidth {
		r.TappedSecondary(e)
	} else {
		r.Cell.Tapped(e)
	}
}

// A link is a line outside the list.
type link struct {
	kit.Tile
	faceView
}

func newLink(f face, tapped func()) *link {
	l, surface, bar := &link{faceView: newFaceView()}, &canvas.Rectangle{}, &canvas.Rectangle{}
	l.face, l.OnTapped = f, tapped
	l.Init(l, func(size fyne.Size) {
		l.Highlight(surface, l.face.chosen, kit.Frame{Width: size.Width, Height: size.Height})
		kit.MarkChosen(bar, l.face.chosen && !l.Focused, size)
		l.draw(size, l.Hovered)
	}, append([]fyne.CanvasObject{surface, bar}, l.objects()...)...)
	return l
}

func (l *link) set(f face) {
	if f != l.face {
		l.face = f
		l.Refresh()
	}
}

// Describe implements access.Describer.
func (l *link) Describe(n *access.Node) {
	l.Tile.Describe(n)
	n.Name, n.Description = l.face.text, cmp.Or(l.face.badge, l.face.hint)
	n.Set(access.Selected, l.face.chosen)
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
