package host

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// maxSocketPath is the shortest of the systems' limits on a socket's path.
const maxSocketPath = 103

// listenPrivately opens a socket in a folder that only this user can enter. That folder is beside
// the store, where a logout does not remove it from under the host, unless the path would be too long.
func listenPrivately(data string) (listener net.Listener, cleanUp func(), err error) {
	name := rand.Text()[:10]
	dir, cleanUp := filepath.Join(data, "sockets"), func() {}
	if len(filepath.Join(dir, name)) > maxSocketPath {
		dir, err = os.MkdirTemp("", "agentdesk-")
		cleanUp = func() { _ = os.RemoveAll(dir) }
	} else if err = os.MkdirAll(dir, 0o700); err == nil {
		sweep(dir)
	}
	if err != nil {
		return nil, nil, err
	}
	path := filepath.Join(dir, name)
	if listener, err = net.Listen("unix", path); err != nil {
		cleanUp()
		return nil, nil, err
	}
	if err := errors.Join(os.Chmod(path, 0o600), checkPrivate(path)); err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	return listener, cleanUp, nil
}

// sweep removes the sockets of processes that were killed. A new one may not be listening yet.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if conn, err := net.Dial("unix", path); err == nil {
			_ = conn.Close()
		} else {
			_ = os.Remove(path)
		}
	}
}
