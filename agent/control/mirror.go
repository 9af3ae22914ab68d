package control

import (
	"context"
	"errors"

	"uuid"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

var errNoMirror = errors.New("this agent's server keeps no conversations, and takes no answers from cards")

// Refresh brings a mirrored conversation up to date with its server.
func (c *Controller) Refresh(ctx context.Context, id string) error {
	return c.withMirror(id, func(m agent.Mirror) error { return m.Fetch(ctx) })
}

// FetchOlder adds the server's next older page to a mirrored conversation whose Place has one.
func (c *Controller) FetchOlder(ctx context.Context, id string) error {
	return c.withMirror(id, func(m agent.Mirror) error { return m.Older(ctx) })
}

// Act tells a conversation's agent of a click on one of its cards.
func (c *Controller) Act(ctx context.Context, id string, a agent.Action) error {
	return c.withMirror(id, func(m agent.Mirror) error { return m.Act(ctx, a) })
}

// Chats lists a page of what the server of a conversation's agent holds, as agent.Mirror does.
func (c *Controller) Chats(ctx context.Context, id, page string) (chats []agent.Chat, next string, err error) {
	err = c.withMirror(id, func(m agent.Mirror) (err error) {
		chats, next, err = m.Chats(ctx, page)
		return err
	})
	return chats, next, err
}

// OpenChat returns the conversation that mirrors one of an agent's chats, which it creates if need be.
func (c *Controller) OpenChat(agentName string, chat agent.Chat) (id string, err error) {
	if conv, err := c.store.Joined(agentName, chat.Handle); !errors.Is(err, storage.ErrNotFound) {
		return conv.ID, err
	}
	id = agent.NewID()
	defer wire.Signal(c.stale)
	return id, c.store.CreateJoined(id, agentName, chat)
}

// Resend tries again to deliver a prompt that is agent.Unsent, under the same id.
func (c *Controller) Resend(conversation, prompt string) (run string, err error) {
	// Naming the turn after the prompt's last try makes a second click queue nothing.
	last, _ := c.store.LastRun(conversation) // a copied conversation has none
	entry, err := c.store.Entry(prompt)
	if err != nil || entry.Delivery == agent.Sent || last.State == agent.Running && last.Prompt == prompt {
		return "", errors.Join(errors.New("that message is sent already"), err)
	}
	run = agent.DerivedID(uuid.Nil(), last.ID+prompt)
	return run, c.enqueue(conversation, "", storage.Queued{ID: run, Again: prompt}, true)
}

// retryMirrored is Retry for a server that answers each prompt once.
func (c *Controller) retryMirrored(conversation string, last storage.Entry) (run string, err error) {
	switch {
	case last.Role == agent.User && last.Delivery != agent.Sent:
		return c.Resend(conversation, last.ID)
	case last.Failure != nil && last.Failure.Cause != agent.Own: // the fault was here, and the turn may be going on there
		return c.FollowRun(conversation, agent.NewID())
	}
	prompt, err := c.promptOf(last)
	if err != nil {
		return "", err
	}
	run = agent.NewID()
	return run, c.SendAs(conversation, run, prompt.Text())
}

func (c *Controller) withMirror(id string, use func(agent.Mirror) error) error {
	return c.withBackend(id, func(b agent.Backend) error {
		if m, ok := b.(agent.Mirror); ok {
			return use(m)
		}
		return errNoMirror
	})
}

// listen starts to keep a loaded conversation up to date. What is stored stays readable if that fails.
func (c *Controller) listen(th *thread) {
	if conv, err := c.store.Conversation(th.id); err != nil || conv.Handle == "" {
		return
	}
	err := c.Refresh(c.closing, th.id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && th.line == nil { // a backend that has opened reports for itself, and keeps trying
		th.presence.Note = err.Error()
		c.wake()
	}
}

// hasNews reports whether a Mirror has something to absorb, and someone to read it. c.mu is held.
func (th *thread) hasNews() bool { return th.stirred && th.loaded && th.line != nil }

// absorb stores a Mirror's news, and lines up a run to follow a turn that is under way. A turn that
// is lined up already does both itself. th.op and the conversation's lock are held.
func (c *Controller) absorb(th *thread) error {
	c.mu.Lock()
	l := th.line
	if !th.hasNews() || len(th.pending) > 0 {
		c.mu.Unlock()
		return nil
	}
	th.stirred = false
	l.users++
	c.mu.Unlock()
	defer c.putBack(l)

	underWay, err := l.backend.(agent.Mirror).Absorb()
	if err != nil {
		return err
	}
	if _, err := c.reload(th); err != nil || !underWay {
		return err
	}
	run := agent.NewID()
	if err := c.store.Enqueue(th.id, "", storage.Queued{ID: run, Remote: run}); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	th.pending = append(th.pending, Job{Conversation: th.id, Run: run, Launch: l.launch})
	return nil
}

// A replica is the agent.Copy of a line's conversation.
type replica struct{ *line }

func (r replica) Place() (agent.Place, error) {
	conv, err := r.controller.store.Conversation(r.thread.id)
	return conv.Place, err
}

func (r replica) Messages() ([]agent.Message, error) {
	return r.controller.store.Transcript(r.thread.id)
}

func (r replica) Find(key agent.Key) (agent.Message, bool, error) {
	return r.controller.store.Mirrored(r.thread.id, key)
}

func (r replica) Save(move func(*agent.Place), messages ...agent.Message) error {
	defer wire.Signal(r.controller.stale)
	return r.controller.store.Mirror(r.thread.id, move, messages)
}

func (r replica) Prepend(move func(*agent.Place), messages ...agent.Message) error {
	defer wire.Signal(r.controller.stale)
	return r.controller.store.MirrorOlder(r.thread.id, move, messages)
}

func (r replica) Deliver(promptID, origin string, state agent.Delivery) error {
	defer wire.Signal(r.controller.stale)
	return r.controller.store.Deliver(r.thread.id, promptID, origin, state)
}

func (r replica) Stir() {
	c, th := r.controller, r.thread
	c.mu.Lock()
	defer c.mu.Unlock()
	if th.stirred = true; th.live == nil && th.hasNews() { // the end of a run is followed by a reconcile anyway
		c.syncSoon(th)
	}
}

func (r replica) Show(p agent.Presence) {
	c, th := r.controller, r.thread
	p.Note = r.launch.secrets().Redact(p.Note)
	r.Status(p.Note)
	c.mu.Lock()
	defer c.mu.Unlock()
	if th.line == r.line && th.presence != p {
		th.presence = p
		c.wake()
	}
}
