package agent

import (
	"fmt"
	"strconv"
	"strings"
)

// This file has the words for what agents have changed in a folder. A path is relative to the recorded
// folder, with slashes. One that is not plain text is quoted as in Go, so that it survives JSON.

// A Tally counts changed files and lines.
type Tally struct {
	Files   int `json:"files,omitempty"`
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`
}

// String words the tally: "3 files changed, +22 −3".
func (t Tally) String() string {
	added, removed := LineCounts(t.Added, t.Removed)
	return strings.TrimSuffix(Count(t.Files, "file")+" changed, "+strings.TrimSpace(added+" "+removed), ", ")
}

// A FileMode is the kind of a recorded file, as git writes it. The empty one is no file.
type FileMode string

// The modes.
const (
	PlainFile      FileMode = "100644"
	ExecutableFile FileMode = "100755"
	SymbolicLink   FileMode = "120000"
)

// A Blob is one version of a file. The zero value is no file.
type Blob struct {
	Mode FileMode `json:"mode,omitempty"`
	ID   string   `json:"id,omitempty"`
}

// Exists reports whether there is a file.
func (b Blob) Exists() bool { return b.Mode != "" }

// A FileChange is what happened to one file.
type FileChange struct {
	Path    string `json:"path"`
	OldPath string `json:"oldPath,omitempty"` // set if it was renamed
	Old     Blob   `json:"old,omitzero"`
	New     Blob   `json:"new,omitzero"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
}

// Paths lists the file's path and, if it was renamed, the old one.
func (f FileChange) Paths() []string {
	if f.OldPath != "" {
		return []string{f.Path, f.OldPath}
	}
	return []string{f.Path}
}

// Remark says what the changed lines do not, such as "new" or "renamed from a.go".
func (f FileChange) Remark() string {
	var remarks []string
	switch {
	case !f.Old.Exists():
		remarks = append(remarks, "new")
	case !f.New.Exists():
		remarks = append(remarks, "deleted")
	case f.OldPath != "":
		remarks = append(remarks, "renamed from "+f.OldPath)
	}
	switch {
	case f.New.Mode == SymbolicLink || f.Old.Mode == SymbolicLink:
		remarks = append(remarks, "link")
	case f.New.Mode == ExecutableFile && f.Old.Mode != ExecutableFile:
		remarks = append(remarks, "made executable")
	case f.New.Mode == PlainFile && f.Old.Mode == ExecutableFile:
		remarks = append(remarks, "no longer executable")
	}
	if f.Binary {
		remarks = append(remarks, "binary")
	}
	return strings.Join(remarks, ", ")
}

// An Omission says why a rewind leaves a path alone.
type Omission string

// The reasons, in words for the user.
const (
	Ignored    Omission = "ignored"
	Oversized  Omission = "too large"
	Nested     Omission = "a repository"
	Unreadable Omission = "unreadable"
	// Files with these reasons are recorded, but rewound only on request.
	MovedIn     Omission = "perhaps moved from a place that is not recorded"
	ChangedLate Omission = "changed after the turn was cut short"
)

// A LeftOut path is a file or a folder that checkpoints do not cover.
type LeftOut struct {
	Path string   `json:"path"`
	Why  Omission `json:"why"`
	// Touched says that the file is known to have changed during the turn.
	Touched bool `json:"touched,omitempty"`
	// Gone says that it was deleted or moved during the turn.
	Gone bool `json:"gone,omitempty"`
}

// NotCovered says that a rewind leaves some paths as they are. It is empty for none.
func NotCovered(paths []LeftOut) string { return sentenceOn("A rewind cannot cover ", paths) }

// Spares is like NotCovered, for the files that are rewound only on request.
func Spares(paths []LeftOut) string { return sentenceOn("By default a rewind keeps ", paths) }

func sentenceOn(opening string, paths []LeftOut) string {
	if len(paths) == 0 {
		return ""
	}
	words := make([]string, len(paths))
	for i, p := range paths {
		words[i] = fmt.Sprintf("%s (%s)", p.Path, p.Why)
		if p.Gone {
			words[i] = fmt.Sprintf("%s (%s, now gone)", p.Path, p.Why)
		}
	}
	return opening + ListSome(words) + "."
}

// ListSome words the first few of a list.
func ListSome(words []string) string {
	const few = 5
	if len(words) <= few {
		return strings.Join(words, ", ")
	}
	return strings.Join(words[:few], ", ") + " and " + strconv.Itoa(len(words)-few) + " more"
}

// TurnChanges sums up what one run changed.
type TurnChanges struct {
	Run  string
	Turn int // counts the conversation's prompts from 1
	Tally
	// Note says what a rewind cannot cover. With Unrecorded, that is all of the turn.
	Note       string
	Unrecorded bool
	Rewound    bool
}

// Changes is what a conversation has done to its folder, at a glance.
type Changes struct {
	Turns []TurnChanges // those that changed something or have a note, oldest first
	Total Tally         // of all turns, less what was rewound or reverted
	Files []FileChange  // the first few of Total
	// Undoable is the last restore that can be undone, if there is one.
	Undoable RestoreKind
	Comments []Comment // not sent yet
	// Worktree is set while the conversation is to get one with its first prompt.
	Worktree *WorktreeOrder
	// Origin is the user's own folder, if the conversation works in a worktree that AgentDesk made from it.
	Origin string
}

// LastTurn is the last that changed files, or 0. With standing, it passes over those that were rewound.
func (c Changes) LastTurn(standing bool) (turn int) {
	for _, t := range c.Turns {
		if t.Files > 0 && (!standing || !t.Rewound) {
			turn = t.Turn
		}
	}
	return turn
}

// A Review lists the changes of one turn, or of a whole conversation.
type Review struct {
	Root string // the recorded folder
	Tally
	Changed []FileChange // fewer than Files, past a limit
	LeftOut []LeftOut
}

// A Comment is a remark on one line of a diff.
type Comment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Removed says that the line is one of the old file, which the change took out.
	Removed bool   `json:"removed,omitempty"`
	Quote   string `json:"quote"` // the line's text
	Text    string `json:"text"`
}

// CommentsPrompt words comments as one prompt. place gives the path by which the agent finds a file.
func CommentsPrompt(comments []Comment, place func(path string) string) string {
	var b strings.Builder
	b.WriteString("Please address these comments on your changes.")
	for _, c := range comments {
		fmt.Fprintf(&b, "\n\n%s:%d", place(c.Path), c.Line)
		if c.Removed {
			b.WriteString(" (a line that you removed, numbered as it was)")
		}
		fmt.Fprintf(&b, "\n> %s\n%s", c.Quote, c.Text)
	}
	return b.String()
}
