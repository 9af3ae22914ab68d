package kit

import (
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
	"github.com/rivo/uniseg"

	"agentdesk/gui/look"
)

// widestLine bounds, in characters, what is measured and drawn of one line: each
// gets a texture of its full width.
const widestLine = 300

// A Label is one line of text with no padding. It ends in an ellipsis when it is given
// too little width.
type Label struct {
	widget.BaseWidget
	Text  string
	Style Style
	// Shrinks lets the label ask for no width, so that it takes what a layout has left.
	Shrinks bool
}

// NewLabel returns a label that asks for the width of its text.
func NewLabel(text string, style Style) *Label {
	l := &Label{Text: text, Style: style}
	l.ExtendBaseWidget(l)
	return l
}

// NewShrinkingLabel returns a label for text of any length.
func NewShrinkingLabel(text string, style Style) *Label {
	l := NewLabel(text, style)
	l.Shrinks = true
	return l
}

// SetText changes the text, and repaints only if it differs.
func (l *Label) SetText(text string) { l.Set(text, l.Style) }

// Set changes the text and the style, and repaints only if either differs.
func (l *Label) Set(text string, style Style) {
	if text != l.Text || style != l.Style {
		l.Text, l.Style = text, style
		l.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (l *Label) CreateRenderer() fyne.WidgetRenderer {
	line := newLettering()
	return &renderer{
		owner: l, objects: []fyne.CanvasObject{&line.raster},
		minSize: func() fyne.Size {
			if l.Shrinks {
				return fyne.NewSize(0, l.Style.lineHeight())
			}
			return fyne.NewSize(l.FullWidth(), l.Style.lineHeight())
		},
		draw: func(size fyne.Size) {
			line.draw(ellipsize(l.Text, l.Style, size.Width), l.Style, l.Style.Tone.Color(), Frame{0, 0, size.Width, size.Height})
		},
	}
}

// FullWidth is the width at which none of the text is cut off.
func (l *Label) FullWidth() float32 { return l.Style.Width(oneLine(l.Text)) }

// oneLine makes text safe to draw as a single line.
func oneLine(text string) string {
	count := 0
	for i := range text {
		count++
		if count > widestLine {
			text = text[:i] + "…"
			break
		}
	}
	return strings.Map(func(r rune) rune { return max(r, ' ') }, text)
}

func ellipsize(text string, s Style, width float32) string {
	text = oneLine(text)
	if s.Width(text) <= width+0.5 {
		return text
	}
	return strings.TrimRight(text[:fitting(text, s, width-s.Width("…"))], " ") + "…"
}

// fitting is the length of the longest run of whole characters that starts text and fits.
func fitting(text string, s Style, width float32) int {
	ends := []int{0}
	for g := uniseg.NewGraphemes(text); g.Next() && len(ends) <= widestLine; {
		_, end := g.Positions()
		ends = append(ends, end)
	}
	return ends[sort.Search(len(ends)-1, func(i int) bool { return s.Width(text[:ends[i+1]]) > width })]
}

// A Badge is a short text in a filled pill. It takes no room while its text is empty.
type Badge struct {
	widget.BaseWidget
	Text string
	Tone Tone
}

// NewBadge returns a pill filled with tone.
func NewBadge(text string, tone Tone) *Badge {
	b := &Badge{Text: text, Tone: tone}
	b.ExtendBaseWidget(b)
	return b
}

// SetText changes the text, and repaints only if it differs.
func (b *Badge) SetText(text string) {
	if text != b.Text {
		b.Text = text
		b.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (b *Badge) CreateRenderer() fyne.WidgetRenderer {
	pill, line := &canvas.Rectangle{}, newLettering()
	style := Style{Size: 11, Bold: true, Align: fyne.TextAlignCenter}
	minSize := func() fyne.Size {
		if b.Text == "" {
			return fyne.Size{}
		}
		return fyne.NewSize(style.Width(b.Text)+14, style.lineHeight()+3)
	}
	return &renderer{
		owner: b, objects: []fyne.CanvasObject{pill, &line.raster}, minSize: minSize,
		draw: func(size fyne.Size) {
			height := minSize().Height
			pill.FillColor, pill.CornerRadius, pill.Hidden = b.Tone.Color(), height/2, b.Text == ""
			Place(pill, 0, (size.Height-height)/2, size.Width, height)
			pill.Refresh()
			line.draw(b.Text, style, look.Current().OnAccent, Frame{0, 0, size.Width, size.Height})
		},
	}
}
