package composer

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

const (
	toolbarHeight = 46
	doubleClick   = 500 * time.Millisecond
)

// A Tool is a small button under the text that opens a list, such as that of the models.
type Tool struct {
	Icon       icons.Icon // may be empty
	Name       string     // of what it chooses, for a screen reader
	Label, Tip string
	Do         func(button fyne.CanvasObject)
}

// State is what the composer shows of its conversation.
type State struct {
	Placeholder string
	Roomy       bool // it is two lines tall while empty
	Running     bool
	Queues      bool // a prompt would wait for the run, unless it is sent now
	Context     agent.Context
	Tools       []Tool
}

// A toolbar is the row of buttons under the text.
type toolbar struct {
	kit.Panel
	state State
	empty bool // there is nothing to send

	attach, talk, stop, send *kit.IconButton
	context, queue, now      *kit.Button
	tools                    [6]*kit.Button
}

func newToolbar(options Options, submit func(now bool)) *toolbar {
	t := &toolbar{empty: true}
	// Stop takes the place of Send, so the second half of a double click must not count.
	var sent time.Time
	send := func(now bool) func() {
		return func() {
			sent = time.Now()
			submit(now)
		}
	}
	t.attach = kit.NewIconButton(icons.Plus, "Attach a file", options.Attach)
	t.talk = kit.NewIconButton(icons.Mic, "Talk", options.Talk)
	t.send = kit.NewIconButton(icons.Up, "Send", send(false))
	t.stop = kit.NewIconButton(icons.Square, "Stop", func() {
		if time.Since(sent) > doubleClick {
			options.Stop()
		}
	})
	t.send.Round, t.stop.Round = true, true
	t.send.Set(icons.Up, kit.Accent)
	t.stop.Set(icons.Square, kit.Normal)
	t.queue, t.now = kit.NewButton("Queue", kit.Primary, send(false)), kit.NewButton("Send now", kit.Outlined, send(true))
	t.queue.Tip, t.now.Tip = "Send it when this run has ended", "Steer this run with it, or else stop the run and send it"
	t.context = kit.NewButton("", kit.Quiet, options.ShowContext)
	objects := []fyne.CanvasObject{t.attach}
	for i := range t.tools {
		t.tools[i] = kit.NewButton("", kit.Quiet, func() { t.state.Tools[i].Do(t.tools[i]) })
		t.tools[i].Arrow = true
		t.tools[i].Annotate = func(n *access.Node) { n.Name = t.state.Tools[i].Name }
		objects = append(objects, t.tools[i])
	}
	t.Init(t, t.arrange, append(objects, t.context, t.talk, t.now, t.queue, t.send, t.stop)...)
	return t
}

// set repaints only on a change.
func (t *toolbar) set(state State, empty bool) {
	was := t.state
	same := empty == t.empty && state.Running == was.Running && state.Queues == was.Queues && state.Context == was.Context &&
		slices.EqualFunc(state.Tools, was.Tools, func(a, b Tool) bool { return a.Label == b.Label && a.Tip == b.Tip })
	t.state, t.empty = state, empty
	if !same {
		t.Refresh()
	}
}

func (t *toolbar) arrange(size fyne.Size) {
	state, middle := t.state, size.Height/2
	choosing := state.Queues && !t.empty
	label, tip := contextWords(state.Context)
	t.context.SetText(label)
	t.context.Tip = tip
	t.send.SetEnabled(!t.empty)
	kit.SetVisible(t.stop, state.Running)
	kit.SetVisible(t.send, !choosing && (!state.Running || !t.empty))
	kit.SetVisible(t.queue, choosing)
	kit.SetVisible(t.now, choosing)
	kit.SetVisible(t.context, label != "")
	right := size.Width - 10
	for _, o := range []fyne.CanvasObject{t.stop, t.send, t.queue, t.now, t.talk} {
		if o.Visible() {
			right = kit.PlaceRight(o, right, middle) - 6
		}
	}
	right = kit.PlaceRight(t.context, right+6, middle)
	t.placeTools(kit.PlaceLeft(t.attach, 7, middle, size.Width), right, middle)
}

// placeTools leaves out those for which there is no room.
func (t *toolbar) placeTools(left, right, middle float32) {
	const narrowest, widest = 70, 230
	for i, b := range t.tools {
		kit.SetVisible(b, i < len(t.state.Tools) && right-left > narrowest)
		if !b.Visible() {
			continue
		}
		if tool := t.state.Tools[i]; b.Text != tool.Label || b.Tip != tool.Tip {
			b.Icon, b.Text, b.Tip = tool.Icon, tool.Label, tool.Tip
			b.Refresh()
		}
		left = kit.PlaceLeft(b, left, middle, min(right-left, widest))
	}
}

// contextWords says how full the model's context is, briefly and in full.
func contextWords(c agent.Context) (label, tip string) {
	switch {
	case c.Size > 0:
		percent := int(100*float64(c.Used)/float64(c.Size) + 0.5)
		return fmt.Sprintf("%d%% of context", percent), humanize.Comma(c.Used) + " of " + humanize.Comma(c.Size) + " tokens"
	case c.Used > 0:
		return humanize.Comma(c.Used) + " tokens of context", "The agent does not say how many there is room for"
	}
	return "", ""
}
