// Package tex typesets formulas. It parses the TeX that models write, and lays it out by TeX's
// rules with the measures in the MATH table of an OpenType font. The result is a list of glyphs
// and rules, for the window to paint or for SVG.
//
// All lengths are in ems, and y grows upwards from the baseline. The font and the tables are
// read when the first formula is set. Typeset is safe for concurrent use.
package tex

import (
	"errors"
	"slices"

	"github.com/go-text/typesetting/font"
)

// The limits on one formula.
const (
	MaxSource = 4096 // bytes
	MaxDepth  = 64   // of groups and commands inside one another

	maxExpansions = 1000     // of macros
	maxExpanded   = 16 << 10 // bytes that they add
	maxGlyphs     = 10_000
	maxWidth      = 1000
	maxHeight     = 100
	maxLength     = 20 // of a space or a rule

	// Macros could make a short formula cost megabytes of SVG.
	freeMarks, marksPerByte = 100, 4
)

// Scale is the size of a formula's em at which its letters match text of size 1.
const Scale = 1.21

// The reasons for which a formula is not typeset at all.
var (
	ErrTooLarge = errors.New("the formula is too large")
	ErrTooDeep  = errors.New("the formula is nested too deeply")
)

// A Formula is typeset TeX.
type Formula struct {
	// Pieces follow each other on one baseline, and a line may break between two. A displayed
	// formula has one.
	Pieces []Piece
	// Tag holds the labels of a displayed formula, which belong at the right margin, on the same baseline.
	Tag Piece
	// Faults lists what was not understood. Each is drawn in its place, as it was written, in Red.
	Faults []string
}

// A Piece is a part of a Formula that cannot be broken.
type Piece struct {
	Start                int // where it starts in the source
	Width, Height, Depth float32
	Marks                []Mark
}

// A Kind says what a Mark draws.
type Kind uint8

// The kinds of Mark.
const (
	Glyph  Kind = iota // a Glyph of Font at Size, with its origin at X, Y
	Rule               // a rectangle of Width and Height, with its lower left corner at X, Y
	Stroke             // a line of thickness Size, from X, Y to X+Width, Y+Height
	Text               // Text that Font lacks, in any other font at Size, Width wide, starting at X, Y
)

// A Mark is some ink.
type Mark struct {
	Kind  Kind
	Color Color
	// Joined says that a Glyph is the next part of a long sign, and overlaps the mark before it.
	Joined bool
	tag    bool // X counts from the right margin

	Glyph         font.GID
	X, Y          float32
	Size          float32
	Width, Height float32
	// Edge is the height in a Glyph that should fall between two rows of pixels, as the top
	// of a Rule does. For most it is 0, the baseline.
	Edge float32
	Text string
}

// Options say how to set a formula.
type Options struct {
	Display bool
	// Measure returns the width at size 1 of text that Font lacks. If it is nil, the width is estimated.
	Measure func(text string) float32
}

// Typeset sets a formula, given without its delimiters. It fails only beyond the limits. What is
// left open is closed, and any other mistake spoils only itself.
func Typeset(source string, options Options) (*Formula, error) {
	if len(source) > MaxSource {
		return nil, ErrTooLarge
	}
	p := newParser(source, options.Display)
	atoms := p.lines(0)
	if p.err != nil {
		return nil, p.err
	}
	s := style{job: &job{font: loadFont(), measure: options.Measure}, level: textLevel, scale: 1}
	formula := &Formula{Faults: p.faults}
	if options.Display {
		s.level = displayLevel
		body, tag := splitTags(atoms.layout(s))
		formula.Pieces, formula.Tag = []Piece{body}, tag
	} else {
		formula.Pieces = atoms.pieces(s)
	}
	marks := len(formula.Tag.Marks)
	for _, piece := range formula.Pieces {
		marks += len(piece.Marks)
	}
	if s.glyphs > maxGlyphs || marks > freeMarks+marksPerByte*len(source) || slices.ContainsFunc(formula.Pieces, tooLarge) || tooLarge(formula.Tag) {
		return nil, ErrTooLarge
	}
	return formula, nil
}

func tooLarge(p Piece) bool { return p.Width > maxWidth || p.Height+p.Depth > maxHeight }

// splitTags parts a displayed formula from its labels.
func splitTags(b box) (body, tag Piece) {
	var overhang float32 // to the left, as \mathclap makes
	for _, m := range b.marks {
		if m.tag {
			tag.Width = max(tag.Width, -m.X)
			tag.Marks = append(tag.Marks, m)
		} else {
			overhang = max(overhang, -m.X)
		}
	}
	body = row(blank(overhang), b).piece(0)
	for i := range tag.Marks {
		tag.Marks[i].X += tag.Width
	}
	tag.Height, tag.Depth = body.Height, body.Depth
	body.Marks = slices.DeleteFunc(body.Marks, func(m Mark) bool { return m.tag })
	return body, tag
}
