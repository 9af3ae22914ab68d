package controller

import (
	"context"
	"errors"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/link"
)

// What crosses the link for a spoken conversation. The sound card is the face's, and the agent the host's.
type (
	// Call holds a spoken conversation until it is cancelled.
	Call struct {
		link.Returns[Speech]
		Conversation string
	}
	// Speech is sound to play, or a note to show.
	Speech struct {
		Sound []byte  `json:",omitempty"`
		Note  *string `json:",omitempty"`
	}
	// Heard is a notice from the face: sound from the microphone or, without any, an interruption.
	Heard struct {
		Sound []byte `json:",omitempty"`
	}
	// Silence asks the face to stop its speaker, and how much went unheard.
	Silence struct{ link.Returns[time.Duration] }
)

type activeCall struct{ agent.Handset }

// Call is agent.Caller's, for the agent of a conversation. A face has one call at a time.
func (c *Controller) Call(ctx context.Context, conversation string, h agent.Handset) error {
	call := &activeCall{h}
	c.call.Store(call)
	defer c.call.CompareAndSwap(call, nil)

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var outcome error
	ended := make(chan struct{})
	hangUp := c.start(Call{Conversation: conversation}, func(s Speech) {
		if s.Note != nil {
			h.Note(*s.Note)
		} else if ctx.Err() == nil {
			if err := h.Play(s.Sound); err != nil {
				fail(speakerError{err})
			}
		}
	}, func(err error) {
		outcome = err
		close(ended)
	})

	for {
		var heard Heard
		select {
		case heard.Sound = <-h.Microphone():
		case <-h.Interruptions():
		case <-ended:
			return outcome
		case <-ctx.Done():
			hangUp()
			select {
			case <-ended: // its last words are stored
			case <-time.After(closePatience):
			}
			if failure, ok := errors.AsType[speakerError](context.Cause(ctx)); ok {
				return failure.error
			}
			return nil
		}
		c.mu.Lock()
		conn := c.conn
		c.mu.Unlock()
		if conn != nil {
			conn.Post(heard)
		}
	}
}

type speakerError struct{ error }

func (c *Controller) silence(context.Context, Silence) (unheard time.Duration, _ error) {
	if call := c.call.Load(); call != nil {
		unheard = call.Silence()
	}
	return unheard, nil
}
