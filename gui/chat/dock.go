package chat

import (
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
)

// Dock shows a request in the composer's place, or the composer again for nil. Its draft stays as it is.
// The request must be focusable, and takes the keyboard only from the composer.
func (p *Pane) Dock(request fyne.CanvasObject) {
	focused := p.options.Canvas.Focused()
	arrives := request != nil && !p.dock.Visible()
	p.dock.Objects = nil
	if request != nil {
		p.dock.Objects = []fyne.CanvasObject{request}
	}
	kit.SetVisible(p.composer, request == nil)
	if request == nil && p.dock.Visible() {
		p.shield.raise(p.options.Pump)
	}
	if kit.SetVisible(p.dock, request != nil) {
		p.redraw()
	}
	p.Refresh()
	p.dock.Layout.Layout(p.dock.Objects, p.dock.Size())
	if arrives && (focused == nil || focused == p.composer.Input()) {
		p.Focus()
	}
}

// dockHeight leaves a third of the pane to the transcript, unless the request could not be read then.
func (p *Pane) dockHeight(width, pane float32) float32 {
	const readable = 400
	return min(kit.HeightFor(p.dock, width), max(float32(int(pane*2/3)), readable), pane-kit.HeaderHeight-24)
}

// keyTaker is what Focus gives the keyboard.
func (p *Pane) keyTaker() fyne.Focusable {
	if p.dock.Visible() {
		return p.dock.Objects[0].(fyne.Focusable)
	}
	return p.composer.Input()
}

// undocked are the requests that need a banner in the transcript. A docked one leads to the others.
func (p *Pane) undocked(waiting []approvals.Ticket) []approvals.Ticket {
	if p.dock.Visible() {
		return nil
	}
	return waiting
}

// A shield lies over the composer for a moment after a request has left, unless the user types.
// Send and Stop are where Approve was, and the second half of a double click must not land on them.
type shield struct {
	kit.Panel
	timer *time.Timer
}

func newShield() *shield {
	s := &shield{}
	s.Init(s, func(fyne.Size) {})
	s.Hidden = true
	return s
}

// Tapped implements fyne.Tappable.
func (*shield) Tapped(*fyne.PointEvent) {}

// Describe implements access.Describer.
func (*shield) Describe(n *access.Node) { n.Role = access.Hidden }

func (s *shield) raise(p *pump.Pump) {
	const doubleClick = 500 * time.Millisecond
	if s.timer != nil {
		s.timer.Stop()
	}
	s.Show()
	s.timer = time.AfterFunc(doubleClick, func() { p.Post(s.Hide) })
}
