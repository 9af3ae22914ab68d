package audio

import (
	"math"
	"testing"

	"agentdesk/voice/pcm"
)

func TestAToneHasItsPowerInItsBand(t *testing.T) {
	for _, band := range []int{2, 31, bands - 3} {
		bin, samples := float64(firstBin+2*band)+0.5, make([]int16, 2*frameSamples)
		for i := range samples {
			samples[i] = pcm.Clip(9000 * math.Sin(1+2*math.Pi*bin*float64(i)/fftSize))
		}
		a := newAnalyser()
		a.next(samples[:frameSamples])
		s := a.next(samples[frameSamples:])
		if power := pcm.Power(samples); math.Abs(s.sum()/power-1) > 0.02 || s[band] < 0.9*power {
			t.Errorf("of a power of %.0f, band %d has %.0f, and all have %.0f", power, band, s[band], s.sum())
		}
	}
}
