package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
	"agentdesk/storage/folders"
)

// launchPatience is how long a launch waits for a window that is starting, quitting or busy.
const launchPatience = 20 * time.Second

// errWindowClosing is the reply that has a later launch wait for the lock.
var errWindowClosing = errors.New("the window is closing")

// A windowLock keeps to one window for a data folder and a display.
type windowLock struct {
	file     *flock.Flock
	listener *link.Listener // nil if later launches cannot reach this window
	serving  sync.WaitGroup
}

// raise is what a later launch asks of the window.
type raise struct {
	link.Returns[link.Nothing]
	controller.Opening
}

// lockWindow returns the lock if it is free. Otherwise it has the window that holds it come forward,
// on what the launch names, and returns nil.
func lockWindow(ctx context.Context, paths folders.Paths, display string, opening controller.Opening) (*windowLock, error) {
	ctx, cancel := context.WithTimeout(ctx, launchPatience)
	defer cancel()
	sum := sha256.Sum256([]byte(display))
	name := filepath.Join(paths.Data, fmt.Sprintf("window-%x", sum[:4]))
	lock := &windowLock{file: flock.New(name+".lock", flock.SetPermissions(0o600))}
	unmade := folders.MakePrivate(paths.Data)
	for {
		free, err := lock.file.TryLock()
		if free {
			lock.listener, err = link.Listen(name)
		}
		if unmade != nil || err != nil {
			// A second window is better than none, and this one will say what is wrong with the folder.
			return lock, lock.file.Unlock()
		}
		if free {
			return lock, nil
		}
		if answered, refusal := raiseWindow(ctx, name, opening); answered {
			return nil, refusal
		}
		if wire.Pause(ctx, 50*time.Millisecond) != nil {
			return nil, errors.New("another AgentDesk window is open and does not answer; if it is of an older version, close it")
		}
	}
}

func raiseWindow(ctx context.Context, name string, opening controller.Opening) (answered bool, refusal error) {
	stream, err := link.Dial(ctx, name)
	if err != nil {
		return errors.Is(err, link.ErrOlder), fmt.Errorf("%w; close its window", err)
	}
	conn := link.New(stream)
	var running sync.WaitGroup
	defer running.Wait()
	defer conn.Close()
	running.Go(func() { _ = conn.Run() }) // the request fails with it
	_, err = conn.Get(ctx, raise{Opening: opening})
	return ctx.Err() == nil && !errors.Is(err, link.ErrBroken) && !errors.Is(err, errWindowClosing), err
}

// serve calls launched, in the background, with what each later launch named. That
// launch ends with the error.
func (l *windowLock) serve(launched func(controller.Opening) error) {
	if l.listener == nil {
		return
	}
	l.serving.Go(func() {
		l.listener.Serve(func(stream io.ReadWriteCloser) {
			conn := link.New(stream)
			conn.Handle(func(_ context.Context, r raise) error { return launched(r.Opening) })
			defer time.AfterFunc(launchPatience, conn.Close).Stop()
			_ = conn.Run() // a launch that hears nothing asks again
		})
	})
}

// release frees the lock, once the calls of launched have returned.
func (l *windowLock) release() {
	if l.listener != nil {
		l.listener.Close()
	}
	l.serving.Wait()
	_ = l.file.Unlock()
}
