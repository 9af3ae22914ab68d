package host

import (
	"context"
	"errors"
	"reflect"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/document"
	"agentdesk/agent/tools"
)

// keepOpen is how long a backend stays open after its last use, so that the next prompt finds its
// program started or its connection up.
const keepOpen = 10 * time.Minute

// An openBackend is a conversation's backend, and the agent.Client that it talks to.
type openBackend struct {
	agent.Backend
	conv     *conversation
	agent    string
	launch   agent.Launch
	tools    *tools.Box
	files    document.Converter
	endsWith *session // the face without which it closes, if there is one
	// consulting says that it is open for one question, and so is not the conversation's.
	consulting bool

	// These are guarded by conv.mu.
	handle string
	users  int // a run, and any calls beside it
	idle   *time.Timer
	untie  func() bool
}

func (c *conversation) openBackend(conv agent.Conversation, launch agent.Launch) (*openBackend, error) {
	if launch.Failure != nil {
		return nil, launch.Failure
	}
	protocol, target, err := c.host.protocols.For(launch.Profile.Address)
	if err != nil {
		return nil, agent.Failf(agent.Setup, "%v", err)
	}
	b := &openBackend{conv: c, agent: conv.Agent, launch: launch, handle: conv.Handle}
	log := c.host.logFile.Logger(launch.Secrets()).With("agent", conv.Agent)
	box := tools.New(tools.Options{Profile: launch.Profile, Servers: launch.Servers, Folder: launch.Folder,
		Environ: launch.Environ, Client: b, Progress: b.showCall, Log: log, Token: c.host.serverToken, Monitor: &c.host.servers})
	b.tools = box
	b.Backend, err = protocol.Open(agent.Config{Profile: launch.Profile, Target: target, Access: launch.Access, Folder: launch.Folder,
		Environ: launch.Environ, Conversation: conv.ID, Handle: conv.Handle, Tools: box, Copy: storedCopy{b, c.host.store, c.id}, Log: log}, b)
	if err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return b, nil
}

// useBackend returns the open backend if it still fits, or else a new one. The caller must release it.
func (c *conversation) useBackend(conv agent.Conversation, launch agent.Launch, endsWith *session) (*openBackend, error) {
	c.opening.Lock()
	defer c.opening.Unlock()
	c.mu.Lock()
	b := c.backend
	fits := b != nil && b.handle == conv.Handle && sameBackend(b.launch, launch)
	if fits {
		b.users++
		b.tieTo(endsWith)
	}
	c.mu.Unlock()
	if fits {
		return b, nil
	}

	c.closeBackend()
	b, err := c.openBackend(conv, launch)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.backend, b.users, b.idle = b, 1, c.host.after(keepOpen, b.closeIfIdle)
	b.tieTo(endsWith)
	c.tellWatched()
	return b, nil
}

// sameBackend ignores the budget, which is no concern of a backend's.
func sameBackend(a, b agent.Launch) bool {
	a.Budget = b.Budget
	return reflect.DeepEqual(a, b)
}

// tieTo has the backend closed when a face goes, or no longer for nil. conv.mu is held.
func (b *openBackend) tieTo(s *session) {
	if b.untie != nil {
		b.untie()
	}
	b.endsWith, b.untie = s, nil
	if s != nil {
		b.untie = context.AfterFunc(s.ctx, func() { b.conv.host.spawn(b.retire) })
	}
}

func (b *openBackend) release() {
	b.conv.mu.Lock()
	b.users--
	retired := b.conv.backend != b
	unused := retired && b.users == 0
	if !retired {
		b.idle.Reset(keepOpen)
	}
	b.conv.mu.Unlock()
	if unused {
		b.close()
	}
}

// closeIfIdle spares a Mirror that is on screen, since its server may speak at any time.
func (b *openBackend) closeIfIdle() {
	c := b.conv
	c.mu.Lock()
	needed := c.backend == b && (b.users > 0 || c.live != nil || b.launch.Abilities.Mirror && c.readers > 0)
	if needed {
		b.idle.Reset(keepOpen)
	}
	c.mu.Unlock()
	if !needed {
		b.retire()
	}
}

// currentBackend returns nil if none is open.
func (c *conversation) currentBackend() *openBackend {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.backend
}

func (c *conversation) closeBackend() {
	if b := c.currentBackend(); b != nil {
		b.retire()
	}
}

// retire takes the backend from its conversation. It closes now, or when its last user releases it.
func (b *openBackend) retire() {
	c := b.conv
	c.mu.Lock()
	unused := c.backend == b && b.users == 0
	if c.backend == b {
		c.backend, c.presence = nil, agent.Presence{}
		b.idle.Stop()
		b.tieTo(nil)
		c.announce()
	}
	c.mu.Unlock()
	if unused {
		b.close()
	}
}

func (b *openBackend) close() {
	if err := errors.Join(b.Close(), b.tools.Close()); err != nil {
		b.conv.host.logFile.Logger(b.launch.Secrets()).Warn("close the backend", "agent", b.agent, "error", err)
	}
}

// Emit implements agent.Client.
func (b *openBackend) Emit(e agent.Event) {
	if e.Kind == agent.Spent && e.Usage != nil {
		b.addSpent(*e.Usage)
	} else if r := b.withCurrentRun(true, func(r *run) { r.add(e) }); r != nil {
		r.flushIfFull()
	}
}

// showCall shows a call of a tool on the user's side. The outcome of a call whose run has ended opens
// no other, and neither does a call in a spoken conversation, which has its own transcript.
func (b *openBackend) showCall(call agent.ToolCall) {
	open := !call.Progress.Final() && !b.launch.Abilities.Calls
	b.withCurrentRun(open, func(r *run) {
		if open || !r.unprompted || r.fold.Tool(call.ID).Name != "" {
			r.add(agent.Event{Kind: agent.Tool, Tool: &call})
			for _, picture := range call.Pictures {
				r.add(agent.Event{Kind: agent.Attached, File: &picture})
			}
		}
	})
}

// Remember implements agent.Client.
func (b *openBackend) Remember(handle string) {
	c := b.conv
	c.mu.Lock()
	changed := b.handle != handle && !b.consulting
	b.handle = handle
	c.mu.Unlock()
	if changed {
		c.host.report(c.host.store.SetHandle(c.id, handle))
	}
}

// Status implements agent.Client.
func (b *openBackend) Status(note string) {
	if r := b.conv.liveRun(); r != nil && !b.consulting {
		r.setStatus(b.launch.Secrets().Redact(note))
	}
}
