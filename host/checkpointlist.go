package host

import (
	"errors"
	"slices"

	"agentdesk/agent"
	"agentdesk/storage"
	"agentdesk/workspace"
)

// A checkpointList is a conversation's checkpoints, oldest first.
type checkpointList []storage.Checkpoint

func (h *Host) checkpointsOf(conversation string) (checkpointList, error) {
	return h.store.Checkpoints(conversation)
}

// find returns the last checkpoint that matches, or the zero value.
func (list checkpointList) find(matches func(storage.Checkpoint) bool) storage.Checkpoint {
	for _, c := range slices.Backward(list) {
		if matches(c) {
			return c
		}
	}
	return storage.Checkpoint{}
}

func (list checkpointList) withID(id string) storage.Checkpoint {
	return list.find(func(c storage.Checkpoint) bool { return c.ID == id })
}

// turns lists those of the finished runs from one turn to another.
func (list checkpointList) turns(first, last int) checkpointList {
	return slices.DeleteFunc(slices.Clone(list), func(c storage.Checkpoint) bool {
		return c.Kind != storage.OfTurn || c.Open || c.Turn < first || c.Turn > last
	})
}

// changesOf sums up what a conversation has changed. It runs no git.
func (h *Host) changesOf(conv agent.Summary) (changes agent.Changes, err error) {
	if conv.Folder == "" {
		return changes, nil
	}
	list, unread := h.checkpointsOf(conv.ID)
	pending, err := h.store.Pending(conv.ID)
	changes = list.changes()
	changes.Comments, changes.Worktree = pending.Comments, pending.Worktree
	if w := h.worktrees.Find(conv.Folder); w != nil {
		changes.Origin = w.Origin
	}
	if changes.Undoable == agent.Bring && !h.hasWorktree(conv.ID) {
		changes.Undoable = ""
	}
	return changes, errors.Join(unread, err)
}

// hasWorktree reports whether a conversation's worktree is still on disk. Once it is not, what was
// brought in from it may be nowhere else, so that merge cannot be undone.
func (h *Host) hasWorktree(conversation string) bool {
	w, err := h.worktreeOf(conversation)
	return err == nil && !workspace.Locate(w.Folder).Gone
}

func (list checkpointList) changes() agent.Changes {
	sum := list.find(func(c storage.Checkpoint) bool { return c.Kind == storage.OfAll })
	changes := agent.Changes{Total: sum.Tally, Files: sum.First, Undoable: list.undoable().Restore}
	// Searching only these for each turn keeps a long conversation's cost linear.
	restores := slices.DeleteFunc(slices.Clone(list), func(c storage.Checkpoint) bool { return c.Kind != storage.OfRestore })
	for _, c := range list {
		if c.Kind != storage.OfTurn || c.Open {
			continue
		}
		changes.Turns = append(changes.Turns, agent.TurnChanges{Run: c.ID, Turn: c.Turn, Tally: c.Tally, Note: c.Note, Unrecorded: c.Unrecorded, Rewound: restores.isRewound(c)})
	}
	return changes
}

func (list checkpointList) isRewound(turn storage.Checkpoint) bool {
	return slices.ContainsFunc(list.restoresOf(turn), func(r storage.Checkpoint) bool { return r.Restore == agent.Rewind })
}

// restoresOf lists the finished restores that have undone files of a run, and still stand.
func (list checkpointList) restoresOf(turn storage.Checkpoint) (restores checkpointList) {
	for _, c := range list {
		if c.Kind == storage.OfRestore && !c.Open && !c.Undone && c.Turn <= turn.Turn && turn.Turn <= c.LastTurn && !c.Created.Before(turn.Created) {
			restores = append(restores, c)
		}
	}
	return restores
}

// undoable is the last restore that stands.
func (list checkpointList) undoable() storage.Checkpoint {
	return list.find(func(c storage.Checkpoint) bool {
		return c.Kind == storage.OfRestore && c.Restore != agent.Undo && !c.Undone
	})
}
