package host

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

func (a agentCommands) join(_ context.Context, join controller.Join) error {
	c := a.host.conversation(join.Conversation)
	c.changing.Lock()
	defer c.changing.Unlock()
	if held, err := a.store.Page(c.id, agent.Newest, 1); err != nil || len(held) > 0 {
		return errors.Join(errors.New("only an empty conversation can join a chat on the server"), err)
	}
	return a.store.SetHandle(c.id, strings.TrimSpace(join.Chat))
}

func (a agentCommands) fetchHistory(ctx context.Context, fetch controller.FetchHistory) (added int, err error) {
	var past []agent.Past
	err = a.consultAbout(ctx, fetch.Conversation, func(b agent.Backend) (err error) {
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
	added, liveRun, err := a.host.conversation(fetch.Conversation).addHistory(past)
	if err != nil || liveRun == "" {
		return added, err
	}
	follow := controller.FollowRemote{Conversation: fetch.Conversation, Run: agent.NewID(), Remote: liveRun}
	return added + 1, turnCommands(a).followRemote(ctx, follow)
}

// addHistory stores the messages that we lack. What we hold is never changed.
func (c *conversation) addHistory(past []agent.Past) (added int, liveRun string, err error) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if c.liveRun() != nil {
		return 0, "", errors.New("wait for the answer to end before loading the history")
	}
	held, err := c.host.store.Transcript(c.id)
	if err != nil {
		return 0, "", err
	}
	messages, liveRun := missing(held, past)
	if len(messages) > 0 {
		err = c.host.store.Append(c.id, agent.TitleOf(messages[0].Text()), messages...)
	}
	return len(messages), liveRun, err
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
	withFiles := slices.DeleteFunc(slices.Clone(held), func(m agent.Message) bool { return m.Files() == nil })
	skip := len(held) > 0 // a greeting before the first prompt
	for i, p := range past {
		if p.Role == agent.User {
			if own := slices.IndexFunc(withFiles, func(m agent.Message) bool { return m.WasSpokenAs(p.Text) }); own >= 0 {
				p.Text = withFiles[own].Text()
			}
			known := answered[p.Text]
			skip = len(known) > 0
			if skip {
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
