package host

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/workspace"
)

// Checkpoints go at this age, and the oldest go once all together have this size.
const (
	checkpointAge  = 30 * 24 * time.Hour
	checkpointSize = 5 << 30
)

// tidyCheckpoints deletes old checkpoints. It also compacts those of a folder that has just had a turn, if any.
func (h *Host) tidyCheckpoints(root string) {
	err := h.expireCheckpoints(false)
	for range 3 { // the latest snapshots alone may be larger than the limit
		if err == nil && root != "" && h.checkpoints.Size() > checkpointSize {
			err = h.expireCheckpoints(true)
		}
	}
	if root != "" {
		err = errors.Join(err, h.keepOnlyListed(h.ctx, root, func(rec *workspace.Recorder, keep []string) error {
			if !rec.Fragmented() {
				return nil
			}
			return rec.Compact(keep)
		}))
	}
	if err != nil && h.ctx.Err() == nil {
		h.log.Warn("tidy the checkpoints", "error", err)
	}
}

func (h *Host) expireCheckpoints(someMore bool) error {
	roots, err := h.store.ExpireCheckpoints(time.Now().Add(-checkpointAge), someMore)
	for _, root := range roots {
		err = errors.Join(err, h.keepOnlyListed(h.ctx, root, (*workspace.Recorder).Purge))
	}
	roots, unread := h.store.CheckpointRoots()
	if unread != nil {
		return unread
	}
	return errors.Join(err, h.checkpoints.RemoveOthers(h.ctx, roots))
}

// keepOnlyListed gives shrink the commits of a folder that the store still names.
func (h *Host) keepOnlyListed(ctx context.Context, root string, shrink func(rec *workspace.Recorder, keep []string) error) error {
	return h.withRecorder(ctx, root, func(rec *workspace.Recorder) error {
		list, err := h.store.CheckpointsIn(root)
		if err != nil {
			return err
		}
		var keep []string
		for _, c := range list {
			keep = append(keep, c.From, c.To)
		}
		return shrink(rec, slices.DeleteFunc(keep, func(commit string) bool { return commit == "" }))
	})
}

// deleteWithFiles deletes a conversation from the store, and then its checkpoints, and its worktree unless
// that holds work or another conversation.
func (h *Host) deleteWithFiles(ctx context.Context, id string) error {
	conv, err := h.store.Conversation(id)
	list, unread := h.checkpointsOf(id)
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	err = h.store.Delete(ctx, id)
	if _, still := h.store.Conversation(id); conv.Folder == "" || !errors.Is(still, agent.ErrNotFound) {
		return err
	}
	ctx = context.WithoutCancel(ctx) // nothing would take this up again
	roots := []string{workspace.RootOf(conv.Folder)}
	for _, c := range list {
		roots = append(roots, c.Root)
	}
	if w := h.worktrees.Find(conv.Folder); w != nil {
		if kept := h.removeUnusedWorktree(ctx, w); kept != nil {
			h.log.Info("a worktree stays", "folder", w.Folder, "reason", kept)
		}
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		if failed := h.keepOnlyListed(ctx, root, (*workspace.Recorder).Purge); failed != nil {
			h.log.Warn("delete checkpoints", "error", failed)
		}
	}
	return err
}
