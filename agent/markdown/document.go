// Package markdown turns growing text into a flat list of blocks. The window and the HTML export both show those.
//
// goldmark cannot resume a parse, so the work is split in two. A line scanner, which can,
// finds where each block lies and what contains it. goldmark then parses the inside of one
// block when somebody asks for it. No block is longer than a few kilobytes, which bounds
// the cost of a new token and of hostile text alike.
package markdown

import (
	"cmp"
	"maps"
	"strings"
	"unicode/utf8"
)

// A Kind says what a Block is.
type Kind uint8

// The kinds of Block. A code block is a CodeStart, a CodeLine for each line, and a CodeEnd.
// A table is a TableHeader and its TableRows.
const (
	Paragraph Kind = iota
	Heading
	Rule
	Math
	Literal // shows as it was written: a line of HTML, or text beyond the limit on blocks
	Summary // starts a <details> element
	AlertTitle
	CodeStart
	CodeLine
	CodeEnd
	TableHeader
	TableRow
)

// A Join says how closely a Block follows the one before it.
type Join uint8

// The joins.
const (
	Apart    Join = iota
	Tight         // the next entry of a list that has no blank lines
	NextLine      // the next line of the same code, table or paragraph
	SameLine      // the rest of a line that is too long for one block
)

// A Block is one paragraph, heading, line of code or row of a table. Equal blocks of one
// Document have equal content for as long as its Edition stays the same.
type Block struct {
	Kind       Kind
	Join       Join
	Level      uint8 // of a Heading
	Unfinished bool  // more of it may come, so open markup is closed for display
	Start, End int32 // where its content lies in the source
	First      int32 // the index of its CodeStart or TableHeader
	In         *Container

	delimiter int32 // where a TableHeader's delimiter row starts; 0 until it has come
}

// IsRow reports whether b is a row of a table, or its header.
func (b Block) IsRow() bool { return b.Kind == TableHeader || b.Kind == TableRow }

const (
	// MaxDepth is how deeply quotes and lists nest. Deeper markers stay text.
	MaxDepth = 32

	// maxBlocks bounds the memory for a text of tiny lines. The rest is kept in large literal pieces.
	maxBlocks = 200_000

	blocksPerUpdate = 50_000
	bytesPerUpdate  = 2 << 20
)

// A Document holds the blocks of a text. Its zero value is an empty Markdown document.
type Document struct {
	// Verbatim makes every line a CodeLine, and nothing markup. Set it before the first Update.
	Verbatim bool

	source  string
	growing bool
	behind  bool
	edition int

	hasRightToLeft bool

	scanned int     // the source before this offset has been through settled
	settled scanner // has seen whole lines only, so its blocks never change
	tail    []Block // what follows them, worked out again at each update

	definitions definitions
	tables      map[int32]*Table
	measured    int // the settled blocks that definitions and tables know of
}

// Update sets the text. If it extends the last one, only the new part is read. One call
// does a bounded amount of work; while Behind reports true, call it again.
func (d *Document) Update(source string, growing bool) {
	if growing {
		source = wholeRunes(source)
	}
	if !strings.HasPrefix(source, d.source) {
		*d = Document{Verbatim: d.Verbatim, edition: d.edition + 1}
	} else if len(source) == len(d.source) && growing == d.growing && !d.behind {
		d.source = source // if it is a copy, the next comparison is again between equal pointers
		return
	}
	if !d.Verbatim && !d.hasRightToLeft {
		d.hasRightToLeft = strings.ContainsFunc(source[len(d.source):], isRightToLeft)
	}
	if d.growing && !growing && d.definitions.footnotes.referred { // a reference may be left without its footnote
		d.edition++
	}
	d.source, d.growing, d.definitions.more = source, growing, growing
	d.settled.source, d.settled.verbatim = source, d.Verbatim
	d.scan()

	ahead := d.settled.fork(d.tail[:0])
	if !d.behind && d.scanned < len(source) {
		ahead.lastLine(d.scanned, growing)
	}
	ahead.finish(growing)
	d.tail = ahead.blocks
	d.index()
}

// ReadAll is Update for a finished text, however long that takes.
func (d *Document) ReadAll(source string) {
	d.Update(source, false)
	for d.behind {
		d.Update(source, false)
	}
}

func (d *Document) scan() {
	blockLimit, byteLimit := len(d.settled.blocks)+blocksPerUpdate, d.scanned+bytesPerUpdate
	for d.behind = true; len(d.settled.blocks) < blockLimit && d.scanned < byteLimit; {
		end, next, ok := nextLine(d.source, d.scanned, d.settled.full())
		if !ok {
			d.behind = false
			return
		}
		d.settled.line(d.scanned, end)
		d.settled.midLine = end == next
		d.scanned = next
	}
}

// index notes what later blocks tell earlier ones: link definitions, footnotes and column widths.
func (d *Document) index() {
	known, tentative := len(d.definitions.settled), d.definitions.tentative
	notes := &d.definitions.footnotes
	knownNotes := len(notes.list)
	notes.list = notes.list[:notes.settled]
	for ; d.measured < len(d.settled.blocks); d.measured++ {
		b := d.settled.blocks[d.measured]
		d.definitions.settle(d.source, b)
		notes.note(b, d.measured)
		if b.Kind == TableRow {
			d.Table(b).note(d.measured, d.Source(b))
		}
	}
	d.definitions.guess(d.source, d.tail)
	notes.settled = len(notes.list)
	for i, b := range d.tail {
		notes.note(b, d.measured+i)
	}
	if known != len(d.definitions.settled) || knownNotes != len(notes.list) || !maps.Equal(tentative, d.definitions.tentative) {
		d.edition++
	}
}

// wholeRunes drops a character whose last bytes have not arrived.
func wholeRunes(s string) string {
	for i := len(s) - 1; i >= max(0, len(s)-utf8.UTFMax); i-- {
		if utf8.RuneStart(s[i]) {
			if !utf8.FullRuneInString(s[i:]) {
				return s[:i]
			}
			break
		}
	}
	return s
}

// Behind reports whether the last Update left part of the text unread.
func (d *Document) Behind() bool { return d.behind }

// Edition changes when the content of unchanged blocks may have: the text was replaced, or
// a link definition or a footnote arrived.
func (d *Document) Edition() int { return d.edition }

// Len returns the number of blocks.
func (d *Document) Len() int { return len(d.settled.blocks) + len(d.tail) }

// Block returns block i.
func (d *Document) Block(i int) Block {
	if n := len(d.settled.blocks); i >= n {
		return d.tail[i-n]
	}
	return d.settled.blocks[i]
}

// Source returns the unparsed content of b.
func (d *Document) Source(b Block) string { return d.source[b.Start:b.End] }

// Content parses the inside of b. The cells of a row are separated by tabs.
func (d *Document) Content(b Block) Text {
	var w writer
	switch b.Kind {
	case Paragraph, Heading:
		w.inline(closeIf(b.Unfinished, unwrap(d.source, b)), &d.definitions, mayDefine(d.source, b))
	case Summary:
		title := cmp.Or(strings.TrimSpace(closeIf(b.Unfinished, unwrap(d.source, b))), "Details")
		w.inline(strings.Join(strings.Fields(title), " "), &d.definitions, false)
	case AlertTitle:
		w.write(b.In.Alert.String(), Span{})
	case Math:
		w.displayed(unwrap(d.source, b), b.Unfinished)
	case CodeLine, Literal:
		w.write(d.Source(b), Span{})
	case TableHeader, TableRow:
		for i, cell := range d.Cells(b) {
			if i > 0 {
				w.write("\t", Span{})
			}
			w.append(cell)
		}
	}
	return w.text()
}
