package tex

import (
	"math"
	"strconv"
	"strings"
)

// A Color is one of a few hues. A formula cannot choose the shade, so it can be read in any theme.
type Color uint8

// The colours. Ink is that of the text around the formula.
const (
	Ink Color = iota
	Red
	Orange
	Green
	Teal
	Blue
	Purple
	Gray

	Colors = iota // how many there are
)

// parseColor picks the hue for a name, such as ForestGreen, or for hexadecimal digits.
func parseColor(name string) Color {
	name = strings.ToLower(strings.Trim(name, " #"))
	if len(name) == 3 && name != "red" {
		name = string([]byte{name[0], name[0], name[1], name[1], name[2], name[2]})
	}
	if rgb, err := strconv.ParseUint(name, 16, 24); err == nil {
		return nearestHue(float64(rgb>>16), float64(rgb>>8&0xff), float64(rgb&0xff))
	}
	for c, words := range [...]string{
		Red: "red crimson maroon", Orange: "orange brown yellow gold", Green: "green lime olive", Teal: "teal cyan aqua",
		Blue: "blue navy", Purple: "purple violet magenta pink", Gray: "gray grey",
	} {
		for word := range strings.FieldsSeq(words) {
			if strings.Contains(name, word) {
				return Color(c)
			}
		}
	}
	return Ink
}

func nearestHue(r, g, b float64) Color {
	if max(r, g, b)-min(r, g, b) < 0x30 {
		return Ink
	}
	turn := math.Atan2(math.Sqrt(3)*(g-b), 2*r-g-b) / (2 * math.Pi)
	wheel := [...]Color{Red, Orange, Orange, Green, Green, Green, Teal, Blue, Blue, Purple, Purple, Purple}
	return wheel[int(math.Round((turn+1)*12))%12]
}
