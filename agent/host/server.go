// Package host is the server's side of the socket protocol, for any backend, and the link by
// which the processes on one store follow each other's runs.
//
// A Server offers one agent to other machines (Offer), or one process's runs to its Peers.
// RunBackground is the process that keeps runs going while no window is open. TakeSeat keeps
// to one window for a store and a display, and has it come forward for a later launch.
package host

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent/control"
	"agentdesk/agent/wire"
)

var errDraining = errors.New("the host is closing")

// A Server speaks the socket protocol for a controller.
type Server struct {
	controller *control.Controller
	// agent is the one that clients may run. It is empty for peers, who are this user's own
	// processes: they see every run, and bring their own jobs.
	agent string
	// admit answers a request that may not connect, and reports whether it may.
	admit func(http.ResponseWriter, *http.Request) bool

	web     http.Server
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	starting sync.Mutex // held while a run is started, so that each id starts once
	draining bool       // guarded by starting

	mu      sync.Mutex
	logs    map[string]*runLog
	clients int
}

func newServer(c *control.Controller, agent string, admit func(http.ResponseWriter, *http.Request) bool) *Server {
	s := &Server{controller: c, agent: agent, admit: admit, logs: map[string]*runLog{}}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.web = http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	return s
}

// Serve accepts clients until Close.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close ends every connection. Runs go on, but for those that were to stop with their client.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	_ = s.web.Close() // reports only that a listener was closed already
	s.workers.Wait()
}

// ServeHTTP upgrades an admitted request, and serves the connection until it closes.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.admit(w, r) || !s.enter() {
		return
	}
	defer s.exit()
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }} // admit has checked it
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
	s.clients++
	s.workers.Add(1)
	return true
}

func (s *Server) exit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients--
	s.workers.Done()
}

// take runs a peer's job.
func (s *Server) take(job control.Job) error {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.draining {
		return errDraining
	}
	return s.controller.Take(job)
}

// idle reports whether there is nothing to do. Keeping an agent's program ready for a window
// that is open counts as something. With drain set, an idle server takes no more jobs.
func (s *Server) idle(drain bool) bool {
	s.starting.Lock()
	defer s.starting.Unlock()
	running, warm := s.controller.Busy()
	s.mu.Lock()
	idle := !running && (!warm || s.clients == 0)
	s.mu.Unlock()
	s.draining = idle && drain
	return idle
}
