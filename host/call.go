package host

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
)

// callCommands connect a face's sound card to an agent that holds spoken conversations.
type callCommands struct {
	*session
	current atomic.Pointer[handset]
}

func newCallCommands(s *session) *callCommands {
	c := &callCommands{session: s}
	c.current.Store(newHandset(s))
	return c
}

func (c *callCommands) register(conn *link.Conn) {
	conn.HandleStream(c.call)
	conn.OnNotice(func(heard controller.Heard) { c.current.Load().hear(heard) })
}

func (c *callCommands) call(ctx context.Context, call controller.Call, yield func(controller.Speech) error) error {
	// The handset is made before the call, since the first sound arrives right behind the command.
	h := c.current.Load()
	defer func() { c.current.Store(newHandset(c.session)) }()
	h.yield = yield
	return c.withBackend(ctx, call.Conversation, func(b agent.Backend, conv agent.Conversation) error {
		caller, ok := b.(agent.Caller)
		if !ok {
			return errors.New("this agent holds no spoken conversations")
		}
		return caller.Call(ctx, conv.Chosen, h)
	})
}

// A handset is an agent.Handset at the other end of the link.
type handset struct {
	session       *session
	yield         func(controller.Speech) error
	sounds        chan []byte
	interruptions chan struct{}
}

func newHandset(s *session) *handset {
	const soundsHeld = 50 // a second, for what is said while the call connects
	return &handset{session: s, sounds: make(chan []byte, soundsHeld), interruptions: make(chan struct{}, 1)}
}

// hear drops the oldest sound, so that a call which is down never sends what was said long before.
func (h *handset) hear(heard controller.Heard) {
	if heard.Sound == nil {
		wire.Signal(h.interruptions)
		return
	}
	if len(h.sounds) == cap(h.sounds) {
		select {
		case <-h.sounds:
		default:
		}
	}
	h.sounds <- heard.Sound // this is the only sender, so there is room
}

func (h *handset) Microphone() <-chan []byte      { return h.sounds }
func (h *handset) Interruptions() <-chan struct{} { return h.interruptions }

func (h *handset) Play(sound []byte) error { return h.yield(controller.Speech{Sound: sound}) }

func (h *handset) Note(text string) { _ = h.yield(controller.Speech{Note: &text}) } // fails only if the face has gone

func (h *handset) Silence() time.Duration {
	unheard, _ := h.session.conn.Get(h.session.ctx, controller.Silence{}) // likewise
	return unheard
}
