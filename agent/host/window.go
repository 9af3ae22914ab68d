package host

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"agentdesk/storage"
)

// launchPatience is how long a launch waits for a window that is starting, quitting or busy.
const launchPatience = 20 * time.Second

// ErrLeaving is the window's reply that has a later launch wait for the seat.
var ErrLeaving = errors.New("the window is closing")

// A Seat is the right to be the one window on a store and a display.
type Seat struct {
	lock     *flock.Flock
	listener net.Listener
	cleanUp  func()
	serving  sync.WaitGroup
}

// TakeSeat returns the seat if it is free. Otherwise it has the window in it come forward, on
// agentName if that is not empty, and returns nil.
func TakeSeat(ctx context.Context, paths storage.Paths, display, agentName string) (*Seat, error) {
	if err := os.MkdirAll(paths.Data, 0o700); err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(display))
	name := filepath.Join(paths.Data, fmt.Sprintf("window-%x", sum[:4]))
	lock := flock.New(name+".lock", flock.SetPermissions(0o600))
	ctx, cancel := context.WithTimeout(ctx, launchPatience)
	defer cancel()
	for {
		switch free, err := lock.TryLock(); {
		case err != nil:
			return nil, err
		case free:
			return sit(lock, paths, name), nil
		}
		switch refusal, err := knock(ctx, name, agentName); {
		case err == nil && refusal != "":
			return nil, errors.New(refusal)
		case err == nil:
			return nil, nil
		}
		select {
		case <-ctx.Done():
			return nil, errors.New("another AgentDesk window is open, and does not answer")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// sit gives the lock up again if it cannot listen: a second window is better than none.
func sit(lock *flock.Flock, paths storage.Paths, addressFile string) *Seat {
	s := &Seat{lock: lock, cleanUp: func() {}}
	listener, cleanUp, err := listenPrivately(paths.Data)
	if err == nil {
		s.listener, s.cleanUp = listener, cleanUp
		err = os.WriteFile(addressFile, []byte(listener.Addr().String()), 0o600)
	}
	if err != nil {
		_ = lock.Unlock()
	}
	return s
}

func knock(ctx context.Context, addressFile, agentName string) (refusal string, err error) {
	address, err := os.ReadFile(addressFile)
	if err != nil {
		return "", err
	}
	if err := checkPrivate(string(address)); err != nil {
		return "", err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", string(address))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := json.NewEncoder(conn).Encode(agentName); err != nil {
		return "", err
	}
	err = json.NewDecoder(conn).Decode(&refusal)
	return refusal, err
}

// Serve calls launched, in the background, with what each later launch named as its agent.
// That launch ends with the error.
func (s *Seat) Serve(launched func(agentName string) error) {
	if s.listener == nil {
		return
	}
	s.serving.Go(func() {
		for {
			conn, err := s.listener.Accept()
			if err != nil {
				return
			}
			greet(conn, launched)
		}
	})
}

func greet(conn net.Conn, launched func(string) error) {
	const longest, patience = 1 << 20, 5 * time.Second
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	var agentName, refusal string
	if json.NewDecoder(io.LimitReader(conn, longest)).Decode(&agentName) != nil {
		return
	}
	switch err := launched(agentName); {
	case errors.Is(err, ErrLeaving):
		return
	case err != nil:
		refusal = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(refusal) // a launch that hears nothing asks again
}

// Leave frees the seat, once the call of launched that may be under way has returned.
func (s *Seat) Leave() {
	if s.listener != nil {
		_ = s.listener.Close()
	}
	s.serving.Wait()
	s.cleanUp()
	_ = s.lock.Unlock()
}
