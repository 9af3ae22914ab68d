package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type step struct {
	Returns[string]
	Line, Name string
}

func (s step) Queue() string { return s.Line }

var errRefused = errors.New("refused")

// connect serves steps on a new listener, and returns the dialer's end.
func connect(t *testing.T, name string, handle func(context.Context, step) (string, error)) *Conn {
	listener, err := Listen(name)
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() {
		listener.Serve(func(stream io.ReadWriteCloser) {
			conn := New(stream)
			conn.HandleGet(handle)
			_ = conn.Run() // the other end hears of a failure
		})
	})
	stream, err := Dial(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	conn := New(stream)
	running.Go(func() { _ = conn.Run() }) // likewise
	t.Cleanup(func() {
		conn.Close()
		listener.Close()
		running.Wait()
	})
	return conn
}

// onTCP gives a name that is too long for a socket.
func onTCP(t *testing.T) string {
	return filepath.Join(t.TempDir(), strings.Repeat("n", maxSocketPath))
}

func TestASlowRequestDelaysOnlyItsOwnQueue(t *testing.T) {
	for _, name := range []string{filepath.Join(t.TempDir(), "h"), onTCP(t)} {
		conn := connect(t, name, func(ctx context.Context, s step) (string, error) {
			if s.Name == "slow" {
				<-ctx.Done()
				return "", fmt.Errorf("gave up: %w", errRefused)
			}
			return s.Name, nil
		})
		replies := make(chan string, 3)
		start := func(s step) func() {
			return conn.Start(s, func(string) {}, func(err error) { replies <- fmt.Sprint(s.Name, " ", errors.Is(err, errRefused)) })
		}
		cancel := start(step{Line: "a", Name: "slow"})
		start(step{Line: "a", Name: "behind"})
		start(step{Line: "b", Name: "beside"})
		first := <-replies
		cancel()
		if got := []string{first, <-replies, <-replies}; !slices.Equal(got, []string{"beside false", "slow true", "behind false"}) {
			t.Errorf("the replies were %q", got)
		}
	}
}

func TestWhatArrivedIsHandledAfterItsSenderHasGone(t *testing.T) {
	began, handled := make(chan struct{}), make(chan string, 2)
	conn := connect(t, filepath.Join(t.TempDir(), "h"), func(ctx context.Context, s step) (string, error) {
		switch s.Name {
		case "first":
			<-ctx.Done()
		case "other":
			close(began)
			return "", nil
		}
		handled <- s.Name
		return "", nil
	})
	ended := make(chan error, 3)
	for _, s := range []step{{Name: "first"}, {Name: "second"}, {Line: "b", Name: "other"}} {
		conn.Start(s, func(string) {}, func(err error) { ended <- err })
	}
	<-began
	conn.Close()
	if first, second, err := <-handled, <-handled, errors.Join(<-ended, <-ended, <-ended); first != "first" || second != "second" || !errors.Is(err, ErrBroken) {
		t.Errorf("handled %s and %s; the sender heard %v", first, second, err)
	}
}

func TestTheAddressFileIsChecked(t *testing.T) {
	name := onTCP(t)
	connect(t, name, func(context.Context, step) (string, error) { return "", nil })
	content, err := os.ReadFile(name + ".address")
	if err != nil {
		t.Fatal(err)
	}
	address, secret := strings.Fields(string(content))[0], strings.Fields(string(content))[2]
	for _, c := range []struct {
		version      int
		secret, want string
	}{{Version, "wrong", "secret"}, {Version - 1, secret, ErrOlder.Error()}, {Version + 1, secret, ErrNewer.Error()}} {
		unwritten := os.WriteFile(name+".address", fmt.Appendf(nil, "%s\n%d\n%s", address, c.version, c.secret), 0o600)
		if _, err := Dial(t.Context(), name); unwritten != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, errors.Join(unwritten, err))
		}
	}
}
