package workspace_test

import (
	"maps"
	"testing"

	"agentdesk/agent"
)

func TestAWorktreeIsComparedWithFilesAsTheyWereCheckedOut(t *testing.T) {
	start := files{".gitattributes": "*.txt text eol=crlf\n", "a b.txt": "1\r\n2\r\n", " first.txt": "1\r\n", "two\nlines.txt": "1\r\n",
		"plain": "1\n\n", "unended": "1", "empty": "", "link.txt": "-> a\nb"}
	f := newFolder(t, start)
	f.commitAll()
	w, tree := f.addWorktree(t, agent.WorktreeOrder{})
	changed := maps.Clone(start)
	for name := range changed {
		if name != ".gitattributes" {
			changed[name] += "more"
		}
	}
	tree.write(changed)
	f.bringIn(w)
	f.holds(changed)
}
