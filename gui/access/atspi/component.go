package atspi

import (
	"math"
	"slices"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
)

// What coordinates count from.
const (
	fromScreen = iota
	fromWindow
	fromParent
)

// A box is a rectangle in pixels.
type box struct{ X, Y, Width, Height int32 }

func (b box) holds(x, y int32) bool {
	return b.X <= x && x < b.X+b.Width && b.Y <= y && y < b.Y+b.Height
}

// pixels converts a rectangle in the window.
func (o object) pixels(r access.Rect, from uint32) box {
	if from == fromParent && o.Parent != nil {
		r.X, r.Y = r.X-o.Parent.Bounds.X, r.Y-o.Parent.Bounds.Y
	}
	scaled := func(units float32) int32 { return int32(math.Round(float64(units * o.tree.Scale))) }
	b := box{scaled(r.X), scaled(r.Y), scaled(r.Width), scaled(r.Height)}
	if from == fromScreen {
		b.X, b.Y = b.X+int32(o.tree.X), b.Y+int32(o.tree.Y)
	}
	return b
}

type component struct{ *Bridge }

func (c component) GetExtents(call dbus.Message, from uint32) (box, *dbus.Error) {
	o := c.object(call)
	return o.pixels(o.Bounds, from), nil
}

func (c component) GetPosition(call dbus.Message, from uint32) (x, y int32, _ *dbus.Error) {
	b, err := c.GetExtents(call, from)
	return b.X, b.Y, err
}

func (c component) GetSize(call dbus.Message) (width, height int32, _ *dbus.Error) {
	b, err := c.GetExtents(call, fromWindow)
	return b.Width, b.Height, err
}

func (c component) Contains(call dbus.Message, x, y int32, from uint32) (bool, *dbus.Error) {
	b, err := c.GetExtents(call, from)
	return b.holds(x, y), err
}

func (c component) GetAccessibleAtPoint(call dbus.Message, x, y int32, from uint32) (reference, *dbus.Error) {
	o := c.object(call)
	for _, child := range slices.Backward(o.Children) {
		if !child.Is(access.Offscreen|access.Covered) && o.pixels(child.Bounds, from).holds(x, y) {
			return c.refer(child), nil
		}
	}
	return c.refer(nil), nil
}

func (c component) GetLayer(call dbus.Message) (uint32, *dbus.Error) {
	const widgetLayer, windowLayer = 3, 7
	if c.object(call).Role == access.Window {
		return windowLayer, nil
	}
	return widgetLayer, nil
}

func (component) GetMDIZOrder() (int16, *dbus.Error) { return 0, nil }

func (component) GetAlpha() (float64, *dbus.Error) { return 1, nil }

func (c component) GrabFocus(call dbus.Message) (bool, *dbus.Error) {
	return c.act(call, func(n *access.Node) bool {
		if n.Focus == nil {
			return false
		}
		n.Focus()
		return true
	})
}
