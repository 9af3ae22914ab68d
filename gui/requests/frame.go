package requests

import (
	"image/color"
	"math"

	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

const dialogWidth = 660

// A position is where a dialog shows.
type position int

const (
	closed   position = iota
	docked            // in the composer's place, for the conversation on screen
	floating          // over the window, for any other
	enlarged          // filling the window
)

// A frame shows a dialog's content in one position at a time.
type frame struct {
	position position
	card     *card      // while it is docked
	modal    *kit.Modal // while it is not
}

// A card is a docked dialog. It takes the focus so that Tab starts from there, and passes all keys on.
type card struct {
	kit.Tile
	box *kit.Box
}

func newCard(content fyne.CanvasObject) *card {
	c := &card{box: kit.NewBox(kit.Inset(14, 20, 16, 20, content), func(p look.Palette) (fill, edge color.NRGBA) { return p.Page, kit.Waiting.Color() })}
	c.box.Radius, c.OnTapped = 14, func() {}
	c.Init(c, func(size fyne.Size) {
		c.box.Resize(size)
		if c.box.Strong != c.Focused {
			c.box.Strong = c.Focused
			c.box.Refresh()
		}
	}, c.box)
	return c
}

// HeightFor implements kit.Wrapper.
func (c *card) HeightFor(width float32) float32 { return c.box.HeightFor(width) }

// TypedKey implements fyne.Focusable.
func (c *card) TypedKey(key *fyne.KeyEvent) { kit.PassKey(c, key) }

// TypedRune implements fyne.Focusable.
func (c *card) TypedRune(r rune) { kit.PassRune(c, r) }

// moveTo shows the dialog in another position, or closes it.
func (d *dialog) moveTo(to position) {
	from := d.frame
	d.frame = frame{position: to}
	if from.modal != nil {
		from.modal.OnClosed = nil
		from.modal.Close()
	}
	if from.card != nil {
		d.closeMenu()
		d.p.opts.Dock(nil)
	}
	if from.position == enlarged {
		d.canvas().Unfocus() // so that the docked dialog takes the keyboard
	}
	switch to {
	case closed:
		return
	case docked:
		d.card = newCard(d.content)
		d.card.Annotate = d.speak
		d.p.opts.Dock(d.card)
	case floating:
		d.openModal(dialogWidth, 0)
	case enlarged:
		d.openModal(math.MaxInt16, math.MaxInt16)
	}
	d.fit()
	d.shown = d.p.now() // laying out a long request must not use up the guard
}

func (d *dialog) openModal(width, height float32) {
	d.modal = kit.NewModal(d.canvas(), width, d.content)
	d.modal.Height, d.modal.Annotate = height, d.speak
	d.modal.OnEscape, d.modal.OnClosed, d.modal.OnRune, d.modal.OnKey = d.escape, d.close, d.typedRune, d.typedKey
	d.modal.Open()
}

// closeMenu closes a menu that a docked dialog has opened. A modal closes those above it by itself.
func (d *dialog) closeMenu() {
	if d.menu != nil {
		d.menu.Close()
	}
}

func (d *dialog) showMenu(under fyne.CanvasObject, items []kit.MenuItem) {
	d.menu = kit.ShowMenu(under, items...)
}

func (d *dialog) canvas() fyne.Canvas { return d.p.opts.Window.Canvas() }

func (d *dialog) isOpen() bool { return d.position != closed }

// onTop reports whether nothing lies over the dialog.
func (d *dialog) onTop() bool {
	top := d.canvas().Overlays().Top()
	return top == nil || d.modal != nil && top == d.modal
}

// fit lays the dialog out again, after its content has changed.
func (d *dialog) fit() {
	switch {
	case d.modal != nil:
		d.modal.Fit()
	case d.card != nil:
		d.p.opts.Dock(d.card)
		d.card.box.Refresh()
		kit.Relayout(d.card.box)
	}
}
