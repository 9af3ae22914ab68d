// Package audio is the sound card: a Speaker that knows how much of what it was given has been
// heard, and a Microphone that tells a person's speech from the speaker's echo. All sound is in
// the format of package pcm. No device is touched until one is used.
package audio

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gen2brain/malgo"

	"agentdesk/voice/pcm"
)

// A system is a connection to the operating system's sound service.
type system struct {
	*malgo.AllocatedContext
	pulse bool
}

// connect names its backends, since by default miniaudio falls back on one that only pretends.
func connect() (system, error) {
	name := []byte("AgentDesk\x00")
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&name[0])
	config := malgo.ContextConfig{Pulse: malgo.PulseContextConfig{PApplicationName: &name[0]}}
	if c, err := malgo.InitContext([]malgo.Backend{malgo.BackendPulseaudio}, config, nil); err == nil {
		return system{c, true}, nil
	}
	c, err := malgo.InitContext([]malgo.Backend{malgo.BackendWasapi, malgo.BackendCoreaudio, malgo.BackendSndio, malgo.BackendAlsa}, config, nil)
	if err != nil {
		return system{}, fmt.Errorf("No sound system is running (%w).", err)
	}
	return system{c, false}, nil
}

func (s system) close() {
	_ = s.Uninit() // it fails only for a context that was never made
	s.Free()
}

// Devices lists the names of the microphones and the speakers.
func Devices() (microphones, speakers []string, err error) {
	s, err := connect()
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	for kind, names := range map[malgo.DeviceType]*[]string{malgo.Capture: &microphones, malgo.Playback: &speakers} {
		devices, err := s.Devices(kind)
		if err != nil {
			return nil, nil, fmt.Errorf("The sound devices cannot be listed (%w).", err)
		}
		for _, d := range devices {
			*names = append(*names, d.Name())
		}
	}
	return microphones, speakers, nil
}

func noun(kind malgo.DeviceType) string {
	if kind == malgo.Capture {
		return "microphone"
	}
	return "speaker"
}

// find returns the device of that name, or nil to leave the choice to the system. The default
// microphone is picked here, or PulseAudio would listen on another when that one is unplugged.
func (s system) find(kind malgo.DeviceType, name string) (*malgo.DeviceID, error) {
	devices, err := s.Devices(kind)
	if err != nil || len(devices) == 0 {
		return nil, fmt.Errorf("No %s was found. Plug one in and try again.", noun(kind))
	}
	for _, d := range devices {
		if name != "" && d.Name() == name || name == "" && d.IsDefault != 0 && kind == malgo.Capture && s.pulse {
			return new(d.ID), nil
		}
	}
	if name != "" {
		return nil, fmt.Errorf("The %s %q was not found. Plug it in, or choose another in the settings.", noun(kind), name)
	}
	return nil, nil
}

// buffering picks periods, and says how long after it is filled one has been heard to its end.
// Each call from the device brings one whole period. They are long because a call is dear: after
// each, Go's monitor thread polls for up to 10 ms, which costs more than all the work on the sound.
// PulseAudio takes the period as its whole latency, and drops its buffer when the stream closes, so
// a long one rides out a busy machine without delaying an interruption. Others play theirs out.
func (s system) buffering(kind malgo.DeviceType) (period time.Duration, periods uint32, latency time.Duration) {
	switch {
	case kind == malgo.Capture:
		return 2 * pcm.FrameTime, 12, 0
	case s.pulse:
		return 110 * time.Millisecond, 3, 180 * time.Millisecond
	}
	return 15 * time.Millisecond, 3, 52 * time.Millisecond
}

// A stream is an open device.
type stream struct {
	system    system
	device    *malgo.Device
	latency   time.Duration
	callbacks atomic.Int64
	closing   chan struct{}
	watcher   sync.WaitGroup
}

// openStream prepares a device. Once it is started, data fills or takes sound on the device's
// thread, where it must not wait.
func openStream(kind malgo.DeviceType, name string, data func(*stream, []byte)) (_ *stream, err error) {
	s := &stream{closing: make(chan struct{})}
	if s.system, err = connect(); err != nil {
		return nil, err
	}
	id, err := s.system.find(kind, name)
	if err != nil {
		s.system.close()
		return nil, err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(id)
	config := malgo.DefaultDeviceConfig(kind)
	config.Playback = malgo.SubConfig{DeviceID: unsafe.Pointer(id), Format: malgo.FormatS16, Channels: 1}
	config.Capture, config.SampleRate = config.Playback, pcm.Rate
	var period time.Duration
	period, config.Periods, s.latency = s.system.buffering(kind)
	config.PeriodSizeInMilliseconds = uint32(period.Milliseconds())
	s.device, err = malgo.InitDevice(s.system.Context, config, malgo.DeviceCallbacks{Data: func(out, in []byte, _ uint32) {
		s.callbacks.Add(1)
		if kind == malgo.Capture {
			out = in
		}
		data(s, out)
	}})
	if err != nil {
		s.system.close()
		return nil, fmt.Errorf("The %s cannot be opened (%w). Check that it is plugged in, and that AgentDesk may use it.", noun(kind), err)
	}
	return s, nil
}

// start sets the device going. lost is called, once, if it stops by itself, and must not wait for close.
func (s *stream) start(lost func(error)) error {
	what := noun(s.device.Type())
	if err := s.device.Start(); err != nil {
		return fmt.Errorf("The %s cannot be started (%w).", what, err)
	}
	s.watcher.Go(func() {
		if s.stalls() {
			lost(fmt.Errorf("The %s stopped working. It may have been unplugged.", what))
		}
	})
	return nil
}

// stalls watches the device's calls, since PulseAudio's backend reports no loss. It counts ticks
// and not time, so that a machine that slept is not taken for one.
func (s *stream) stalls() bool {
	const tick, maxMissed = time.Second, 3
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for missed := 0; missed < maxMissed; missed++ {
		select {
		case <-s.closing:
			return false
		case <-ticker.C:
		}
		if s.callbacks.Swap(0) > 0 {
			missed = -1
		}
	}
	return true
}

func (s *stream) close() {
	close(s.closing)
	// Uninit alone waits for the device's next call, which never comes from one that was unplugged.
	_ = s.device.Stop()
	s.device.Uninit()
	s.watcher.Wait()
	s.system.close()
}
