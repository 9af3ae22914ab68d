package composer

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

const (
	chipHeight, chipGap       = 42, 6
	narrowestChip, widestChip = 140, 220
	trayMargin                = 10
)

// An Attachment is a file that waits to go with the next prompt.
type Attachment struct {
	Name      string
	Status    string // a few words, in Tone
	Tone      kit.Tone
	Tip       string
	Thumbnail image.Image // or nil
	// Progress runs from 0 to 1 while the file is read, and is otherwise 0.
	Progress     float64
	Open, Remove func()
}

// A tray lays the attachments out in rows. Put its Container in the composer.
type tray struct{ *fyne.Container }

func newTray() tray { return tray{&fyne.Container{Layout: chipRows{}}} }

// set keeps the chips that there are, so that one under the pointer stays so while it shows progress.
func (t tray) set(attachments []Attachment) {
	t.Objects = t.Objects[:min(len(t.Objects), len(attachments))]
	for i, a := range attachments {
		if i == len(t.Objects) {
			t.Objects = append(t.Objects, newChip())
		}
		t.Objects[i].(*chip).set(a)
	}
	t.Layout.Layout(t.Objects, t.Size())
}

// heightFor includes the margin above the chips, in a composer of that width.
func (t tray) heightFor(width float32) float32 {
	if len(t.Objects) == 0 {
		return 0
	}
	columns := chipColumns(len(t.Objects), width-2*trayMargin)
	return float32((len(t.Objects)+columns-1)/columns*(chipHeight+chipGap)) + 2
}

func chipColumns(chips int, width float32) int {
	return max(1, min(chips, int((width+chipGap)/(narrowestChip+chipGap))))
}

type chipRows struct{}

func (chipRows) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (chipRows) Layout(chips []fyne.CanvasObject, size fyne.Size) {
	columns := chipColumns(len(chips), size.Width)
	width := float32(int(min(widestChip, (size.Width+chipGap)/float32(columns)-chipGap)))
	for i, chip := range chips {
		kit.Place(chip, float32(i%columns)*(width+chipGap), float32(i/columns)*(chipHeight+chipGap), width, chipHeight)
	}
}

// A chip opens on a click or on Enter. Delete removes it, as its button does.
type chip struct {
	kit.Tile
	attachment   Attachment
	surface      *canvas.Rectangle
	picture      *canvas.Image
	icon         *kit.Icon
	name, status *kit.Label
	meter        *kit.Meter
	remove       *kit.IconButton
}

func newChip() *chip {
	c := &chip{surface: &canvas.Rectangle{CornerRadius: 8}, picture: &canvas.Image{FillMode: canvas.ImageFillContain},
		icon: kit.NewIcon(icons.Page, kit.Muted), meter: kit.NewMeter(),
		name: kit.NewShrinkingLabel("", kit.Style{Size: 13}), status: kit.NewShrinkingLabel("", kit.Small())}
	c.remove = kit.NewIconButton(icons.Cross, "Remove", func() { c.attachment.Remove() })
	c.OnTapped = func() {
		kit.HideTip(c)
		c.attachment.Open()
	}
	c.remove.Annotate = func(n *access.Node) { n.Name = "Remove " + c.attachment.Name }
	c.Init(c, c.arrange, c.surface, c.picture, c.icon, c.name, c.status, c.meter, c.remove)
	return c
}

func (c *chip) set(a Attachment) {
	if c.picture.Image != a.Thumbnail {
		c.picture.Image = a.Thumbnail
		c.picture.Refresh()
	}
	c.attachment = a
	c.name.SetText(a.Name)
	c.status.Set(a.Status, kit.Style{Size: look.SmallSize, Tone: a.Tone})
	c.meter.SetShare(a.Progress)
	kit.SetVisible(c.meter, a.Progress > 0)
	kit.SetVisible(c.picture, a.Thumbnail != nil)
	kit.SetVisible(c.icon, a.Thumbnail == nil)
	c.Refresh()
}

func (c *chip) arrange(size fyne.Size) {
	palette := look.Current()
	fill := palette.Raised
	switch {
	case c.attachment.Tone == kit.Bad:
		fill = palette.BadFill
	case c.Hovered:
		fill = palette.Chosen
	}
	c.surface.StrokeColor, c.surface.StrokeWidth = palette.Accent, 0
	if c.Focused {
		c.surface.StrokeWidth = 2
	}
	kit.Fill(c.surface, fill, kit.Frame{Width: size.Width, Height: size.Height})
	kit.Place(c.picture, 4, 4, size.Height-8, size.Height-8)
	left := kit.PlaceLeft(c.icon, 9, size.Height/2, size.Width) + 7
	if c.picture.Visible() {
		left = size.Height + 2
	}
	room := max(kit.PlaceRight(c.remove, size.Width-2, size.Height/2)-left, 0)
	kit.Place(c.name, left, 3, room, 18)
	kit.Place(c.status, left, 20, room, 17)
	kit.Place(c.meter, left, size.Height-5, room, 3)
}

// TypedKey implements fyne.Focusable.
func (c *chip) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyDelete || key.Name == fyne.KeyBackspace {
		c.remove.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
		return
	}
	c.Tile.TypedKey(key)
}

// MouseIn implements desktop.Hoverable.
func (c *chip) MouseIn(e *desktop.MouseEvent) {
	c.Tile.MouseIn(e)
	kit.ShowTip(c, c.attachment.Tip)
}

// MouseOut implements desktop.Hoverable.
func (c *chip) MouseOut() {
	c.Tile.MouseOut()
	kit.HideTip(c)
}
