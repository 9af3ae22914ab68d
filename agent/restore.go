package agent

import "fmt"

// A RestoreKind is a way in which AgentDesk itself changes the files of a folder.
type RestoreKind string

// The kinds of restore.
const (
	Rewind RestoreKind = "rewind" // undoes turns
	Revert RestoreKind = "revert" // undoes the change to one file, or one hunk of it
	Bring  RestoreKind = "merge"  // brings a worktree's changes into the main folder
	Undo   RestoreKind = "undo"   // undoes the last of the others
)

// A Restore says which one is wanted.
type Restore struct {
	Kind RestoreKind
	// Turn is the first that a Rewind undoes; 0 is the last that stands. For a Revert it is the turn
	// under review; 0 is the whole conversation.
	Turn int
	// All has a Rewind take in the files that it would spare.
	All bool
	// File is the change that a Revert undoes. Hunk, from 1, narrows that.
	File FileChange
	Hunk int
}

// A Preview says what a Restore would do.
type Preview struct {
	Kind           RestoreKind
	Root           string
	Turn, LastTurn int    // of a Rewind
	Prompt         string // of that turn
	// Unfinished says that an earlier restore was cut short, and that this is the rest of it.
	Unfinished bool
	Files      []PlannedFile
	LeftOut    []LeftOut
	Spared     []LeftOut // what only a Restore with All would rewind
	// Fingerprint changes with anything that would be written or overwritten.
	Fingerprint string
}

// Heading asks the user for leave.
func (p Preview) Heading() string {
	switch {
	case p.Unfinished:
		return fmt.Sprintf("Finish the %s that was cut short?", p.Kind)
	case p.Kind == Undo:
		return "Put the files back as they were?"
	case p.Kind == Bring:
		return "Bring the changes into the main folder?"
	case p.Turn == p.LastTurn:
		return fmt.Sprintf("Rewind turn %d?", p.Turn)
	}
	return fmt.Sprintf("Rewind turns %d to %d?", p.Turn, p.LastTurn)
}

// Conflicts lists the files that would be left as they are.
func (p Preview) Conflicts() (paths []string) {
	for _, f := range p.Files {
		if f.Conflict != "" {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Refusal says why the restore cannot be done, if it cannot. Only a rewind and its undoing go on around conflicts.
func (p Preview) Refusal() error {
	conflicts := p.Conflicts()
	if len(conflicts) == 0 || p.Unfinished || len(conflicts) < len(p.Files) && (p.Kind == Rewind || p.Kind == Undo) {
		return nil
	}
	return fmt.Errorf("nothing is changed, because of conflicts in %s", ListSome(conflicts))
}

// Outcome words what the restore has done.
func (p Preview) Outcome() string {
	conflicts := p.Conflicts()
	verb := map[RestoreKind]string{Rewind: "Rewound", Revert: "Reverted", Bring: "Brought in", Undo: "Put back"}[p.Kind]
	text := verb + " " + Count(len(p.Files)-len(conflicts), "file") + "."
	if len(conflicts) > 0 {
		text += " Left alone: " + ListSome(conflicts) + "."
	}
	return text
}

// A PlannedFile is one line of a Preview.
type PlannedFile struct {
	Path string
	// Action says what is done to it, such as "delete". It is empty if there is a Conflict.
	Action   string
	Conflict string // why the file is left as it is
	// Unnamed says that no tool call named the file, so the change may be someone else's.
	Unnamed bool
}

// Remark says what will happen to the file.
func (f PlannedFile) Remark() string {
	switch {
	case f.Conflict != "":
		return "left as it is: " + f.Conflict
	case f.Unnamed:
		return f.Action + "; no tool call named it"
	}
	return f.Action
}
