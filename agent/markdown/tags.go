package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"agentdesk/agent/pattern"
)

// A styleTag is an HTML element that styles its text. All others, but for <br> and <details>, show as written.
type styleTag struct {
	opener, closer string
	style          Style
}

var styleTags = [...]styleTag{{"<kbd>", "</kbd>", Key}, {"<sub>", "</sub>", Subscript}, {"<sup>", "</sup>", Superscript}}

// styleTagAt returns the tag that s starts with, or nil.
func styleTagAt(s string) (tag *styleTag, closes bool) {
	for i := range styleTags {
		tag = &styleTags[i]
		_, opens := cutPrefixFold(s, tag.opener)
		_, closes = cutPrefixFold(s, tag.closer)
		if opens || closes {
			return tag, closes
		}
	}
	return nil, false
}

// pairTags returns the style of each opening tag among the children of parent that is closed, and 0 for what closes it.
func pairTags(parent ast.Node, source []byte) map[ast.Node]Style {
	type opening struct {
		node ast.Node
		tag  *styleTag
	}
	var open []opening
	var paired map[ast.Node]Style
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		raw, ok := n.(*ast.RawHTML)
		if !ok {
			continue
		}
		tag, closes := styleTagAt(raw.Value.Value(source))
		switch last := len(open) - 1; {
		case tag != nil && !closes:
			open = append(open, opening{n, tag})
		case last >= 0 && open[last].tag == tag:
			if paired == nil {
				paired = map[ast.Node]Style{}
			}
			paired[open[last].node], paired[n] = tag.style, 0
			open = open[:last]
		}
	}
	return paired
}

// breakParser reads <br>, the only way to break a line in a table's cell.
type breakParser struct{}

var breakTag = pattern.Lazy(`(?i)^<br[ \t]*/?>`)

func (breakParser) Trigger() []byte { return []byte{'<'} }

func (breakParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	tag := breakTag().Find(line)
	if tag == nil {
		return nil
	}
	block.Advance(len(tag))
	if len(bytes.TrimSpace(line[len(tag):])) == 0 { // the line ends here anyway
		return literalText("")
	}
	return literalText("\n")
}

func literalText(s string) ast.Node {
	return ast.NewText(text.NewSingleLineValueFromString(s, text.IdentityDecoder))
}

// htmlStart matches a line that starts HTML. Its group is an element that blank lines do not end.
var htmlStart = pattern.Lazy(`(?i)^<(?:(pre|script|style|textarea)(?:[\s>]|$)|!--|!doctype|\?xml|` +
	`/?(?:div|p|table|tr|td|th|ul|ol|li|h[1-6]|html|head|body|section|form)(?:[\s>]|$)|/?[a-z][a-z0-9-]*(?:\s[^<>]*)?/?>\s*$)`)

// startsHTML reports whether line starts a run of HTML, and what ends that if a blank line does not.
func startsHTML(line string) (closer string, ok bool) {
	if !strings.HasPrefix(line, "<") {
		return "", false
	}
	if tag, _ := styleTagAt(line); tag != nil || breakTag().MatchString(line) {
		return "", false
	}
	match := htmlStart().FindStringSubmatch(line)
	if match != nil && match[1] != "" {
		closer = "</" + strings.ToLower(match[1]) + ">"
	}
	return closer, match != nil
}

// cutPrefixFold is strings.CutPrefix in any case.
func cutPrefixFold(s, prefix string) (rest string, found bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}
