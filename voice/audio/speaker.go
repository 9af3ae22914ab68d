package audio

import (
	"slices"
	"sync"
	"time"

	"github.com/gen2brain/malgo"

	"agentdesk/agent"
	"agentdesk/voice/pcm"
)

const (
	// MaxQueued is how much sound may wait to be played.
	MaxQueued = 15 * time.Minute
	// runUp is kept back when sound starts, so that a server which sends at the pace of speech
	// has that much in hand.
	runUp = 100 * time.Millisecond
	// longestPiece is the most that such a server is expected to send at once.
	longestPiece = time.Second
	// idleTimeout is the silence after which the device is given back.
	idleTimeout = 30 * time.Second
)

// A Speaker plays sound without gaps, in the order given. It is safe for concurrent use.
type Speaker struct {
	name    string
	lost    func(error)
	echo    reference
	opening sync.Mutex // held from finding no stream to having one
	closers sync.WaitGroup

	mu      sync.Mutex
	stream  *stream
	queue   [][]byte
	queued  int
	began   time.Time     // when the queue got its first sound, until some of that is played
	filled  bool          // the stream has had its first period
	newest  time.Duration // the length of the last piece
	given   []stretch     // to the device, lately
	heardBy time.Time     // when it will have played them all
}

// A stretch is the sound in one period of the device.
type stretch struct {
	length  time.Duration
	heardBy time.Time
}

// NewSpeaker returns the speaker of that name, or the system's for "". lost is called if the
// device fails while it plays, and must not wait.
func NewSpeaker(name string, lost func(error)) *Speaker { return &Speaker{name: name, lost: lost} }

// Play queues whole samples, and takes them over. Beyond MaxQueued it refuses them, with an
// *agent.Failure whose cause is the limit.
func (s *Speaker) Play(sound []byte) error {
	s.opening.Lock()
	defer s.opening.Unlock()
	s.mu.Lock()
	if pcm.Duration(s.queued+len(sound)) > MaxQueued {
		s.mu.Unlock()
		return agent.Failf(agent.Limit, "More than the limit of %.0f minutes of speech was waiting to be played.", MaxQueued.Minutes())
	}
	if s.queued == 0 {
		s.began = time.Now()
	}
	// Small pieces are joined, so that a flood of them costs no more than their sound.
	if last := len(s.queue) - 1; last >= 0 && len(s.queue[last])+len(sound) < 16*pcm.FrameBytes {
		s.queue[last] = append(s.queue[last], sound...)
	} else {
		s.queue = append(s.queue, sound[:len(sound):len(sound)])
	}
	s.queued, s.newest = s.queued+len(sound), pcm.Duration(len(sound))
	open := s.stream != nil
	s.mu.Unlock()
	if open {
		return nil
	}
	err := s.open()
	if err != nil {
		s.Stop()
	}
	return err
}

// open is called with s.opening held.
func (s *Speaker) open() error {
	st, err := openStream(malgo.Playback, s.name, s.render)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.stream, s.filled = st, false
	s.mu.Unlock()
	return st.start(func(err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.stream == st {
			s.release()
			if s.queued > 0 {
				s.lost(err)
			}
		}
	})
}

// render runs on the device's thread.
func (s *Speaker) render(st *stream, out []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stream != st {
		return
	}
	now := time.Now()
	from := len(out) - pcm.Size(s.spare(now, pcm.Duration(len(out))))
	n := s.take(out[from:])
	s.filled = true
	s.echo.add(out, now)
	switch {
	case n > 0:
		s.began, s.heardBy = time.Time{}, now.Add(st.latency-pcm.Duration(len(out)-from-n))
		s.given = slices.DeleteFunc(s.given, func(g stretch) bool { return g.heardBy.Before(now) })
		s.given = append(s.given, stretch{pcm.Duration(n), s.heardBy})
	case s.queued == 0 && now.Sub(s.heardBy) > idleTimeout:
		s.release()
	}
}

// spare is how much of a period, counted from its end, may be sound. The newest piece is not in
// hand, since it has to last until the next.
func (s *Speaker) spare(now time.Time, period time.Duration) time.Duration {
	spare := max(pcm.Duration(s.queued)-min(s.newest, longestPiece), now.Sub(s.began)) - runUp
	if !s.filled { // the device asks for its second period right after the first
		spare -= period
	}
	return min(max(spare, 0), period)
}

func (s *Speaker) take(out []byte) (n int) {
	for n < len(out) && len(s.queue) > 0 {
		copied := copy(out[n:], s.queue[0])
		n, s.queue[0] = n+copied, s.queue[0][copied:]
		if len(s.queue[0]) == 0 {
			s.queue[0], s.queue = nil, s.queue[1:]
		}
	}
	s.queued -= n
	return n
}

func (s *Speaker) inDevice(now time.Time) (left time.Duration) {
	for _, g := range s.given {
		left += min(g.length, max(g.heardBy.Sub(now), 0))
	}
	return min(left, max(s.heardBy.Sub(now), 0)) // a new stream's first period is heard sooner than the rest
}

// Left is how much of the sound so far has not been heard yet.
func (s *Speaker) Left() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return pcm.Duration(s.queued) + s.inDevice(time.Now())
}

// Stop silences the speaker at once, and returns what was Left.
func (s *Speaker) Stop() (unheard time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	unheard = pcm.Duration(s.queued) + s.inDevice(time.Now())
	if unheard > 0 {
		s.release()
	}
	s.queue, s.queued, s.given = nil, 0, nil
	return unheard
}

// release closes the device, and with it drops what it holds. s.mu is held.
func (s *Speaker) release() {
	if st := s.stream; st != nil {
		s.stream = nil
		s.closers.Go(func() {
			s.opening.Lock() // it may not have started yet
			defer s.opening.Unlock()
			st.close()
		})
	}
}

// Close stops the speaker and waits for its device.
func (s *Speaker) Close() {
	s.Stop()
	s.mu.Lock()
	s.release()
	s.mu.Unlock()
	s.closers.Wait()
}
