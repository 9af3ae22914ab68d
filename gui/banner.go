package gui

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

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
