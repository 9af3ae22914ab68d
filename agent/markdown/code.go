package markdown

import (
	"sort"
	"strings"
)

// A Listing is a whole code block.
type Listing struct {
	Language string
	Offset   int    // of Text in the document's source
	Text     string // with the indentation of any containers still in it
	Growing  bool
}

// Listing returns the code block that b is part of.
func (d *Document) Listing(b Block) Listing {
	if d.Verbatim {
		return Listing{Text: d.source, Growing: d.growing}
	}
	first, end := int(b.First), d.SeriesEnd(b)
	language, _, _ := strings.Cut(d.Source(d.Block(first)), " ")
	listing := Listing{Language: language, Growing: d.growing && end > len(d.settled.blocks)}
	if end-first > 2 {
		listing.Offset = int(d.Block(first + 1).Start)
		listing.Text = d.source[listing.Offset:d.Block(end-2).End]
	}
	return listing
}

// Code returns the lines of the code block that b is part of, as they would be pasted.
func (d *Document) Code(b Block) string {
	if d.Verbatim {
		return d.source
	}
	var code strings.Builder
	first := int(b.First) + 1
	for i, end := first, d.SeriesEnd(b)-1; i < end; i++ {
		if i > first {
			code.WriteString(d.Break(i))
		}
		code.WriteString(d.Source(d.Block(i)))
	}
	return code.String()
}

// longCode is the most lines that a code block has without being long.
const longCode = 50

// IsLong reports whether the code block that b is part of is worth folding.
func (d *Document) IsLong(b Block) bool {
	beyond := int(b.First) + longCode + 1
	return beyond < d.Len() && d.Block(beyond).Kind == CodeLine && d.Block(beyond).First == b.First
}

// SeriesEnd returns the index after the last block of the code or the table that b is part of.
func (d *Document) SeriesEnd(b Block) int {
	next := int(b.First) + 1
	return next + sort.Search(d.Len()-next, func(i int) bool {
		other := d.Block(next + i)
		return other.First != b.First || other.Kind < CodeStart
	})
}
