package markdown

import (
	"cmp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"agentdesk/agent/pattern"
)

// opener matches the start of the blocks that a blank line does not end.
var opener = pattern.Lazy("(?i)`{3,}|~{3,}|<(!--|!\\[CDATA\\[|!|\\?|script|pre|style|textarea)")

// Closed ends a code or HTML block that source leaves open, which would take in all that follows.
// It is for text that other programs will read, so it goes by plain CommonMark.
func Closed(source string) string {
	if !strings.ContainsAny(source, "`~<") || !opener().MatchString(source) {
		return source
	}
	probe := []byte(source + "\n\nnext")
	var end string
	switch block := parser.New().Parse(probe).LastChild().(type) {
	case *ast.CodeBlock: // the probe's last line ends an indented one
		end = string(opener().Find(probe[block.Pos():]))
	case *ast.HTMLBlock:
		start := strings.ToLower(string(opener().Find(probe[block.Pos():])))
		end = cmp.Or(map[string]string{"<!--": "-->", "<![cdata[": "]]>", "<!": ">", "<?": "?>"}[start], "</"+strings.TrimPrefix(start, "<")+">")
	default:
		return source
	}
	return strings.TrimRight(source, "\n") + "\n" + end
}
