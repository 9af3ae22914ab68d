package agent

import (
	"slices"
	"strings"
)

// A WorktreeSetup is what a project's new worktrees need beyond its committed files.
type WorktreeSetup struct {
	Copy    []string `json:"copy,omitempty" toml:"copy,omitempty"` // patterns, such as ".env*"
	Command string   `json:"command,omitempty" toml:"setup,omitempty"`
}

// A WorktreeOrder asks for a worktree on a new branch.
type WorktreeOrder struct {
	From string `json:"from"` // a branch; empty for the commit that is checked out
	WorktreeSetup
}

// A WorktreeState says what removing a worktree would mean.
type WorktreeState struct {
	Folder, Branch string
	// Unsaved is work that is neither committed nor in the main folder. While there is any, the worktree stays.
	Unsaved []string
	// Ignored are the ignored files that would go with it, other than those of its set-up.
	Ignored []string
	// Unmerged says that the branch has commits that no other has, so it stays.
	Unmerged bool
}

// SubmoduleRepositories is among the Unsaved of a worktree that has checked one out. No commit saves those.
const SubmoduleRepositories = "the repositories of its submodules"

// String says it in words.
func (s WorktreeState) String() string {
	if len(s.Unsaved) > 0 {
		advice := "Commit that, or bring it into the main folder."
		if slices.Contains(s.Unsaved, SubmoduleRepositories) {
			advice = "Once you have what you need of that, remove it with `git worktree remove --force`. It is in " + s.Folder + "."
		}
		return "The worktree holds work that is nowhere else: " + ListSome(s.Unsaved) + ". " + advice
	}
	text := "The branch " + s.Branch + " goes too, since it has no commits of its own."
	if s.Unmerged {
		text = "The branch " + s.Branch + " stays, with its commits."
	}
	if len(s.Ignored) > 0 {
		text += " These ignored files are deleted: " + strings.Join(s.Ignored, ", ") + "."
	}
	return text + " The conversation goes on in the main folder."
}
