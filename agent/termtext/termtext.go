// Package termtext reads what a program wrote for a terminal. It keeps the text and its colours, and
// drops every other sequence, so nothing in the text can move a cursor, set a title or hide a link.
package termtext

import (
	"image/color"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// A Hue is a colour that each theme can give a legible shade of its own.
type Hue uint8

// The hues, in the order of a terminal's first colours. Black, white and grey are all None.
const (
	None Hue = iota
	Red
	Green
	Yellow
	Blue
	Magenta
	Cyan
)

// A Style is how a program asked for text to look.
type Style struct {
	Ink, Paper  Hue
	Bold, Faint bool
}

// A Run styles the text between the run before it and End.
type Run struct {
	End int
	Style
}

// Line reads one line, which starts in the given style. A carriage return starts it afresh, so a
// progress bar leaves its last state. The runs cover the text.
func Line(raw string, start Style) (text string, runs []Run) {
	if !strings.ContainsFunc(raw, isControl) {
		return raw, []Run{{len(raw), start}}
	}
	r := reader{style: start}
	r.read(raw)
	return r.text.String(), r.runs
}

// StyleAfter returns the style that output leaves in force. It looks only at the end, so that
// a line costs the same however many come before it.
func StyleAfter(output string) Style {
	const reach = 1024
	output = output[max(0, len(output)-reach):]
	for _, reset := range [...]string{"\x1b[0m", "\x1b[m"} {
		if i := strings.LastIndex(output, reset); i >= 0 {
			output = output[i+len(reset):]
		}
	}
	first := strings.IndexByte(output, ansi.ESC)
	if first < 0 {
		return Style{}
	}
	var r reader
	r.read(output[first:])
	return r.style
}

// Plain returns output as it would read, without its colours.
func Plain(output string) string {
	if !strings.ContainsFunc(output, isControl) {
		return output
	}
	var plain strings.Builder
	for raw := range strings.Lines(output) {
		raw, ended := strings.CutSuffix(raw, "\n")
		text, _ := Line(raw, Style{})
		plain.WriteString(text)
		if ended {
			plain.WriteByte('\n')
		}
	}
	return plain.String()
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }

type reader struct {
	text     strings.Builder
	runs     []Run
	style    Style
	returned bool // the next character replaces the line
}

func (r *reader) read(raw string) {
	var p ansi.Parser
	p.SetParamsSize(parser.MaxParamsSize)
	p.SetDataSize(1) // titles and addresses are not kept
	p.SetHandler(ansi.Handler{Print: r.print, Execute: r.execute, HandleCsi: r.command})
	for _, b := range []byte(strings.ToValidUTF8(raw, "\uFFFD")) {
		p.Advance(b)
	}
}

func (r *reader) print(char rune) {
	if isControl(char) {
		return
	}
	if r.returned {
		r.text.Reset()
		r.runs, r.returned = nil, false
	}
	r.text.WriteRune(char)
	if n := len(r.runs); n > 0 && r.runs[n-1].Style == r.style {
		r.runs = r.runs[:n-1]
	}
	r.runs = append(r.runs, Run{r.text.Len(), r.style})
}

func (r *reader) execute(control byte) {
	switch control {
	case '\t':
		r.print('\t')
	case '\r':
		r.returned = true
	}
}

func (r *reader) command(cmd ansi.Cmd, params ansi.Params) {
	const setStyle, goToColumn = 'm', 'G'
	switch {
	case cmd == goToColumn && (len(params) == 0 || params[0].Param(1) <= 1):
		r.returned = true
	case cmd == setStyle && len(params) == 0:
		r.style = Style{}
	case cmd == setStyle:
		for len(params) > 0 {
			params = params[r.style.apply(params):]
		}
	}
}

// apply takes in the first of a style sequence's parameters, and returns how many that used.
func (s *Style) apply(params ansi.Params) (used int) {
	switch code := params[0].Param(0); code {
	case ansi.AttrReset:
		*s = Style{}
	case ansi.AttrBold:
		s.Bold = true
	case ansi.AttrFaint:
		s.Faint = true
	case ansi.AttrNormalIntensity:
		s.Bold, s.Faint = false, false
	case ansi.AttrExtendedForegroundColor:
		s.Ink, used = readHue(params)
	case ansi.AttrExtendedBackgroundColor:
		s.Paper, used = readHue(params)
	case ansi.AttrExtendedUnderlineColor:
		_, used = readHue(params)
	default:
		s.applyBasic(code)
	}
	return min(max(used, 1), len(params))
}

// applyBasic takes in one of the sixteen colours, whose last digit is its hue, or the default.
func (s *Style) applyBasic(code int) {
	hue := Hue(code % 10)
	if hue > Cyan {
		hue = None
	}
	switch code / 10 {
	case 3, 9:
		s.Ink = hue
	case 4, 10:
		s.Paper = hue
	}
}

// readHue reduces an indexed or a true colour to the nearest hue.
func readHue(params ansi.Params) (hue Hue, used int) {
	var colour color.Color
	used = ansi.ReadStyleColor(params, &colour)
	if colour == nil {
		return None, used
	}
	const leastChroma = 0x2000
	red, green, blue, _ := colour.RGBA()
	low, high := min(red, green, blue), max(red, green, blue)
	if high-low < leastChroma {
		return None, used
	}
	for bit, channel := range [...]uint32{red, green, blue} {
		if channel > (low+high)/2 {
			hue |= 1 << bit
		}
	}
	return hue, used
}
