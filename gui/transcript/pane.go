package transcript

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
)

// Fitted makes a pane part of a dialog, as tall as its content or else as tallest. A pane's text starts at its
// very edge, so the outline that shows its focus goes around it.
func (v *View) Fitted(tallest float32) *fyne.Container {
	const gap = 5
	outline := kit.NewOutline(cornerRadius)
	outline.SetStrong(true)
	outline.Hidden, v.cursor.around = true, outline
	return kit.Sized(kit.Either(v, kit.Inset(-gap, -gap, -gap, -gap, outline)), func(width float32) float32 {
		if v.Hidden {
			return 0
		}
		return v.HeightFor(width, tallest)
	})
}
