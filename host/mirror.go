package host

import (
	"agentdesk/agent"
	"agentdesk/storage"
)

// listenTo starts to keep a mirrored conversation up to date. What is stored stays readable if that fails.
func (s *session) listenTo(id string) {
	err := agentCommands{s}.withMirror(s.ctx, id, func(m agent.Mirror) error { return m.Fetch(s.ctx) })
	c := s.host.conversation(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && c.backend == nil && s.ctx.Err() == nil { // a backend that has opened reports for itself, and keeps trying
		c.presence.Note = err.Error()
		c.announce()
	}
}

// absorb stores a Mirror's news, and lines up a run to follow a turn that is under way. c.changing
// is held, and no run is live.
func (c *conversation) absorb() error {
	c.mu.Lock()
	b := c.backend
	c.needsSync = false
	if b == nil {
		c.mu.Unlock()
		return nil
	}
	b.users++
	follow := &turn{id: agent.NewID(), sender: b.endsWith, launch: &b.launch}
	c.mu.Unlock()
	defer b.release()

	mirror, ok := b.Backend.(agent.Mirror)
	if !ok {
		return nil
	}
	if underWay, err := mirror.Absorb(); err != nil || !underWay {
		return err
	}
	c.mu.Lock()
	c.turns = append(c.turns, follow)
	c.mu.Unlock()
	return c.host.store.Enqueue(c.id, "", agent.Queued{ID: follow.id, Remote: follow.id}, false)
}

// A storedCopy is the agent.Copy of a backend's conversation.
type storedCopy struct {
	backend *openBackend
	store   *storage.Store
	id      string
}

func (s storedCopy) Place() (agent.Place, error) {
	conv, err := s.store.Conversation(s.id)
	return conv.Place, err
}

func (s storedCopy) Messages() ([]agent.Message, error) { return s.store.Transcript(s.id) }

func (s storedCopy) Find(key agent.Key) (agent.Message, bool, error) {
	return s.store.Mirrored(s.id, key)
}

func (s storedCopy) Save(move func(*agent.Place), messages ...agent.Message) error {
	return s.store.Mirror(s.id, move, messages)
}

func (s storedCopy) Prepend(move func(*agent.Place), messages ...agent.Message) error {
	return s.store.MirrorOlder(s.id, move, messages)
}

func (s storedCopy) Deliver(promptID, origin string, state agent.Delivery) error {
	return s.store.Deliver(s.id, promptID, origin, state)
}

func (s storedCopy) SignalNews() {
	c := s.backend.conv
	c.mu.Lock()
	defer c.mu.Unlock()
	c.needsSync = true
	if c.live == nil { // the end of a run advances anyway
		c.host.spawn(c.advance)
	}
}

func (s storedCopy) Show(p agent.Presence) {
	b, c := s.backend, s.backend.conv
	p.Note = b.launch.Secrets().Redact(p.Note)
	b.Status(p.Note)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.backend == b && c.presence != p {
		c.presence = p
		c.announce()
	}
}
