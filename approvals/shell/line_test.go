package shell

import (
	"slices"
	"strings"
	"testing"
)

// Package approvals tests what lines are allowed, in a real shell too.

func FuzzParse(f *testing.F) {
	for _, line := range []string{"go test ./... 2>&1 | tail -5", `sudo sh -c 'git "push"'`, "cd a && cat <<E\n$(x)\nE", "a &>/dev/null", "sh <<E\nE", "env", "'' x",
		strings.Repeat("$(", 2000), strings.Repeat("eval 'a b' ", 2000)} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := Parse(text)
		for _, c := range line.Commands {
			length, allowable := c.Proposal()
			if prefix := c.Words[:length]; !line.Runs(prefix) || allowable && !c.AllowedBy(prefix) {
				t.Errorf("the proposal %q does not cover %q", prefix, c.Words)
			}
			if again := Parse("x " + Join(c.Words)); line.Doubt == "" && again.Doubt == "" && !slices.Equal(again.Commands[0].Words[1:], c.Words) {
				t.Errorf("%q, once joined, reads as %q", c.Words, again.Commands)
			}
		}
	})
}
