package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

// Create starts an empty conversation with an agent, named as by Identify. It is listed once
// something is typed in it.
func (c *Controller) Create(agentName string) (id string, err error) {
	id = agent.NewID()
	return id, c.CreateAs(id, agentName)
}

// CreateAs is Create for a caller that names the conversation. One that exists is left as it is.
func (c *Controller) CreateAs(id, agentName string) error {
	_, profile, err := c.lookUp(agentName)
	if err != nil {
		return err
	}
	var folder string
	if protocol, _, _ := c.opts.Protocols.For(profile.Address); protocol.Program {
		// Fixed now, because an agent's memory of the conversation belongs to its folder.
		if folder, err = absolute(profile.Folder); err != nil {
			return err
		}
	}
	if err := c.store.Create(id, agentName, folder); err != nil || c.opts.Model == "" || agentName != c.named {
		return err
	}
	return c.store.Choose(id, agent.ModelChoice, c.opts.Model)
}

// Rename changes a conversation's title.
func (c *Controller) Rename(id, title string) error {
	if title = strings.Join(strings.Fields(title), " "); title == "" {
		return errors.New("the title is empty")
	}
	return c.with(id, func(*thread) error { return c.store.SetTitle(id, title) })
}

// SetFolder changes the working folder of a conversation that has not begun.
func (c *Controller) SetFolder(id, folder string) error {
	folder, err := existingFolder(folder)
	if err != nil {
		return err
	}
	return c.with(id, func(*thread) error {
		if _, err := c.store.LastRun(id); !errors.Is(err, storage.ErrNotFound) {
			return errors.Join(errors.New("a conversation keeps the folder that it began in; start a new one"), err)
		}
		return c.store.SetFolder(id, folder)
	})
}

// Choose picks a value of one of the agent's choices, from the next prompt on.
func (c *Controller) Choose(id, choice, value string) error {
	return c.with(id, func(*thread) error { return c.store.Choose(id, choice, value) })
}

// FetchOffer asks the agent for its modes and models, which otherwise come with its first answer.
func (c *Controller) FetchOffer(ctx context.Context, id string) error {
	return c.consultAbout(id, func(b agent.Backend) error {
		_, err := b.Check(ctx)
		return err
	})
}

func (c *Controller) consultAbout(id string, ask func(agent.Backend) error) error {
	conv, err := c.store.Conversation(id)
	if err != nil {
		return err
	}
	c.mu.Lock()
	th := c.thread(id)
	c.mu.Unlock()
	if err := c.consult(th, conv, c.launchFor(conv), ask); err != nil {
		return err
	}
	return c.sync(th)
}

// Delete stops a conversation's run and removes all of it.
func (c *Controller) Delete(id string) error {
	if err := c.stopLast(id); err != nil {
		return err
	}
	return c.remove(c.closing, id)
}

func (c *Controller) remove(ctx context.Context, id string) error {
	c.mu.Lock()
	th := c.thread(id)
	c.mu.Unlock()
	th.op.Lock()
	defer th.op.Unlock()
	if err := c.store.Delete(ctx, id); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hangUp(th)
	if r := th.live; r != nil {
		c.retire(r)
	}
	c.opened = slices.DeleteFunc(c.opened, func(open *thread) bool { return open == th })
	delete(c.threads, id)
	wire.Signal(c.stale)
	return nil
}

func (c *Controller) stopLast(id string) error {
	last, err := c.store.LastRun(id)
	if errors.Is(err, storage.ErrNotFound) || err == nil && last.State != agent.Running {
		return nil
	}
	if err != nil {
		return err
	}
	return c.StopAndWait(id, last.ID)
}

// StopAndWait is StopRun, and returns once the run's end is stored.
func (c *Controller) StopAndWait(conversation, run string) error {
	o, err := c.Observe(conversation, run)
	if err != nil {
		return err
	}
	defer o.Close()
	if err := c.StopRun(conversation, run); err != nil {
		return err
	}
	const patience = 15 * time.Second
	for limit := time.After(patience); ; {
		select {
		case <-o.Ready():
			if slices.ContainsFunc(o.Take(), func(e agent.Event) bool { return e.Kind == agent.End }) {
				return nil
			}
		case <-limit:
			return fmt.Errorf("the run did not stop within %v", patience)
		}
	}
}

// Reset wipes a conversation and makes the agent forget it. It returns the empty one that takes
// its place, with the same agent and folder.
func (c *Controller) Reset(id string) (fresh string, err error) {
	conv, err := c.store.Conversation(id)
	if err != nil {
		return "", err
	}
	fresh = agent.NewID()
	if err := c.store.Create(fresh, conv.Agent, conv.Folder); err != nil {
		return "", err
	}
	return fresh, c.Delete(id)
}
