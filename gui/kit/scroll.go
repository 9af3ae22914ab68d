package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// A Scroll would like the whole height of its content, and scrolls when it gets less.
type Scroll struct {
	widget.BaseWidget
	view *container.Scroll
}

// NewScroll returns a vertical scroller.
func NewScroll(content fyne.CanvasObject) *Scroll {
	s := &Scroll{view: container.NewVScroll(content)}
	s.ExtendBaseWidget(s)
	return s
}

// HeightFor implements Wrapper.
func (s *Scroll) HeightFor(width float32) float32 { return HeightFor(s.view.Content, width) }

// CreateRenderer implements fyne.Widget.
func (s *Scroll) CreateRenderer() fyne.WidgetRenderer {
	return &renderer{
		owner: s, objects: []fyne.CanvasObject{s.view},
		minSize: func() fyne.Size { return fyne.NewSize(0, 1) },
		draw: func(size fyne.Size) {
			// Wrapped text knows its height only once it has its width.
			s.view.Content.Resize(fyne.NewSize(size.Width, max(size.Height, s.HeightFor(size.Width))))
			s.view.Resize(size)
			s.view.Base.Refresh()
		},
	}
}

// Reveal scrolls just far enough to show o, which is part of the content.
func (s *Scroll) Reveal(o fyne.CanvasObject) {
	const margin = 28 // room for a field's label above and its error below
	driver := fyne.CurrentApp().Driver()
	top := driver.AbsolutePositionForObject(o).Y - driver.AbsolutePositionForObject(s.view.Content).Y
	y := min(max(s.view.Offset.Y, top+o.Size().Height+margin-s.Size().Height), top-margin)
	s.view.ScrollToOffset(fyne.NewPos(0, max(0, min(y, s.view.Content.Size().Height-s.Size().Height))))
}

// ScrollKey scrolls as an arrow, a page key, Home or End asks.
func (s *Scroll) ScrollKey(key fyne.KeyName) {
	s.view.ScrollToOffset(fyne.NewPos(0, offsetAfter(key, s.view)))
}

func offsetAfter(key fyne.KeyName, view *container.Scroll) float32 {
	const line = 60
	y, page, end := view.Offset.Y, view.Size().Height-line, view.Content.Size().Height-view.Size().Height
	switch key {
	case fyne.KeyUp:
		y -= line
	case fyne.KeyDown:
		y += line
	case fyne.KeyPageUp:
		y -= page
	case fyne.KeyPageDown:
		y += page
	case fyne.KeyHome:
		y = 0
	case fyne.KeyEnd:
		y = end
	}
	return max(0, min(y, end))
}

// children lists what the kit's own containers hold.
func children(o fyne.CanvasObject) []fyne.CanvasObject {
	switch o := o.(type) {
	case *fyne.Container:
		return o.Objects
	case *Box:
		return []fyne.CanvasObject{o.content}
	case *Scroll:
		return []fyne.CanvasObject{o.view.Content}
	}
	return nil
}

// Holds reports whether an object is in a tree of the kit's own containers.
func Holds(tree, o fyne.CanvasObject) bool {
	return tree == o || slices.ContainsFunc(children(tree), func(child fyne.CanvasObject) bool { return Holds(child, o) })
}

// Relayout lays out a tree again even where no size changed, without refreshing its leaves.
func Relayout(o fyne.CanvasObject) {
	switch o := o.(type) {
	case *fyne.Container:
		if o.Layout != nil {
			o.Layout.Layout(o.Objects, o.Size())
		}
	case *Scroll:
		defer o.Refresh()
	}
	for _, child := range children(o) {
		Relayout(child)
	}
}
