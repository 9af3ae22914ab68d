package transcript

import (
	"image"

	"fyne.io/fyne/v2"

	"agentdesk/agent/markdown"
	"agentdesk/gui/kit"
)

// TappedSecondary implements fyne.SecondaryTappable.
func (v *View) TappedSecondary(e *fyne.PointEvent) { v.showMenu(v.devicePoint(e.Position)) }

// showMenuByKey opens the menu at the cursor, or else for the last text in sight.
func (v *View) showMenuByKey() {
	point := image.Pt(v.left, v.extent.Y-max(v.spare, 0)-v.marginBottom())
	if s, ok := v.underCursor(); ok {
		point = s.Min.Add(s.Max).Div(2)
	}
	v.showMenu(point)
}

func (v *View) showMenu(point image.Point) {
	if items := v.menuAt(point); items != nil {
		origin := fyne.CurrentApp().Driver().AbsolutePositionForObject(v)
		kit.ShowMenuAt(v.canvas(), origin.AddXY(float32(point.X)/v.scale, float32(point.Y)/v.scale), items...)
	}
}

// menuAt lists what can be done at a point.
func (v *View) menuAt(point image.Point) (items []kit.MenuItem) {
	at, ok := v.positionAt(point, byCharacter)
	if !ok {
		return nil
	}
	if _, _, selected := v.selected(); selected {
		items = append(items, kit.MenuItem{Label: "Copy", Do: v.Copy})
	}
	if written := source(v.content.source.Items(at.message)); written != "" {
		items = append(items, kit.MenuItem{Label: "Copy message", Do: func() { setClipboard(written) }})
	}
	items = append(items, v.blockMenu(at)...)
	if address := v.targetAt(point).address; address != "" {
		items = append(items, kit.MenuItem{Label: "Copy link", Do: func() { setClipboard(address) }})
	}
	return append(items, kit.MenuItem{Label: "Select all", Do: v.SelectAll})
}

// blockMenu offers what the buttons of a table or some code do, as those may be far away.
func (v *View) blockMenu(at position) (items []kit.MenuItem) {
	p := v.content.part(at)
	switch b, _ := p.body(at.block); {
	case p.item.Kind != Markdown:
	case b.IsRow():
		for _, button := range tableButtons(p, b) {
			items = append(items, kit.MenuItem{Label: button.name, Do: func() { setClipboard(button.copies()) }})
		}
	case b.Kind >= markdown.CodeStart:
		items = append(items, kit.MenuItem{Label: "Copy code", Do: func() { setClipboard(p.doc.Code(b)) }})
		if v.OnSave != nil {
			items = append(items, kit.MenuItem{Label: "Save code as a file…", Do: func() { v.saveCode(p, b) }})
		}
	}
	return items
}
