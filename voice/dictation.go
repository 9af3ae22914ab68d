package voice

import (
	"errors"
	"time"

	"agentdesk/voice/audio"
	"agentdesk/voice/pcm"
)

const (
	// longestUtterance is after how much speech a piece is written down, whether or not it has ended.
	longestUtterance = 5 * time.Minute
	// Hands-free, an utterance starts a little before speech is certain, and a pause ends it.
	leadIn, closingPause = 400 * time.Millisecond, 900 * time.Millisecond
)

// A recorder cuts the microphone into utterances, from its opening to its closing.
type recorder struct {
	session *Session
	sound   []byte
	speech  bool // there is some in it
	pause   time.Duration
}

func (r *recorder) hear(f audio.Frame) {
	r.sound, r.pause = append(r.sound, f.Sound...), r.pause+pcm.FrameTime
	handsFree := r.session.Settings.HandsFree
	if f.Speech {
		if !r.speech && r.session.State().Speaking {
			r.session.Interrupt()
		}
		r.speech, r.pause = true, 0
	}
	switch {
	case handsFree && !r.speech:
		r.sound = r.sound[max(0, len(r.sound)-pcm.Size(leadIn)):]
	case handsFree && r.pause >= closingPause, pcm.Duration(len(r.sound)) >= longestUtterance:
		r.finish()
	}
}

// finish leaves out silence, in which recognisers tend to hear words.
func (r *recorder) finish() {
	s := r.session
	switch {
	case r.speech:
		s.transcribing.Add(1)
		select {
		case s.utterances <- r.sound:
		default:
			s.transcribing.Add(-1)
			s.Failed(errors.New("The transcription cannot keep up, so some of what you said was dropped."))
		}
	case !s.Settings.HandsFree && s.ctx.Err() == nil:
		s.Failed(errors.New("No speech was heard. Check the microphone under Voice in the settings."))
	}
	r.sound, r.speech = nil, false
}

// transcribe keeps the utterances in their order.
func (s *Session) transcribe() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case sound := <-s.utterances:
			var text string
			service, err := s.service(s.Settings.Dictation)
			if err == nil {
				text, err = service.Transcribe(s.ctx, sound)
			}
			if text != "" {
				s.Dictated(text)
			} else if err != nil && s.ctx.Err() == nil {
				s.Failed(err)
			}
			s.transcribing.Add(-1)
		}
	}
}
