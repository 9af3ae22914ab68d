package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/controller"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

// backpressure is how many bytes may wait for a client before its streams pause. Runs never do.
const backpressure = 1 << 20

// A session is one client's connection.
type session struct {
	*Server
	conn *wire.Conn
	ctx  context.Context
	end  context.CancelFunc

	// These belong to the goroutine that reads.
	id      string
	chat    string             // for runs that name none
	streams map[string]*stream // by what they follow
	tied    map[string]bool    // the runs to stop when the connection closes

	asking sync.Mutex
	asked  map[string]approvals.Kind // the requests put to this client and not yet settled, by key
}

// A stream is a goroutine that sends one run or one topic.
type stream struct {
	stop context.CancelFunc
	done chan struct{}
}

func newSession(server *Server, conn *wire.Conn) *session {
	s := &session{Server: server, conn: conn, id: agent.NewID(), chat: agent.NewID(), streams: map[string]*stream{}, tied: map[string]bool{},
		asked: map[string]approvals.Kind{}}
	s.ctx, s.end = context.WithCancel(server.ctx)
	return s
}

func (s *session) serve() {
	closed := make(chan struct{})
	context.AfterFunc(s.ctx, func() {
		s.conn.Close()
		close(closed)
	})
	for {
		m, err := s.conn.Read()
		if err != nil {
			break
		}
		s.receive(m.Data)
	}
	s.end()
	for key := range s.streams {
		s.drop(key)
	}
	for name := range s.tied {
		s.logError("stop a run whose client left", s.cancel(name))
	}
	<-closed
}

func (s *session) receive(data []byte) {
	if string(data) == "ping" {
		s.conn.Send(wire.Message{Data: []byte("pong")})
		return
	}
	var f frame
	if err := json.Unmarshal(data, &f); err != nil {
		s.logError("read a client's frame", err)
		return
	}
	switch f.Type {
	case socket.TypeHello:
		s.chat = cmp.Or(f.ChatID, s.chat)
	case socket.TypeRun, socket.TypeResume:
		s.attachRun(f)
	case socket.TypePrompt:
		s.attachPrompt(f)
	case socket.TypeCancel:
		s.logError("stop a run", s.cancel(f.RunID))
	case socket.TypeStop:
		s.logError("stop a prompt", s.cancel(s.promptName(f.ID)))
	case socket.TypeResult:
		s.result(f)
	case socket.TypeHistory:
		s.history(f)
	case socket.TypeSubscribe:
		s.subscribe(f)
	case socket.TypeUnsubscribe:
		s.drop(f.Topic)
	}
}

func (s *session) logError(action string, err error) {
	if err != nil && !errors.Is(err, errUnknownRun) {
		s.log.Warn(action, "error", err)
	}
}

func (s *session) send(f frame) { s.logError("write a frame", s.conn.SendJSON(f)) }

func (s *session) cancel(name string) error {
	t, err := s.find(name)
	if err != nil {
		return err
	}
	// A client's last command still counts when the connection closes behind it.
	return s.controller.Do(s.Server.ctx, controller.Stop{Conversation: t.conversation, Run: t.run})
}

// start begins a stream, in place of any that has the same key.
func (s *session) start(key string, send func(context.Context)) {
	s.drop(key)
	for key, old := range s.streams {
		select {
		case <-old.done:
			s.drop(key)
		default:
		}
	}
	ctx, stop := context.WithCancel(s.ctx)
	st := &stream{stop, make(chan struct{})}
	s.streams[key] = st
	go func() {
		defer close(st.done)
		send(ctx)
	}()
}

func (s *session) drop(key string) {
	if st := s.streams[key]; st != nil {
		st.stop()
		<-st.done
		delete(s.streams, key)
	}
}

// writable waits for a slow client, and reports whether the stream is still wanted.
func (s *session) writable(ctx context.Context) bool {
	for s.conn.Queued() > backpressure && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err() == nil
}

// history sends a chat's messages. An answer that is being written has the id to follow it by.
func (s *session) history(f frame) {
	conversation := s.storedID(cmp.Or(f.ChatID, s.chat))
	reply := frame{Type: socket.TypeHistory, ID: f.ID, Messages: []socket.Item{}}
	add := func(m agent.Message) error {
		item := socket.Item{ID: socket.TextID(m.ID), Role: m.Role, Text: m.Text()}
		if m.State == agent.Running {
			item.RunID = m.ID
		}
		reply.Messages = append(reply.Messages, item)
		return nil
	}
	last, _ := s.controller.Get(s.ctx, controller.FindRun{Conversation: conversation}) // a new chat has none
	err := s.controller.Stream(s.ctx, controller.ReadTranscript{Conversation: conversation}, add)
	if n := len(reply.Messages); err == nil && last.State == agent.Running && (n == 0 || reply.Messages[n-1].ID.String() != last.ID) {
		err = add(last.Blank())
	}
	if err != nil {
		reply.Type, reply.Error = socket.TypeFailed, err.Error()
	}
	s.send(reply)
}

// follow calls use with each progress of a run, until that returns false or the stream ends.
func (s *session) follow(ctx context.Context, t target, use func(controller.Progress) bool) error {
	f := s.controller.Follow(controller.Follow{Conversation: t.conversation, Run: t.run})
	defer f.Close()
	for s.writable(ctx) {
		select {
		case <-ctx.Done():
		case <-f.Ready():
			progress, err := f.Take()
			if (progress.Fresh || len(progress.Events) > 0) && !use(progress) {
				return nil
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
