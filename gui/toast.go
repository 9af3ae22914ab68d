package gui

import (
	"cmp"
	"image/color"
	"time"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/pump"
)

// sentence words an error for the screen.
func sentence(err error) string {
	text := err.Error()
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// A toast is a passing message under the header.
type toast struct {
	kit.Panel
	pump  *pump.Pump
	text  *kit.Text
	undo  *kit.Button // hidden unless it is offered
	shown int         // counts messages, so that each is hidden by its own timer
}

func newToast(p *pump.Pump) *toast {
	t := &toast{pump: p, text: kit.NewText("", kit.Style{})}
	t.text.MaxLines, t.Hidden = 6, true
	t.undo = kit.NewButton("Undo", kit.Outlined, nil)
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
		kit.Place(box, float32(int((size.Width-width)/2)), 12, width, kit.HeightFor(box, width))
		box.Refresh()
	}, box)
	return t
}

func (t *toast) show(text string, tone kit.Tone) {
	const glance, perByte, longest = 3 * time.Second, 50 * time.Millisecond, 15 * time.Second
	t.undo.Hide()
	t.showFor(text, tone, min(glance+time.Duration(len(text))*perByte, longest))
}

// offer says what was done, with a button that undoes it.
func (t *toast) offer(text string, limit time.Duration, undo func()) {
	t.undo.OnTapped = func() { t.Hide(); undo() }
	t.undo.Show()
	t.showFor(text, kit.Normal, limit)
}

func (t *toast) canUndo() bool { return t.Visible() && t.undo.Visible() }

func (t *toast) showFor(text string, tone kit.Tone, limit time.Duration) {
	t.text.Set(text, tone)
	t.Show()
	t.Refresh()
	t.shown++
	mine := t.shown
	time.AfterFunc(limit, func() {
		t.pump.Post(func() {
			if t.shown == mine {
				t.Hide()
			}
		})
	})
}

// A banner shows, until it passes or is dismissed, that something is wrong with the store or the settings.
type banner struct {
	kit.Panel
	row     *fyne.Container
	text    *kit.Text
	resized func()

	warning, trouble, dismissed string
}

func newBanner(warning error, resized func()) *banner {
	b := &banner{text: kit.NewText("", kit.Style{Tone: kit.Bad}), resized: resized}
	if warning != nil {
		b.warning = sentence(warning)
	}
	b.text.MaxLines, b.Hidden = 4, true
	b.row = kit.Inset(8, 12, 8, 20, kit.Row(12, b.text, b.text, kit.NewButton("Dismiss", kit.Quiet, b.dismiss)))
	surface := &canvas.Rectangle{}
	b.Init(b, func(size fyne.Size) {
		kit.Fill(surface, look.Current().BadFill, kit.Frame{Width: size.Width, Height: size.Height})
		b.row.Resize(size)
	}, surface, b.row)
	return b
}

func (b *banner) heightFor(width float32) float32 {
	if b.Hidden {
		return 0
	}
	return kit.HeightFor(b.row, width)
}

// set takes the store's present trouble, which comes before the warning from the launch.
func (b *banner) set(trouble error) {
	if b.trouble = ""; trouble == nil {
		b.dismissed = ""
	} else if text := sentence(trouble); text != b.dismissed {
		b.trouble = text
	}
	b.update()
}

func (b *banner) dismiss() {
	if b.trouble == "" {
		b.warning = ""
	} else {
		b.dismissed, b.trouble = b.trouble, ""
	}
	b.update()
}

func (b *banner) update() {
	if text := cmp.Or(b.trouble, b.warning); text != b.text.Text {
		b.text.SetText(text)
		kit.SetVisible(b, text != "")
		b.resized()
	}
}
