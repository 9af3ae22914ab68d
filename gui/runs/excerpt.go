package runs

import (
	"image"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/typeset"
)

const (
	excerptLines  = 3
	lineHeight    = 20
	baseline      = 15
	excerptHeight = excerptLines * lineHeight
	excerptSize   = 13
	longestText   = 400 // bytes; more than the lines hold
)

// An excerpt shows the last lines of a text. It paints them itself: Fyne would keep a texture
// for a minute of each state of each growing line.
type excerpt struct {
	kit.Panel
	setter *typeset.Setter
	raster *canvas.Raster
	pixels *image.RGBA

	run, text string
	fromStart bool
	fonts     int
	// top is the first line that was shown. The text slides along its answer, and wrapping from
	// here keeps the words in their places.
	top string
}

func newExcerpt(setter *typeset.Setter) *excerpt {
	e := &excerpt{setter: setter}
	e.raster = canvas.NewRaster(e.paint)
	e.raster.ScaleMode = canvas.ImageScalePixels
	e.Init(e, func(size fyne.Size) {
		e.raster.Resize(size)
		e.raster.Refresh()
	}, e.raster)
	return e
}

func (e *excerpt) set(run, text string, fromStart bool, fonts int) {
	if run == e.run && text == e.text && fonts == e.fonts {
		return
	}
	if run != e.run {
		e.top = ""
	}
	e.run, e.text, e.fromStart, e.fonts = run, text, fromStart, fonts
	e.raster.Refresh()
}

// words is the text as it is shown and spoken. One that is shown from its start is an error, and no Markdown.
func (e *excerpt) words() string {
	text := strings.Join(strings.Fields(strings.ToValidUTF8(e.text[:min(len(e.text), longestText)], "")), " ")
	if e.fromStart {
		return text
	}
	return plain(text)
}

// lines wraps what is shown, to a width in pixels.
func (e *excerpt) lines(width, scale float32) []typeset.Line {
	text := e.words()
	if i := strings.Index(text, e.top); i > 0 && !e.fromStart {
		text = text[i:]
	}
	style := typeset.Style{Size: excerptSize * scale, Color: look.Current().Text}
	lines := e.setter.Set(text, []typeset.Span{{End: len(text), Style: style}}, width, typeset.Prose)
	if e.fromStart || len(lines) < excerptLines {
		return lines[:min(len(lines), excerptLines)]
	}
	lines = lines[len(lines)-excerptLines:]
	e.top = text[lines[0].Start:lines[0].End]
	return lines
}

func (e *excerpt) paint(width, height int) image.Image {
	if bounds := image.Rect(0, 0, width, height); e.pixels == nil || e.pixels.Rect != bounds {
		e.pixels, e.top = image.NewRGBA(bounds), ""
	}
	clear(e.pixels.Pix)
	scale := float32(height) / excerptHeight
	lines := e.lines(float32(width), scale)
	for i := range lines {
		origin := image.Pt(0, int(float32(i*lineHeight+baseline)*scale))
		if lines[i].RightToLeft {
			origin.X = width - int(lines[i].Width) - 1
		}
		e.setter.Paint(e.pixels, &lines[i], origin)
	}
	return e.pixels
}
