//go:build linux

package atspitest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

// heard is what the window has told readers.
type heard struct {
	mu            sync.Mutex
	events        []string
	announcements []string
}

// listen keeps the events that a reader would speak of.
func (b *Bus) listen() {
	b.t.Helper()
	signals := make(chan *dbus.Signal, 64)
	b.conn.Signal(signals)
	for _, member := range []string{"StateChanged", "TextChanged", "TextCaretMoved", "TextSelectionChanged"} {
		must(b.t, b.conn.AddMatchSignal(dbus.WithMatchInterface(prefix+"Event.Object"), dbus.WithMatchMember(member)))
	}
	go func() {
		for signal := range signals { // until the connection is closed
			b.note(signal)
		}
	}()
}

func (b *Bus) note(signal *dbus.Signal) {
	const notification = 101
	var detail string
	var first, second int32
	var value dbus.Variant
	if len(signal.Body) < 4 || dbus.Store(signal.Body[:4], &detail, &first, &second, &value) != nil {
		return
	}
	event := strings.TrimSpace(fmt.Sprint(strings.TrimPrefix(signal.Name, prefix+"Event.Object."), " ", detail)) + fmt.Sprint(" ", first)
	if text, ok := value.Value().(string); ok {
		event += " " + text
	}
	var role uint32
	var announced string
	source := b.conn.Object(signal.Sender, signal.Path)
	if event == "StateChanged showing 1" && source.Call(prefix+"Accessible.GetRole", 0).Store(&role) == nil && role == notification {
		_ = source.StoreProperty(prefix+"Accessible.Name", &announced) // the program may have ended
	}
	b.heard.mu.Lock()
	defer b.heard.mu.Unlock()
	b.heard.events = append(b.heard.events, event)
	if announced != "" {
		b.heard.announcements = append(b.heard.announcements, announced)
	}
}

// Events lists the changes of state and text so far, such as "TextChanged insert 0 hello" or "StateChanged focused 1".
func (b *Bus) Events() []string {
	b.heard.mu.Lock()
	defer b.heard.mu.Unlock()
	return slices.Clone(b.heard.events)
}

// Announcements lists what a reader would have spoken unasked so far.
func (b *Bus) Announcements() []string {
	b.heard.mu.Lock()
	defer b.heard.mu.Unlock()
	return slices.Clone(b.heard.announcements)
}

// Hear waits for an announcement that has a phrase.
func (b *Bus) Hear(phrase string) {
	b.t.Helper()
	b.Await(fmt.Sprintf("%q to be announced", phrase), func() bool {
		return slices.ContainsFunc(b.Announcements(), func(said string) bool { return strings.Contains(said, phrase) })
	})
}
