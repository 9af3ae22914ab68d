package kit

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"agentdesk/gui/access"
)

// A FocusHome is a window's content that knows where the keyboard belongs.
type FocusHome interface{ FocusHome() }

// RecoverFocus moves the focus off a control that has been hidden or removed. Fyne would go on sending it keys.
func RecoverFocus(c fyne.Canvas) {
	if c == nil || c.Focused() == nil {
		return
	}
	layer := cmp.Or(c.Overlays().Top(), c.Content())
	home, known := layer.(FocusHome)
	list, isList := c.Focused().(*List)
	emptied := isList && list.count() == 0
	if known && (emptied || pathTo(layer, c.Focused().(fyne.CanvasObject)) == nil) {
		c.Unfocus()
		home.FocusHome()
	}
}

// FocusHome implements FocusHome.
func (m *Modal) FocusHome() { call(m.OnFocusLost) }

// pathTo lists an object and then all that lies around it in a tree. It is nil unless the object shows there.
func pathTo(tree, o fyne.CanvasObject) []fyne.CanvasObject {
	if tree == nil || !tree.Visible() {
		return nil
	}
	if tree == o {
		return []fyne.CanvasObject{o}
	}
	for _, part := range parts(tree) {
		if path := pathTo(part, o); path != nil {
			return append(path, tree)
		}
	}
	return nil
}

func parts(o fyne.CanvasObject) []fyne.CanvasObject {
	switch o := o.(type) {
	case *fyne.Container:
		return o.Objects
	case *container.Scroll:
		return []fyne.CanvasObject{o.Content}
	case access.Holder:
		return o.Parts()
	}
	return nil
}

// restoreRenderers is for a tree that comes into sight. Fyne discards the renderer of a widget that has not
// been painted for a minute, and until the next paint it cannot find, and so cannot focus, what lies inside.
func restoreRenderers(tree fyne.CanvasObject) {
	if !tree.Visible() {
		return
	}
	inside := parts(tree)
	if _, isWidget := tree.(fyne.Widget); isWidget && len(inside) > 0 {
		tree.MinSize() // which makes the renderer
	}
	for _, part := range inside {
		restoreRenderers(part)
	}
}

// reveal scrolls a control into sight, which Fyne does not do on focus.
func reveal(o fyne.CanvasObject) {
	c := CanvasFor(o)
	if c == nil {
		return
	}
	for _, around := range pathTo(cmp.Or(c.Overlays().Top(), c.Content()), o) {
		if s, ok := around.(*Scroll); ok {
			s.Reveal(o)
		}
	}
}

// firstScroll is the first Scroll that shows in a tree, or nil.
func firstScroll(tree fyne.CanvasObject) *Scroll {
	if s, ok := tree.(*Scroll); ok {
		return s
	}
	for _, part := range parts(tree) {
		if s := firstScroll(part); s != nil && part.Visible() {
			return s
		}
	}
	return nil
}
