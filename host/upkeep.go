package host

import (
	"context"
	"errors"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/wire"
)

// upkeep empties the trash and feeds the search index. It works only after a change of the store.
type upkeep struct {
	host *Host
	due  chan struct{}
}

func newUpkeep(h *Host) *upkeep { return &upkeep{h, make(chan struct{}, 1)} }

func (u *upkeep) run() {
	const (
		settle = time.Second     // lets a burst of changes pass
		grace  = 2 * time.Second // for an Undo that was pressed at the last moment
	)
	ctx := u.host.ctx
	for wire.Pause(ctx, settle) == nil {
		left, err := u.emptyTrash(ctx, time.Now().Add(-controller.UndoTime-grace))
		err = errors.Join(err, u.index(ctx))
		if ctx.Err() == nil {
			u.host.report(err)
		}
		if left && err == nil {
			continue
		}
		select {
		case <-ctx.Done():
		case <-u.due:
		}
	}
}

// close deletes what is still in the trash, since no window is left to restore it.
func (u *upkeep) close() error {
	briefly, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_, err := u.emptyTrash(briefly, time.Now())
	return err
}

// emptyTrash deletes what was trashed before a time, and reports whether anything else is left.
func (u *upkeep) emptyTrash(ctx context.Context, before time.Time) (left bool, err error) {
	store := u.host.store
	ids, err := store.TrashedBefore(before)
	for _, id := range ids {
		if failed := u.host.conversation(id).delete(ctx); !errors.Is(failed, agent.ErrNotFound) {
			err = errors.Join(err, failed)
		}
	}
	ids, unread := store.TrashedBefore(time.Now())
	return len(ids) > 0, errors.Join(err, unread)
}

// index leaves the store free half of the time.
func (u *upkeep) index(ctx context.Context) error {
	stepBegan := time.Now()
	return u.host.store.Index(ctx, func() {
		time.Sleep(min(time.Since(stepBegan), flushInterval))
		stepBegan = time.Now()
	})
}
