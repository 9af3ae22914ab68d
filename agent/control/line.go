package control

import (
	"errors"
	"io"
	"reflect"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

// linger is how long a backend stays open after its run, so that the next prompt finds its
// program started or its connection up.
const linger = 10 * time.Minute

// A line is a conversation's open backend, and the agent.Client that it talks to.
type line struct {
	controller *Controller
	thread     *thread
	agent      string
	launch     Launch
	backend    agent.Backend
	tools      io.Closer
	passing    bool // opened for one question, so its handle is not the conversation's

	handle string // guarded by controller.mu, like what follows
	users  int    // a run and, for a Mirror, the calls beside it
	idle   *time.Timer
}

func (c *Controller) openLine(th *thread, conv storage.Conversation, launch Launch) (*line, error) {
	if launch.Failure != nil {
		return nil, launch.Failure
	}
	protocol, target, err := c.opts.Protocols.For(launch.Profile.Address)
	if err != nil {
		return nil, agent.Failf(agent.Setup, "%v", err)
	}
	l := &line{controller: c, thread: th, agent: conv.Agent, launch: launch, handle: conv.Handle}
	log := c.logFile.Logger(launch.secrets()).With("agent", conv.Agent)
	box := tools.New(tools.Options{Profile: launch.Profile, Servers: launch.Servers, Folder: launch.Folder,
		Environ: launch.Environ, Client: l, Progress: l.progress, Log: log})
	l.tools = box
	l.backend, err = protocol.Open(agent.Config{Profile: launch.Profile, Target: target, Access: launch.Access, Folder: launch.Folder,
		Environ: launch.Environ, Conversation: conv.ID, Handle: conv.Handle, Tools: box, Copy: replica{l}, Log: log}, l)
	if err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return l, nil
}

// lineFor returns the open line if it still fits, or else a new one. The caller must put it back.
func (c *Controller) lineFor(th *thread, conv storage.Conversation, launch Launch) (*line, error) {
	th.opening.Lock()
	defer th.opening.Unlock()
	c.mu.Lock()
	old := th.line
	if old != nil && old.handle == conv.Handle && old.launch.same(launch) {
		old.users++
		c.mu.Unlock()
		return old, nil
	}
	unused := th.takeLine()
	c.mu.Unlock()
	if unused != nil {
		unused.close()
	}
	l, err := c.openLine(th, conv, launch)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.users = 1; c.closing.Err() == nil || th.live != nil && th.live.own() { // or else Close would miss it
		th.line = l
	}
	return l, nil
}

// withBackend uses a conversation's backend beside any run, and then shows what that has stored.
func (c *Controller) withBackend(id string, use func(agent.Backend) error) error {
	conv, err := c.store.Conversation(id)
	if err != nil {
		return err
	}
	launch := c.launchFor(conv)
	c.mu.Lock()
	th := c.thread(id)
	c.mu.Unlock()
	l, err := c.lineFor(th, conv, launch)
	if err == nil {
		defer c.putBack(l)
		err = use(l.backend)
	}
	if err != nil {
		return errors.New(launch.secrets().Redact(err.Error()))
	}
	return c.sync(th)
}

// same ignores the budget, which is no concern of a backend's.
func (l Launch) same(other Launch) bool {
	l.Budget = other.Budget
	return reflect.DeepEqual(l, other)
}

// takeLine removes the line from the thread. It returns the line to be closed, unless that is left
// to its last user. c.mu is held.
func (th *thread) takeLine() *line {
	l := th.line
	if th.line = nil; l == nil {
		return nil
	}
	if l.idle != nil {
		l.idle.Stop()
	}
	if l.users > 0 {
		return nil
	}
	return l
}

func (c *Controller) putBack(l *line) {
	c.mu.Lock()
	l.users--
	taken := l.thread.line != l
	unused := taken && l.users == 0
	switch {
	case taken:
	case l.idle != nil:
		l.idle.Reset(linger)
	default:
		l.idle = time.AfterFunc(linger, l.lingered)
	}
	c.mu.Unlock()
	if unused {
		l.close()
	}
}

// lingered hangs up, except on a Mirror that is on screen: its server may speak at any time.
func (l *line) lingered() {
	c, th := l.controller, l.thread
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case th.line != l || l.users > 0:
	case l.launch.Abilities.Mirror && c.watched[th.id]:
		l.idle.Reset(linger)
	default:
		c.hangUp(th)
	}
}

// hangUp closes a thread's line in the background. c.mu is held.
func (c *Controller) hangUp(th *thread) {
	if c.closing.Err() != nil {
		return // Close sees to it
	}
	if l := th.takeLine(); l != nil {
		c.spawn(l.close)
	}
	th.presence = agent.Presence{}
}

func (l *line) close() {
	if err := errors.Join(l.backend.Close(), l.tools.Close()); err != nil {
		l.controller.logFile.Logger(l.launch.secrets()).Warn("close the backend", "agent", l.agent, "error", err)
	}
}

// Remember implements agent.Client.
func (l *line) Remember(handle string) {
	c := l.controller
	c.mu.Lock()
	changed := l.handle != handle && !l.passing
	l.handle = handle
	c.mu.Unlock()
	if changed {
		c.reportUnlessDeleted(c.store.SetHandle(l.thread.id, handle))
	}
}

// Emit implements agent.Client.
func (l *line) Emit(agent.Event) {}

// Offer implements agent.Client.
func (l *line) Offer(offer agent.Offer) {
	c := l.controller
	c.reportUnlessDeleted(c.store.SetOffer(l.thread.id, offer))
	wire.Signal(c.stale)
}

func (c *Controller) reportUnlessDeleted(err error) {
	if !errors.Is(err, storage.ErrNotFound) {
		c.report(err)
	}
}

// Status implements agent.Client.
func (l *line) Status(note string) {
	if !l.passing {
		l.controller.setStatus(l.thread, l.launch.secrets().Redact(note))
	}
}

// setStatus shows a note for as long as our run lasts.
func (c *Controller) setStatus(th *thread, note string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := th.live; r != nil && r.own() && th.status != note {
		_ = c.apply(r, agent.Event{Kind: agent.Status, Text: note}) // a status has no size
	}
}

// progress shows a call of a tool on the user's side.
func (l *line) progress(call agent.ToolCall) {
	c := l.controller
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := l.thread.live; r != nil && r.own() {
		c.emit(r, agent.Event{Kind: agent.Tool, Tool: &call})
	}
}
