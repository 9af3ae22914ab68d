package runs

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/turns"
	"agentdesk/gui/typeset"
)

const padding = 15

// A card shows one run, and opens its conversation.
type card struct {
	kit.Tile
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

func newCard(options Options, setter *typeset.Setter) *card {
	c := &card{outline: kit.NewOutline(12), excerpt: newExcerpt(setter), meter: kit.NewMeter(),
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
	c.Init(c, c.arrange, c.outline, c.title, c.state, c.byline, c.excerpt, c.meter, c.cost, c.act)
	return c
}

func (c *card) set(run *agent.Run, face cardFace) {
	c.run = run
	c.excerpt.set(face.run, face.text, face.fromStart, face.fonts)
	if face.text = ""; face != c.face {
		c.face = face
		c.Refresh()
	}
}

func (c *card) arrange(size fyne.Size) {
	f, width := c.face, size.Width-2*padding
	words, tone, action := f.state.Words(), kit.Bad, "Open"
	switch f.state {
	case agent.Running:
		if tone, action = kit.Accent, "Stop"; f.waiting {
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
	c.outline.SetStrong(c.Focused || c.Hovered)

	kit.Place(c.outline, 0, 0, size.Width, size.Height)
	kit.Place(c.title, padding, 14, kit.PlaceRight(c.state, size.Width-padding, 24)-padding-8, 20)
	kit.Place(c.byline, padding, 36, width, 17)
	kit.Place(c.excerpt, padding, 61, width, excerptHeight)
	kit.Place(c.meter, padding, 133, width, 5)
	kit.Place(c.cost, padding, 147, kit.PlaceRight(c.act, size.Width-padding+8, 155)-padding, 17)
}

// A ticket is a waiting request in the inbox.
type ticket struct {
	kit.Panel
	key          string
	what, source *kit.Label
}

func newTicket(review func(key string)) *ticket {
	t := &ticket{what: kit.NewLabel("", kit.Style{Bold: true}), source: kit.NewLabel("", kit.Small())}
	surface, button := &canvas.Rectangle{CornerRadius: 10}, kit.NewButton("Review…", kit.Primary, func() { review(t.key) })
	t.Init(t, func(size fyne.Size) {
		kit.Fill(surface, look.Current().WaitingFill, kit.Frame{Width: size.Width, Height: size.Height})
		middle := size.Height / 2
		right := kit.PlaceRight(button, size.Width-gap, middle) - gap
		room := right - gap - 8
		left := kit.PlaceLeft(t.what, gap, middle, max(room*2/3, room-t.source.MinSize().Width-1)) + 8
		kit.PlaceLeft(t.source, left, middle+1, right-left)
	}, surface, t.what, t.source, button)
	return t
}

func (t *ticket) set(waiting *approvals.Ticket, now time.Time) {
	source := waiting.Agent + " · " + ago(now.Sub(waiting.Arrived))
	if waiting.Key != t.key || source != t.source.Text {
		t.key = waiting.Key
		words, subject := turns.Asking(waiting.Request)
		t.what.SetText(words + " " + subject)
		t.source.SetText(source)
		t.Refresh()
	}
}
