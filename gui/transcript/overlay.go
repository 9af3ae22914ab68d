package transcript

import (
	"cmp"
	"image"

	"fyne.io/fyne/v2"

	"agentdesk/gui/typeset"
)

// arrangeOverlays places what floats above the text: the way down, a link's target and a tooltip.
func (v *View) arrangeOverlays() {
	v.overlays = v.overlays[:0]
	margin := v.style.px(8)
	if v.spare < -v.marginBottom() && (!v.place.following || v.pane) {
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
	v.arrangeTip(chosen)
}

// arrangeTip places the tooltip of what is under the pointer, or else under the keyboard's cursor.
func (v *View) arrangeTip(chosen stop) {
	var t tip
	if !chosen.Empty() {
		t = v.tipAt(chosen.Min.Add(chosen.Max).Div(2))
	}
	if v.pointer.tip.text != "" {
		t = cmp.Or(v.tipAt(v.pointer.at), t) // the text may have moved under the pointer
	}
	if t.text == "" {
		return
	}
	sign, width := v.pill(label(clip(t.text), v.style.font(0, smallSize, v.style.Text), smallLeading), 6, nil)
	origin := image.Pt(max(0, min((t.Min.X+t.Max.X-width)/2, v.extent.X-width)), t.Max.Y+v.style.px(2))
	if origin.Y+sign.height > v.extent.Y {
		origin.Y = t.Min.Y - v.style.px(2) - sign.height
	}
	v.overlays = append(v.overlays, placed{sheet: sign, origin: origin})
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
