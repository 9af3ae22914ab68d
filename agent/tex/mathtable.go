package tex

import (
	"encoding/binary"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// A constant is the index of a measure among the value records of MathConstants. The names are
// those of the OpenType specification.
type constant int

const (
	axisHeight                        constant = 1
	accentBaseHeight                  constant = 2
	subscriptShiftDown                constant = 4
	subscriptTopMax                   constant = 5
	subscriptBaselineDropMin          constant = 6
	superscriptShiftUp                constant = 7
	superscriptShiftUpCramped         constant = 8
	superscriptBottomMin              constant = 9
	superscriptBaselineDropMax        constant = 10
	subSuperscriptGapMin              constant = 11
	superscriptBottomMaxWithSubscript constant = 12
	spaceAfterScript                  constant = 13
	upperLimitGapMin                  constant = 14
	upperLimitBaselineRiseMin         constant = 15
	lowerLimitGapMin                  constant = 16
	lowerLimitBaselineDropMin         constant = 17
	stackTopShiftUp                   constant = 18
	stackBottomShiftDown              constant = 20
	stackGapMin                       constant = 22
	fractionNumeratorShiftUp          constant = 28
	fractionDenominatorShiftDown      constant = 30
	fractionNumeratorGapMin           constant = 32
	fractionRuleThickness             constant = 34
	fractionDenominatorGapMin         constant = 35
	overbarVerticalGap                constant = 39
	radicalVerticalGap                constant = 45
	radicalRuleThickness              constant = 47
	radicalExtraAscender              constant = 48
	radicalKernBeforeDegree           constant = 49
	radicalKernAfterDegree            constant = 50
)

// Where MathConstants has its bare percentages, in bytes.
const scriptPercentScaleDown, scriptScriptPercentScaleDown, radicalDegreeBottomRaisePercent = 0, 2, 8 + 4*51

const unitsPerEm = 1000

// A table is the bytes of an OpenType table from its start on. Only the embedded font is ever
// read, so offsets are trusted.
type table []byte

func (t table) uint16(at int) int { return int(binary.BigEndian.Uint16(t[at:])) }

func (t table) length(at int) float32 { return float32(int16(t.uint16(at))) / unitsPerEm }

// child follows the offset that is stored at a position.
func (t table) child(at int) table { return t[t.uint16(at):] }

func (t table) coverage(at int) tables.Coverage {
	coverage, _, err := tables.ParseCoverage(t.child(at))
	mustRead(err)
	return coverage
}

// A mathTable is the MATH table of a font.
type mathTable struct {
	constants          table
	italics, accents   glyphValues
	variants           table
	tallOnes, wideOnes tables.Coverage
}

func readMathTable(t table) mathTable {
	info, variants := t.child(6), t.child(8)
	return mathTable{
		constants: t.child(4),
		italics:   readGlyphValues(info.child(0)),
		accents:   readGlyphValues(info.child(2)),
		variants:  variants, tallOnes: variants.coverage(2), wideOnes: variants.coverage(4),
	}
}

func (m *mathTable) constant(c constant) float32 { return m.constants.length(8 + 4*int(c)) }

// percent reads a constant that is a bare percentage.
func (m *mathTable) percent(at int) float32 { return float32(m.constants.uint16(at)) / 100 }

// glyphValues gives some glyphs a length each.
type glyphValues struct {
	covered tables.Coverage
	records table
}

func readGlyphValues(t table) glyphValues { return glyphValues{t.coverage(0), t[4:]} }

func (v glyphValues) of(id font.GID) (float32, bool) {
	i, ok := v.covered.Index(tables.GlyphID(id))
	if !ok {
		return 0, false
	}
	return v.records.length(4 * i), true
}

// A direction is the one in which a glyph grows.
type direction bool

const tall, wide direction = true, false

// A construction is the ways to make a glyph larger: ready sizes, and then parts to join.
type construction struct {
	sizes []part
	parts []part // from the bottom or the left
}

type part struct {
	id         font.GID
	length     float32
	start, end float32 // how far its neighbours may overlap it
	repeats    bool
}

func (m *mathTable) construction(id font.GID, d direction) construction {
	covered, first := m.tallOnes, 0
	if d == wide {
		covered, first = m.wideOnes, m.variants.uint16(6)
	}
	i, ok := covered.Index(tables.GlyphID(id))
	if !ok {
		return construction{}
	}
	var c construction
	t := m.variants.child(10 + 2*(first+i))
	for n := range t.uint16(2) {
		record := t[4+4*n:]
		c.sizes = append(c.sizes, part{id: font.GID(record.uint16(0)), length: record.length(2)})
	}
	if t.uint16(0) == 0 {
		return c
	}
	assembly := t.child(0)
	for n := range assembly.uint16(4) {
		record := assembly[6+10*n:]
		c.parts = append(c.parts, part{
			id: font.GID(record.uint16(0)), start: record.length(2), end: record.length(4),
			length: record.length(6), repeats: record.uint16(8)&1 != 0,
		})
	}
	return c
}
