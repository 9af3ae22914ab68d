package control

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/storage"
)

// Join ties an empty conversation to a chat that exists on the agent's server.
func (c *Controller) Join(id, chat string) error {
	return c.with(id, func(*thread) error {
		if held, err := c.store.Page(id, storage.Newest, 1); err != nil || len(held) > 0 {
			return errors.Join(errors.New("only an empty conversation can join a chat on the server"), err)
		}
		return c.store.SetHandle(id, strings.TrimSpace(chat))
	})
}

// FetchHistory adds the turns that the agent's server has and we lack, and follows an answer
// that is still being written there. What we hold is never changed.
func (c *Controller) FetchHistory(ctx context.Context, id string) (added int, err error) {
	var past []agent.Past
	err = c.consultAbout(id, func(b agent.Backend) (err error) {
		historian, ok := b.(agent.Historian)
		if !ok {
			return errors.New("this agent keeps no history")
		}
		past, err = historian.History(ctx)
		return err
	})
	if err != nil {
		return 0, err
	}
	var follow string
	err = c.with(id, func(*thread) error {
		if last, _ := c.store.LastRun(id); last.State == agent.Running {
			return errors.New("wait for the answer to end before loading the history")
		}
		held, err := c.store.Transcript(id)
		if err != nil {
			return err
		}
		var messages []agent.Message
		if messages, follow = missing(held, past); len(messages) == 0 {
			return nil
		}
		added = len(messages)
		return c.store.Append(id, agent.TitleOf(messages[0].Text()), messages...)
	})
	if err == nil && follow != "" {
		added++
		_, err = c.FollowRun(id, follow)
	}
	return added, err
}

// missing picks the server's turns whose prompts we do not hold. Servers give messages ids of
// their own, so prompts are matched by text, each of ours once.
func missing(held []agent.Message, past []agent.Past) (messages []agent.Message, liveRun string) {
	answered := map[string][]bool{} // by prompt: for each time it was asked, whether we hold an answer
	for i, m := range held {
		if m.Role == agent.User {
			answered[m.Text()] = append(answered[m.Text()], i+1 < len(held) && held[i+1].Role == agent.Assistant)
		}
	}
	skip := len(held) > 0 // a greeting before the first prompt
	for i, p := range past {
		if p.Role == agent.User {
			known := answered[p.Text]
			if skip = len(known) > 0; skip {
				// An answer that we lack can be added only at the very end.
				last := len(known) == 1 && held[len(held)-1].Text() == p.Text && !slices.ContainsFunc(past[i+1:], isPrompt)
				answered[p.Text], skip = known[1:], known[0] || !last
				continue
			}
		}
		switch {
		case skip:
		case p.RunID != "":
			liveRun = p.RunID
		case p.Text != "":
			messages = append(messages, agent.Message{ID: agent.NewID(), Role: p.Role, State: agent.Done, Created: time.Now(),
				Parts: []agent.Part{{Kind: agent.Text, Text: p.Text}}})
		}
	}
	return messages, liveRun
}

func isPrompt(p agent.Past) bool { return p.Role == agent.User }
