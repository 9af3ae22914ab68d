package audio

import (
	"sync"
	"time"

	"agentdesk/voice/pcm"
)

const (
	// maxLead is more than any speaker's latency. What waits longer would come after its own echo,
	// as when the microphone has lost sound, or its clock is the slower one.
	maxLead = 6 * pcm.FrameBytes
	// leadRefills is how often that must be seen, since a microphone that is only late catches up.
	leadRefills = 2
	maxHeld     = backlog * pcm.FrameBytes
)

// A reference holds what the speaker was given until the microphone has caught as much, which
// keeps the distance between a sound and its echo steady. With no microphone it holds the latest.
type reference struct {
	mu      sync.Mutex
	sound   []byte
	lasts   time.Time // when the speaker is due to be given more
	lead    int       // what was left after the last frame
	leading int       // refills in a row that found too much left
}

func (r *reference) add(sound []byte, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sound, r.lasts = append(r.sound, sound...), now.Add(pcm.Duration(len(sound)))
	r.sound = r.sound[max(0, len(r.sound)-maxHeld):]
}

// start is called when the microphone's first sound comes. It returns the whole frames that the
// speaker had before that, whose echo may still be on its way. A speaker that has finished is
// forgotten, since a guard that is new could take a prompt reply for its echo.
func (r *reference) start(now time.Time, playing bool) (earlier []int16) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !playing {
		r.sound = nil
	}
	past := max(0, len(r.sound)-pcm.Size(max(r.lasts.Sub(now), 0)))
	earlier = pcm.Samples(r.sound[past%pcm.FrameBytes : past])
	r.sound, r.lead = r.sound[past:], 0
	return earlier
}

// next gives the sound that goes with the microphone's next frame.
func (r *reference) next() []int16 {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch refilled := len(r.sound) > r.lead; {
	case r.lead <= maxLead:
		r.leading = 0
	case refilled:
		r.leading++
		if r.leading == leadRefills {
			r.sound, r.leading = r.sound[r.lead-maxLead/2:], 0
		}
	}
	frame := make([]byte, pcm.FrameBytes)
	r.sound = r.sound[copy(frame, r.sound):]
	r.lead = len(r.sound)
	return pcm.Samples(frame)
}
