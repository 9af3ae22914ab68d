package agent

import (
	"context"
	"time"
)

// Untranscribed holds the place of what the user has said, until the server has written it down.
const Untranscribed = "…"

// A Caller is a Backend that holds spoken conversations. It writes both sides' words to Config.Copy.
type Caller interface {
	// Call lasts until ctx ends, and then returns nil, or until the connection is lost for good.
	// chosen is as in a Turn.
	Call(ctx context.Context, chosen map[string]string, h Handset) error
}

// A Handset is the user's microphone and speaker, as a Caller sees them. Sound is 24 kHz, mono,
// signed 16-bit little-endian PCM.
type Handset interface {
	// Microphone yields 20 ms at a time while it is open. What is not taken in time is dropped.
	Microphone() <-chan []byte
	// Interruptions yields when the user presses Stop or the talk key.
	Interruptions() <-chan struct{}

	// Play queues sound after what is playing.
	Play(sound []byte) error
	// Silence stops the speaker at once, and returns how much of all that it was given went unheard.
	Silence() (unheard time.Duration)

	// Note tells the user of a trouble that does not end the call. The empty string clears it.
	Note(text string)
}
