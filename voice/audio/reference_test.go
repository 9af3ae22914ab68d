package audio

import (
	"testing"
	"time"

	"agentdesk/voice/pcm"
)

// numbered is sound whose frames hold their own numbers, from first on.
func numbered(first, frames int) []byte {
	samples := make([]int16, frames*frameSamples)
	for i := range samples {
		samples[i] = int16(first + i/frameSamples)
	}
	return pcm.Bytes(samples)
}

func TestTheReferenceStartsWhereTheSpeakerIs(t *testing.T) {
	var r reference
	now := time.Now()
	r.add(numbered(1, 5), now.Add(-5*pcm.FrameTime))
	r.add(numbered(6, 5), now)
	earlier := r.start(now.Add(2*pcm.FrameTime), true)
	if next := r.next(); len(earlier) != 7*frameSamples || next[0] != 8 {
		t.Errorf("%d frames were earlier, and frame %d is next", len(earlier)/frameSamples, next[0])
	}
	if earlier := r.start(now.Add(4*pcm.FrameTime), false); len(earlier) > 0 || r.next()[0] != 0 {
		t.Error("the sound of a speaker that has finished was kept")
	}
}

func TestTheReferenceSkipsOnlyWhatTheMicrophoneHasLost(t *testing.T) {
	const period, stall = 5, 4 // frames; periods
	for name, catchesUp := range map[string]bool{"late": true, "lost": false} {
		var r reference
		var last, skipped int16
		for n, owed := 0, 0; n < 20; n++ {
			r.add(numbered(1+n*period, period), time.Now())
			if stalled := n >= 3 && n < 3+stall; stalled {
				if catchesUp {
					owed += period
				}
				continue
			}
			for owed += period; owed > 0; owed-- {
				frame := r.next()[0]
				last, skipped = frame, skipped+frame-last-1
			}
		}
		if len(r.sound) > maxLead || (skipped == 0) != catchesUp {
			t.Errorf("with %s sound, %d frames were skipped and %v still waits", name, skipped, pcm.Duration(len(r.sound)))
		}
	}
}
