package transcript

import (
	"cmp"
	"image"

	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
	"agentdesk/gui/typeset"
)

// arrangeOverlays places what floats above the text: the way down, and a link's target.
func (v *View) arrangeOverlays() {
	v.overlays = v.overlays[:0]
	margin := v.style.px(8)
	if v.spare < -v.marginBottom() && (!v.place.following || v.pane) && !v.review {
		text, do := "↓ Latest", v.ScrollToEnd
		if v.pane {
			text, do = "↓ More below", func() { v.ScrollKey(fyne.KeyPageDown) }
		}
		sign, width := v.pill(label(text, v.style.font(typeset.Bold, smallSize, v.style.Accent), smallLeading), 13, do)
		v.overlays = append(v.overlays, placed{sheet: sign, origin: image.Pt(v.left+(v.style.width-width)/2, v.extent.Y-sign.height-margin)})
	}
	chosen, _ := v.underCursor()
	if hint := cmp.Or(v.pointer.over.hint, chosen.hint); hint != "" {
		text := label(hint, v.style.font(0, smallSize, v.style.Text), smallLeading)
		text.wrap = typeset.Anywhere
		sign, _ := v.pill(text, 6, nil)
		origin := image.Pt(v.left, v.extent.Y-sign.height-margin/2)
		if v.pointer.at.Y > origin.Y-margin {
			origin.Y = margin / 2
		}
		v.overlays = append(v.overlays, placed{sheet: sign, origin: origin})
	}
	v.updateTip()
}

// updateTip shows the tooltip of what is under the keyboard's cursor, or else under the pointer.
func (v *View) updateTip() {
	point := v.pointer.at
	if chosen, ok := v.underCursor(); ok {
		point = chosen.Min.Add(chosen.Max).Div(2)
	}
	t := v.tipAt(point)
	if t == v.tip {
		return
	}
	v.tip = t
	if t.text == "" {
		kit.HideTip(v)
		return
	}
	units := func(pixels int) float32 { return float32(pixels) / v.scale }
	kit.ShowTipAt(v, kit.Frame{X: units(t.Min.X), Y: units(t.Min.Y), Width: units(t.Dx()), Height: units(t.Dy())}, t.text)
}

func (v *View) pill(text passage, radius float32, do func()) (s *sheet, width int) {
	p := v.newPen()
	padding := p.px(boxPadding)
	width = p.measure(text, p.right-2*padding) + 2*padding
	words := p.between(padding, width-padding)
	words.y = p.px(3)
	words.set(text)
	p.y = words.y + p.px(3)
	box := image.Rect(0, 0, width, p.y)
	p.outlined(box, radius, p.Page)
	if do != nil {
		p.sheet.zones = []zone{{Rectangle: box, do: do, repeats: true}}
	}
	return p.finish(), width
}
