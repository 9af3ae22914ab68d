package markdown

import "sort"

// The signs of the containers that are not list items.
const (
	quoteSign    = '>'
	detailsSign  = '<'
	footnoteSign = '^'
)

// A Container is a quote, a list item, a footnote or a <details> element.
type Container struct {
	Parent *Container
	Depth  int  // 1 at the top level
	First  int  // the index of its first block
	Sign   byte // of an item: its bullet, or what follows its number
	Number int
	Task   bool
	Done   bool
	Open   bool  // of details that show at first
	Alert  Alert // of a quote

	label  string // of a footnote
	indent int    // of its content
	line   int    // on which it opened
	list   int    // the First of the first item of its list
}

// IsQuote reports whether c is a quote or an alert.
func (c *Container) IsQuote() bool { return c.Sign == quoteSign }

// IsDetails reports whether c is a <details> element. Its first block is a Summary.
func (c *Container) IsDetails() bool { return c.Sign == detailsSign }

// IsFootnote reports whether c is the text of a footnote.
func (c *Container) IsFootnote() bool { return c.Sign == footnoteSign }

// IsItem reports whether c is an item of a list.
func (c *Container) IsItem() bool { return !c.IsQuote() && !c.IsDetails() && !c.IsFootnote() }

// IsNumbered reports whether c is an item of a numbered list.
func (c *Container) IsNumbered() bool { return c.Sign == '.' || c.Sign == ')' }

// Lists counts the items among c, which may be nil, and its parents.
func (c *Container) Lists() int {
	n := 0
	for ; c != nil; c = c.Parent {
		if c.IsItem() {
			n++
		}
	}
	return n
}

// holds reports whether inner is c or lies in it.
func (c *Container) holds(inner *Container) bool {
	for inner != nil && inner.Depth > c.Depth {
		inner = inner.Parent
	}
	return inner == c
}

// End returns the index after the last block in c.
func (d *Document) End(c *Container) int {
	return c.First + sort.Search(d.Len()-c.First, func(i int) bool { return !c.holds(d.Block(c.First + i).In) })
}
