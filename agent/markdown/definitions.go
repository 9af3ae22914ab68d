package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// maxDefinitionBytes bounds the only parsing that is done before a block is asked for.
const maxDefinitionBytes = 64 << 10

// maxReferencedBytes bounds the addresses that the references in one block stand for. An image shows
// its address, so a short paragraph could otherwise grow to megabytes.
const maxReferencedBytes = 16 << 10

// definitions maps the labels of reference links to their addresses, and lists the footnotes.
type definitions struct {
	settled   map[string]string
	tentative map[string]string // from the tail of the document
	read      int

	footnotes footnotes
	more      bool // may come, as the text grows
}

func (d *definitions) settle(source string, b Block) {
	if d.read < maxDefinitionBytes && mayDefine(source, b) {
		d.read += int(b.End - b.Start)
		d.settled = define(d.settled, source, b)
	}
}

func (d *definitions) guess(source string, tail []Block) {
	d.tentative = nil
	for _, b := range tail {
		if !b.Unfinished && mayDefine(source, b) {
			d.tentative = define(d.tentative, source, b)
		}
	}
}

func mayDefine(source string, b Block) bool {
	content := source[b.Start:b.End]
	underlined := b.Kind == Heading && strings.Contains(content, "\n")
	return (b.Kind == Paragraph || underlined) && strings.HasPrefix(content, "[") && strings.Contains(content, "]:")
}

// define adds what b defines to addresses. The first definition of a label stands.
func define(addresses map[string]string, source string, b Block) map[string]string {
	if addresses == nil {
		addresses = map[string]string{}
	}
	pc := parser.NewContext()
	paragraphParser().ParseStringSource(unwrap(source, b), parser.WithContext(pc))
	for _, reference := range pc.LinkDefinitions() {
		label := util.ToLinkReference(reference.Label())
		if _, known := addresses[label]; !known {
			addresses[label] = string(reference.Destination())
		}
	}
	return addresses
}

func onlyDefinitions(source string, b Block) bool {
	if !mayDefine(source, b) {
		return false
	}
	last := paragraphParser().ParseStringSource(unwrap(source, b)).LastChild()
	return last == nil || last.Kind() != ast.KindParagraph
}

// A linkContext lets the parse of one block see the definitions of the whole document.
type linkContext struct {
	parser.Context
	known *definitions
	used  int // bytes of addresses
}

func (c *linkContext) LinkDefinition(label string) (parser.LinkDefinition, bool) {
	address, ok := c.known.settled[label]
	if !ok {
		address, ok = c.known.tentative[label]
	}
	c.used += len(address)
	if !ok || c.used > maxReferencedBytes {
		return nil, false
	}
	return parser.NewLinkDefinition([]byte(label), []byte(address), nil), true
}
