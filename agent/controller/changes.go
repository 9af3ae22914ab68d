package controller

import (
	"agentdesk/agent"
	"agentdesk/agent/link"
)

// Commands on what a conversation has changed in its folder. Turn counts its prompts from 1, and 0 is
// all of them. Root is that of an agent.Review.
type (
	// RecordAhead takes a checkpoint, so that the next prompt need not wait for one. Send it when a prompt is likely.
	RecordAhead struct{ change }
	// ReadChanges gives what a View has as Changes.
	ReadChanges struct {
		link.Returns[agent.Changes]
		Conversation string
	}
	// ReadReview lists the changed files.
	ReadReview struct {
		link.Returns[agent.Review]
		Conversation string
		Turn         int
	}
	// ReadDiff gives the content of one of them.
	ReadDiff struct {
		link.Returns[agent.FileDiff]
		Root string
		File agent.FileChange
	}
	// ReadPatch gives them all as a patch.
	ReadPatch struct {
		link.Returns[Page]
		Conversation string
		Turn         int
	}

	// PreviewRestore says what RestoreFiles would do. Both refuse while an agent is at work in the folder.
	PreviewRestore struct {
		link.Returns[agent.Preview]
		Conversation string
		agent.Restore
	}
	// RestoreFiles changes the files, other than those in LeaveOut. It fails if a preview would now have
	// another Fingerprint; a Revert needs none. Sent again with the same ID, it does only what is left to do.
	RestoreFiles struct {
		link.Returns[link.Nothing]
		Conversation, ID string
		agent.Restore
		Fingerprint string
		LeaveOut    []string
	}

	// SetComments stores the unsent comments.
	SetComments struct {
		change
		Comments []agent.Comment
	}
	// SendComments sends them as one prompt.
	SendComments struct{ turn }

	// ListUncommitted names the files that differ from the last commit.
	ListUncommitted struct {
		link.Returns[[]string]
		Root string
	}
	// Commit commits some files, with the repository's hooks, and gives git's summary.
	Commit struct {
		link.Returns[string]
		Root, Message string
		Paths         []string
		Environ       []string
	}
)

// Commands on worktrees.
type (
	// ListBranches lists those of a folder's repository.
	ListBranches struct {
		link.Returns[[]string]
		Folder string
	}
	// OrderWorktree has a conversation that has not begun get a worktree with its first prompt, or none for nil.
	OrderWorktree struct {
		change
		Order *agent.WorktreeOrder
	}
	// InspectWorktree says what RemoveWorktree would mean.
	InspectWorktree struct {
		link.Returns[agent.WorktreeState]
		Conversation string
	}
	// RemoveWorktree removes a conversation's worktree, unless work would be lost. The conversation goes on
	// in the main folder. Ignored lists the ignored files that the user has agreed to lose.
	RemoveWorktree struct {
		link.Returns[link.Nothing]
		Conversation string
		Ignored      []string
	}
)
