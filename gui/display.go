package gui

import (
	"cmp"
	"math"
	"os"
	"strconv"

	"fyne.io/fyne/v2"

	"agentdesk/gui/look"
	"agentdesk/storage/settings"
)

const (
	leastZoom, mostZoom = 0.5, 3
	zoomStep            = 0.1 // Fyne rounds a scale to tenths
)

// A display is Fyne's settings, with the user's zoom and without animations.
type display struct {
	fyne.Settings
	zoom     float32
	withPath float32 // by FYNE_SCALE, or 0
}

// installDisplay makes Fyne read its settings through a display.
func installDisplay(app fyne.App, zoom float32) *display {
	const variable = "FYNE_SCALE"
	d := &display{Settings: app.Settings(), zoom: zoom}
	if withPath, err := strconv.ParseFloat(os.Getenv(variable), 32); err == nil && withPath > 0 {
		d.withPath = float32(withPath)
	}
	_ = os.Unsetenv(variable) // Fyne would not ask for the scale while it is set
	fyne.SetCurrentApp(displayApp{app, d})
	return d
}

// Scale implements fyne.Settings.
func (d *display) Scale() float32 { return cmp.Or(d.withPath, d.Settings.Scale(), 1) * d.zoom }

// ShowAnimations implements fyne.Settings. Fyne repaints the whole window for each step of the
// caret's fading, which would take a tenth of a core while nothing happens.
func (*display) ShowAnimations() bool { return false }

type displayApp struct {
	fyne.App
	display *display
}

func (a displayApp) Settings() fyne.Settings { return a.display }

func zoomOf(s settings.Settings) float32 { return min(max(cmp.Or(s.Zoom, 1), leastZoom), mostZoom) }

// leastSize gives way by up to a quarter as the zoom grows, so that the window still fits a small screen.
func leastSize(zoom float32) fyne.Size {
	share := min(max(1/zoom, 0.75), 1)
	return fyne.NewSize(leastWidth*share, leastHeight*share)
}

// zoom scales the window, and saves that.
func (w *window) zoom(to float32) {
	zoom := min(max(float32(math.Round(float64(to)*10))/10, leastZoom), mostZoom)
	w.settings.Zoom = zoom
	w.showZoom()
	w.pump.Do(func() error {
		return w.options.Settings.File.Update(func(s *settings.Settings) error {
			s.Zoom = zoom
			return nil
		})
	}, w.report)
}

// showZoom keeps the window's size on the screen, if it can. Fyne would keep its size in units.
func (w *window) showZoom() {
	zoom, c := zoomOf(w.settings), w.native.Canvas()
	if zoom == w.display.zoom {
		return
	}
	pixels := scaled(c.Size(), c.Scale())
	w.Least = leastSize(zoom)
	if c, ok := c.(interface{ Resize(fyne.Size) }); ok { // or the window would jump for a moment
		c.Resize(scaled(w.Size(), w.display.zoom/zoom))
	}
	w.display.zoom = zoom
	w.showTheme()     // which has Fyne read the scale again
	const slack = 0.1 // Fyne rounds pixels up
	w.native.Resize(scaled(pixels.SubtractWidthHeight(slack, slack), 1/c.Scale()).Max(w.Least))
}

func (w *window) showTheme() { w.app.Settings().SetTheme(look.Theme{Variant: w.settings.Theme}) }

func scaled(size fyne.Size, factor float32) fyne.Size {
	return fyne.NewSize(size.Width*factor, size.Height*factor)
}
