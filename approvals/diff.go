package approvals

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff is the edit as a unified diff, with the line numbers of the whole file.
func (e Edit) Diff() string {
	// Pieces from the middle of a file end in no line feed, and a remark on that would mislead.
	if e.Old != "" && e.New != "" && !strings.HasSuffix(e.Old, "\n") && !strings.HasSuffix(e.New, "\n") {
		e.Old, e.New = e.Old+"\n", e.New+"\n"
	}
	// It fails only on edits that overlap, and those of Lines do not.
	diff, _ := udiff.ToUnifiedDiff(e.Path, e.Path, e.Old, udiff.Lines(e.Old, e.New), udiff.DefaultContextLines)
	linesAbove := max(e.Line-1, 0)
	for _, hunk := range diff.Hunks {
		hunk.FromLine += linesAbove
		hunk.ToLine += linesAbove
	}
	return diff.String()
}

// Hunks is Diff without the two lines that name the file.
func (e Edit) Hunks() string {
	e.Path = ""
	return strings.TrimPrefix(e.Diff(), "--- \n+++ \n")
}

// FirstChange is the number of the first line in which the new text differs.
func (e Edit) FirstChange() int {
	same := 0
	for same < min(len(e.Old), len(e.New)) && e.Old[same] == e.New[same] {
		same++
	}
	return max(e.Line, 1) + strings.Count(e.New[:same], "\n")
}

// CountLines counts the lines that hunks add and remove.
func CountLines(hunks string) (added, removed int) {
	return strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
}

// ChangedLines counts the lines that edits add and remove.
func ChangedLines(edits []Edit) (added, removed int) {
	for _, e := range edits {
		more, fewer := CountLines(e.Hunks())
		added, removed = added+more, removed+fewer
	}
	return added, removed
}
