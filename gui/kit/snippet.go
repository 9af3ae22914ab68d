package kit

import (
	"image/color"
	"math"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/look"
)

// NewSnippet shows a command or an address, with a button that copies it.
func NewSnippet(text string) *Box {
	shown := NewText(approvals.Visible(text), Style{Size: look.SmallSize, Mono: true})
	shown.MaxLines = math.MaxInt32 // a command may be run, so none of it may be hidden
	var button *IconButton
	button = NewIconButton(icons.Copy, "Copy", func() {
		fyne.CurrentApp().Clipboard().SetContent(text)
		button.Set(icons.Tick, Good)
	})
	padded := Inset(6, 0, 6, 0, shown)
	return NewBox(Inset(1, 2, 1, 10, Row(6, padded, padded, button)), func(p look.Palette) (fill, edge color.NRGBA) { return p.Raised, edge })
}
