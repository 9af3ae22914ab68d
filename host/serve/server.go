// Package serve offers one agent to other machines, over the socket protocol. It is a face: the host
// runs the agent, and serve translates between the protocol and the controller.
package serve

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent/controller"
	"agentdesk/agent/wire"
)

// Options set up a Server.
type Options struct {
	Controller *controller.Controller
	Log        *slog.Logger
	// Agent is the one that clients may run, as conversations store it. They reach no other, and no
	// conversation that was not begun through a Server.
	Agent, Model string
	Gate         Gate
}

// A Server speaks the socket protocol to the clients that pass its gate.
type Server struct {
	controller   *controller.Controller
	log          *slog.Logger
	agent, model string
	gate         Gate

	web     http.Server
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	starting sync.Mutex // held while a run is started, so that each id starts once

	mu      sync.Mutex
	started map[string]target // by the client's id; the store does not have a run that is still queued
}

// New returns a server that does not listen yet.
func New(o Options) (*Server, error) {
	if o.Agent == "" || o.Gate.Token == "" {
		return nil, errors.New("an agent is offered only by name, and only with a token")
	}
	s := &Server{controller: o.Controller, log: o.Log, agent: o.Agent, model: o.Model, gate: o.Gate, started: map[string]target{}}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.web = http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	return s, nil
}

// Serve accepts clients until Close.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close ends every connection.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	_ = s.web.Close() // reports only that a listener was closed already
	s.workers.Wait()
}

// ServeHTTP upgrades an admitted request, and serves the connection until it closes.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.gate.admit(w, r) || !s.enter() {
		return
	}
	defer s.workers.Done()
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }} // the gate has checked it
	if ws, err := upgrader.Upgrade(w, r, nil); err == nil {
		newSession(s, wire.NewConn(ws)).serve()
	}
}

func (s *Server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.workers.Add(1)
	return true
}
