package host

import (
	"context"
	"errors"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
)

// agentCommands are the commands that reach an agent without prompting it.
type agentCommands struct{ *session }

func (a agentCommands) register(conn *link.Conn) {
	conn.Handle(a.fetchOffer)
	conn.Handle(a.join)
	conn.HandleGet(a.fetchHistory)
	conn.Handle(a.refresh)
	conn.Handle(func(ctx context.Context, c controller.Act) error {
		return a.withMirror(ctx, c.Conversation, func(m agent.Mirror) error { return m.Act(ctx, c.Action) })
	})
	conn.HandleGet(a.listChats)
	conn.HandleGet(a.openChat)
	conn.HandleGet(a.checkAgent)
	conn.HandleGet(a.findAgents)
}

// consult opens a backend for one question, apart from the conversation's own.
func (c *conversation) consult(conv agent.Conversation, launch agent.Launch, ask func(agent.Backend) error) error {
	b, err := c.openBackend(conv, launch)
	if err == nil {
		b.consulting = true
		err = ask(b.Backend)
		b.close()
	}
	return redacted(err, launch)
}

// consultUnstored is consult with no conversation.
func (h *Host) consultUnstored(launch agent.Launch, ask func(agent.Backend) error) error {
	unstored := &conversation{host: h, id: agent.NewID()}
	return unstored.consult(agent.Conversation{ID: unstored.id, Agent: launch.Profile.Name}, launch, ask)
}

// redacted blanks the launch's secrets in an error. It wraps none of the errors in it, since their
// texts would cross the link too.
func redacted(err error, launch agent.Launch) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, agent.ErrNoSessionList) {
		return agent.ErrNoSessionList
	}
	text := launch.Secrets().Redact(err.Error())
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.Cause == agent.LoggedOut {
		return loggedOutError(text)
	}
	return errors.New(text)
}

type loggedOutError string

func (e loggedOutError) Error() string { return string(e) }
func (loggedOutError) Unwrap() error   { return agent.ErrLoggedOut }

func (a agentCommands) consultAbout(ctx context.Context, id string, ask func(agent.Backend) error) error {
	conv, launch, err := a.launch(ctx, id)
	if err != nil {
		return err
	}
	return a.host.conversation(id).consult(conv, launch, ask)
}

// withBackend uses the conversation's own backend, beside any run.
func (s *session) withBackend(ctx context.Context, id string, use func(agent.Backend, agent.Conversation) error) error {
	conv, launch, err := s.launch(ctx, id)
	if err != nil {
		return err
	}
	c := s.host.conversation(id)
	b, err := c.useBackend(conv, launch, s.ifTiedTo(launch))
	if err == nil {
		err = use(b.Backend, conv)
		b.release()
		c.advance() // which stores a Mirror's news before the reply
	}
	return redacted(err, launch)
}

func (a agentCommands) withMirror(ctx context.Context, id string, use func(agent.Mirror) error) error {
	return a.withBackend(ctx, id, func(b agent.Backend, _ agent.Conversation) error {
		if m, ok := b.(agent.Mirror); ok {
			return use(m)
		}
		return errors.New("this agent's server keeps no conversations, and takes no answers from cards")
	})
}

func (a agentCommands) fetchOffer(ctx context.Context, fetch controller.FetchOffer) error {
	conv, launch, err := a.launch(ctx, fetch.Conversation)
	if err == nil {
		launch, err = a.host.outsideProjects(launch)
	}
	if err != nil {
		return err
	}
	return a.host.conversation(conv.ID).consult(conv, launch, func(b agent.Backend) error {
		_, err := b.Check(ctx)
		return err
	})
}

func (a agentCommands) refresh(ctx context.Context, refresh controller.Refresh) error {
	return a.withMirror(ctx, refresh.Conversation, func(m agent.Mirror) error {
		if refresh.Older {
			return m.Older(ctx)
		}
		return m.Fetch(ctx)
	})
}

func (a agentCommands) listChats(ctx context.Context, list controller.ListChats) (page controller.Chats, err error) {
	err = a.withMirror(ctx, list.Conversation, func(m agent.Mirror) (err error) {
		page.Chats, page.Next, err = m.Chats(ctx, list.Page)
		return err
	})
	return page, err
}

func (a agentCommands) openChat(_ context.Context, open controller.OpenChat) (id string, err error) {
	if conv, err := a.store.Joined(open.Agent, open.Chat.Handle); !errors.Is(err, agent.ErrNotFound) {
		return conv.ID, err
	}
	id = agent.NewID()
	return id, a.store.CreateJoined(id, open.Agent, open.Chat)
}

func (a agentCommands) checkAgent(ctx context.Context, check controller.CheckAgent) (found string, err error) {
	err = a.host.consultUnstored(check.Launch, func(b agent.Backend) (err error) {
		found, err = b.Check(ctx)
		return err
	})
	return check.Launch.Secrets().Redact(found), err
}

func (a agentCommands) findAgents(ctx context.Context, find controller.FindAgents) (found []agent.Profile, _ error) {
	for _, protocol := range a.host.protocols {
		if protocol.Find != nil {
			found = append(found, protocol.Find(ctx, find.Environ)...)
		}
	}
	return found, nil
}
