package access

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/gui/pump"
	"agentdesk/gui/typeset"
)

// announcementLife is how long one stays in the tree, where a reader looks it up after it has been told of it.
const announcementLife = 30 * time.Second

type announcement struct {
	id   ID
	text string
	made time.Time
}

// A Bridge shows trees to one system's screen readers.
type Bridge interface {
	// Publish is called on the UI thread, so it must not wait.
	Publish(*Tree)
}

// A Publisher keeps a bridge up to date with a canvas. It belongs to the UI thread, except for Act.
type Publisher struct {
	canvas fyne.Canvas
	pump   *pump.Pump
	bridge Bridge // nil while no reader is on
	title  string
	screen Screen

	builder   Builder
	timer     *time.Timer
	due       bool
	published time.Time
	keyDelay  time.Duration // of the key that is being delivered

	announcements []announcement
	alerts        map[ID]string // their names in the last tree
}

// NewPublisher returns a publisher that does nothing until it is given a bridge.
func NewPublisher(c fyne.Canvas, p *pump.Pump, title string) *Publisher {
	return &Publisher{canvas: c, pump: p, title: title}
}

// SetBridge starts publishing, or stops it for nil.
func (p *Publisher) SetBridge(b Bridge) {
	p.bridge, p.announcements, p.alerts = b, nil, nil
	p.Changed()
}

// On reports whether a reader may be listening.
func (p *Publisher) On() bool { return p.bridge != nil }

// SetScreen takes in that the window has moved, or has gained or lost the keyboard.
func (p *Publisher) SetScreen(x, y int, active bool) {
	p.screen = Screen{X: x, Y: y, Active: active}
	p.Changed()
}

// Changed has a new tree published soon: at once after a pause, and otherwise at the pace of frames.
func (p *Publisher) Changed() {
	if p.bridge == nil || p.due {
		return
	}
	p.due = true
	wait := pump.Reading - time.Since(p.published)
	if p.timer == nil {
		p.timer = time.AfterFunc(wait, func() { p.pump.Post(func() { p.Publish() }) })
	} else {
		p.timer.Reset(wait)
	}
}

// Publish builds a tree now, and gives it to the bridge. With no bridge it returns nil.
func (p *Publisher) Publish() *Tree {
	p.due = false
	if p.bridge == nil {
		return nil
	}
	t := p.builder.Build(p.canvas, p.title)
	p.announceAlerts(t)
	p.announcements = slices.DeleteFunc(p.announcements, func(a announcement) bool { return time.Since(a.made) > announcementLife })
	for _, a := range p.announcements {
		n := &Node{ID: a.id, Role: Announcement, Name: a.text, Parent: t.Root}
		t.Root.Children, t.nodes[n.ID] = append(t.Root.Children, n), n
	}
	t.Screen = p.screen
	t.Scale = typeset.PixelScale(p.canvas)
	p.published = time.Now()
	p.bridge.Publish(t)
	return t
}

// announceAlerts announces those that are new or have changed. A reader could be told of the alert's own node, but
// that may have gone by the time that the reader looks.
func (p *Publisher) announceAlerts(t *Tree) {
	before := p.alerts
	p.alerts = map[ID]string{}
	for n := range t.Root.All() {
		if n.Role != Alert {
			continue
		}
		p.alerts[n.ID] = n.Name
		if before[n.ID] != n.Name {
			p.Announce(n.Name)
		}
	}
}

// Announce has a reader speak a text once, wherever the focus is.
func (p *Publisher) Announce(text string) {
	if p.bridge == nil {
		return
	}
	p.announcements = append(p.announcements, announcement{p.builder.newID(), text, time.Now()})
	p.Changed()
}

// Act runs a reader's request on the UI thread, and returns its result. act gets the node as it is by then,
// so a control that has meanwhile gone, or been disabled or covered, does nothing. Any other goroutine may call it.
func (p *Publisher) Act(ctx context.Context, id ID, act func(*Node) bool) bool {
	result := make(chan bool, 1)
	p.pump.Post(func() {
		t := p.Publish()
		done := t != nil && t.Node(id) != nil && act(t.Node(id))
		p.Publish()
		result <- done
	})
	select {
	case done := <-result:
		return done
	case <-ctx.Done():
		return false
	}
}

// Published is a window's content that has a Publisher.
type Published interface{ Publisher() *Publisher }

// publisherOf is nil for a canvas that has none, or is nil itself.
func publisherOf(c fyne.Canvas) *Publisher {
	if c == nil {
		return nil
	}
	if content, ok := c.Content().(Published); ok {
		return content.Publisher()
	}
	return nil
}

// ReaderOn reports whether a screen reader may be following a canvas, which may be nil.
func ReaderOn(c fyne.Canvas) bool {
	p := publisherOf(c)
	return p != nil && p.On()
}

// Announce has the reader that follows a canvas, if there is one, speak a text.
func Announce(c fyne.Canvas, text string) {
	if p := publisherOf(c); p != nil {
		p.Announce(text)
	}
}
