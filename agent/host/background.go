package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"agentdesk/agent"
	"agentdesk/agent/control"
	"agentdesk/storage"
)

// IdleTime is how long the background host waits for more work before it exits.
const IdleTime = 30 * time.Second

func addressFile(paths storage.Paths) string { return filepath.Join(paths.Data, "host.address") }

func hostLock(paths storage.Paths) *flock.Flock {
	return flock.New(filepath.Join(paths.Data, "host.lock"), flock.SetPermissions(0o600))
}

func hostRuns(paths storage.Paths) bool {
	lock := hostLock(paths)
	defer lock.Close()
	free, _ := lock.TryLock()
	return !free
}

// Spawn returns a function that starts this program again, detached, with the arguments that make
// it call RunBackground.
func Spawn(args ...string) func(environ []string) error {
	return func(environ []string) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		cmd := exec.Command(self, args...)
		// It holds no folder of the user's open; each run brings its own.
		cmd.Env, cmd.Dir, cmd.SysProcAttr = environ, filepath.VolumeName(self)+string(filepath.Separator), detached()
		if err := cmd.Start(); err != nil {
			return err
		}
		go func() { _ = cmd.Wait() }() // only to leave no zombie
		return nil
	}
}

// RunBackground is the store's one background host, until ctx ends or it has had nothing to do for
// idleTime. If there is one already, it returns at once.
func RunBackground(ctx context.Context, paths storage.Paths, protocols agent.Protocols, idleTime time.Duration) error {
	lock := hostLock(paths)
	defer lock.Close()
	// A peer that looks for the host holds the lock for a moment.
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if got, err := lock.TryLockContext(brief, 5*time.Millisecond); !got {
		if brief.Err() != nil {
			return nil
		}
		return err
	}

	// For whoever wants to end the host. Where a lock keeps writers out, it is not known.
	_ = os.WriteFile(lock.Path(), fmt.Appendln(nil, os.Getpid()), 0o600)

	peers := NewPeers(paths, nil)
	defer peers.Close()
	c, err := control.Open(control.Options{Paths: paths, Protocols: protocols, Peers: peers})
	if err != nil {
		return err
	}
	address, err := peers.Listen(c)
	if err == nil {
		err = storage.WriteFile(addressFile(paths), []byte(address))
	}
	if err == nil {
		awaitIdle(ctx, peers.server, paths, idleTime)
		err = os.Remove(addressFile(paths))
	}
	return errors.Join(err, c.Close())
}

func awaitIdle(ctx context.Context, server *Server, paths storage.Paths, idleTime time.Duration) {
	ticker := time.NewTicker(idleTime / 20)
	defer ticker.Stop()
	for lastBusy := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if _, err := os.Stat(addressFile(paths)); err != nil {
			return // the data folder was removed, so nobody can find this host again
		}
		due := time.Since(lastBusy) >= idleTime
		switch idle := server.idle(due); {
		case !idle:
			lastBusy = time.Now()
		case due:
			return
		}
	}
}
