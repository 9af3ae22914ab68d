package access

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/gui/pump"
)

// keptAnnouncements is how many stay in the tree, where a reader looks them up after it has been told of them.
const keptAnnouncements = 8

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

	announcements []Node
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
	for _, announcement := range p.announcements {
		announcement.Parent = t.Root
		t.Root.Children, t.nodes[announcement.ID] = append(t.Root.Children, &announcement), &announcement
	}
	const far = 10_000
	pixels, _ := p.canvas.PixelCoordinateForPosition(fyne.NewPos(far, 0))
	t.Screen = p.screen
	t.Scale = float32(pixels) / far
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
	p.announcements = append(p.announcements, Node{ID: p.builder.newID(), Role: Announcement, Name: text})
	p.announcements = p.announcements[max(0, len(p.announcements)-keptAnnouncements):]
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

// ReaderOn reports whether a screen reader may be following a canvas, which may be nil.
func ReaderOn(c fyne.Canvas) bool {
	if c == nil {
		return false
	}
	content, ok := c.Content().(Published)
	return ok && content.Publisher().On()
}

// Announce has the reader that follows a canvas, if there is one, speak a text.
func Announce(c fyne.Canvas, text string) {
	if content, ok := c.Content().(Published); ok {
		content.Publisher().Announce(text)
	}
}
