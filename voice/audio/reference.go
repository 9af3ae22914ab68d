package audio

import (
	"sync"

	"agentdesk/voice/pcm"
)

const (
	// maxLead is more than any speaker's latency. What waits longer would come after its own echo,
	// as when the microphone has lost sound, or its clock is the slower one.
	maxLead = 6 * pcm.FrameBytes
	// leadFrames is for how long that must hold, since a microphone that is only late catches up.
	leadFrames = 5
	maxHeld    = backlog * pcm.FrameBytes
)

// A reference holds what the speaker was given until the microphone has caught as much, which
// keeps the distance between a sound and its echo steady.
type reference struct {
	mu        sync.Mutex
	listening bool
	sound     []byte
	leading   int // frames for which the lead has been too long and has not shrunk
	lead      int
}

func (r *reference) add(sound []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listening {
		r.sound = append(r.sound, sound...)
		r.sound = r.sound[max(0, len(r.sound)-maxHeld):]
	}
}

// next gives the sound that goes with the microphone's next frame.
func (r *reference) next() []int16 {
	r.mu.Lock()
	defer r.mu.Unlock()
	frame := make([]byte, pcm.FrameBytes)
	r.listening, r.sound = true, r.sound[copy(frame, r.sound):]
	switch {
	case len(r.sound) <= maxLead:
		r.leading = 0
	case r.leading >= leadFrames:
		r.sound, r.leading = r.sound[len(r.sound)-maxLead/2:], 0
	case len(r.sound) >= r.lead:
		r.leading++
	}
	r.lead = len(r.sound)
	return pcm.Samples(frame)
}

func (r *reference) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listening, r.sound = false, nil
}
