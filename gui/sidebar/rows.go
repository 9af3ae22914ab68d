package sidebar

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

// A link is one of the panel's fixed lines.
type link struct {
	kit.Tile
	face linkFace
}

type linkFace struct {
	hint, badge string
	chosen      bool
}

func newLink(text string, bold bool, tapped func()) *link {
	l := &link{}
	surface, label := &canvas.Rectangle{}, kit.NewLabel(text, kit.Style{Bold: bold})
	hint, badge := kit.NewLabel("", kit.Small()), kit.NewBadge("", kit.Waiting)
	l.OnTapped = tapped
	l.Init(l, func(size fyne.Size) {
		l.Highlight(surface, l.face.chosen, kit.Frame{Width: size.Width, Height: size.Height})
		hint.SetText(l.face.hint)
		badge.SetText(l.face.badge)
		middle := size.Height/2 + 1
		kit.PlaceLeft(label, margin, middle, size.Width)
		kit.PlaceRight(hint, size.Width-margin, middle)
		kit.PlaceRight(badge, size.Width-margin, middle)
	}, surface, label, hint, badge)
	return l
}

func (l *link) set(face linkFace) {
	if face != l.face {
		l.face = face
		l.Refresh()
	}
}

// menuWidth is the strip at a row's right end that opens its menu.
const menuWidth = 36

// A row is a conversation in the list.
type row struct {
	kit.Tile
	conv *agent.Summary
	face rowFace
	menu func(agent.Summary, fyne.Position)

	surface      canvas.Rectangle
	title, agent *kit.Label
	badge        *kit.Badge
	sign         *kit.Icon
}

type rowFace struct {
	title, agent string
	state        agent.State
	waiting      int
	chosen       bool
}

func newRow(options Options) *row {
	r := &row{menu: options.Menu, title: kit.NewShrinkingLabel("", kit.Style{}), agent: kit.NewShrinkingLabel("", kit.Small()),
		badge: kit.NewBadge("", kit.Waiting), sign: kit.NewIcon(icons.Dot, kit.Accent)}
	r.OnTapped = func() { options.Open(r.conv.ID) }
	r.Init(r, r.arrange, &r.surface, r.title, r.agent, r.badge, r.sign)
	return r
}

func (r *row) set(face rowFace) {
	if face != r.face {
		r.face = face
		r.Refresh()
	}
}

func (r *row) arrange(size fyne.Size) {
	r.Highlight(&r.surface, r.face.chosen, kit.Frame{Width: size.Width, Height: size.Height})
	count, signed, byline := "", true, r.face.agent
	broken := slices.Contains([]agent.State{agent.Failed, agent.Interrupted, agent.OverBudget}, r.face.state)
	if broken {
		byline = r.face.state.Words() + " · " + byline
	}
	switch {
	case r.Hovered:
		r.sign.Set(icons.Ellipsis, kit.Muted)
	case r.face.waiting > 0:
		count, signed = strconv.Itoa(r.face.waiting), false
	case r.face.state == agent.Running:
		r.sign.Set(icons.Dot, kit.Accent)
	case broken:
		r.sign.Set(icons.Ring, kit.Bad)
	default:
		signed = false
	}
	r.badge.SetText(count)
	kit.SetVisible(r.sign, signed)
	right := kit.PlaceRight(r.sign, kit.PlaceRight(r.badge, size.Width-margin, size.Height/2), size.Height/2)
	r.title.SetText(r.face.title)
	r.agent.SetText(byline)
	kit.Place(r.title, margin, 7, right-margin-4, 20)
	kit.Place(r.agent, margin, 29, right-margin-4, 17)
}

// Tapped implements fyne.Tappable.
func (r *row) Tapped(e *fyne.PointEvent) {
	if e.Position.X > r.Size().Width-menuWidth {
		r.TappedSecondary(e)
	} else {
		r.OnTapped()
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (r *row) TappedSecondary(e *fyne.PointEvent) { r.menu(*r.conv, e.AbsolutePosition) }
