// Package voice is the spoken side of one conversation. With an agent that speaks, it is a call.
// With any other, it is dictation, and answers that are read aloud.
//
// Package audio is the sound card, live the protocols of a call, and speech the services that turn
// sound into text and back. No device is touched until it is used, and no sound is ever stored.
package voice

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"agentdesk/agent/controller"
	"agentdesk/agent/wire"
	"agentdesk/storage/settings"
	"agentdesk/voice/audio"
	"agentdesk/voice/pcm"
	"agentdesk/voice/speech"
)

// ErrNoDictation is the reply to Listen when nothing could write down what is said.
var ErrNoDictation = errors.New("Dictation needs a transcription server or command. Name one under Voice in the settings.")

// Options set up a Session. Its functions are called from any goroutine, and must not wait for it.
type Options struct {
	Controller   *controller.Controller
	Launcher     *settings.Launcher
	Conversation string
	Calls        bool // the agent has that ability
	Settings     settings.Voice

	Dictated func(text string)
	// Failed is told of what has closed the microphone, ended the call, or kept words from being heard or read.
	Failed func(error)
}

// A State is what to show of a Session.
type State struct {
	Listening    bool    // the microphone is open
	Level        float64 // its loudness, from 0 to 1
	Speaking     bool
	InCall       bool
	Transcribing bool
	Note         string
}

// Idle reports whether there is nothing to show.
func (s State) Idle() bool { return s == State{} }

// A Session is safe for concurrent use. Listen and Close may wait for a device; the rest never waits.
type Session struct {
	Options
	began   time.Time
	speaker *audio.Speaker
	reader  *reader
	ctx     context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	sounds        chan []byte
	interruptions chan struct{}
	utterances    chan []byte
	transcribing  atomic.Int32
	inCall        atomic.Bool
	note          atomic.Value // a string

	switching  sync.Mutex // held while the microphone opens or closes
	microphone atomic.Pointer[audio.Microphone]
	recorder   *recorder // while it is open for dictation
}

// Start returns a session that has opened nothing yet.
func Start(o Options) *Session {
	const soundsHeld, utterancesHeld = 50, 8 // a second, for what is said while the call connects
	s := &Session{Options: o, began: time.Now().Truncate(time.Millisecond).Add(-1), sounds: make(chan []byte, soundsHeld), interruptions: make(chan struct{}, 1), utterances: make(chan []byte, utterancesHeld)}
	s.speaker = audio.NewSpeaker(o.Settings.Speaker, o.Failed)
	s.reader = newReader(s)
	s.ctx, s.end = context.WithCancel(context.Background())
	s.workers.Go(s.transcribe)
	s.workers.Go(s.reader.run)
	return s
}

// State says how the session stands now.
func (s *Session) State() State {
	state := State{Speaking: s.speaker.Left() > 0 || s.reader.busy.Load(), InCall: s.inCall.Load(), Transcribing: s.transcribing.Load() > 0}
	if state.InCall {
		state.Note, _ = s.note.Load().(string)
	}
	if m := s.microphone.Load(); m != nil {
		state.Listening, state.Level = true, m.Level()
	}
	return state
}

// Listen opens or closes the microphone. Opening it starts the call, if there is to be one.
func (s *Session) Listen(on bool) error {
	s.switching.Lock()
	defer s.switching.Unlock()
	switch open := s.microphone.Load(); {
	case on == (open != nil) || on && s.ctx.Err() != nil:
		return nil
	case !on:
		open.Close()
		s.microphone.Store(nil)
		s.finishHearing()
		return nil
	case !s.Calls && s.Settings.Dictation.Target() == "":
		return ErrNoDictation
	}
	hear := func(f audio.Frame) { s.offer(f.Sound) }
	if !s.Calls {
		s.recorder = &recorder{session: s}
		hear = s.recorder.hear
	}
	m, err := audio.OpenMicrophone(s.Settings.Microphone, s.speaker, hear, s.closeMicrophone)
	if err != nil {
		return err
	}
	s.microphone.Store(m)
	if s.Calls && !s.inCall.Swap(true) {
		s.workers.Go(s.call)
	}
	return nil
}

// closeMicrophone closes the microphone for a reason, without waiting.
func (s *Session) closeMicrophone(why error) {
	s.workers.Go(func() {
		_ = s.Listen(false) // closing cannot fail
		s.Failed(why)
	})
}

func (s *Session) finishHearing() {
	if !s.Calls {
		s.recorder.finish()
		return
	}
	// A server takes the turn to have ended only after it has heard a silence.
	const pause = 1200 * time.Millisecond
	s.workers.Go(func() {
		for range pause / pcm.FrameTime {
			if wire.Pause(s.ctx, pcm.FrameTime) != nil || s.microphone.Load() != nil || !s.inCall.Load() {
				return
			}
			s.offer(make([]byte, pcm.FrameBytes))
		}
	})
}

func (s *Session) call() {
	err := s.Controller.Call(s.ctx, s.Conversation, handset{s})
	_ = s.Listen(false) // closing cannot fail
	for len(s.sounds) > 0 {
		s.dropSound()
	}
	if s.inCall.Store(false); err != nil {
		s.Failed(err)
	}
}

// offer drops the oldest sound, so that a call which is down never sends what was said long before.
func (s *Session) offer(sound []byte) {
	for {
		select {
		case s.sounds <- sound:
			return
		default:
			s.dropSound()
		}
	}
}

func (s *Session) dropSound() {
	select {
	case <-s.sounds:
	default:
	}
}

// Interrupt stops the agent's speech.
func (s *Session) Interrupt() {
	if !s.inCall.Load() {
		s.reader.stop()
		return
	}
	wire.Signal(s.interruptions)
}

// Close ends the call, and closes the devices. What has not been written down yet is dropped.
func (s *Session) Close() {
	s.end()
	_ = s.Listen(false) // closing cannot fail
	s.workers.Wait()
	s.speaker.Close()
}

func (s *Session) service(service settings.SpeechService) (speech.Service, error) {
	access, environ, err := s.Launcher.SpeechAccess(service)
	return speech.Service{SpeechService: service, Access: access, Environ: environ}, err
}

// A handset is the session as a call sees it.
type handset struct{ *Session }

func (h handset) Microphone() <-chan []byte      { return h.sounds }
func (h handset) Interruptions() <-chan struct{} { return h.interruptions }
func (h handset) Play(sound []byte) error        { return h.speaker.Play(sound) }
func (h handset) Silence() time.Duration         { return h.speaker.Stop() }
func (h handset) Note(text string)               { h.note.Store(text) }
