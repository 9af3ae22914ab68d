//go:build unix && !darwin

package clipboard

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// An x11 is a connection of its own, with a hidden window to which the clipboard's owner sends.
type x11 struct {
	conn   *xgb.Conn
	window xproto.Window
}

func readX11(ctx context.Context) (Content, error) {
	xgb.Logger.SetOutput(io.Discard) // it reports a missing Xauthority file, which is no fault
	conn, err := xgb.NewConn()
	if err != nil {
		return Content{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()

	x := x11{conn: conn}
	if x.window, err = xproto.NewWindowId(conn); err != nil {
		return Content{}, err
	}
	xproto.CreateWindow(conn, 0, x.window, xproto.Setup(conn).DefaultScreen(conn).Root, 0, 0, 1, 1, 0,
		xproto.WindowClassInputOnly, 0, xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	targets, err := x.fetch("TARGETS")
	if err != nil {
		return Content{}, err
	}
	var offered []string
	for ; len(targets) >= 4; targets = targets[4:] {
		if name, err := xproto.GetAtomName(conn, xproto.Atom(xgb.Get32(targets))).Reply(); err == nil && name != nil {
			offered = append(offered, name.Name)
		}
	}
	return choose(offered, x.fetch)
}

var errClosed = errors.New("the display has closed")

// atom is xproto.AtomNone if the connection has failed, which the next wait then reports.
func (x x11) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(x.conn, false, uint16(len(name)), name).Reply()
	if err != nil || reply == nil {
		return xproto.AtomNone
	}
	return reply.Atom
}

// fetch gives the clipboard as one target, or nothing if its owner refuses.
func (x x11) fetch(target string) ([]byte, error) {
	property := x.atom("AGENTDESK_PASTE")
	xproto.ConvertSelection(x.conn, x.window, x.atom("CLIPBOARD"), x.atom(target), property, xproto.TimeCurrentTime)
	answer, err := x.await[xproto.SelectionNotifyEvent]()
	if err != nil || answer.Property == xproto.AtomNone {
		return nil, err
	}
	data, kind, err := x.take(property)
	if err != nil || kind != x.atom("INCR") {
		return data, err
	}
	return x.takePieces(property)
}

// takePieces receives what is too large for one request. An empty piece ends it.
func (x x11) takePieces(property xproto.Atom) ([]byte, error) {
	var pieces [][]byte // joined once, since a growing slice would copy a large picture several times
	for size := 0; size <= maxBytes; {
		change, err := x.await[xproto.PropertyNotifyEvent]()
		if err != nil {
			return nil, err
		}
		if change.State != xproto.PropertyNewValue {
			continue
		}
		piece, _, err := x.take(property)
		if err != nil || len(piece) == 0 {
			return bytes.Join(pieces, nil), err
		}
		pieces = append(pieces, piece)
		size += len(piece)
	}
	return nil, errTooLarge
}

// take reads a property and deletes it, which tells the owner to go on.
func (x x11) take(property xproto.Atom) (data []byte, kind xproto.Atom, _ error) {
	reply, err := xproto.GetProperty(x.conn, true, x.window, property, xproto.GetPropertyTypeAny, 0, maxBytes/4).Reply()
	switch {
	case err != nil:
		return nil, 0, err
	case reply == nil:
		return nil, 0, errClosed
	case reply.BytesAfter > 0:
		return nil, 0, errTooLarge
	}
	return reply.Value, reply.Type, nil
}

// await passes over events of other types.
func (x x11) await[E xgb.Event]() (none E, _ error) {
	for {
		event, err := x.conn.WaitForEvent()
		if err != nil {
			return none, err
		}
		if event == nil {
			return none, errClosed
		}
		if wanted, ok := event.(E); ok {
			return wanted, nil
		}
	}
}
