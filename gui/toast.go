package gui

import (
	"image/color"
	"strconv"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/pump"
)

// A toast is a passing message at the top of the view.
type toast struct {
	kit.Panel
	pump  *pump.Pump
	text  *kit.Text
	undo  *kit.Button // hidden unless it is offered
	shown int         // counts messages, so that each is hidden by its own timer
	// offers outlast the messages that cover them, oldest first.
	offers []offer
}

// An offer says what was done, which can be undone for a time.
type offer struct {
	text  string
	until time.Time
	undo  func()
}

func newToast(p *pump.Pump) *toast {
	t := &toast{pump: p, text: kit.NewText("", kit.Style{})}
	t.text.MaxLines, t.Hidden = 6, true
	t.text.Announced = true
	t.Annotate = func(n *access.Node) { n.Role, n.Key = access.Group, strconv.Itoa(t.shown) } // the same text twice is news twice
	t.undo = kit.NewButton("Undo", kit.Outlined, t.undoLast)
	box := kit.NewBox(kit.Inset(9, 14, 9, 14, kit.Row(12, t.text, t.text, t.undo)), func(p look.Palette) (fill, edge color.NRGBA) {
		if t.text.Style.Tone == kit.Bad {
			return p.BadFill, p.Bad
		}
		return p.Raised, p.Muted
	})
	t.Init(t, func(size fyne.Size) {
		line := kit.NewLabel(t.text.Text, kit.Style{}).MinSize().Width
		if t.undo.Visible() {
			line += 12 + t.undo.MinSize().Width
		}
		width := float32(int(min(line+30, size.Width-40, 560)))
		kit.Place(box, float32(int((size.Width-width)/2)), 0, width, kit.HeightFor(box, width))
		box.Refresh()
	}, box)
	return t
}

func (t *toast) show(text string, tone kit.Tone) {
	const glance, perByte, longest = 3 * time.Second, 50 * time.Millisecond, 15 * time.Second
	t.undo.Hide()
	t.showFor(text, tone, min(glance+time.Duration(len(text))*perByte, longest))
}

func (t *toast) offer(text string, limit time.Duration, undo func()) {
	t.offers = append(t.offers, offer{text, time.Now().Add(limit), undo})
	t.showOffer()
}

func (t *toast) canUndo() bool {
	return len(t.offers) > 0 && time.Now().Before(t.offers[len(t.offers)-1].until)
}

func (t *toast) undoLast() {
	if last := len(t.offers) - 1; t.canUndo() {
		defer t.offers[last].undo()
		t.offers = t.offers[:last]
	}
	t.showOffer()
}

// showOffer shows the newest that still holds, or else nothing.
func (t *toast) showOffer() {
	if !t.canUndo() {
		t.offers = nil
		t.Hide()
		kit.RecoverFocus(kit.CanvasFor(t))
		return
	}
	newest := t.offers[len(t.offers)-1]
	t.undo.Show()
	t.showFor(newest.text, kit.Normal, time.Until(newest.until))
}

func (t *toast) showFor(text string, tone kit.Tone, limit time.Duration) {
	t.text.Set(text, tone)
	kit.SetVisible(t, true)
	t.Refresh()
	t.shown++
	mine := t.shown
	time.AfterFunc(limit, func() {
		t.pump.Post(func() {
			if t.shown == mine {
				t.showOffer()
			}
		})
	})
}
