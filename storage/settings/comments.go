package settings

import (
	"bytes"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A lineKey names a line of a settings file by what stays the same when the file is written anew.
type lineKey struct{ table, entry, key string }

// A commentedLine is a setting or a table's header, with the comments above and beside it.
type commentedLine struct {
	lineKey
	start    int
	comments []byte
}

// keepComments puts the comments of one valid document into the next, each above the line that it
// was about. Those whose line is gone go to the end.
func keepComments(before, after []byte) []byte {
	old, last := commentedLines(before)
	lines, _ := commentedLines(after)
	var kept []byte
	from := 0
	for _, line := range lines {
		if i := slices.IndexFunc(old, func(o commentedLine) bool { return o.lineKey == line.lineKey }); i >= 0 {
			kept, from = append(append(kept, after[from:line.start]...), old[i].comments...), line.start
			old = slices.Delete(old, i, i+1)
		}
	}
	kept = append(kept, after[from:]...)
	for _, gone := range old {
		kept = append(kept, gone.comments...)
	}
	return append(kept, last...)
}

// commentedLines lists a document's lines, and the comments after the last.
func commentedLines(document []byte) (lines []commentedLine, comments []byte) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(document)
	var here lineKey
	header := 0 // the line of the present table
	for parser.NextExpression() {
		expression := parser.Expression()
		comments = appendComments(comments, expression)
		if expression.Kind == unstable.Comment {
			continue
		}
		keys := expression.Key()
		keys.Next()
		start := bytes.LastIndexByte(document[:keys.Node().Raw.Offset], '\n') + 1
		switch name := string(keys.Node().Data); {
		case expression.Kind == unstable.KeyValue:
			here.key = name
			if name == "name" && here.entry == "" {
				here.entry = string(expression.Value().Data)
				for i := header; i < len(lines); i++ {
					lines[i].entry = here.entry
				}
			}
		case keys.IsLast():
			here, header = lineKey{table: name}, len(lines)
		default: // a table within one, such as [[agents.headers]]
			keys.Next()
			here.key = string(keys.Node().Data)
		}
		lines, comments = append(lines, commentedLine{here, start, comments}), nil
	}
	return lines, comments
}

// appendComments adds those in a node, below it and after it.
func appendComments(comments []byte, node *unstable.Node) []byte {
	for ; node.Valid(); node = node.Next() {
		if node.Kind == unstable.Comment {
			comments = append(append(comments, bytes.TrimSpace(node.Data)...), '\n')
		}
		comments = appendComments(comments, node.Child())
	}
	return comments
}
