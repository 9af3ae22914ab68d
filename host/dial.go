package host

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
	"agentdesk/storage"
	"agentdesk/storage/folders"
)

// A Dialer connects a face to the host of a data folder on this machine.
type Dialer struct {
	Paths folders.Paths
	// Start starts a host, and returns once it has called Run's ready.
	Start func(context.Context) error
}

var errEndedSilently = errors.New("it ended as it started")

// Dial is controller.Options.Dial. It ends the host of an older version if that has no runs.
func (d Dialer) Dial(ctx context.Context) (io.ReadWriteCloser, error) {
	const attempts = 4 // a host may end between its start and the connection
	var err error
	for attempt := 0; ; attempt++ {
		conn, absent := link.Dial(ctx, linkName(d.Paths))
		switch {
		case absent == nil:
			return conn, nil
		case errors.Is(absent, link.ErrNewer):
			return nil, absent
		case errors.Is(absent, link.ErrOlder):
			if err := d.replaceOlder(ctx); err != nil {
				return nil, err
			}
		case attempt >= attempts:
			return nil, fmt.Errorf("the background host cannot be reached: %w", cmp.Or(err, absent))
		}
		if err = d.Start(ctx); err != nil && !errors.Is(err, errEndedSilently) {
			return nil, fmt.Errorf("the background host cannot start: %w", err)
		}
	}
}

// An OlderHost is one of an older version that still has runs. The store is migrated only once it has gone.
type OlderHost struct {
	Runs int
	PID  int // 0 where it is not known
}

func (o *OlderHost) Error() string {
	return "the background host of an older AgentDesk still has " + agent.Count(o.Runs, "run")
}

func (*OlderHost) Unwrap() error { return link.ErrOlder }

// Stop asks it to end. It stores what its runs have said, and marks them as interrupted.
func (o *OlderHost) Stop() error {
	if o.PID <= 0 || runtime.GOOS == "windows" {
		return errors.New("it cannot be stopped from here; end the process \"agentdesk host\", or wait for it")
	}
	process, err := os.FindProcess(o.PID)
	if err == nil {
		err = process.Signal(syscall.SIGTERM)
	}
	if errors.Is(err, os.ErrProcessDone) {
		return nil
	}
	return err
}

// replaceOlder returns an *OlderHost, or nil once such a host no longer listens.
func (d Dialer) replaceOlder(ctx context.Context) error {
	pid, _ := os.ReadFile(lockPath(d.Paths)) // not on Windows, where the lock keeps readers out
	older := new(OlderHost)
	older.PID, _ = strconv.Atoi(strings.TrimSpace(string(pid)))
	var err error
	if older.Runs, err = storage.CountUnfinished(d.Paths.Data); err != nil {
		return errors.Join(older, err)
	}
	if older.Runs > 0 || older.Stop() != nil {
		return older
	}
	for {
		if _, err := link.Dial(ctx, linkName(d.Paths)); !errors.Is(err, link.ErrOlder) {
			return nil
		}
		if err := wire.Pause(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
}

// Spawn starts this program again, detached, with arguments that make it call Run. That process must
// write one line to its standard output: an empty one when it is ready, or else why it cannot start.
func Spawn(ctx context.Context, environ []string, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, args...)
	// It holds no folder of the user's open; each run brings its own.
	cmd.Env, cmd.Dir, cmd.SysProcAttr = environ, filepath.VolumeName(self)+string(filepath.Separator), detached()
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	said := make(chan error, 1)
	go func() {
		line, unfinished := bufio.NewReader(output).ReadString('\n')
		switch {
		case unfinished != nil:
			said <- errors.Join(errEndedSilently, cmd.Wait())
			return
		case line == "\n":
			said <- nil
		default:
			said <- errors.New(strings.TrimSpace(line))
		}
		_ = cmd.Wait() // only to leave no zombie
	}()
	select {
	case err := <-said:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
