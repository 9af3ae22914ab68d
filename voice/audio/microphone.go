package audio

import (
	"math"
	"sync"
	"sync/atomic"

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
	stream *stream
	echo   *reference
	held   []byte // less than a frame; belongs to the device's thread
	raw    chan rawFrame
	level  atomic.Uint32 // in percent
	worker sync.WaitGroup
}

// A rawFrame is what the microphone caught, and what the speaker was given at that time.
type rawFrame struct{ near, far []int16 }

// OpenMicrophone listens on the microphone of that name, or on the system's for "", and keeps the
// echo of speaker out of it. It calls hear with each frame in turn, and lost if the device fails.
func OpenMicrophone(name string, speaker *Speaker, hear func(Frame), lost func(error)) (_ *Microphone, err error) {
	m := &Microphone{echo: &speaker.echo, raw: make(chan rawFrame, backlog)}
	if m.stream, err = openStream(malgo.Capture, name, m.capture); err != nil {
		return nil, err
	}
	m.worker.Go(func() {
		g := newGuard(newCanceller())
		defer g.close()
		for raw := range m.raw {
			m.meter(raw.near)
			g.pass(raw.near, raw.far, hear)
		}
	})
	if err := m.stream.start(lost); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// capture runs on the device's thread.
func (m *Microphone) capture(_ *stream, in []byte) {
	m.held = append(m.held, in...)
	for ; len(m.held) >= pcm.FrameBytes; m.held = m.held[pcm.FrameBytes:] {
		select {
		case m.raw <- rawFrame{pcm.Samples(m.held[:pcm.FrameBytes]), m.echo.next()}:
		default:
		}
	}
}

// meter rises at once and falls slowly, so that whoever looks now and then misses no word.
func (m *Microphone) meter(samples []int16) {
	const span, fall = 50, 4 // decibels below full scale; percent for each frame
	decibels := 10 * math.Log10((pcm.Power(samples)+1)/(math.MaxInt16*math.MaxInt16))
	m.level.Store(uint32(max(100+100*decibels/span, float64(m.level.Load())-fall, 0)))
}

// Level is how loud it is now, from 0 to 1.
func (m *Microphone) Level() float64 { return float64(m.level.Load()) / 100 }

// Close returns once the device is closed and the last frame has been heard.
func (m *Microphone) Close() {
	m.stream.close()
	m.echo.stop()
	close(m.raw)
	m.worker.Wait()
}
