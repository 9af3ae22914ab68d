package audio

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gen2brain/malgo"

	"agentdesk/voice/pcm"
)

// backlog is how many frames wait for a busy reader before the newest are dropped.
const backlog = 50

// A Frame is pcm.FrameTime of the microphone.
type Frame struct {
	Sound  []byte
	Speech bool // a person is talking
}

// A Microphone is an open one.
type Microphone struct {
	stream  *stream
	speaker *Speaker
	calls   int // belongs to the device's thread
	raw     chan rawFrame
	level   atomic.Uint32 // in percent
	worker  sync.WaitGroup
}

// A rawFrame is what the microphone caught, and what the speaker was given at that time. The first
// also has what the speaker was given earlier.
type rawFrame struct{ near, far, earlier []int16 }

// OpenMicrophone listens on the microphone of that name, or on the system's for "", and keeps the
// echo of speaker out of it. It calls hear with each frame in turn, and lost if the device fails.
func OpenMicrophone(name string, speaker *Speaker, hear func(Frame), lost func(error)) (_ *Microphone, err error) {
	m := &Microphone{speaker: speaker, raw: make(chan rawFrame, backlog)}
	if m.stream, err = openStream(malgo.Capture, name, m.capture); err != nil {
		return nil, err
	}
	m.worker.Go(func() {
		g := newGuard(newCanceller())
		defer g.close()
		for raw := range m.raw {
			g.recall(raw.earlier)
			g.pass(raw.near, raw.far, func(f Frame) {
				m.meter(f.Sound)
				hear(f)
			})
		}
	})
	if err := m.stream.start(lost); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// capture runs on the device's thread, and is given whole frames.
func (m *Microphone) capture(_ *stream, in []byte) {
	var earlier []int16
	m.calls++
	switch m.calls {
	case 1:
		return // miniaudio begins with a period of zeros, beside which a room's noise would seem speech
	case 2:
		earlier = m.speaker.echo.start(time.Now(), m.speaker.Left() > 0)
	}
	for sound := range slices.Chunk(in, pcm.FrameBytes) {
		select {
		case m.raw <- rawFrame{pcm.Samples(sound), m.speaker.echo.next(), earlier}:
		default:
		}
		earlier = nil
	}
}

// meter rises at once and falls slowly, so that whoever looks now and then misses no word. It is
// given what the guard lets through, so that it shows the person and not the speaker's echo.
func (m *Microphone) meter(sound []byte) {
	const span, fall = 50, 4 // decibels below full scale; percent for each frame
	decibels := 10 * math.Log10((pcm.Power(pcm.Samples(sound))+1)/(math.MaxInt16*math.MaxInt16))
	m.level.Store(uint32(max(100+100*decibels/span, float64(m.level.Load())-fall, 0)))
}

// Level is how loud it is now, from 0 to 1.
func (m *Microphone) Level() float64 { return float64(m.level.Load()) / 100 }

// Close returns once the device is closed and the last frame has been heard.
func (m *Microphone) Close() {
	m.stream.close()
	close(m.raw)
	m.worker.Wait()
}
