package host

import (
	"context"
	"errors"
	"net"
	"sync"

	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/storage"
	"agentdesk/storage/folders"
)

// ErrNotRunning is returned by Ping when no host listens.
var ErrNotRunning = errors.New("no background host is running")

// Ping waits for a reply from the host of a data folder, and starts none. For one of another
// version it returns link.ErrOlder or link.ErrNewer.
func Ping(ctx context.Context, paths folders.Paths) error {
	stream, err := link.Dial(ctx, linkName(paths))
	if errors.Is(err, link.ErrOlder) || errors.Is(err, link.ErrNewer) {
		return err
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return err
	}
	if err != nil {
		return ErrNotRunning
	}
	conn := link.New(stream)
	conn.OnNotice(func(controller.Update) {}) // the host sends every face its feed
	var running sync.WaitGroup
	defer running.Wait()
	defer conn.Close()
	running.Go(func() { _ = conn.Run() })      // the request fails with it
	_, err = conn.Get(ctx, controller.Leave{}) // which does nothing for a face that has sent nothing
	return err
}

// InspectStore is storage.Inspect, for faces, which never open the store themselves.
func InspectStore(ctx context.Context, paths folders.Paths) (storage.Condition, error) {
	return storage.Inspect(ctx, paths.Data)
}
