package transcript

import (
	"image"

	"agentdesk/gui/icons"
)

const buttonSide = 28 // of an icon with the room around it

// An iconButton acts on a code block or a table.
type iconButton struct {
	icon    icons.Icon
	name    string
	do      func()
	copies  func() string // in place of do
	repeats bool
}

// iconButtons draws buttons on the pen's line so that they end at right, and returns where they start.
func (b *blockPen) iconButtons(right int, buttons []iconButton) (left int) {
	left = right - len(buttons)*b.px(buttonSide)
	for i, button := range buttons {
		b.iconButton(left+i*b.px(buttonSide), button)
	}
	return left
}

func (b *blockPen) iconButton(x int, button iconButton) {
	view, id := b.view, b.id()
	mark := Mark{Icon: button.icon, Tone: Muted, Tip: button.name}
	if button.copies != nil {
		button.do = func() {
			view.copiedBy = button.name
			view.copyCode(id, button.copies())
		}
		if view.pointer.copied == id && view.copiedBy == button.name {
			mark = Mark{Icon: icons.Tick, Tone: Good, Tip: "Copied"}
		}
	}
	box := image.Rect(x, b.y, x+b.px(buttonSide), b.y+b.px(foldLeading))
	b.icon(mark.Icon, b.ink(mark.Tone), box)
	b.sheet.tips = append(b.sheet.tips, tip{box, mark.Tip})
	b.sheet.zones = append(b.sheet.zones, zone{Rectangle: box, do: button.do, repeats: button.repeats})
}
