package kit

import (
	"image"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/icons"
	"agentdesk/gui/look"
)

// A sign paints an icon at the screen's own resolution.
type sign struct {
	raster canvas.Raster
	icon   icons.Icon
	ink    color.NRGBA
}

func newSign() *sign {
	s := &sign{}
	s.raster.Generator = func(width, _ int) image.Image { return s.icon.Image(s.ink, width) }
	return s
}

// draw puts the middle of the icon's left edge at x and y.
func (s *sign) draw(icon icons.Icon, ink color.NRGBA, x, y float32) {
	Place(&s.raster, float32(int(x)), float32(int(y-icons.Side/2)), icons.Side, icons.Side)
	if icon != s.icon || ink != s.ink {
		s.icon, s.ink = icon, ink
		s.raster.Refresh()
	}
}

// An Icon shows one of gui/icons.
type Icon struct {
	Panel
	icon icons.Icon
	tone Tone
}

// NewIcon returns an icon.
func NewIcon(icon icons.Icon, tone Tone) *Icon {
	i, picture := &Icon{icon: icon, tone: tone}, newSign()
	i.Least = fyne.NewSquareSize(icons.Side)
	i.Init(i, func(size fyne.Size) { picture.draw(i.icon, i.tone.Color(), 0, size.Height/2) }, &picture.raster)
	return i
}

// Set changes the icon, and repaints only if it differs.
func (i *Icon) Set(icon icons.Icon, tone Tone) {
	if icon != i.icon || tone != i.tone {
		i.icon, i.tone = icon, tone
		i.Refresh()
	}
}

// An IconButton is a square button that shows an icon, and says what it does in a tooltip.
type IconButton struct {
	Tile
	Tip string
	// Round makes it a disc that is filled with its tone, for the main action.
	Round bool

	icon     icons.Icon
	tone     Tone
	disabled bool
}

// NewIconButton returns a button in the muted tone.
func NewIconButton(icon icons.Icon, tip string, tapped func()) *IconButton {
	const side = 30
	b := &IconButton{Tip: tip, icon: icon, tone: Muted}
	surface, picture := &canvas.Rectangle{}, newSign()
	b.Least = fyne.NewSquareSize(side)
	b.OnTapped = func() {
		HideTip(b)
		if !b.disabled {
			tapped()
		}
	}
	b.Init(b, func(size fyne.Size) {
		whole, ink := Frame{0, 0, size.Width, size.Height}, b.tone.Color()
		b.Highlight(surface, false, whole)
		if b.Round {
			fill := ink
			if b.disabled {
				fill.A = 0x70
			}
			ink = look.Current().OnAccent
			surface.CornerRadius, surface.StrokeColor = size.Height/2, Normal.Color()
			Fill(surface, fill, whole)
		}
		picture.draw(b.icon, ink, (size.Width-icons.Side)/2, size.Height/2)
	}, surface, &picture.raster)
	return b
}

// Set changes the icon, and repaints only if it differs.
func (b *IconButton) Set(icon icons.Icon, tone Tone) {
	if icon != b.icon || tone != b.tone {
		b.icon, b.tone = icon, tone
		b.Refresh()
	}
}

// SetEnabled says whether a click acts.
func (b *IconButton) SetEnabled(enabled bool) {
	if enabled == b.disabled {
		b.disabled = !enabled
		b.Refresh()
	}
}

// MouseIn implements desktop.Hoverable.
func (b *IconButton) MouseIn(e *desktop.MouseEvent) {
	b.Tile.MouseIn(e)
	ShowTip(b, b.Tip)
}

// MouseOut implements desktop.Hoverable.
func (b *IconButton) MouseOut() {
	b.Tile.MouseOut()
	HideTip(b)
}

// FocusGained implements fyne.Focusable.
func (b *IconButton) FocusGained() {
	b.Tile.FocusGained()
	ShowTip(b, b.Tip)
}

// FocusLost implements fyne.Focusable.
func (b *IconButton) FocusLost() {
	b.Tile.FocusLost()
	HideTip(b)
}
