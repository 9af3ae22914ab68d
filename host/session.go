package host

import (
	"context"
	"io"
	"sync"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
	"agentdesk/storage"
)

// A session is one face's connection.
type session struct {
	host  *Host
	store *storage.Store
	conn  *link.Conn
	feed  *feed
	ctx   context.Context // ends once the face has gone and its commands are carried out
	end   context.CancelFunc
	// preparing is held for reading while the face is asked how to start a turn.
	preparing sync.RWMutex
}

func newSession(h *Host, stream io.ReadWriteCloser) *session {
	s := &session{host: h, store: h.store, conn: link.New(stream)}
	s.ctx, s.end = context.WithCancel(context.Background())
	s.feed = newFeed(s)
	s.conn.BeforeReply = s.feed.flush
	s.conn.Handle(s.leave)
	s.conn.HandleStream(s.follow)
	s.feed.register(s.conn)
	turnCommands{s}.register(s.conn)
	conversationCommands{s}.register(s.conn)
	requestCommands{s}.register(s.conn)
	ruleCommands{s}.register(s.conn)
	agentCommands{s}.register(s.conn)
	modelCommands{s}.register(s.conn)
	programCommands{s}.register(s.conn)
	promptCommands{s}.register(s.conn)
	serverCommands{s}.register(s.conn)
	reviewCommands{s}.register(s.conn)
	restoreCommands{s}.register(s.conn)
	worktreeCommands{s}.register(s.conn)
	storeCommands{s}.register(s.conn)
	newCallCommands(s).register(s.conn)
	return s
}

func (s *session) serve() {
	h := s.host
	h.mu.Lock()
	h.sessions[s] = true
	h.mu.Unlock()
	defer context.AfterFunc(h.ctx, s.conn.Close)()

	var feeding sync.WaitGroup
	feeding.Go(s.feed.run)
	if err := s.conn.Run(); err != nil {
		h.log.Error("the link to a face broke", "error", err)
	}
	s.end()
	feeding.Wait()

	h.mu.Lock()
	delete(h.sessions, s)
	if len(h.sessions) == 0 { // a failure that lasts is reported again
		h.health.Trouble = ""
	}
	h.mu.Unlock()
	wire.Signal(h.activity)
}

func (s *session) leave(context.Context, controller.Leave) error {
	s.preparing.Lock()
	defer s.preparing.Unlock()
	return nil
}

// launch asks the face how to start a conversation's agent. It fails only if the conversation or the
// face has gone.
func (s *session) launch(ctx context.Context, id string) (agent.Conversation, agent.Launch, error) {
	conv, err := s.store.Conversation(id)
	if err != nil {
		return conv, agent.Launch{}, err
	}
	launch, err := s.conn.Get(ctx, controller.Prepare{Agent: conv.Agent, Folder: conv.Folder, Servers: conv.SwitchedServers()})
	return conv, launch, err
}

// describe asks the face what a conversation's agent is.
func (s *session) describe(ctx context.Context, id string) (agent.Conversation, controller.Description, error) {
	conv, err := s.store.Conversation(id)
	if err != nil {
		return conv, controller.Description{}, err
	}
	description, err := s.conn.Get(ctx, controller.Describe{Agent: conv.Agent})
	return conv, description, err
}
