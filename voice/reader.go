package voice

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/wire"
	"agentdesk/voice/speech"
)

// ErrNoReading is reported when there is an answer to read, and nothing that could.
var ErrNoReading = errors.New("Reading aloud needs a speech server or command. Name one under Voice in the settings.")

// readAhead is how much speech is made before it is due. More would be wasted on an interruption.
const readAhead = 5 * time.Second

// A reader reads one answer at a time aloud.
type reader struct {
	session *Session
	id      string // on a voice socket
	wake    chan struct{}
	busy    atomic.Bool

	mu      sync.Mutex
	current *reading
}

type reading struct {
	id        string
	text      string
	final     bool
	sentences speech.Sentences
	ctx       context.Context // ends when the user has heard enough
	cancel    context.CancelFunc
}

func newReader(s *Session) *reader {
	return &reader{session: s, id: agent.NewID(), wake: make(chan struct{}, 1)}
}

// Read has an answer read aloud, given all its text so far. With final, no more will come. Another
// id takes over from the one before; an answer that was interrupted stays silent.
func (s *Session) Read(id, text string, final bool) {
	r := s.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil || r.current.id != id {
		r.silence()
		r.current = &reading{id: id}
		r.current.ctx, r.current.cancel = context.WithCancel(s.ctx)
	}
	r.current.text, r.current.final = text, final
	wire.Signal(r.wake)
}

func (r *reader) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.silence()
}

func (r *reader) silence() {
	if r.current != nil {
		r.current.cancel()
		r.session.speaker.Stop()
	}
}

func (r *reader) next() (ctx context.Context, sentence string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.current; c != nil && c.ctx.Err() == nil {
		sentence, ok = c.sentences.Next(c.text, c.final)
		ctx = c.ctx
	}
	r.busy.Store(ok)
	return ctx, sentence, ok
}

func (r *reader) run() {
	for {
		select {
		case <-r.session.ctx.Done():
			return
		case <-r.wake:
		}
		for ctx, sentence, ok := r.next(); ok; ctx, sentence, ok = r.next() {
			if err := r.speak(ctx, sentence); err != nil && ctx.Err() == nil {
				r.stop()
				r.session.Failed(err)
			}
		}
	}
}

func (r *reader) speak(ctx context.Context, sentence string) error {
	s := r.session
	if s.Settings.Reading.Target() == "" {
		return ErrNoReading
	}
	service, err := s.service(s.Settings.Reading)
	if err = errors.Join(err, wire.Pause(ctx, s.speaker.Left()-readAhead)); err != nil {
		return err
	}
	service.Session = r.id
	return service.Speak(ctx, sentence, func(sound []byte) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err := s.speaker.Play(sound)
		if ctx.Err() != nil { // the interruption came while the device opened
			s.speaker.Stop()
		}
		return err
	})
}

// Follow reads the conversation's last answer aloud, unless that is older than the session or was spoken.
func (s *Session) Follow(view controller.View) {
	last := view.Live
	if n := len(view.Messages); last == nil && n > 0 {
		last = &view.Messages[n-1].Message
	}
	if last != nil && last.Role == agent.Assistant && last.Created.After(s.began) && !s.Calls {
		s.Read(last.ID, last.Text(), last.State == agent.Done)
	}
}
