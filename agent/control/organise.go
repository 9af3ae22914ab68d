package control

import (
	"context"
	"errors"
	"time"

	"agentdesk/storage"
)

// UndoTime is how long a trashed conversation can be restored.
const UndoTime = 10 * time.Second

// SetPinned keeps a conversation at the top of the list, or ends that.
func (c *Controller) SetPinned(id string, pinned bool) error {
	return c.with(id, func(*thread) error { return c.store.SetPinned(id, pinned) })
}

// SetArchived moves a conversation out of the list, or back. A new prompt brings it back too.
func (c *Controller) SetArchived(id string, archived bool) error {
	return c.with(id, func(*thread) error { return c.store.SetArchived(id, archived) })
}

// ListArchived makes the overview list the archived conversations in place of the others, or ends that.
func (c *Controller) ListArchived(archived bool) error {
	return c.relist(func() { c.listed, c.listsArchived = listPage, archived })
}

// Trash stops a conversation's run and hides the conversation. It is deleted soon after UndoTime,
// or when the controller closes, unless it is restored.
func (c *Controller) Trash(id string) error {
	if err := c.stopLast(id); err != nil {
		return err
	}
	return c.with(id, func(*thread) error { return c.store.SetTrashed(id, true) })
}

// Restore undoes Trash.
func (c *Controller) Restore(id string) error {
	return c.with(id, func(*thread) error { return c.store.SetTrashed(id, false) })
}

func (c *Controller) emptyTrash(ctx context.Context, before time.Time) error {
	ids, err := c.store.TrashedBefore(before)
	for _, id := range ids {
		if failed := c.remove(ctx, id); !errors.Is(failed, storage.ErrNotFound) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// keepHouse empties the trash and feeds the search index, leaving the store free half of the time.
func (c *Controller) keepHouse() error {
	const grace = 2 * time.Second // for an Undo that was pressed at the last moment
	if err := c.emptyTrash(c.closing, time.Now().Add(-UndoTime-grace)); err != nil {
		return err
	}
	slice, cancel := context.WithTimeout(c.closing, 4*housekeeping)
	defer cancel()
	stepBegan := time.Now()
	return c.store.Index(slice, func() {
		time.Sleep(min(time.Since(stepBegan), beat))
		stepBegan = time.Now()
	})
}
