package socket

import (
	"context"
	"time"
)

// refusalWindow is how long a server gets to close a connection that it has accepted. Some
// refuse a token only after the upgrade.
const refusalWindow = 400 * time.Millisecond

// Check uses a connection of its own, and sends nothing on it but a hello, if that is set.
func (b *backend) Check(ctx context.Context) (string, error) {
	conn, err := b.dialer.Dial(ctx)
	if err != nil {
		return "", err
	}
	if b.config.Profile.Hello {
		// With no chat id, so that no conversation's calls are sent here.
		_ = conn.SendJSON(Frame{Type: TypeHello}) // it has no field that can fail
	}
	var ended error
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		for ended == nil {
			_, ended = conn.Read()
		}
	}()
	defer func() {
		conn.Close()
		<-closed
	}()

	roundTrip, cancel := context.WithTimeout(ctx, b.limits.probe)
	defer cancel()
	_ = conn.Confirm(roundTrip) // only to wait out a slow link: a close shows below
	select {
	case <-closed:
		return "", ended
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case <-time.After(refusalWindow):
		return "Connected to " + b.dialer.Address() + ".", nil
	}
}
