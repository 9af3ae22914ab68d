package tex

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
)

// A Page draws formulas as SVG for one HTML page. The outline of a glyph is written only where it is
// first used. The zero value is ready.
type Page struct {
	defined map[font.GID]bool
}

// SVG returns an element that sits on the baseline of the text around it, and takes its size and colour.
func (page *Page) SVG(p Piece) string {
	var out strings.Builder
	const least = 0.001 // a picture with no area is not drawn, nor what overflows it
	width, height := max(p.Width, least), max(p.Height+p.Depth, least)
	fmt.Fprintf(&out, `<svg aria-hidden="true" width="%.3fem" height="%.3fem" viewBox="0 %d %d %d" fill="currentColor" `+
		`style="vertical-align:%.3fem;overflow:visible">`,
		width*Scale, height*Scale, units(-p.Height), units(width), units(height), -p.Depth*Scale)
	for _, m := range p.Marks {
		if m.Color == Ink {
			page.mark(&out, m)
			continue
		}
		fmt.Fprintf(&out, `<g fill="currentColor" style="color:light-dark(%s)">`, shades[m.Color])
		page.mark(&out, m)
		out.WriteString("</g>")
	}
	out.WriteString("</svg>")
	return out.String()
}

// shades are for a light page and a dark one.
var shades = [Colors]string{
	Red: "#b8231c,#ff8a80", Orange: "#945000,#f5b95a", Green: "#19702f,#72d58a", Teal: "#006b73,#5fd3dc",
	Blue: "#1d54c9,#8ab4ff", Purple: "#7a3eb1,#cba6f7", Gray: "#62626a,#a8a8b0",
}

func units(ems float32) int { return int(ems * unitsPerEm) }

func (page *Page) mark(out *strings.Builder, m Mark) {
	x, y := units(m.X), units(-m.Y)
	switch m.Kind {
	case Glyph:
		page.define(out, m.Glyph)
		fmt.Fprintf(out, `<use href="#tex%d" transform="translate(%d %d) scale(%.3g)"/>`, m.Glyph, x, y, m.Size)
	case Rule:
		fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" stroke="currentColor" stroke-width="%d"/>`,
			x, y-units(m.Height), units(m.Width), units(m.Height), embolden)
	case Stroke:
		fmt.Fprintf(out, `<path d="M%d %dl%d %d" stroke="currentColor" stroke-width="%d"/>`,
			x, y, units(m.Width), units(-m.Height), units(m.Size)+embolden)
	case Text:
		fmt.Fprintf(out, `<text x="%d" y="%d" font-size="%d" textLength="%d" lengthAdjust="spacingAndGlyphs" `+
			`style="white-space:pre;direction:ltr">%s</text>`, x, y, units(m.Size), units(m.Width), html.EscapeString(m.Text))
	}
}

// embolden is added to the thickness of all ink, since the font was drawn for paper and is faint on a screen.
const embolden = 12

func (page *Page) define(out *strings.Builder, id font.GID) {
	if page.defined[id] {
		return
	}
	if page.defined == nil {
		page.defined = map[font.GID]bool{}
	}
	page.defined[id] = true
	fmt.Fprintf(out, `<defs><path id="tex%d" stroke="currentColor" stroke-width="%d" d="`, id, embolden)
	for _, segment := range loadFont().outline(id) {
		out.WriteString([...]string{
			opentype.SegmentOpMoveTo: "M", opentype.SegmentOpLineTo: "L", opentype.SegmentOpQuadTo: "Q", opentype.SegmentOpCubeTo: "C",
		}[segment.Op])
		for _, point := range segment.ArgsSlice() {
			out.WriteString(strconv.Itoa(int(point.X)) + " " + strconv.Itoa(int(-point.Y)) + " ")
		}
	}
	out.WriteString(`"/></defs>`)
}
