package kit

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
	"github.com/rivo/uniseg"
)

// A Text is a few lines of plain text, wrapped to its width. It takes no room while empty.
// Text of unknown length that must be read whole belongs in a transcript pane.
type Text struct {
	widget.BaseWidget
	Text      string
	Style     Style
	MaxLines  int  // after which it ends in an ellipsis
	Announced bool // a screen reader speaks it whenever it changes
	Optional  bool // it breaks only at " · ", and a part that does not fit is left out

	wrapped wrapping
	lines   []string
}

type wrapping struct {
	text        string
	width, size float32
	fonts       int // their edition
}

// NewText returns wrapped text of at most 12 lines.
func NewText(text string, style Style) *Text {
	t := &Text{Text: text, Style: style, MaxLines: 12}
	t.ExtendBaseWidget(t)
	return t
}

// SetText changes the text. Its modal makes room at the next Fit.
func (t *Text) SetText(text string) { t.Set(text, t.Style.Tone) }

// Set changes the text and its colour.
func (t *Text) Set(text string, tone Tone) {
	if text != t.Text || tone != t.Style.Tone {
		t.Text, t.Style.Tone = text, tone
		t.Refresh()
	}
}

// Lines lists the lines that show.
func (t *Text) Lines() []string { return t.wrap(t.Size().Width) }

// HeightFor implements Wrapper.
func (t *Text) HeightFor(width float32) float32 {
	return float32(len(t.wrap(width))) * t.Style.lineHeight()
}

func (t *Text) wrap(width float32) []string {
	key := wrapping{t.Text, width, t.Style.size(), currentDisplay().fonts}
	if width <= 0 || key == t.wrapped {
		return t.lines
	}
	t.wrapped, t.lines = key, nil
	if t.Optional {
		t.lines = []string{t.Text}
		tooWide := func(line string) bool { return t.Style.Width(line) > width }
		if tooWide(t.Text) {
			t.lines = slices.DeleteFunc(strings.Split(t.Text, " · "), tooWide)
		}
		return t.lines
	}
	for rest := t.Text; rest != ""; {
		if len(t.lines) == t.MaxLines-1 {
			t.lines = append(t.lines, ellipsize(rest, t.Style, width))
			break
		}
		n := lineLength(rest, t.Style, width)
		t.lines, rest = append(t.lines, strings.TrimRight(oneLine(rest[:n]), " ")), rest[n:]
	}
	return t.lines
}

// lineLength is how many bytes of text go on its first line; at least one character.
func lineLength(text string, s Style, width float32) int {
	end, state := 0, -1
	for rest := text; rest != ""; {
		var word string
		var must bool
		word, rest, must, state = uniseg.FirstLineSegmentInString(rest, state)
		if end+len(word) > widestLine || s.Width(strings.TrimRight(oneLine(text[:end+len(word)]), " ")) > width {
			break
		}
		end += len(word)
		if must {
			break
		}
	}
	if end > 0 {
		return end
	}
	first, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return max(fitting(text, s, width), len(first))
}

// CreateRenderer implements fyne.Widget.
func (t *Text) CreateRenderer() fyne.WidgetRenderer {
	r := &renderer{owner: t, minSize: func() fyne.Size { return fyne.NewSize(0, t.HeightFor(t.Size().Width)) }}
	var rows []*lettering
	r.draw = func(size fyne.Size) {
		height := t.Style.lineHeight()
		r.objects = r.objects[:0]
		for i, line := range t.wrap(size.Width) {
			if i == len(rows) {
				rows = append(rows, newLettering())
			}
			rows[i].draw(line, t.Style, t.Style.Tone.Color(), Frame{0, float32(i) * height, size.Width, height})
			r.objects = append(r.objects, &rows[i].raster)
		}
		repaint(canvasOf(t))
	}
	return r
}
