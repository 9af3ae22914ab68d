package control

import (
	"errors"
	"fmt"
	"strings"

	"agentdesk/agent"
	"agentdesk/storage"
)

// Edit sends a new version of a prompt, with the same files. The old one, and all that followed
// it, stays as an earlier version.
func (c *Controller) Edit(conversation, prompt, text string) (run string, err error) {
	old, err := c.branchAt(conversation, prompt, agent.User)
	if err != nil {
		return "", err
	}
	run = agent.NewID()
	return run, c.send(conversation, storage.Queued{ID: run, Prompt: text, Files: old.Files(), Replaces: prompt}, true)
}

// Regenerate makes a new version of an answer.
func (c *Controller) Regenerate(conversation, answer string) (run string, err error) {
	old, err := c.branchAt(conversation, answer, agent.Assistant)
	// An agent may have answered one prompt in several messages, which are replaced together.
	for err == nil && old.Role != agent.User {
		answer = old.ID
		old, err = c.store.Entry(old.Parent)
	}
	if err != nil {
		return "", err
	}
	run = agent.NewID()
	return run, c.enqueue(conversation, "", storage.Queued{ID: run, Again: old.ID, Replaces: answer}, true)
}

func (c *Controller) branchAt(conversation, id string, role agent.Role) (storage.Entry, error) {
	conv, err := c.store.Conversation(conversation)
	if err != nil {
		return storage.Entry{}, err
	}
	entry, err := c.store.Entry(id)
	switch {
	case err != nil:
	case !c.abilitiesOf(conv.Agent).Branches:
		err = fmt.Errorf("%s keeps the history itself, so it cannot be changed here", conv.Agent)
	case conv.State == agent.Running:
		err = errors.New("wait for the answer to end, or stop it")
	case entry.Role != role || !entry.Shown:
		err = errors.New("that message cannot be replaced")
	}
	return entry, err
}

// Show brings a message into the View: it switches to the message's version if need be, and
// loads the conversation back to it.
func (c *Controller) Show(conversation, id string) error {
	if err := c.Load(conversation); err != nil {
		return err
	}
	return c.with(conversation, func(th *thread) error {
		entry, err := c.store.Entry(id)
		if err == nil && !entry.Shown {
			if err = c.store.Show(conversation, id); err == nil {
				_, err = c.reload(th)
			}
		}
		if err != nil {
			return err
		}
		c.mu.Lock()
		missing := int64(messagePage)
		if len(th.entries) > 0 {
			missing = th.entries[0].Position - entry.Position
		}
		c.mu.Unlock()
		if missing <= 0 {
			return nil
		}
		return c.loadPage(th, int(missing)+messagePage/4) // and a little of what led to it
	})
}

// ContinueWith starts a conversation with another agent from a copy of what this one shows. A
// program goes on in the folder that the one before it worked in.
func (c *Controller) ContinueWith(conversation, agentName string) (id string, err error) {
	if id, err = c.Create(agentName); err != nil {
		return "", err
	}
	return id, c.with(id, func(*thread) error { return c.store.Carry(conversation, id) })
}

// recap tells an agent that keeps its own history what was said before it joined.
func recap(earlier []agent.Message, prompt string) string {
	var b strings.Builder
	b.WriteString("This continues a conversation with another assistant. It went as follows.\n\n")
	for _, m := range earlier {
		text, files := m.Spoken()
		for _, f := range files {
			text += "\n" + f.Mention()
		}
		if text != "" {
			fmt.Fprintf(&b, "[%s]\n%s\n\n", m.Role, text)
		}
	}
	return b.String() + "[user, now]\n" + prompt
}
