package kit

import (
	"image"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/typeset"
)

// A lettering paints one line of text with the transcript's typesetter. Fyne's own text cannot read from
// right to left, and loads every font again for each style, which takes 20 MB.
type lettering struct {
	raster  canvas.Raster
	painted painting
}

// A painting is all that the pixels of a lettering depend on.
type painting struct {
	text    string
	style   typeset.Style
	display display
}

// A display is what all text depends on: device pixels to a unit, and the edition of the fonts.
type display struct {
	scale float32
	fonts int
}

var fontSearch Ticker

// currentDisplay also has the window repainted when a font that some text lacks has been found.
func currentDisplay() display {
	edition, searching := typeset.Shared().Poll()
	if searching {
		fontSearch.Keep(true, func() {
			if _, searching := typeset.Shared().Poll(); !searching {
				fontSearch.Keep(false, nil)
				repaintWindows()
			}
		})
	}
	return display{PixelScale(nil), edition}
}

func newLettering() *lettering {
	l := &lettering{}
	l.raster.ScaleMode = canvas.ImageScalePixels
	l.raster.Generator = func(int, int) image.Image {
		p, size := l.painted, l.raster.Size()
		pixels := image.NewRGBA(image.Rect(0, 0, typeset.Round(size.Width*p.display.scale), typeset.Round(size.Height*p.display.scale)))
		line := typeset.Shared().SetLine(p.text, p.style)
		baseline := (float32(pixels.Rect.Dy()) + baselineBelowMiddle*2*p.style.Size) / 2
		typeset.Shared().Paint(pixels, &line, image.Pt(overhang, typeset.Round(baseline)))
		return pixels
	}
	return l
}

const (
	overhang            = 1    // device pixels by which a glyph may reach beyond its line, at either end
	letteringHeight     = 1.5  // in ems
	baselineBelowMiddle = 0.39 // in ems
)

// draw centres text vertically in a frame, and aligns it there as its style says.
func (l *lettering) draw(text string, s Style, ink color.NRGBA, f Frame) {
	const bias = 0.01 // so that both edges round the same way when the frame lies between pixels
	width := s.Width(text)
	switch s.Align {
	case fyne.TextAlignCenter:
		f.X += (f.Width - width) / 2
	case fyne.TextAlignTrailing:
		f.X += f.Width - width
	}
	d := currentDisplay()
	across, down := typeset.Round(width*d.scale)+2*overhang, typeset.Round(letteringHeight*s.size()*d.scale)
	left, top := typeset.Round(f.X*d.scale)-overhang, typeset.Round((f.Y+f.Height/2)*d.scale-float32(down)/2)
	Place(&l.raster, float32(left)/d.scale+bias, float32(top)/d.scale+bias, float32(across)/d.scale, float32(down)/d.scale)
	l.raster.Hidden, l.raster.Translucency = text == "", 1-float64(ink.A)/0xff

	next := painting{text, typeset.Style{Font: s.font(), Size: s.size() * d.scale, Color: ink}, d}
	if next != l.painted {
		l.painted = next
		l.raster.Refresh()
	}
}
