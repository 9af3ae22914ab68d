package transcript

import (
	"image/color"

	"agentdesk/gui/look"
	"agentdesk/gui/syntax"
	"agentdesk/gui/typeset"
)

// Sizes of text and heights of lines, in units.
const (
	bodySize, bodyLeading   = look.BodySize, 22
	asideSize, asideLeading = 13, 22
	codeSize, codeLeading   = 12.5, 20
	smallSize, smallLeading = look.SmallSize, 20

	cornerRadius = 8
	boxPadding   = 12
)

// A style is everything outside a block that its layout depends on.
type style struct {
	look.Palette
	unit  float32 // device pixels to one unit
	width int     // of the column
	pane  bool
	fonts int // the edition of the fonts
}

func (s *style) px(units float32) int { return typeset.Round(units * s.unit) }

func (s *style) hairline() int { return max(1, int(s.unit)) }

func (s *style) font(font typeset.Font, size float32, colour color.NRGBA) typeset.Style {
	return typeset.Style{Font: font, Size: size * s.unit, Color: colour}
}

func (s *style) ink(t Tone) color.NRGBA {
	switch t {
	case Muted:
		return s.Muted
	case Busy:
		return s.Accent
	case Good:
		return s.Good
	case Bad:
		return s.Bad
	case Waiting:
		return s.Waiting
	}
	return s.Text
}

func (s *style) paper(t Tone) color.NRGBA {
	switch t {
	case Good:
		return s.GoodFill
	case Bad:
		return s.BadFill
	case Waiting:
		return s.WaitingFill
	}
	return s.Raised
}

func (s *style) syntax(c syntax.Class) color.NRGBA {
	switch c {
	case syntax.Keyword:
		return s.Accent
	case syntax.Name:
		return s.Purple
	case syntax.String, syntax.Inserted:
		return s.Good
	case syntax.Number:
		return s.Waiting
	case syntax.Comment:
		return s.Muted
	case syntax.Deleted:
		return s.Bad
	}
	return s.Text
}
