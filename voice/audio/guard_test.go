package audio

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"agentdesk/voice/pcm"
	"agentdesk/voice/voicetest"
)

const answer = "The forecast for tomorrow is sunny, with light winds from the west. In the evening, showers will spread across the south. Six or seven degrees is all that you should expect."

// A scene is the way from a speaker to a microphone.
type scene struct {
	name    string
	gain    float64
	delay   time.Duration
	reverb  time.Duration // to fall by 60 dB
	hitch   time.Duration // added to the delay half-way through
	noise   float64
	distort bool
}

func (s scene) echo(played []int16) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	taps := map[int]float64{0: 1}
	for range min(s.reverb.Milliseconds(), 60) {
		at := random.Float64()
		taps[1+int(at*s.reverb.Seconds()*pcm.Rate)] = 0.3 * random.NormFloat64() * math.Pow(10, -3*at)
	}
	shaped := make([]float64, len(played))
	for i, sample := range played {
		if shaped[i] = float64(sample); s.distort {
			shaped[i] = 20000 * math.Tanh(shaped[i]/20000)
		}
	}
	caught := make([]float64, len(played)+2*pcm.Rate)
	for lag, gain := range taps {
		addTo(caught[lag+pcm.Size(s.delay)/2:], shaped[:len(shaped)/2], s.gain*gain)
		addTo(caught[lag+pcm.Size(s.delay+s.hitch)/2+len(shaped)/2:], shaped[len(shaped)/2:], s.gain*gain)
	}
	for i := range caught {
		caught[i] += s.noise * random.NormFloat64()
	}
	return caught
}

//go:norace
func addTo(sum, sound []float64, gain float64) {
	for i, sample := range sound {
		sum[i] += gain * sample
	}
}

// firstLoud is when a server would first hear anything, or -1. The microphone opens at a frame's start.
//
//go:norace
func firstLoud(c *canceller, opens time.Duration, played []int16, echo []float64, person []int16, from time.Duration) time.Duration {
	g := newGuard(c)
	defer g.close()
	g.recall(played[:pcm.Size(opens)/2])
	for start := pcm.Size(opens) / 2; start+frameSamples <= len(echo); start += frameSamples {
		near, far, loud := make([]int16, frameSamples), make([]int16, frameSamples), false
		copy(far, played[min(start, len(played)):])
		for i := range near {
			value := echo[start+i]
			if at := start + i - pcm.Size(from)/2; at >= 0 && at < len(person) {
				value += 0.5 * float64(person[at])
			}
			near[i] = pcm.Clip(value)
		}
		if g.pass(near, far, func(f Frame) { loud = loud || voicetest.Loud(f.Sound) }); loud {
			return pcm.Duration(2 * start)
		}
	}
	return -1
}

func TestTheEchoStaysOutAndAPersonGetsThrough(t *testing.T) {
	const ms = time.Millisecond
	played := pcm.Samples(voicetest.Speech(t, voicetest.Agent, answer))
	person := pcm.Samples(voicetest.Speech(t, voicetest.Person, "Wait a moment, what about Sunday?"))
	cancellers := map[string]func() *canceller{"without speexdsp": func() *canceller { return nil }}
	if CancelsEcho() {
		cancellers["with speexdsp"] = newCanceller
	}
	for _, s := range []scene{
		{name: "headphones", noise: 30},
		{name: "a wire", gain: 1, delay: 40 * ms},
		{name: "a hitch", gain: 0.7, delay: 30 * ms, hitch: 70 * ms},
		{name: "a wireless speaker", gain: 0.5, delay: 410 * ms, reverb: 200 * ms, noise: 30},
		{name: "a small speaker in a bare room", gain: 0.5, delay: 55 * ms, reverb: 500 * ms, noise: 60, distort: true},
	} {
		echo := s.echo(played)
		for name, open := range cancellers {
			t.Run(fmt.Sprint(s.name, " ", name), func(t *testing.T) {
				for _, opens := range []time.Duration{0, 1300 * ms, 7000 * ms} {
					if at := firstLoud(open(), opens, played, echo, nil, 0); at >= 0 {
						t.Errorf("the echo got through at %v, to a microphone that opened at %v", at, opens)
					}
				}
				for _, from := range []time.Duration{900 * ms, 2500 * ms} {
					at := firstLoud(open(), 0, played, echo, person, from)
					if t.Log("a person is heard after", at-from); at < from || at > from+700*ms {
						t.Errorf("a person who began at %v was heard at %v", from, at)
					}
				}
			})
		}
	}
}

func TestSpeexRemovesMostOfAnEcho(t *testing.T) {
	if !CancelsEcho() {
		t.Skip("libspeexdsp is not installed")
	}
	played := pcm.Samples(voicetest.Speech(t, voicetest.Agent, answer))
	c := newCanceller()
	defer c.close()
	var before, after float64
	for start := 2 * frameSamples; start+frameSamples < len(played); start += frameSamples {
		near := played[start-2*frameSamples:][:frameSamples]
		if clean := c.clean(near, played[start:][:frameSamples]); start > len(played)/2 {
			before, after = before+pcm.Power(near), after+pcm.Power(clean)
		}
	}
	if removed := 10 * math.Log10(before/after); removed < 15 {
		t.Errorf("removed only %.0f dB", removed)
	}
}
