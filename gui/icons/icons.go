// Package icons is the window's one set of drawn signs. They are drawn and not typed, so that no font
// has to be found for them.
package icons

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"sync"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
)

// Side is the side of the square in which icons are drawn, before any scaling.
const Side = 16

// An Icon is an SVG path, which is stroked. The empty one draws nothing.
type Icon string

// The icons.
const (
	Tick      Icon = "M3 8.5l3.2 3.2L13 4.5"
	Cross     Icon = "M4 4l8 8M12 4l-8 8"
	Dash      Icon = "M4 8h8"
	Plus      Icon = "M8 2.5v11M2.5 8h11"
	Ring      Icon = "M4.5 8a3.5 3.5 0 0 0 7 0a3.5 3.5 0 0 0-7 0z"
	Dot       Icon = Ring + "M5.5 8a2.5 2.5 0 0 0 5 0a2.5 2.5 0 0 0-5 0zM6.5 8a1.5 1.5 0 0 0 3 0a1.5 1.5 0 0 0-3 0zM7.5 8h1"
	Ellipsis  Icon = "M2.7 7.7h.6v.6h-.6zM7.7 7.7h.6v.6h-.6zM12.7 7.7h.6v.6h-.6z"
	Bars      Icon = "M2 4h12M2 8h12M2 12h12"
	Right     Icon = "M6 4l4 4-4 4"
	Left      Icon = "M10 4L6 8l4 4"
	Again     Icon = "M13.2 9.5A5.4 5.4 0 1 1 12.3 4.6M12.8 1.8v3.3H9.5"
	Steps     Icon = "M2 4.2l1.2 1.2L5.4 3M8 4.5h6M2 10.7l1.2 1.2 2.2-2.4M8 11h6"
	Down      Icon = "M4 6l4 4 4-4"
	Up        Icon = "M8 13V3M4 7l4-4 4 4"
	Square    Icon = "M4.5 4.5h7v7h-7zM5.5 5.5h5v5h-5zM6.5 6.5h3v3h-3zM7.5 7.5h1v1h-1z"
	Eye       Icon = "M1.5 8C4 3.3 12 3.3 14.5 8C12 12.7 4 12.7 1.5 8zM6.3 8a1.7 1.7 0 0 0 3.4 0a1.7 1.7 0 0 0-3.4 0z"
	Search    Icon = "M2 7a5 5 0 0 0 10 0a5 5 0 0 0-10 0zM10.7 10.7L14 14"
	Terminal  Icon = "M2 2.5h12v11H2zM4.5 6l2 2-2 2M8.5 10.5h3"
	Pencil    Icon = "M2.5 13.5l.8-3.3 7.7-7.7 2.5 2.5-7.7 7.7z"
	Globe     Icon = "M2 8a6 6 0 0 0 12 0a6 6 0 0 0-12 0zM2 8h12M8 2C5 5 5 11 8 14C11 11 11 5 8 2"
	Tool      Icon = "M8 1.8l5.5 3.1v6.2L8 14.2l-5.5-3.1V4.9zM6.3 8a1.7 1.7 0 0 0 3.4 0a1.7 1.7 0 0 0-3.4 0z"
	Shield    Icon = "M8 1.8l5 1.7V8c0 3-2.2 5-5 6.2C5.2 13 3 11 3 8V3.5z"
	Copy      Icon = "M5.5 5.5H14V14H5.5zM5.5 10.5H2V2h8.5v3.5"
	Folder    Icon = "M2 3.5h4.2L7.7 5.5H14V13H2z"
	Page      Icon = "M3.5 1.8h6l3 3v9.4h-9zM9.2 1.8v3.4h3.3M5.8 8.5h4.4M5.8 11h4.4"
	Chat      Icon = "M2 3h12v8H7.5l-3 3v-3H2z"
	Inbox     Icon = "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.8h3l1-1.8H14"
	Branch    Icon = "M5 2v12M11.5 3v1.5C11.5 8.5 5 7 5 11"
	Sliders   Icon = "M2 5h12M2 11h12M10 3v4M6 9v4"
	Panel     Icon = "M2 3h12v10H2zM10 3v10"
	Mic       Icon = "M6 4a2 2 0 0 1 4 0v4a2 2 0 0 1-4 0zM3.5 8a4.5 4.5 0 0 0 9 0M8 12.5v2"
	Pin       Icon = "M5 2h6M6 2v4L4 9.5h8L10 6V2M8 9.5v5"
	Back      Icon = "M5.5 3.5L2.5 6.5l3 3M2.5 6.5h7.5a3.2 3.2 0 0 1 0 6.4H7"
	Box       Icon = "M2.5 2.5h11v11h-11z"
	TickedBox Icon = Box + "M5 8.2l2.2 2.2L11 5.8"
	Enlarge   Icon = "M9.5 2.5h4v4M13.5 2.5l-4 4M6.5 13.5h-4v-4M2.5 13.5l4-4"
	Info      Icon = "M2 8a6 6 0 0 0 12 0a6 6 0 0 0-12 0zM8 7.5V11M8 5v.2"
	Bulb      Icon = "M6 11C6 9 3.8 8.6 3.8 6a4.2 4.2 0 0 1 8.4 0C12.2 8.6 10 9 10 11zM6.5 13.8h3"
	Warning   Icon = "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.4v.2"
	Stop      Icon = "M5.5 2h5L14 5.5v5L10.5 14h-5L2 10.5v-5zM8 5v3.5M8 10.8v.2"
	Grid      Icon = "M2 2.5h12v11H2zM2 6.2h12M2 9.8h12M6.5 2.5v11"
	Save      Icon = "M8 2v8M4.8 7L8 10.2 11.2 7M2.5 11v2.5h11V11"
	Wrap      Icon = "M2 3.5h12M2 8h9.5a2.3 2.3 0 0 1 0 4.6H8M9.7 10.8L8 12.6l1.7 1.8M2 12.6h3"
	Unwrap    Icon = "M2 3.5h8M2 8h12M11.8 5.8L14 8l-2.2 2.2M2 12.5h6"
	Collapse  Icon = "M5 2.5l3 3 3-3M5 13.5l3-3 3 3"
	Expand    Icon = "M5 5.5l3-3 3 3M5 10.5l3 3 3-3"
)

type variant struct {
	icon   Icon
	ink    color.NRGBA
	pixels int
}

var drawn sync.Map // of variant to *image.RGBA

// Image returns the icon in a square of that many pixels. The result is shared: do not change it.
func (i Icon) Image(ink color.NRGBA, pixels int) *image.RGBA {
	key := variant{i, ink, pixels}
	if known, ok := drawn.Load(key); ok {
		return known.(*image.RGBA)
	}
	picture, scale := image.NewRGBA(image.Rect(0, 0, pixels, pixels)), float64(pixels)/Side
	const svg = `<svg viewBox="0 0 16 16"><path d="%s" fill="none" stroke="#%02x%02x%02x" stroke-width="%g" stroke-linecap="round" stroke-linejoin="round"/></svg>`
	if parsed, err := oksvg.ReadIconStream(strings.NewReader(fmt.Sprintf(svg, i, ink.R, ink.G, ink.B, 1.3*scale))); err == nil {
		parsed.SetTarget(0, 0, float64(pixels), float64(pixels))
		parsed.Draw(rasterx.NewDasher(pixels, pixels, rasterx.NewScannerGV(pixels, pixels, picture, picture.Rect)), float64(ink.A)/0xff)
	}
	drawn.Store(key, picture)
	return picture
}
