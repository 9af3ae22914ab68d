package link

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Version names what the two ends say to each other. Raise it with any change to a request, an
// update or an event that the other end would misread.
const Version = 3

// Dial returns these for a process that listens, but speaks another Version.
var (
	ErrOlder = errors.New("an older version of AgentDesk is running")
	ErrNewer = errors.New("AgentDesk has been updated; quit it and start it again")
)

// maxSocketPath is the shortest of the systems' limits on a socket's path.
const maxSocketPath = 103

// A Listener accepts the connections of this user only.
type Listener struct {
	listener net.Listener
	secret   string // set on TCP, which any user can reach
}

// Listen listens on NAME.sock, and says so in the file NAME.address. name is a path in a folder that
// only this user can enter, and the caller holds a lock that gives it the name.
//
// Windows has no dependable Unix sockets, and a path can be too long for one. It then listens on
// loopback TCP, and each end proves that it has read the secret in that file.
func Listen(name string) (*Listener, error) {
	network, address, secret := "unix", name+".sock", ""
	if runtime.GOOS == "windows" || len(address) > maxSocketPath {
		network, address, secret = "tcp", "127.0.0.1:0", rand.Text()
	}
	_ = os.Remove(name + ".sock") // left by the last holder of the lock, if it is there
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	if socket, ok := listener.(*net.UnixListener); ok {
		socket.SetUnlinkOnClose(false) // if the folder was deleted, the path may be a successor's by then
		err = os.Chmod(address, 0o600)
	}
	content := fmt.Appendf(nil, "%s\n%d\n%s", listener.Addr(), Version, secret)
	if err = errors.Join(err, os.WriteFile(name+".new", content, 0o600), os.Rename(name+".new", name+".address")); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return &Listener{listener, secret}, nil
}

// Serve calls serve, on a goroutine of its own, with each connection. It returns once the listener
// is closed and those calls have returned.
func (l *Listener) Serve(serve func(io.ReadWriteCloser)) {
	var serving sync.WaitGroup
	defer serving.Wait()
	for {
		conn, err := l.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // such as too many open files, which passes
			time.Sleep(100 * time.Millisecond)
			continue
		}
		serving.Go(func() {
			defer conn.Close()
			if l.secret == "" || prove(conn, l.secret, "listener", "dialer") == nil {
				serve(conn)
			}
		})
	}
}

// Close stops accepting connections.
func (l *Listener) Close() { _ = l.listener.Close() } // it may be closed already

// Dial connects to whoever listens under a name.
func Dial(ctx context.Context, name string) (net.Conn, error) {
	content, err := os.ReadFile(name + ".address")
	if err != nil {
		return nil, err
	}
	address, rest, _ := strings.Cut(string(content), "\n")
	number, secret, _ := strings.Cut(rest, "\n")
	version, _ := strconv.Atoi(number) // the first versions wrote none
	network := "unix"
	if secret != "" {
		network = "tcp"
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if secret != "" {
		err = prove(conn, secret, "dialer", "listener")
	}
	switch {
	case err != nil:
	case version < Version:
		err = ErrOlder
	case version > Version:
		err = ErrNewer
	default:
		return conn, nil
	}
	_ = conn.Close() // nothing was sent that could be lost
	return nil, err
}

// prove has each end sign the other's challenge. The roles keep one end's proof from being sent back
// to it as the other's.
func prove(conn net.Conn, secret, ourRole, theirRole string) error {
	sign := func(role string, challenge []byte) []byte {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(append([]byte(role), challenge...))
		return mac.Sum(nil)
	}
	exchange := func(ours []byte) ([]byte, error) {
		theirs := make([]byte, len(ours))
		_, err := conn.Write(ours)
		if err == nil {
			_, err = io.ReadFull(conn, theirs)
		}
		return theirs, err
	}
	if err := conn.SetDeadline(time.Now().Add(5 * time.Second)); err != nil {
		return err
	}
	ourChallenge := []byte(rand.Text())
	theirChallenge, err := exchange(ourChallenge)
	if err != nil {
		return err
	}
	proof, err := exchange(sign(ourRole, theirChallenge))
	if err != nil {
		return err
	}
	if !hmac.Equal(proof, sign(theirRole, ourChallenge)) {
		return errors.New("the other end does not know the link's secret")
	}
	return conn.SetDeadline(time.Time{})
}
