package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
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
	mortal  map[string]bool    // the runs to stop when the connection closes

	asking sync.Mutex
	asked  map[string]approvals.Kind // the requests put to this client and not yet settled, by key
}

// A stream is a goroutine that sends one run or one topic.
type stream struct {
	stop context.CancelFunc
	done chan struct{}
}

func newSession(server *Server, conn *wire.Conn) *session {
	s := &session{Server: server, conn: conn, id: agent.NewID(), chat: agent.NewID(), streams: map[string]*stream{}, mortal: map[string]bool{},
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
	for name := range s.mortal {
		s.note("stop a run whose client left", s.cancel(name))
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
		s.note("read a client's frame", err)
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
		s.ack(f, s.cancel(f.RunID))
	case socket.TypeStop:
		s.note("stop a prompt", s.cancel(s.promptName(f.ID)))
	case socket.TypeResult:
		s.result(f)
	case socket.TypeHistory:
		s.history(f)
	case socket.TypeSubscribe:
		s.subscribe(f)
	case socket.TypeUnsubscribe:
		s.drop(topicKey(f))
	case typeJob:
		s.ack(f, s.job(f))
	}
}

func (s *session) note(action string, err error) {
	if err != nil && !errors.Is(err, errUnknownRun) {
		s.controller.Log().Warn(action, "error", err)
	}
}

func (s *session) send(f frame) { s.note("write a frame", s.conn.SendJSON(f)) }

// ack tells a peer how its request went. Other clients expect no such frame.
func (s *session) ack(request frame, err error) {
	if s.agent != "" {
		s.note(string(request.Type), err)
		return
	}
	reply := frame{Frame: socket.Frame{Type: typeAck, ID: request.ID}}
	if err != nil {
		reply.Error = err.Error()
	}
	s.send(reply)
}

func (s *session) job(f frame) error {
	if s.agent != "" || f.Job == nil {
		return errors.New("jobs are taken from peers only")
	}
	return s.take(*f.Job)
}

func (s *session) cancel(name string) error {
	conversation, run, err := s.find(name)
	if err != nil {
		return err
	}
	return s.controller.StopRun(conversation, run)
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
	store, conversation := s.controller.Store(), s.ours(cmp.Or(f.ChatID, s.chat))
	reply := frame{Frame: socket.Frame{Type: socket.TypeHistory, ID: f.ID, Messages: []socket.Item{}}}
	last, _ := store.LastRun(conversation) // a new chat has none
	messages, err := store.Transcript(conversation)
	if err != nil {
		reply.Type, reply.Error = socket.TypeFailed, err.Error()
	}
	if last.State == agent.Running && (len(messages) == 0 || messages[len(messages)-1].ID != last.ID) {
		messages = append(messages, last.Blank())
	}
	for _, m := range messages {
		item := socket.Item{ID: socket.TextID(m.ID), Role: m.Role, Text: m.Text()}
		if m.State == agent.Running {
			item.RunID = m.ID
		}
		reply.Messages = append(reply.Messages, item)
	}
	s.send(reply)
}
