package markdown

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

type mathNode struct {
	ast.BaseInline
	formula string
}

var mathKind = ast.NewNodeKind("Math")

func (*mathNode) Kind() ast.NodeKind { return mathKind }

func (n *mathNode) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

// mathParser reads formulas within a line. A single dollar is always money or a variable.
type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte{'$', '\\'} }

func (mathParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	closer := mathCloser(string(line[:min(2, len(line))]))
	if closer == "" {
		return nil
	}
	formula, _, closed := bytes.Cut(line[len(closer):], []byte(closer))
	if !closed || len(bytes.TrimSpace(formula)) == 0 || closer == `\]` && !looksLikeMath(string(formula)) {
		return nil
	}
	block.Advance(len(formula) + 2*len(closer))
	node := &mathNode{formula: string(formula)}
	node.Init(node)
	return node
}

// mathCloser returns what ends the formula that s starts, if it starts one.
func mathCloser(s string) string {
	switch s[:min(2, len(s))] {
	case "$$":
		return "$$"
	case `\[`:
		return `\]`
	case `\(`:
		return `\)`
	}
	return ""
}

// looksLikeMath tells a formula from prose in escaped square brackets.
func looksLikeMath(s string) bool {
	return strings.ContainsAny(s, `\^_=+<>`) && strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// displayCloser is mathCloser for a line that holds a formula and nothing else.
func displayCloser(line string) string {
	closer := mathCloser(line)
	if closer == "" || closer == `\)` {
		return ""
	}
	formula, after, closed := strings.Cut(trimRight(line[len(closer):]), closer)
	if after == "" && (looksLikeMath(formula) || formula == "" && !closed || formula != "" && closed && closer == "$$") {
		return closer
	}
	return ""
}
