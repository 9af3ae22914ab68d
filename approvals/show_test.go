package approvals_test

import (
	"strings"
	"testing"

	"agentdesk/approvals"
)

func TestADiffRemarksOnTheLastLineFeedOnlyIfThatChanges(t *testing.T) {
	for edit, want := range map[approvals.Edit]bool{{Old: "a", New: "b"}: false, {Old: "a\n", New: "a"}: true, {Old: "a", New: "a\n"}: true} {
		if diff := edit.Diff(); strings.Contains(diff, "No newline") != want {
			t.Errorf("%+v gives %s", edit, diff)
		}
	}
}

func TestEditsAreCountedByLineAndNamedByFile(t *testing.T) {
	r := approvals.Request{Edits: []approvals.Edit{{Path: "a\n+", Old: "keep\n-- old\n", New: "keep\n++ new\nmore\n"}, {Path: "a\n+", Old: "gone"}}}
	if added, removed := approvals.ChangedLines(r.Edits); added != 2 || removed != 2 || r.Heading() != "Edit this file?" {
		t.Errorf("%s +%d -%d", r.Heading(), added, removed)
	}
	if r.Edits[1].Path = "b"; r.EditedFile() != "" || r.Heading() != "Edit these files?" {
		t.Errorf("edits of two files are headed %q, of %q", r.Heading(), r.EditedFile())
	}
}

func TestAFragmentIsNumberedAsInItsFile(t *testing.T) {
	const between = "1\n2\n3\n4\n5\n6\n7\n8\n"
	hunks := approvals.Edit{Line: 41, Old: "a\n" + between + "b\n", New: "A\nA\n" + between + "B\n"}.Hunks()
	if !strings.HasPrefix(hunks, "@@ -41,4 +41,5 @@\n") || !strings.Contains(hunks, "@@ -47,4 +48,4 @@\n") {
		t.Error(hunks)
	}
}
