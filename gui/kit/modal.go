package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"agentdesk/gui/access"
	"agentdesk/gui/look"
)

const windowMargin = 12

// A Modal is a card above a dimmed window. It never outgrows the window, so content that
// may be tall needs a FlexColumn. Esc closes it, and modals stack.
type Modal struct {
	widget.BaseWidget
	access.Annotation
	// Height fixes the card's height; at zero the card fits its content.
	Height float32
	// Passing lets a click outside close it, for what holds nothing that could be lost.
	Passing bool
	// OnClosed runs after it has closed, for whatever reason.
	OnClosed func()
	// OnEscape, if set, runs in place of Close.
	OnEscape func()
	// OnFocusLost, if set, runs when the control that had the focus has gone.
	OnFocusLost func()
	// OnKey and OnRune get what no focused control used. Without OnKey, keys scroll the content.
	OnKey  func(*fyne.KeyEvent)
	OnRune func(rune)

	canvas  fyne.Canvas
	width   float32
	card    *Box
	tooltip *Tooltip
	anchor  *anchor // set for a menu
	open    bool

	keysBelow  func(*fyne.KeyEvent)
	runesBelow func(rune)
}

// NewModal returns a modal of the given width, padding included. Open shows it.
func NewModal(c fyne.Canvas, width float32, content fyne.CanvasObject) *Modal {
	return NewBareModal(c, width, Inset(20, 22, 20, 22, content))
}

// NewBareModal is NewModal with no padding round the content.
func NewBareModal(c fyne.Canvas, width float32, content fyne.CanvasObject) *Modal {
	m := &Modal{canvas: c, width: width, card: NewBox(content, Framed), tooltip: NewTooltip()}
	m.card.Radius = 14
	m.ExtendBaseWidget(m)
	return m
}

// Open puts the modal on top of all others.
func (m *Modal) Open() {
	if m.open {
		return
	}
	m.open = true
	m.keysBelow, m.runesBelow = m.canvas.OnTypedKey(), m.canvas.OnTypedRune()
	m.canvas.SetOnTypedKey(m.typedKey)
	m.canvas.SetOnTypedRune(m.typedRune)
	if below := m.canvas.Focused(); below != nil {
		below.FocusLost() // Fyne leaves its caret showing
	}
	if below := tooltipOf(m.canvas); below != nil {
		below.hide()
	}
	m.canvas.Overlays().Add(m)
	restoreRenderers(m)
	m.Fit()
}

// Tooltip implements TooltipHolder.
func (m *Modal) Tooltip() *Tooltip { return m.tooltip }

// IsOpen reports whether the modal is showing, on top or not.
func (m *Modal) IsOpen() bool { return m.open }

// Close removes the modal and any above it.
func (m *Modal) Close() {
	if !m.open {
		return
	}
	m.open = false
	overlays := m.canvas.Overlays()
	for top := overlays.Top(); top != nil && top != m; top = overlays.Top() {
		if above, ok := top.(*Modal); ok {
			above.Close()
		} else {
			overlays.Remove(top)
		}
	}
	overlays.Remove(m)
	m.canvas.SetOnTypedKey(m.keysBelow)
	m.canvas.SetOnTypedRune(m.runesBelow)
	if below := m.canvas.Focused(); below != nil {
		below.FocusGained()
	}
	call(m.OnClosed)
	RecoverFocus(m.canvas)
}

// Fit sizes the card again, after its content has changed.
func (m *Modal) Fit() {
	m.Refresh()
	Relayout(m.card)
	if m.canvas.Overlays().Top() == m {
		RecoverFocus(m.canvas)
	}
}

func (m *Modal) typedKey(key *fyne.KeyEvent) {
	switch {
	case key.Name == fyne.KeyEscape && m.OnEscape != nil:
		m.OnEscape()
	case key.Name == fyne.KeyEscape:
		m.Close()
	case m.OnKey != nil:
		m.OnKey(key)
	default:
		m.ScrollKey(key.Name)
	}
}

// ScrollKey scrolls the first part that can, as an arrow, a page key, Home or End asks.
func (m *Modal) ScrollKey(key fyne.KeyName) {
	if s := firstScroll(m.card); s != nil {
		s.ScrollKey(key)
	}
}

func (m *Modal) typedRune(r rune) {
	if m.OnRune != nil {
		m.OnRune(r)
	}
}

// Tapped implements fyne.Tappable.
func (m *Modal) Tapped(e *fyne.PointEvent) {
	at, size := e.Position.Subtract(m.card.Position()), m.card.Size()
	if m.Passing && (at.X < 0 || at.Y < 0 || at.X > size.Width || at.Y > size.Height) {
		m.Close()
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (m *Modal) TappedSecondary(e *fyne.PointEvent) { m.Tapped(e) }

// Cursor implements desktop.Cursorable.
func (m *Modal) Cursor() desktop.Cursor { return desktop.DefaultCursor }

// CreateRenderer implements fyne.Widget.
func (m *Modal) CreateRenderer() fyne.WidgetRenderer {
	scrim := &canvas.Line{}
	scrim.Hidden = m.anchor != nil
	return &renderer{
		owner: m, objects: []fyne.CanvasObject{scrim, m.card, m.tooltip},
		// The height is reported so that Fyne lays the modal out again when its content grows.
		minSize: func() fyne.Size { return fyne.NewSize(0, min(m.card.MinSize().Height, m.Size().Height)) },
		draw: func(window fyne.Size) {
			if window.IsZero() {
				return
			}
			Cover(scrim, look.Current().Scrim, Frame{0, 0, window.Width, window.Height})
			canvas.Refresh(m)
			size := fyne.NewSize(min(m.width*Style{}.size()/look.BodySize, window.Width-2*windowMargin), m.Height)
			if size.Height == 0 {
				size.Height = HeightFor(m.card, size.Width)
			}
			size.Height = min(size.Height, window.Height-2*windowMargin)
			at := fyne.NewPos((window.Width-size.Width)/2, (window.Height-size.Height)/2)
			if m.anchor != nil {
				at = m.anchor.position(size, window)
			}
			Place(m.card, float32(int(at.X)), float32(int(at.Y)), size.Width, size.Height)
		},
	}
}

// Confirm asks before something that cannot be undone. Enter does not confirm.
func Confirm(c fyne.Canvas, title, text, action string, confirmed func()) *Modal {
	var m *Modal
	cancel := NewButton("Cancel", Outlined, func() { m.Close() })
	m = NewModal(c, 420, Column(16,
		Column(6, NewText(title, Heading()), NewText(text, Style{Tone: Muted})),
		Buttons(nil, cancel, NewButton(action, Danger, func() {
			m.Close()
			confirmed()
		})),
	))
	m.Open()
	c.Focus(cancel)
	return m
}

// Prompt asks for one line of text, starting from initial. Enter accepts it.
func Prompt(c fyne.Canvas, title, initial, action string, entered func(string)) *Modal {
	var m *Modal
	entry := NewEntry("")
	entry.SetText(initial)
	accept := func() {
		m.Close()
		entered(entry.Text())
	}
	entry.OnSubmitted = accept
	m = NewModal(c, 440, Column(14,
		NewText(title, Heading()), Described(access.Named(title), entry),
		Buttons(nil, NewButton("Cancel", Outlined, func() { m.Close() }), NewButton(action, Primary, accept)),
	))
	m.Open()
	c.Focus(entry)
	entry.TypedShortcut(&fyne.ShortcutSelectAll{})
	return m
}
