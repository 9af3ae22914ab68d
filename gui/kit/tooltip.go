package kit

import (
	"cmp"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/look"
)

const (
	tipDelay   = 450 * time.Millisecond
	widestTip  = 420
	tipPadding = 8
)

// A Tooltip is the one note that a window shows beside what the pointer rests on. It is the last object
// of the window's content or of a modal, and no overlay, since Fyne gives an overlay the keyboard and every click.
type Tooltip struct {
	Panel
	text  *Text
	owner fyne.CanvasObject
	delay *fyne.Animation
}

// A TooltipHolder is a window's content, or a modal, that has a Tooltip.
type TooltipHolder interface{ Tooltip() *Tooltip }

// NewTooltip returns a hidden tooltip, which places itself.
func NewTooltip() *Tooltip {
	t := &Tooltip{text: NewText("", Style{Size: look.SmallSize})}
	t.Hidden = true
	surface := &canvas.Rectangle{CornerRadius: 6, StrokeWidth: 1}
	t.Init(t, func(size fyne.Size) {
		p := look.Current()
		surface.StrokeColor = p.Edge
		Fill(surface, p.Raised, Frame{0, 0, size.Width, size.Height})
		Place(t.text, tipPadding, tipPadding/2, size.Width-2*tipPadding, size.Height-tipPadding)
	}, surface, t.text)
	return t
}

// ShowTip shows a text beside an object, after a moment. An empty text shows nothing.
func ShowTip(owner fyne.CanvasObject, text string) {
	ShowTipAt(owner, Frame{0, 0, owner.Size().Width, owner.Size().Height}, text)
}

// ShowTipAt is ShowTip for a part of the object.
func ShowTipAt(owner fyne.CanvasObject, part Frame, text string) {
	c := canvasOf(owner)
	t := tooltipOf(c)
	if t == nil {
		return
	}
	t.hide()
	if text == "" {
		return
	}
	t.owner = owner
	t.delay = fyne.NewAnimation(tipDelay, func(done float32) {
		if done == 1 && t.owner == owner && owner.Visible() {
			at := fyne.CurrentApp().Driver().AbsolutePositionForObject(owner).AddXY(part.X, part.Y)
			t.show(text, anchor{at, fyne.NewSize(part.Width, part.Height)}, c.Size())
		}
	})
	t.delay.Curve = fyne.AnimationLinear
	t.delay.Start()
}

// HideTip takes an object's tooltip away, if it has one.
func HideTip(owner fyne.CanvasObject) {
	if t := tooltipOf(canvasOf(owner)); t != nil && t.owner == owner {
		t.hide()
	}
}

func tooltipOf(c fyne.Canvas) *Tooltip {
	if c == nil {
		return nil
	}
	if holder, ok := cmp.Or(c.Overlays().Top(), c.Content()).(TooltipHolder); ok {
		return holder.Tooltip()
	}
	return nil
}

func (t *Tooltip) show(text string, beside anchor, window fyne.Size) {
	t.text.SetText(text)
	width := float32(int(min(t.text.Style.Width(oneLine(text))+2, widestTip)))
	size := fyne.NewSize(width+2*tipPadding, HeightFor(t.text, width)+tipPadding)
	beside.at.X += (beside.size.Width - size.Width) / 2
	at := beside.position(size, window)
	Place(t, float32(int(at.X)), float32(int(at.Y)), size.Width, size.Height)
	SetVisible(t, true)
}

func (t *Tooltip) hide() {
	if t.delay != nil {
		t.delay.Stop()
	}
	t.owner, t.delay = nil, nil
	SetVisible(t, false)
}
