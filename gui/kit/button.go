package kit

import (
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/look"
)

// A Kind is the weight of a button.
type Kind int

// The kinds of button.
const (
	Outlined Kind = iota
	Primary       // filled with the accent
	Danger        // filled, for what cannot be undone
	Quiet         // small muted text, with a fill only under the pointer
	Item          // a row of a menu or a list of tabs: text on the left, no outline
)

// A Button acts on a click, or on Space or Enter while it has the focus.
type Button struct {
	widget.DisableableWidget
	access.Annotation
	Text     string
	Kind     Kind
	OnTapped func()
	Hint     string     // muted, at the right end of an Item
	Icon     icons.Icon // before the text
	Tip      string
	Arrow    bool // shows that it opens a menu
	Compact  bool // makes an Outlined or a Primary one as small as a row needs
	Chosen   bool // drawn as the current one of a set
	// Deliberate makes Space and Enter do nothing, for what a stray key must never do.
	Deliberate bool

	hovered, focused bool
	inForm           bool // it is a Choice, and looks like the fields beside it
	guarded          bool // by Guard
}

// NewButton returns a button of the given kind.
func NewButton(text string, kind Kind, tapped func()) *Button {
	b := &Button{Text: text, Kind: kind, OnTapped: tapped}
	b.ExtendBaseWidget(b)
	return b
}

// SetText changes the label, and repaints only if it differs.
func (b *Button) SetText(text string) {
	if text != b.Text {
		b.Text = text
		b.Refresh()
	}
}

// SetEnabled enables or disables the button.
func (b *Button) SetEnabled(enabled bool) {
	if enabled {
		b.Enable()
	} else {
		b.Disable()
	}
}

// Tapped implements fyne.Tappable.
func (b *Button) Tapped(*fyne.PointEvent) {
	HideTip(b)
	if !b.Disabled() && b.OnTapped != nil {
		c := canvasOf(b)
		b.OnTapped()
		RecoverFocus(c)
	}
}

// TypedKey implements fyne.Focusable.
func (b *Button) TypedKey(key *fyne.KeyEvent) {
	switch {
	case !IsEnter(key.Name):
		PassKey(b, key)
	case !b.Deliberate:
		b.Tapped(nil)
	}
}

// TypedRune implements fyne.Focusable. Space acts as a character and not as a key, so
// that the character does not go on to whatever the button focuses.
func (b *Button) TypedRune(r rune) {
	switch {
	case r != ' ':
		PassRune(b, r)
	case !b.Deliberate:
		b.Tapped(nil)
	}
}

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() {
	b.focused = true
	b.Refresh()
	reveal(b)
	ShowTip(b, b.Tip)
}

// TypedShortcut implements fyne.Shortcutable.
func (b *Button) TypedShortcut(s fyne.Shortcut) {
	if b.guarded && isApproval(s) {
		b.Tapped(nil)
		return
	}
	passShortcut(b, s)
}

// KeyDown implements desktop.Keyable.
func (b *Button) KeyDown(key *fyne.KeyEvent) { PassHeld(b, key, true) }

// KeyUp implements desktop.Keyable.
func (b *Button) KeyUp(key *fyne.KeyEvent) { PassHeld(b, key, false) }

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() {
	b.focused = false
	b.Refresh()
	HideTip(b)
}

// MouseIn implements desktop.Hoverable.
func (b *Button) MouseIn(*desktop.MouseEvent) {
	b.hovered = true
	b.Refresh()
	ShowTip(b, b.Tip)
}

// MouseMoved implements desktop.Hoverable.
func (b *Button) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (b *Button) MouseOut() {
	b.hovered = false
	b.Refresh()
	HideTip(b)
}

func (b *Button) style() (style Style, padding fyne.Size) {
	switch b.Kind {
	case Quiet:
		return Style{Size: look.SmallSize, Align: fyne.TextAlignCenter}, fyne.NewSize(8, 5)
	case Item:
		return Style{Bold: b.Chosen}, fyne.NewSize(10, 6)
	case Outlined:
		if b.Arrow && b.Compact {
			return Style{Size: look.SmallSize}, fyne.NewSize(9, 5)
		}
		if b.inForm {
			return Style{}, fyne.NewSize(10, 8.5)
		}
		if b.Arrow {
			return Style{}, fyne.NewSize(12, 7)
		}
	}
	if b.Compact {
		return Style{Size: look.SmallSize, Bold: b.Kind != Outlined, Align: fyne.TextAlignCenter}, fyne.NewSize(10, 5)
	}
	return Style{Bold: b.Kind != Outlined, Align: fyne.TextAlignCenter}, fyne.NewSize(15, 7)
}

func (b *Button) colors() (ink, fill, edge color.NRGBA) {
	p := look.Current()
	ink = p.Text
	switch b.Kind {
	case Primary:
		ink, fill = p.OnAccent, p.Accent
	case Danger:
		ink, fill = p.OnAccent, p.Bad
	case Outlined:
		edge = p.Line
		if b.inForm {
			edge = p.Edge
		}
	case Quiet:
		ink = p.Muted
	}
	filled := fill.A > 0
	switch {
	case b.Disabled() && filled:
		fill.A = 0x70
	case b.Disabled():
		ink.A = 0x70
	case b.hovered && filled:
		fill.A = 0xdd
	case b.hovered || b.Chosen:
		ink, fill = p.Text, p.Chosen
	}
	return ink, fill, edge
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	box, line, hint := &canvas.Rectangle{CornerRadius: 8}, newLettering(), newLettering()
	hintStyle := Style{Size: look.SmallSize, Align: fyne.TextAlignTrailing}
	icon, arrow := newSign(), newSign()
	startWidth := func() float32 {
		if b.Icon != "" {
			return icons.Side + 4
		}
		return 0
	}
	endWidth := func() float32 {
		switch {
		case b.Arrow:
			return icons.Side
		case b.Hint != "":
			return hintStyle.Width(b.Hint) + 24
		}
		return 0
	}
	r := &renderer{
		owner: b,
		minSize: func() fyne.Size {
			style, padding := b.style()
			width := style.Width(oneLine(b.Text)) + 2*padding.Width + startWidth() + endWidth()
			return fyne.NewSize(float32(math.Ceil(float64(width))), float32(math.Round(float64(style.lineHeight())))+2*padding.Height)
		},
	}
	r.draw = func(size fyne.Size) {
		style, padding := b.style()
		ink, fill, edge := b.colors()
		box.FillColor, box.StrokeColor, box.StrokeWidth = fill, edge, float32(min(edge.A, 1))
		if b.focused {
			box.StrokeColor, box.StrokeWidth = Accent.Color(), 2
			if b.Kind == Primary || b.Kind == Danger {
				box.StrokeColor = Normal.Color()
			}
		}
		if fill.A == 0 { // Fyne blends a stroke into its fill, and takes a clear one for black
			edge.A = 1
			box.FillColor = edge
		}
		box.Hidden = fill.A == 0 && box.StrokeWidth == 0
		box.Resize(size)
		box.Refresh()
		width := size.Width - 2*padding.Width - startWidth() - endWidth()
		line.draw(ellipsize(b.Text, style, width), style, ink, Frame{padding.Width + startWidth(), 0, width, size.Height})
		// Fyne walks hidden objects too, so a button holds only those that it shows.
		r.objects = append(r.objects[:0], box, &line.raster)
		if b.Icon != "" {
			icon.draw(b.Icon, ink, padding.Width-1, size.Height/2)
			r.objects = append(r.objects, &icon.raster)
		}
		switch {
		case b.Arrow:
			arrow.draw(icons.Down, ink, size.Width-padding.Width-icons.Side+4, size.Height/2)
			r.objects = append(r.objects, &arrow.raster)
		case b.Hint != "":
			hint.draw(b.Hint, hintStyle, Muted.Color(), Frame{0, 0, size.Width - padding.Width, size.Height})
			r.objects = append(r.objects, &hint.raster)
		}
	}
	return r
}
