package typeset

import (
	"math"

	"fyne.io/fyne/v2"
)

// Round returns the nearest whole pixel. A half goes up on both sides of zero, so moving a shape never changes its size.
func Round(v float32) int { return int(math.Floor(float64(v) + 0.5)) }

// PixelScale is how many device pixels there are to one of Fyne's units. A canvas's own Scale leaves out
// the doubling that macOS and Wayland add.
func PixelScale(c fyne.Canvas) float32 {
	const far = 10_000 // since the result is in whole pixels
	x, _ := c.PixelCoordinateForPosition(fyne.NewPos(far, 0))
	return float32(x) / far
}
