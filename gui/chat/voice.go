package chat

import (
	"context"
	"errors"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/turns"
	"agentdesk/voice"
)

const (
	// TalkKey opens the microphone for as long as it is held or, after a tap, until the next.
	TalkKey    = fyne.KeyF8
	longestTap = 350 * time.Millisecond

	voiceBarHeight = 40
	// voicePollInterval is how often the bar looks at the session. Each change repaints the window.
	voicePollInterval = 120 * time.Millisecond
)

// A voiceBar shows above the composer whenever the microphone is open, or anything is spoken.
type voiceBar struct {
	kit.Panel
	pane     *Pane
	session  *voice.Session // nil until voice is first used in the conversation
	state    voice.State
	wanted   bool          // the microphone is open, or about to be
	switched chan struct{} // closed when the last order for the microphone is carried out
	orders   int           // that are not answered yet
	pressed  time.Time     // when the talk key went down, until it comes up
	ticker   kit.Ticker
	looked   time.Time

	sign            *kit.Icon
	label           *kit.Label
	meter           *kit.Meter
	talk, hush, end *kit.Button
}

func newVoiceBar(p *Pane) *voiceBar {
	b := &voiceBar{pane: p, sign: kit.NewIcon(icons.Dot, kit.Bad), label: kit.NewLabel("", kit.Style{}), meter: kit.NewMeter()}
	button := func(label string, do func()) *kit.Button {
		return kit.NewButton(label, kit.Quiet, func() {
			do()
			p.Focus()
		})
	}
	b.talk, b.hush, b.end = button("", b.toggle), button("Stop speaking", b.interrupt), button("End call", p.EndVoice)
	surface := &canvas.Rectangle{CornerRadius: 10}
	b.Hidden, b.Annotate = true, access.As(access.Toolbar, "Voice")
	b.Init(b, func(size fyne.Size) {
		const meterWidth = 70
		fill, middle, right := look.Current().Raised, size.Height/2, size.Width-6
		if b.state.Listening {
			fill = look.Current().BadFill
		}
		kit.Fill(surface, fill, kit.Frame{Width: size.Width, Height: size.Height})
		for _, button := range []*kit.Button{b.end, b.hush, b.talk} {
			right = kit.PlaceRight(button, right, middle)
		}
		if b.meter.Visible() {
			right -= meterWidth + 10
			kit.Place(b.meter, right, middle-3, meterWidth, 6)
		}
		left := kit.PlaceLeft(b.sign, 12, middle, size.Width) + 6
		kit.PlaceLeft(b.label, left, middle, right-left-8)
	}, surface, b.sign, b.label, b.meter, b.talk, b.hush, b.end)
	return b
}

func (b *voiceBar) begin() *voice.Session {
	if b.session != nil {
		return b.session
	}
	p, id := b.pane, b.pane.id
	b.session = voice.Start(voice.Options{Controller: p.options.Controller, Launcher: p.options.Launcher, Conversation: id,
		Calls: p.view.Abilities.Calls, Settings: p.options.Settings().Voice,
		Dictated: func(text string) {
			p.options.Pump.Post(func() {
				if p.id == id {
					p.composer.Insert(text)
				}
			})
		},
		Failed: func(err error) { p.options.Pump.Post(func() { b.failed(err) }) },
	})
	return b.session
}

func (b *voiceBar) failed(err error) {
	b.settle()
	b.pane.options.Report(err)
	if errors.Is(err, voice.ErrNoDictation) {
		b.pane.options.SetUpVoice()
	}
	b.look()
}

// settle takes the microphone as it is, unless it is about to change.
func (b *voiceBar) settle() {
	if b.orders == 0 {
		b.wanted = b.session != nil && b.session.State().Listening
	}
}

func (b *voiceBar) toggle() { b.listen(!b.wanted) }

func (b *voiceBar) listen(on bool) {
	if b.session == nil && !b.pane.showsItsOwn() { // it is not known yet whether the agent takes calls
		return
	}
	s := b.begin()
	b.wanted = on
	if on && !s.Settings.HandsFree {
		s.Interrupt()
	}
	// Orders wait only for each other: behind a slow disk or keyring, a microphone would stay open.
	before, switched := b.switched, make(chan struct{})
	b.switched, b.orders = switched, b.orders+1
	b.pane.options.Pump.Go(func(context.Context) error {
		defer close(switched)
		if before != nil {
			<-before
		}
		return s.Listen(on)
	}, func(err error) {
		b.orders--
		b.settle()
		if err != nil {
			b.failed(err)
		}
		b.look()
	})
}

func (b *voiceBar) interrupt() {
	if b.session != nil {
		b.session.Interrupt()
	}
}

// follow reads answers aloud, if that is switched on.
func (b *voiceBar) follow(view controller.View) {
	if b.pane.options.Settings().Voice.ReadAloud {
		b.begin().Follow(view)
		b.look()
	}
}

func (b *voiceBar) read(m *agent.Message) {
	b.begin().Read(m.ID+time.Now().String(), m.Text(), true) // a new id, so that it can be read again
	b.look()
}

// look shows the session's state, and goes on looking until there is nothing to show.
func (b *voiceBar) look() {
	b.show()
	b.ticker.Keep(b.session != nil, b.tick)
}

func (b *voiceBar) tick() {
	if !b.pressed.IsZero() && kit.LosesHeld(b) {
		b.letGo(true)
	}
	if time.Since(b.looked) >= voicePollInterval {
		b.show()
		b.ticker.Keep(!b.state.Idle(), b.tick)
	}
}

// letGo follows the talk key's release. After a mere tap the microphone stays open.
func (b *voiceBar) letGo(wasHeld bool) {
	b.pressed = (time.Time{})
	if wasHeld && b.wanted && !b.pane.options.Settings().Voice.HandsFree {
		b.listen(false)
	}
}

func (b *voiceBar) show() {
	b.looked = time.Now()
	var state voice.State
	if b.session != nil {
		state = b.session.State()
	}
	const steps = 12 // finer ones would repaint for mere noise
	b.meter.SetShare(float64(int(state.Level*steps)) / steps)
	state.Level = 0
	if state == b.state {
		return
	}
	b.state = state
	text, tone, shape, talk := "Microphone off. Hold "+string(TalkKey)+" to talk.", kit.Muted, icons.Ring, "Talk"
	switch {
	case state.Listening && b.session.Settings.HandsFree:
		text, tone, shape, talk = "Microphone on", kit.Bad, icons.Dot, "Mute"
	case state.Listening:
		text, tone, shape, talk = "Microphone on", kit.Bad, icons.Dot, "Done"
	case state.Transcribing:
		text = "Writing it down…"
	case state.Speaking:
		text = "Speaking…"
	case b.session != nil && b.session.Settings.HandsFree:
		text, talk = "Muted", "Unmute"
	}
	if state.Note != "" {
		text, _, _ = strings.Cut(text, ".")
		text += " · " + turns.Gist(state.Note)
	}
	b.label.Set(text, kit.Style{Size: 13, Tone: tone, Bold: state.Listening})
	b.sign.Set(shape, tone)
	b.talk.SetText(talk)
	kit.SetVisible(b.meter, state.Listening)
	kit.SetVisible(b.hush, state.Speaking)
	kit.SetVisible(b.end, state.InCall)
	kit.SetVisible(b, !state.Idle())
	b.Refresh()
	b.pane.Refresh()
	b.pane.options.Listening(state.Listening)
}

// Held is told of each key that goes down or up while no dialog is open.
func (p *Pane) Held(key fyne.KeyName, down bool) {
	switch b := p.voice; {
	case down && key == TalkKey && p.Visible():
		b.pressed = time.Now()
		b.toggle()
	case !down && key == TalkKey && !b.pressed.IsZero():
		b.letGo(time.Since(b.pressed) > longestTap)
	}
}

// EndVoice ends the call and closes the microphone, which is never open out of sight.
func (p *Pane) EndVoice() {
	b := p.voice
	if s := b.session; s != nil {
		b.session, b.wanted = nil, false
		p.options.Pump.Go(func(context.Context) error {
			s.Close()
			return nil
		}, nil)
		b.show()
	}
}
