// Package atspi publishes the window's tree to the screen readers of Linux and the BSDs, over AT-SPI.
// It answers their questions from the newest tree, so only their actions reach the UI thread.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
)

const (
	prefix              = "org.a11y.atspi."
	propertiesInterface = "org.freedesktop.DBus.Properties"
	registryName        = prefix + "Registry"

	nodesPath = "/org/a11y/atspi/accessible"
	rootPath  = nodesPath + "/root"
	cachePath = "/org/a11y/atspi/cache"
	nullPath  = "/org/a11y/atspi/null"

	// keyPatience is how long OfferKey waits for a reader that hangs.
	keyPatience = 500 * time.Millisecond
)

// An Actor does something to a node on the UI thread, as access.Publisher does.
type Actor func(ctx context.Context, id access.ID, act func(*access.Node) bool) bool

// A Bridge is one connection to the accessibility bus. It is safe for concurrent use.
type Bridge struct {
	conn    *dbus.Conn
	name    string // the application's
	busName string
	actor   Actor
	changed chan struct{}
	started time.Time

	tree atomic.Pointer[access.Tree]
	// left is the last tree in which the focus was somewhere else. A reader asks where the focus has come from,
	// to say which dialog or group it has entered.
	left    atomic.Pointer[access.Tree]
	desktop atomic.Pointer[reference]
	appID   atomic.Int32
}

// A reference is how AT-SPI names an object.
type reference struct {
	Bus  string
	Path dbus.ObjectPath
}

// Connect joins the accessibility bus until ctx ends. Readers see the application once Run has a tree.
func Connect(ctx context.Context, address, name string, actor Actor) (*Bridge, error) {
	conn, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return nil, fmt.Errorf("connect to the accessibility bus: %w", err)
	}
	b := &Bridge{conn: conn, name: name, busName: conn.Names()[0], actor: actor, changed: make(chan struct{}, 1), started: time.Now()}
	b.desktop.Store(&reference{Path: nullPath})
	return b, nil
}

// Publish implements access.Bridge.
func (b *Bridge) Publish(t *access.Tree) {
	before := b.tree.Swap(t)
	if before != nil && before.Focus != nil && idOf(t.Focus) != before.Focus.ID {
		b.left.Store(before)
	}
	select {
	case b.changed <- struct{}{}:
	default: // a wake-up is already waiting
	}
}

// Run registers the application, and tells readers of each change until the connection ends.
func (b *Bridge) Run() error {
	defer b.conn.Close()
	var told *access.Tree
	for {
		select {
		case <-b.conn.Context().Done():
			return nil
		case <-b.changed:
		}
		t := b.tree.Load()
		if told == nil {
			if err := b.register(); err != nil {
				return fmt.Errorf("register with the screen reader: %w", err)
			}
			told = &access.Tree{}
		}
		b.tell(told, t)
		told = t
	}
}

func (b *Bridge) register() error {
	err := errors.Join(
		b.conn.ExportSubtree(properties{b}, nodesPath, propertiesInterface),
		b.conn.ExportSubtree(accessible{b}, nodesPath, prefix+"Accessible"),
		b.conn.ExportSubtree(application{}, nodesPath, prefix+"Application"),
		b.conn.ExportSubtree(component{b}, nodesPath, prefix+"Component"),
		b.conn.ExportSubtree(actions{b}, nodesPath, prefix+"Action"),
		b.conn.ExportSubtree(text{b}, nodesPath, prefix+"Text"),
		b.conn.ExportSubtree(editableText{b}, nodesPath, prefix+"EditableText"),
		b.conn.ExportSubtree(hypertext{b}, nodesPath, prefix+"Hypertext"),
		b.conn.ExportSubtree(hyperlink{b}, nodesPath, prefix+"Hyperlink"),
		b.conn.Export(cache{b}, cachePath, prefix+"Cache"),
	)
	if err != nil {
		return err
	}
	var desktop reference
	if err := b.conn.Object(registryName, rootPath).Call(prefix+"Socket.Embed", 0, b.root()).Store(&desktop); err != nil {
		return err
	}
	b.desktop.Store(&desktop)
	return nil
}

// OfferKey shows a key to the reader, which learns of keys in no other way, and reports whether it was one of the
// reader's own commands.
func (b *Bridge) OfferKey(k access.Key) (taken bool) {
	// The registry refuses the signature that it documents. It takes this one, which is Qt's.
	event := struct {
		Released                      uint32
		Symbol, Code, Modifiers, Time int32
		Text                          string
		IsText                        bool
	}{uint32(number(!k.Down)), int32(k.Symbol), int32(k.Code), int32(k.Modifiers), int32(time.Since(b.started).Milliseconds()), k.Text, k.Text != ""}
	ctx, cancel := context.WithTimeout(b.conn.Context(), keyPatience)
	defer cancel()
	controller := b.conn.Object(registryName, "/org/a11y/atspi/registry/deviceeventcontroller")
	err := controller.CallWithContext(ctx, prefix+"DeviceEventController.NotifyListenersSync", 0, event).Store(&taken)
	return err == nil && taken
}

func (b *Bridge) root() reference { return reference{b.busName, rootPath} }

func (b *Bridge) refer(n *access.Node) reference {
	if n == nil {
		return reference{b.busName, nullPath}
	}
	return reference{b.busName, dbus.ObjectPath(nodesPath + "/" + strconv.FormatUint(uint64(n.ID), 10))}
}

// An object is what a call is about. It never lacks a node, so that a reader which asks about one that
// has gone is told that it is defunct and empty.
type object struct {
	*access.Node
	tree        *access.Tree
	application bool // its node is only a name, with the window for a child
	gone        bool
}

func (b *Bridge) object(call dbus.Message) object {
	target, _ := call.Headers[dbus.FieldPath].Value().(dbus.ObjectPath)
	t := b.tree.Load()
	if target == rootPath {
		return object{Node: &access.Node{Name: b.name, Children: []*access.Node{t.Root}}, tree: t, application: true}
	}
	id, _ := strconv.ParseUint(path.Base(string(target)), 10, 64) // no node has the id 0
	if n := t.Node(access.ID(id)); n != nil {
		return object{Node: n, tree: t}
	}
	if n := b.recentlyLeft(access.ID(id)); n != nil {
		stale := *n
		stale.State = n.State&^access.Focused | access.Offscreen
		return object{Node: &stale, tree: t}
	}
	return object{Node: &access.Node{}, tree: t, gone: true}
}

// recentlyLeft finds a node among the one that the focus last left and its ancestors.
func (b *Bridge) recentlyLeft(id access.ID) *access.Node {
	left := b.left.Load()
	if left == nil {
		return nil
	}
	n := left.Focus
	for n != nil && n.ID != id {
		n = n.Parent
	}
	return n
}

// act does something to the node of a call, and reports whether that could be done.
func (b *Bridge) act(call dbus.Message, do func(*access.Node) bool) (bool, *dbus.Error) {
	return b.actor(b.conn.Context(), b.object(call).ID, do), nil
}

func idOf(n *access.Node) access.ID {
	if n == nil {
		return 0
	}
	return n.ID
}

func number(on bool) int32 {
	if on {
		return 1
	}
	return 0
}

// clean makes text fit for D-Bus, which takes neither NUL nor invalid UTF-8. The number of characters stays.
func clean(s string) string {
	return strings.Map(func(r rune) rune {
		if r == 0 {
			return '\ufffd'
		}
		return r
	}, s)
}
