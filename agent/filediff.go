package agent

import "strings"

// A Drift says how a file on disk differs from the version that a change left.
type Drift int

// The kinds of drift.
const (
	Untouched Drift = iota
	Reverted        // it is the old version again
	Edited          // and the change can be undone around those edits
	Collides        // it was edited where the change was made
)

// A FileDiff is the content of a FileChange.
type FileDiff struct {
	// Text is every line of both versions, each after a sign, as in a unified diff with no headers.
	// It is empty for a binary file, and for one that is TooLarge.
	Text             string
	TooLarge         bool
	OldSize, NewSize int
	// OldPicture and NewPicture are the bytes of a file that is one.
	OldPicture, NewPicture []byte

	Drift Drift
	// RevertedHunks lists the hunks, from 1, that are undone on disk.
	RevertedHunks []int
}

// A DiffLine is one line of a FileDiff.
type DiffLine struct {
	Sign byte // '+', '-' or ' '
	// Old and New are its numbers. On a side that lacks the line, that is the number of the next one.
	Old, New int
	Text     string // with its line end, if it has one
}

// Lines reads Text.
func (d FileDiff) Lines() (lines []DiffLine) {
	old, current := 1, 1
	for line := range strings.Lines(d.Text) {
		if line[0] == '\\' && len(lines) > 0 { // "\ No newline at end of file"
			last := &lines[len(lines)-1]
			last.Text = strings.TrimSuffix(last.Text, "\n")
			continue
		}
		lines = append(lines, DiffLine{line[0], old, current, line[1:]})
		if line[0] != '+' {
			old++
		}
		if line[0] != '-' {
			current++
		}
	}
	return lines
}

// A Hunk is a stretch of a diff's lines: changes that lie close together, and a few lines around them.
type Hunk struct{ Start, End int }

// Hunks finds the hunks among lines.
func Hunks(lines []DiffLine) (hunks []Hunk) {
	const context = 3
	for i, line := range lines {
		if line.Sign == ' ' {
			continue
		}
		hunk := Hunk{max(0, i-context), min(len(lines), i+1+context)}
		if last := len(hunks) - 1; last >= 0 && hunk.Start <= hunks[last].End {
			hunks[last].End = hunk.End
		} else {
			hunks = append(hunks, hunk)
		}
	}
	return hunks
}
