package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
)

// programCommands are the commands for agents that are programs on this machine.
type programCommands struct{ *session }

func (s programCommands) register(conn *link.Conn) {
	conn.Handle(s.warm)
	conn.HandleGet(s.listSessions)
	conn.HandleGet(s.openSession)
	conn.HandleGet(s.listLogins)
	conn.HandleStream(s.logIn)
	conn.Handle(s.logOut)
}

// warm replies at once. If the program cannot start, the prompt will try again and say why.
func (s programCommands) warm(_ context.Context, warm controller.Warm) error {
	s.host.spawn(func() {
		_, launch, err := s.launch(s.ctx, warm.Conversation)
		if err == nil && launch.Abilities.Warms {
			err = s.host.conversation(warm.Conversation).warm(launch, s.ifTiedTo(launch))
		}
		if err != nil {
			s.host.log.Info("start an agent ahead of its prompt", "error", redacted(err, launch))
		}
	})
	return nil
}

// warm opens the backend that a turn would use, unless a turn has come first.
func (c *conversation) warm(launch agent.Launch, endsWith *session) error {
	var b *openBackend
	c.changing.Lock()
	conv, err := c.host.store.Conversation(c.id)
	if err == nil && !c.busy() && !c.awaitsWorktree() {
		b, err = c.useBackend(conv, launch, endsWith)
	}
	c.changing.Unlock()
	if b == nil {
		return err
	}
	defer b.release()
	warmer, ok := b.Backend.(agent.Warmer)
	if !ok {
		return nil
	}
	return warmer.Warm(c.host.ctx, func() ([]agent.Message, error) { return c.host.store.Transcript(c.id) })
}

// outsideProjects moves a launch to an empty folder, where a program finds no hooks or plugins to run.
func (h *Host) outsideProjects(launch agent.Launch) (agent.Launch, error) {
	launch.Folder = h.emptyFolder
	// Some programs believe this variable over their working folder.
	launch.Environ = slices.DeleteFunc(launch.Environ, func(entry string) bool { return strings.HasPrefix(entry, "PWD=") })
	return launch, os.MkdirAll(h.emptyFolder, 0o700)
}

// consultAgent starts an agent outside any project, for one question to a backend of the type B.
func (s programCommands) consultAgent[B any](ctx context.Context, name string, lacking error, ask func(B) error) error {
	launch, err := s.conn.Get(ctx, controller.Prepare{Agent: name})
	if err == nil {
		launch, err = s.host.outsideProjects(launch)
	}
	if err != nil {
		return err
	}
	return s.host.consultUnstored(launch, func(b agent.Backend) error {
		if able, ok := b.(B); ok {
			return ask(able)
		}
		return lacking
	})
}

var (
	errNoSessions = errors.New("this agent keeps no sessions of its own")
	errNoLogins   = errors.New("this agent has no login; its keys are in its settings")
)

func (s programCommands) listSessions(ctx context.Context, list controller.ListSessions) (sessions []agent.Session, err error) {
	err = s.consultAgent(ctx, list.Agent, errNoSessions, func(keeper agent.SessionKeeper) (err error) {
		sessions, err = keeper.Sessions(ctx, list.Folder)
		return err
	})
	if err != nil || !list.New {
		return sessions, err
	}
	continued, err := s.store.Continued(list.Agent)
	return slices.DeleteFunc(sessions, func(one agent.Session) bool { return continued[one.ID] != "" }), err
}

func (s programCommands) openSession(ctx context.Context, open controller.OpenSession) (string, error) {
	session := open.Session
	if strings.TrimSpace(session.ID) == "" || strings.Contains(session.ID, "\n") {
		return "", errors.New("that is not the id of a session")
	}
	if continued, err := s.store.Continued(open.Agent); err != nil || continued[session.ID] != "" {
		return continued[session.ID], err
	}
	// No list shows the conversation until it has a title, which comes last.
	id := agent.NewID()
	if err := s.store.Create(id, open.Agent, session.Folder); err != nil {
		return "", err
	}
	var (
		handle   string
		messages []agent.Message
	)
	err := agentCommands(s).consultAbout(ctx, id, func(b agent.Backend) (err error) {
		keeper, ok := b.(agent.SessionKeeper)
		if !ok {
			return errNoSessions
		}
		handle, messages, err = keeper.Load(ctx, session.ID)
		return err
	})
	if err != nil {
		return "", err
	}

	s.host.adopting.Lock()
	defer s.host.adopting.Unlock()
	if continued, err := s.store.Continued(open.Agent); err != nil || continued[session.ID] != "" {
		return continued[session.ID], err // another face was quicker
	}
	return id, s.adopt(id, session, handle, messages)
}

// adopt makes an empty conversation the one that continues a session.
func (s programCommands) adopt(id string, session agent.Session, handle string, messages []agent.Message) error {
	title := agent.TitleOf(session.Title)
	for i, m := range messages {
		title = cmp.Or(title, agent.TitleOf(m.Text()))
		messages[i].Created = cmp.Or(session.Updated, m.Created)
	}
	if err := s.store.SetHandle(id, handle); err != nil {
		return err
	}
	return s.store.Append(id, cmp.Or(title, agent.TitleOf(session.ID)), messages...)
}

func (s programCommands) listLogins(ctx context.Context, list controller.ListLogins) (logins agent.Logins, err error) {
	err = s.consultAgent(ctx, list.Agent, errNoLogins, func(account agent.Account) (err error) {
		logins, err = account.Logins(ctx)
		return err
	})
	return logins, err
}

func (s programCommands) logIn(ctx context.Context, login controller.LogIn, yield func(agent.LoginStep) error) error {
	defer s.host.closeBackendsOf(login.Agent)
	return s.consultAgent(ctx, login.Agent, errNoLogins, func(account agent.Account) error {
		return account.LogIn(ctx, login.Method, func(step agent.LoginStep) {
			_ = yield(step) // if the face has gone, ctx ends too
		})
	})
}

func (s programCommands) logOut(ctx context.Context, logout controller.LogOut) error {
	defer s.host.closeBackendsOf(logout.Agent)
	return s.consultAgent(ctx, logout.Agent, errNoLogins, func(account agent.Account) error { return account.LogOut(ctx) })
}

// closeBackendsOf ends an agent's programs, each after its run, since they read a login only as they start.
func (h *Host) closeBackendsOf(agentName string) {
	for _, c := range h.allConversations() {
		if b := c.currentBackend(); b != nil && b.agent == agentName {
			b.retire()
		}
	}
}
