package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

const maxFootnotes, maxLabel = 500, 64

// A footnote is a definition, such as "[^a]: text".
type footnote struct {
	label  string
	number string
	first  int // the index of its first block
}

// footnotes lists definitions in the order of the text, so that a number never changes as more arrives.
type footnotes struct {
	list     []footnote
	settled  int  // the others are from the tail of the document
	referred bool // a reference has been parsed
}

// note adds the footnotes that start with block b, whose index is given.
func (f *footnotes) note(b Block, index int) {
	for c := b.In; c != nil && c.First == index && len(f.list) < maxFootnotes; c = c.Parent {
		if !c.IsFootnote() || f.numberOf(c.label) != "" {
			continue
		}
		number := c.label
		for n := len(f.list) + 1; !isNumber(number) || f.find(number) >= 0; n++ {
			number = strconv.Itoa(n)
		}
		f.list = append(f.list, footnote{c.label, number, index})
	}
}

func (f *footnotes) find(number string) int {
	return slices.IndexFunc(f.list, func(n footnote) bool { return n.number == number })
}

// numberOf returns "" for a label that is not defined.
func (f *footnotes) numberOf(label string) string {
	for _, n := range f.list {
		if strings.EqualFold(n.label, label) {
			return n.number
		}
	}
	return ""
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// FootnoteNumber returns what the references to a footnote show, without the brackets.
func (d *Document) FootnoteNumber(c *Container) string {
	if number := d.definitions.footnotes.numberOf(c.label); number != "" {
		return number
	}
	return c.label
}

// Footnote returns the index of the first block of the footnote that a Footnote span's text refers to.
func (d *Document) Footnote(reference string) (index int, ok bool) {
	notes := &d.definitions.footnotes
	if i := notes.find(strings.Trim(reference, "[]")); i >= 0 {
		return notes.list[i].first, true
	}
	return 0, false
}

// Referrer returns the index of the first block that refers to a footnote.
func (d *Document) Referrer(c *Container) (index int, ok bool) {
	reference := "[" + d.FootnoteNumber(c) + "]"
	for i := range d.Len() {
		b := d.Block(i)
		if !strings.Contains(d.Source(b), "[^") {
			continue
		}
		for words, span := range d.Content(b).Pieces() {
			if span.Style&Footnote != 0 && words == reference {
				return i, true
			}
		}
	}
	return 0, false
}

// cutLabel passes [^label] at the start of s.
func cutLabel(s string) (label, rest string, ok bool) {
	if !strings.HasPrefix(s, "[^") {
		return "", s, false
	}
	label, rest, ok = strings.Cut(s[2:], "]")
	return label, rest, ok && label != "" && len(label) <= maxLabel && !strings.ContainsAny(label, " \t\n[")
}

// footnote passes the marker of a footnote's definition.
func (c *cursor) footnote() (Container, bool) {
	marker, unindented := c.unindented()
	label, rest, ok := cutLabel(marker.rest())
	if !unindented || !ok || !strings.HasPrefix(rest, ":") || isCharacterClass(label) {
		return Container{}, false
	}
	marker.advance(len("[^]:") + len(label))
	marker.skip(maxBlock)
	*c = marker
	return Container{Sign: footnoteSign, label: label, indent: codeIndent}, true
}

// isCharacterClass recognises a line such as "[^a-z]: all but letters", whose label a footnote would replace with a number.
func isCharacterClass(label string) bool {
	return strings.ContainsAny(label, `\/"'<>(),;`) || strings.Contains(strings.ToLower(label), "a-z") || strings.Contains(label, "0-9")
}

type footnoteNode struct {
	ast.BaseInline
	number string
}

var footnoteKind = ast.NewNodeKind("FootnoteReference")

func (*footnoteNode) Kind() ast.NodeKind { return footnoteKind }

func (n *footnoteNode) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

// footnoteParser reads references. One that is not defined stays text, as it may be a regular expression.
type footnoteParser struct{}

func (footnoteParser) Trigger() []byte { return []byte{'[', '!'} }

func (footnoteParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	line, exclaims := bytes.CutPrefix(line, []byte("!"))
	context, inDocument := pc.(*linkContext)
	if !inDocument || !bytes.HasPrefix(line, []byte("[^")) {
		return nil
	}
	label, _, ok := cutLabel(string(line[:min(len(line), maxLabel+len("[^]"))]))
	number := context.known.footnotes.numberOf(label)
	if number == "" && context.known.more && isNumber(label) { // definitions come last
		number = label
	}
	switch {
	case !ok || number == "":
		return nil
	case exclaims: // this is no image
		block.Advance(1)
		return literalText("!")
	}
	block.Advance(len("[^]") + len(label))
	context.known.footnotes.referred = true
	node := &footnoteNode{number: number}
	node.Init(node)
	return node
}
