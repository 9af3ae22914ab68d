package document

import (
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
)

const maxDepth = 256

// A node is an XML element or, without a name, a piece of text. Names lack their namespace, so the
// strict and the transitional forms of Office files read alike. A nil node has no attributes or children.
type node struct {
	name     string
	text     string
	attrs    []xml.Attr
	children []*node
}

// parseXML returns a node that holds the document's root. If take is set, it is shown each element that
// ends, and one for which it returns true is left out. That way a long sheet is never in memory whole.
func parseXML(r io.Reader, take func(*node) bool) (*node, error) {
	decoder := xml.NewDecoder(r)
	open := []*node{{}}
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && len(open) == 1 {
			return open[0], nil
		}
		if err != nil {
			return nil, err
		}
		current := open[len(open)-1]
		switch t := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, errors.New("its elements are nested too deeply")
			}
			open = append(open, &node{name: t.Name.Local, attrs: t.Attr})
		case xml.CharData:
			current.children = append(current.children, &node{text: string(t)})
		case xml.EndElement:
			if len(open) == 1 || t.Name.Local != current.name {
				return nil, errors.New("its elements do not match")
			}
			open = open[:len(open)-1]
			if parent := open[len(open)-1]; take == nil || !take(current) {
				parent.children = append(parent.children, current)
			}
		}
	}
}

func (n *node) attr(name string) string {
	if n == nil {
		return ""
	}
	for _, a := range n.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// number is an attribute as a whole number, or else fallback.
func (n *node) number(name string, fallback int) int {
	value, err := strconv.ParseInt(n.attr(name), 10, 32)
	if err != nil {
		return fallback
	}
	return int(value)
}

// relation is the id by which an Office element refers to another part. It may have a plain id too.
func (n *node) relation() string {
	for _, a := range n.attrs {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

func (n *node) nodes() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// child follows a path of names down from n, and returns nil if there is none.
func (n *node) child(path ...string) *node {
	if len(path) == 0 {
		return n
	}
	for _, c := range n.nodes() {
		if c.name == path[0] {
			return c.child(path[1:]...)
		}
	}
	return nil
}

// all yields the elements of that name below n, but none within another.
func (n *node) all(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) { n.visit(name, yield) }
}

func (n *node) visit(name string, yield func(*node) bool) (more bool) {
	for _, c := range n.nodes() {
		if c.name == name && !yield(c) || c.name != name && !c.visit(name, yield) {
			return false
		}
	}
	return true
}

// first returns the first element of that name below n, or nil.
func (n *node) first(name string) *node {
	for found := range n.all(name) {
		return found
	}
	return nil
}

// content is all the text below n.
func (n *node) content() string {
	var b strings.Builder
	for piece := range n.all("") {
		b.WriteString(piece.text)
	}
	return b.String()
}
