package composer

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

const trayHeight = 50

// An Attachment is a file that waits to go with the next prompt.
type Attachment struct {
	Name, Size string
	Thumbnail  image.Image // or nil
	Remove     func()
}

// sideBySide lays the attachments out in a row, each as wide as there is room for.
type sideBySide struct{}

func (sideBySide) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (sideBySide) Layout(chips []fyne.CanvasObject, size fyne.Size) {
	const gap, widest = 6, 220
	width := float32(int(min(widest, (size.Width+gap)/float32(max(len(chips), 1))-gap)))
	for i, chip := range chips {
		kit.Place(chip, float32(i)*(width+gap), 0, width, size.Height)
	}
}

type chip struct{ kit.Panel }

func newChip(a Attachment) *chip {
	c, surface := &chip{}, &canvas.Rectangle{CornerRadius: 8}
	name, size := kit.NewShrinkingLabel(a.Name, kit.Style{Size: 13}), kit.NewShrinkingLabel(a.Size, kit.Small())
	picture, remove := &canvas.Image{Image: a.Thumbnail, FillMode: canvas.ImageFillContain}, kit.NewIconButton(icons.Cross, "Remove", a.Remove)
	picture.Hidden = a.Thumbnail == nil
	c.Init(c, func(s fyne.Size) {
		kit.Fill(surface, look.Current().Raised, kit.Frame{Width: s.Width, Height: s.Height})
		left, right := float32(10), kit.PlaceRight(remove, s.Width-2, s.Height/2)
		if kit.Place(picture, 4, 4, s.Height-8, s.Height-8); !picture.Hidden {
			left = s.Height + 2
		}
		kit.Place(name, left, 4, max(right-left, 0), 18)
		kit.Place(size, left, 21, max(right-left, 0), 17)
	}, surface, picture, name, size, remove)
	return c
}
