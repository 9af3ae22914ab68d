package transcript

import (
	"image"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/kit"
)

const (
	multiClickDelay = 400 * time.Millisecond
	clickSlop       = 4 // units that the pointer may move within a click
)

// pointer is the state of the mouse, in device pixels.
type pointer struct {
	at      image.Point
	over    target
	overBar bool
	copied  blockID // the block whose Copy shows a tick until the pointer leaves

	pressed   bool // the text holds still meanwhile
	dragged   bool
	onBar     bool
	pressedAt image.Point
	pressedOn target
	lastPress time.Time
	clicks    int
}

// A target is a zone, and what tells it from others across layouts.
type target struct {
	zone
	block    blockID
	revision int
}

func (t target) same(other target) bool {
	return t.block == other.block && t.revision == other.revision && t.Rectangle == other.Rectangle && t.hint == other.hint
}

func (v *View) devicePoint(p fyne.Position) image.Point {
	return image.Pt(v.device(p.X), v.device(p.Y))
}

func (v *View) targetAt(point image.Point) target {
	for _, p := range slices.Concat(v.overlays, v.frame) {
		for _, z := range p.zones {
			if point.Sub(p.origin).In(z.Rectangle) {
				return target{z, blockID{p.part, p.at.block}, p.stamp.revision}
			}
		}
	}
	return target{}
}

// tipAt returns the tooltip for a point, with its rectangle in the view.
func (v *View) tipAt(point image.Point) tip {
	for _, p := range v.frame {
		for _, t := range p.tips {
			t.Rectangle = t.Add(p.origin)
			if point.In(t.Rectangle) {
				return t
			}
		}
	}
	return tip{}
}

func (v *View) hover(point image.Point) {
	p := &v.pointer
	before := p.over
	p.at, p.over = point, v.targetAt(point)
	v.updateTip()
	p.overBar = v.bar.needed && point.X >= v.extent.X-v.device(barReach)
	if p.copied != (blockID{}) && p.over.block != p.copied {
		delete(v.sheets, p.copied)
		p.copied = blockID{}
	}
	if !p.over.same(before) {
		v.update()
	}
}

func (v *View) copyCode(id blockID, code string) {
	setClipboard(code)
	v.pointer.copied = id
	delete(v.sheets, id)
	v.update()
}

func (v *View) copyMessage(id blockID) {
	if i, found := v.content.find(id.part.message); found {
		v.copyCode(id, source(v.content.source.Items(i)))
	}
}

// MouseIn implements desktop.Hoverable.
func (v *View) MouseIn(e *desktop.MouseEvent) { v.MouseMoved(e) }

// MouseMoved implements desktop.Hoverable.
func (v *View) MouseMoved(e *desktop.MouseEvent) {
	if e.Button == 0 && v.pointer.pressed { // the release went to something else
		v.release()
	}
	v.hover(v.devicePoint(e.Position))
}

// MouseOut implements desktop.Hoverable.
func (v *View) MouseOut() {
	if !v.pointer.dragged {
		v.release()
		v.hover(image.Pt(-1, -1))
	}
}

// Cursor implements desktop.Cursorable.
func (v *View) Cursor() desktop.Cursor {
	switch p := v.pointer; {
	case p.overBar, p.over.slide != nil:
		return desktop.DefaultCursor
	case p.over.do != nil:
		return desktop.PointerCursor
	}
	return desktop.TextCursor
}

// MouseDown implements desktop.Mouseable. Clicks are counted here, since Fyne knows no triple click.
func (v *View) MouseDown(e *desktop.MouseEvent) {
	if e.Button != desktop.MouseButtonPrimary {
		return
	}
	v.hover(v.devicePoint(e.Position))
	v.focusAfterClick = nil
	p := &v.pointer
	p.clicks++
	if time.Since(p.lastPress) > multiClickDelay || v.strayed() {
		p.clicks = 1
	}
	p.pressed, p.pressedAt, p.pressedOn, p.lastPress, p.onBar = true, p.at, p.over, time.Now(), p.overBar
	if c := v.canvas(); c != nil {
		c.Focus(v)
	}
	switch {
	case p.onBar:
		v.grabThumb(p.at.Y)
	case p.pressedOn.slide != nil:
		v.slide()
	case e.Modifier&fyne.KeyModifierShift != 0 && v.selection.active:
		v.extendSelection()
	default:
		v.startSelection()
	}
}

func (v *View) slide() {
	p := v.pointer
	p.pressedOn.slide(p.pressedAt.X-v.left, p.at.X-v.left)
}

func (v *View) strayed() bool {
	moved := v.pointer.at.Sub(v.pointer.pressedAt)
	return max(moved.X, -moved.X, moved.Y, -moved.Y) > v.device(clickSlop)
}

func (v *View) startSelection() {
	g := min(grain(v.pointer.clicks-1), byLine)
	if v.pointer.over.do != nil {
		g = byCharacter
	}
	if at, ok := v.positionAt(v.pointer.at, g); ok {
		mark := v.content.mark(at)
		v.selection = selection{true, mark, mark, g}
		v.update()
	}
}

// Dragged implements fyne.Draggable.
func (v *View) Dragged(e *fyne.DragEvent) {
	p := &v.pointer
	p.at = v.devicePoint(e.Position)
	p.dragged = p.pressed && (p.dragged || v.strayed() || p.pressedOn.do == nil)
	if !p.dragged {
		return
	}
	switch {
	case p.onBar:
		v.dragThumb(p.at.Y)
		v.tellScrolled()
	case p.pressedOn.slide != nil:
		v.slide()
	default:
		v.extendSelection()
	}
}

// overshoot returns how far to scroll in each frame while a selection is dragged past an edge.
func (v *View) overshoot() int {
	if p := v.pointer; p.dragged && !p.onBar && p.pressedOn.slide == nil {
		return (min(p.at.Y, 0) + max(p.at.Y-v.extent.Y, 0)) / 2
	}
	return 0
}

// DragEnd implements fyne.Draggable.
func (v *View) DragEnd() { v.release() }

// MouseUp implements desktop.Mouseable.
func (v *View) MouseUp(e *desktop.MouseEvent) {
	p := v.pointer
	if e.Button != desktop.MouseButtonPrimary || !p.pressed {
		return
	}
	on := v.targetAt(v.devicePoint(e.Position))
	v.release()
	if !p.dragged && !p.onBar && on.do != nil && on.same(p.pressedOn) && (p.clicks == 1 || on.repeats) {
		v.activated = p.at
		on.do()
		if c := v.canvas(); c != nil {
			v.focusAfterClick = c.Focused()
		}
	}
}

// Tapped implements fyne.Tappable. Right after MouseUp, Fyne takes the focus from any control that is
// not under the pointer, such as the field of a dialog that the click has opened. This gives it back.
func (v *View) Tapped(*fyne.PointEvent) {
	focus := v.focusAfterClick
	v.focusAfterClick = nil
	if c := v.canvas(); c != nil && focus != nil {
		c.Focus(focus)
	}
}

// release ends a press. The view goes on following, unless that would carry off a selection.
func (v *View) release() {
	p := &v.pointer
	if !p.pressed {
		return
	}
	if _, _, selected := v.selected(); selected && v.spare < 0 && !p.onBar {
		v.place.following = false
	}
	p.pressed, p.dragged, p.onBar = false, false, false
	v.update()
}

// FocusGained implements fyne.Focusable.
func (v *View) FocusGained() {
	v.cursor.focused = !v.pointer.pressed
	v.refreshCaret()
	v.update()
}

// KeyDown implements desktop.Keyable.
func (v *View) KeyDown(key *fyne.KeyEvent) { kit.PassHeld(v, key, true) }

// KeyUp implements desktop.Keyable.
func (v *View) KeyUp(key *fyne.KeyEvent) { kit.PassHeld(v, key, false) }

// FocusLost implements fyne.Focusable.
func (v *View) FocusLost() {
	v.cursor.on, v.cursor.focused = false, false
	v.update()
}

// TypedRune implements fyne.Focusable.
func (v *View) TypedRune(r rune) {
	if v.OnTyped != nil {
		v.OnTyped(r)
	}
}

// TypedKey implements fyne.Focusable.
func (v *View) TypedKey(e *fyne.KeyEvent) {
	switch {
	case v.caretKey(e.Name, kit.Shifted()), v.stepKey(e.Name), v.ScrollKey(e.Name), v.cursorKey(e.Name):
	case kit.IsMenuKey(e.Name):
		v.showMenuByKey()
	case e.Name == fyne.KeyEscape && v.finder.open:
		v.closeFind()
	default:
		kit.PassKey(v, e)
	}
}

// TypedShortcut implements fyne.Shortcutable. The window's own shortcuts keep working.
func (v *View) TypedShortcut(shortcut fyne.Shortcut) {
	switch shortcut.(type) {
	case *fyne.ShortcutCopy:
		v.Copy()
	case *fyne.ShortcutSelectAll:
		v.SelectAll()
	default:
		if !v.caretShortcut(shortcut) {
			v.passOn(shortcut)
		}
	}
}

func (v *View) passOn(shortcut fyne.Shortcut) {
	if c, ok := v.canvas().(fyne.Shortcutable); ok {
		c.TypedShortcut(shortcut)
	}
}

// Activated is the place of the button that was last used, for a menu to open at.
func (v *View) Activated() fyne.Position {
	return fyne.NewPos(float32(v.activated.X)/v.scale, float32(v.activated.Y)/v.scale)
}
