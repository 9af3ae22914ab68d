package runs

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/turns"
)

const padding, cardRadius = 15, 8

// A card shows one run, and opens its conversation.
type card struct {
	kit.Cell
	run  *agent.Run
	face cardFace

	outline                    *kit.Outline
	title, state, byline, cost *kit.Label
	excerpt                    *excerpt
	meter                      *kit.Meter
	act                        *kit.Button
}

type cardFace struct {
	run, title, byline, cost string
	state                    agent.State
	waiting, budgeted        bool
	share                    float64

	text      string
	fromStart bool
	fonts     int
}

func newCard(v *View) *card {
	options := v.options
	c := &card{outline: kit.NewOutline(cardRadius), excerpt: newExcerpt(v.setter), meter: kit.NewMeter(),
		title: kit.NewShrinkingLabel("", kit.Style{Bold: true}), state: kit.NewLabel("", kit.Small()),
		byline: kit.NewShrinkingLabel("", kit.Small()), cost: kit.NewShrinkingLabel("", kit.Small())}
	c.OnTapped = func() { options.Open(c.run.Conversation) }
	c.act = kit.NewButton("", kit.Quiet, func() {
		if c.run.State == agent.Running {
			options.Stop(*c.run)
		} else {
			c.OnTapped()
		}
	})
	c.OnMenu = func(at fyne.Position) {
		run := *c.run // the card may show another by the time of the choice
		items := []kit.MenuItem{{Label: "Open", Do: func() { options.Open(run.Conversation) }}}
		if run.State == agent.Running {
			items = append(items, kit.MenuItem{Label: "Stop", Do: func() { options.Stop(run) }})
		}
		kit.ShowMenuAt(kit.CanvasFor(c), at, items...)
	}
	c.Init(c, c.arrange, c.outline, c.title, c.state, c.byline, c.excerpt, c.meter, c.cost, c.act)
	return c
}

func (c *card) set(run *agent.Run, face cardFace) {
	if face.run != c.face.run {
		unfocus(c.act)
	}
	c.run = run
	c.excerpt.set(face.run, face.text, face.fromStart, face.fonts)
	face.text = ""
	if face != c.face {
		c.face = face
		c.Refresh()
	}
}

func (c *card) arrange(size fyne.Size) {
	f, width := c.face, size.Width-2*padding
	words, tone, action := f.state.Words(), kit.Bad, "Open"
	switch f.state {
	case agent.Running:
		tone, action = kit.Accent, "Stop"
		if f.waiting {
			words, tone = "waiting", kit.Waiting
		}
	case agent.Done:
		tone = kit.Good
	case agent.Stopped:
		tone = kit.Muted
	}
	c.state.Set(words, kit.Style{Size: look.SmallSize, Tone: tone})
	c.title.SetText(f.title)
	c.byline.SetText(f.byline)
	c.cost.SetText(f.cost)
	c.act.SetText(action)
	c.meter.SetShare(f.share)
	kit.SetVisible(c.meter, f.budgeted)
	kit.SetVisible(c.outline, !c.Focused())

	kit.Place(c.outline, 0, 0, size.Width, size.Height)
	kit.Place(c.title, padding, 14, kit.PlaceRight(c.state, size.Width-padding, 24)-padding-8, 20)
	kit.Place(c.byline, padding, 36, width, 17)
	kit.Place(c.excerpt, padding, 61, width, excerptHeight)
	kit.Place(c.meter, padding, 133, width, 5)
	kit.Place(c.cost, padding, 147, kit.PlaceRight(c.act, size.Width-padding+8, 155)-padding, 17)
}

// Describe implements access.Describer. The text of a live run is left out, since it keeps changing.
func (c *card) Describe(n *access.Node) {
	c.Cell.Describe(n)
	n.Key, n.Name = c.face.run, c.face.title+", "+c.state.Text
	n.Description = c.run.Agent + " · " + c.face.cost
	if c.face.state != agent.Running {
		n.Description += ". " + c.excerpt.words()
		return
	}
	// A reader speaks a description each time that it changes, so text that still grows is a node of its own.
	at, size := c.excerpt.Position(), c.excerpt.Size()
	n.Children = []*access.Node{{Key: "excerpt", Role: access.Paragraph, Text: &access.Text{Content: c.excerpt.words()},
		Bounds: access.Rect{X: at.X, Y: at.Y, Width: size.Width, Height: size.Height}}}
}

// unfocus takes the focus from the button of a cell that is about to show something else.
func unfocus(b *kit.Button) {
	if c := kit.CanvasFor(b); c != nil && c.Focused() == b {
		c.Unfocus() // the list is binding its cells, so it cannot take the focus now
	}
}

// A ticket is a waiting request in the inbox.
type ticket struct {
	kit.Cell
	button       *kit.Button
	key          string
	what, source *kit.Label
}

func newTicket(review func(key string)) *ticket {
	t := &ticket{what: kit.NewLabel("", kit.Style{Bold: true}), source: kit.NewLabel("", kit.Small())}
	t.OnTapped = func() { review(t.key) }
	t.button = kit.NewButton("Review…", kit.Primary, t.OnTapped)
	surface := &canvas.Rectangle{CornerRadius: cardRadius}
	t.Init(t, func(size fyne.Size) {
		kit.Fill(surface, look.Current().WaitingFill, kit.Frame{Width: size.Width, Height: size.Height})
		surface.Hidden = t.Focused() // it would cover the ring
		middle := size.Height / 2
		right := kit.PlaceRight(t.button, size.Width-gap, middle) - gap
		room := right - gap - 8
		left := kit.PlaceLeft(t.what, gap, middle, max(room*2/3, room-t.source.MinSize().Width-1)) + 8
		kit.PlaceLeft(t.source, left, middle+1, right-left)
	}, surface, t.what, t.source, t.button)
	return t
}

func (t *ticket) set(waiting *approvals.Ticket, now time.Time) {
	source := waiting.Agent + " · " + ago(now.Sub(waiting.Arrived))
	if waiting.Key != t.key {
		unfocus(t.button)
	}
	if waiting.Key != t.key || source != t.source.Text {
		t.key = waiting.Key
		words, subject := turns.Asking(waiting.Request)
		t.what.SetText(words + " " + subject)
		t.source.SetText(source)
		t.Refresh()
	}
}

// Describe implements access.Describer.
func (t *ticket) Describe(n *access.Node) {
	t.Cell.Describe(n)
	n.Key, n.Name, n.Description = t.key, t.what.Text, t.source.Text
}
