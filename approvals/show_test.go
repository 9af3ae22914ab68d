package approvals_test

import (
	"strings"
	"testing"

	"agentdesk/approvals"
)

func TestADiffRemarksOnTheLastLineFeedOnlyIfThatChanges(t *testing.T) {
	for edit, want := range map[approvals.Edit]bool{{Old: "a", New: "b"}: false, {Old: "a\n", New: "a"}: true, {Old: "a", New: "a\n"}: true} {
		if diff := edit.Diff(); strings.Contains(diff, "No newline") != want {
			t.Errorf("%q gives %s", edit, diff)
		}
	}
}
