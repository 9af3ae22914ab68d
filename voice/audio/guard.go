package audio

import (
	"math"
	"slices"

	"agentdesk/voice/pcm"
)

// Times are in frames, and powers are mean squares of samples.
const (
	delays   = 32  // the longest way from speaker to microphone
	evidence = 6   // what one verdict rests on
	memory   = 150 // of the room
	onset    = 3   // verdicts in a row that make speech
	leadIn   = 15  // kept back, so that a person's first syllable is not lost
	hangover = 25  // for which the microphone stays through after speech

	margin    = 4   // by which an echo may exceed what is expected
	ring      = 0.7 // how much of a sound is still in the room a frame later
	quiet     = 80 * 80
	overNoise = 6
)

// A guard keeps the speaker's echo from being taken for a person. An echo canceller alone cannot:
// it needs seconds to learn, starts over after each hitch, and may not be installed. So while the
// speaker sounds, the microphone is let through only when it holds something that no delayed
// copy of the speaker explains, and otherwise replaced by silence.
type guard struct {
	canceller        *canceller
	near, far, clean *analyser
	room             room
	noise            [100]float64 // the power of recent frames, whose least is the noise
	count            int

	late    []int16 // the microphone runs a frame late, so that an echo never precedes its sound
	run     int     // verdicts of speech in a row
	through int     // frames for which the microphone is still let through
	kept    [][]byte
}

func newGuard(c *canceller) *guard {
	g := &guard{canceller: c, near: newAnalyser(), far: newAnalyser(), clean: newAnalyser()}
	for i := range g.noise {
		g.noise[i] = math.Inf(1)
	}
	return g
}

func (g *guard) close() { g.canceller.close() }

// recall takes what the speaker played before the microphone opened, whose echo is no person either.
func (g *guard) recall(earlier []int16) {
	for frame := range slices.Chunk(earlier, frameSamples) {
		g.room.remember(new(g.far.next(frame)))
	}
}

// pass takes a frame of the microphone and of the speaker, and gives hear what is fit to send.
func (g *guard) pass(near, far []int16, hear func(Frame)) {
	near, g.late = g.late, near
	if near == nil {
		near = make([]int16, frameSamples)
	}
	clean := g.canceller.clean(near, far)
	speech := g.judge(near, far, clean)
	if speech && g.room.sounding() {
		g.through = hangover
	}
	if g.through == 0 && g.room.sounding() {
		g.kept = append(g.kept[max(0, len(g.kept)-leadIn+1):], pcm.Bytes(clean))
		hear(Frame{Sound: make([]byte, pcm.FrameBytes)})
		return
	}
	if speech {
		for _, sound := range g.kept {
			hear(Frame{Sound: sound})
		}
	}
	g.kept, g.through = nil, max(g.through-1, 0)
	hear(Frame{Sound: pcm.Bytes(clean), Speech: speech})
}

func (g *guard) judge(near, far, clean []int16) (speech bool) {
	caught, played, left := g.near.next(near), g.far.next(far), g.clean.next(clean)
	g.count++
	if g.count > 2 { // the first spectra are partly of nothing
		g.noise[g.count%len(g.noise)] = left.sum()
	}
	power := g.room.unexplained(&caught, &left, &played, g.through > 0)
	g.run++
	if power < max(quiet, overNoise*slices.Min(g.noise[:])) {
		g.run = 0
	}
	return g.run >= onset
}

// A room predicts the echo's spectrum from the speaker's. It keeps a guess for each delay, and
// always believes the one that explains most, so a change of delay costs nothing.
type room struct {
	now     int
	silence int              // frames until the speaker's last sound has surely died away
	played  [delays]spectrum // by now, as is ringing
	ringing [delays]spectrum // played, with what lingers of earlier frames
	caught  spectrum         // the long-term sum of the microphone
	guesses [delays]guess
	// What the microphone held in the last frames, before and after the canceller.
	before, after [evidence]float64
}

type guess struct {
	played spectrum // the long-term sum of the speaker, at this delay
	excess [evidence]float64
}

func (r *room) sounding() bool { return r.silence > 0 }

// unexplained gives the power in the microphone that is no echo. left is what the canceller has
// left of caught. While a person is known to talk, the room learns only slowly.
func (r *room) unexplained(caught, left, played *spectrum, talking bool) float64 {
	r.remember(played)
	if !r.sounding() {
		return left.sum()
	}
	weight := 1.0
	if talking {
		weight = 0.1
	}
	learn(&r.caught, caught, weight)
	slot, least := r.now%evidence, math.Inf(1)
	for delay := range r.guesses {
		g, then := &r.guesses[delay], (r.now+delays-delay)%delays
		learn(&g.played, &r.played[then], weight)
		g.excess[slot] = g.excessOf(caught, left, &r.caught, &r.ringing[then])
		least = min(least, mean(g.excess))
	}
	// No prediction is exact, so a small share of a loud echo means nothing.
	const ofLeft, ofCaught = 0.05, 0.005
	r.before[slot], r.after[slot] = caught.sum(), left.sum()
	if least < max(ofLeft*mean(r.after), ofCaught*mean(r.before)) {
		return 0
	}
	return least
}

func (r *room) remember(played *spectrum) {
	last := &r.ringing[r.now%delays]
	r.now++
	r.played[r.now%delays] = *played
	for b := range played {
		beside := max(played[max(b-1, 0)], played[min(b+1, bands-1)])
		r.ringing[r.now%delays][b] = max(played[b], beside/margin, ring*last[b])
	}
	r.silence = max(r.silence-1, 0)
	if played.sum() > quiet/16 {
		r.silence = delays + evidence
	}
}

func learn(sum, next *spectrum, weight float64) {
	for b := range sum {
		sum[b] += weight * (next[b] - sum[b]/memory)
	}
}

// excessOf is how far the microphone exceeds the echo that this guess expects.
func (g *guess) excessOf(caught, left, allCaught, ringing *spectrum) (excess float64) {
	// A band that has hardly been played yet takes the gain of the whole.
	const prior = 0.05 / bands
	caughtPrior, playedPrior := prior*allCaught.sum(), prior*g.played.sum()+1
	for b := range caught {
		gain := (allCaught[b] + caughtPrior) / (g.played[b] + playedPrior)
		excess += min(left[b], max(caught[b]-margin*gain*ringing[b], 0))
	}
	return excess
}

func mean(values [evidence]float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / evidence
}
