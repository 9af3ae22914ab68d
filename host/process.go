package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"agentdesk/agent"
	"agentdesk/agent/garbage"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
	"agentdesk/storage/folders"
)

// IdleTime is how long a host stays with no face and nothing to do.
const IdleTime = 30 * time.Second

// linkName is the host's name for link.Listen and link.Dial.
func linkName(paths folders.Paths) string { return filepath.Join(paths.Data, "host") }

func lockPath(paths folders.Paths) string { return linkName(paths) + ".lock" }

// Run is the store's one host, until ctx ends or it has been idle for idleTime. It calls ready once a
// face can connect: to this host or, if there is one already, to that.
func Run(ctx context.Context, paths folders.Paths, protocols agent.Protocols, idleTime time.Duration, ready func()) error {
	if err := folders.MakePrivate(paths.Data); err != nil {
		return fmt.Errorf("open the data folder: %w", err)
	}
	lock := flock.New(lockPath(paths), flock.SetPermissions(0o600))
	defer lock.Close()
	first, err := awaitLock(ctx, lock, paths)
	if err != nil {
		return err
	}
	if !first {
		ready()
		return nil
	}
	// For whoever wants to end the host. Where a lock keeps writers out, it is not known.
	_ = os.WriteFile(lock.Path(), fmt.Appendln(nil, os.Getpid()), 0o600)

	h, err := Open(paths, protocols)
	if err != nil {
		return err
	}
	listener, err := link.Listen(linkName(paths))
	if err != nil {
		return errors.Join(fmt.Errorf("listen for windows and terminals: %w", err), h.Close())
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() { listener.Serve(h.Serve) })
	ready()
	h.awaitIdle(ctx, idleTime)
	listener.Close()
	return h.Close()
}

// awaitLock waits for a host that is starting or ending. It returns false if another one listens.
func awaitLock(ctx context.Context, lock *flock.Flock, paths folders.Paths) (locked bool, err error) {
	const timeout = 20 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("another process holds %s, and does not answer", lock.Path()))
	defer cancel()
	for {
		if locked, err := lock.TryLock(); locked || err != nil {
			return locked, err
		}
		conn, err := link.Dial(ctx, linkName(paths))
		if err == nil {
			return false, conn.Close()
		}
		if errors.Is(err, link.ErrOlder) || errors.Is(err, link.ErrNewer) {
			return false, nil
		}
		if err := wire.Pause(ctx, 5*time.Millisecond); err != nil {
			return false, context.Cause(ctx)
		}
	}
}

// awaitIdle wakes only after activity, and while a run goes on with no face.
func (h *Host) awaitIdle(ctx context.Context, idleTime time.Duration) {
	timer := time.NewTimer(idleTime)
	defer timer.Stop()
	const settle = 500 * time.Millisecond
	shrink := time.AfterFunc(settle, garbage.Return)
	defer shrink.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.activity:
			timer.Reset(idleTime)
			shrink.Reset(settle)
			continue
		case <-timer.C:
		}
		h.mu.Lock()
		attended := len(h.sessions) > 0
		h.mu.Unlock()
		if attended {
			continue
		}
		// Once the data folder has been deleted, no face can find this host again.
		if h.store.Gone() || !slices.ContainsFunc(h.allConversations(), (*conversation).busy) {
			return
		}
		timer.Reset(idleTime)
	}
}
