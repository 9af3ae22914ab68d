package host

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/control"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// Peers implements control.Peers over sockets that only this user can open.
type Peers struct {
	paths     storage.Paths
	startHost func(environ []string) error

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	listening sync.Mutex
	server    *Server
	address   string
	unlisten  func()

	mu    sync.Mutex
	links map[string]*link
}

// NewPeers does no I/O. startHost starts the background host; without it, this process keeps
// all its runs itself.
func NewPeers(paths storage.Paths, startHost func(environ []string) error) *Peers {
	p := &Peers{paths: paths, startHost: startHost, links: map[string]*link{}}
	p.ctx, p.stop = context.WithCancel(context.Background())
	return p
}

// Close ends every link and stops listening.
func (p *Peers) Close() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.listening.Lock()
	defer p.listening.Unlock()
	if p.server != nil {
		p.server.Close()
		p.unlisten()
	}
	p.workers.Wait()
}

// Listen implements control.Peers.
func (p *Peers) Listen(c *control.Controller) (string, error) {
	p.listening.Lock()
	defer p.listening.Unlock()
	if p.server != nil {
		return p.address, nil
	}
	listener, cleanUp, err := listenPrivately(p.paths.Data)
	if err != nil {
		return "", err
	}
	server := newServer(c, "", func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != linkPath {
			http.Error(w, "this is another version of AgentDesk", http.StatusConflict)
		}
		return r.URL.Path == linkPath
	})
	p.server, p.address, p.unlisten = server, listener.Addr().String(), cleanUp
	p.workers.Go(func() {
		if err := server.Serve(listener); err != nil {
			c.Log().Error("listen for other processes", "error", err)
		}
	})
	return p.address, nil
}

// link returns the link to a process, without waiting for it to connect.
func (p *Peers) link(address string) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l := p.links[address]; l != nil {
		return l
	}
	l := &link{broken: make(chan struct{}), readers: map[socket.ID]reader{}}
	if l.cause = p.ctx.Err(); l.cause != nil {
		return l
	}
	p.links[address] = l
	p.workers.Go(func() {
		l.run(p.ctx, address)
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.links, address)
	})
	return l
}

// Follow implements control.Peers.
func (p *Peers) Follow(address, run string, text bool, emit func(agent.Event), lost func()) (stop func()) {
	topic := "run:" + run + statusTopic
	if text {
		topic = "run:" + run + tokensTopic
	}
	l := p.link(address)
	id, err := l.open(frame{Frame: socket.Frame{Type: socket.TypeSubscribe, Topic: topic, Full: true}}, reader{func(f frame) {
		if f.Type == socket.TypeFailed {
			lost()
		}
		for _, e := range f.Events {
			emit(e)
		}
	}, lost})
	if err != nil {
		p.spawn(lost) // the caller holds the lock that lost takes
	}
	return func() { l.forget(id, &frame{Frame: socket.Frame{Type: socket.TypeUnsubscribe, ID: id, Topic: topic}}) }
}

// spawn does work that Close waits for, and none after Close.
func (p *Peers) spawn(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() == nil {
		p.workers.Go(work)
	}
}

// Stop implements control.Peers.
func (p *Peers) Stop(address, run string) error {
	return p.link(address).request(frame{Frame: socket.Frame{Type: socket.TypeCancel, RunID: run}})
}

// Answer implements control.Peers.
func (p *Peers) Answer(address, key string, d approvals.Decision) error {
	return p.link(address).request(frame{Frame: socket.Frame{Type: socket.TypeResult, ID: socket.TextID(key)}, Decision: &d})
}

// Hand implements control.Peers. Handing a job over twice is harmless, as a turn begins once only.
func (p *Peers) Hand(job control.Job) (taken bool, err error) {
	if p.startHost == nil {
		return false, nil
	}
	const patience, restartAfter = 15 * time.Second, 3 * time.Second
	var started time.Time
	for limit := time.Now().Add(patience); time.Now().Before(limit); time.Sleep(4 * time.Millisecond) {
		if err = p.offer(job); !isAbsence(err) {
			return err == nil, err
		}
		if time.Since(started) > restartAfter && !hostRuns(p.paths) {
			if err := p.startHost(job.Launch.Environ); err != nil {
				return false, fmt.Errorf("start the background host: %w", err)
			}
			started = time.Now()
		}
	}
	return false, err
}

func (p *Peers) offer(job control.Job) error {
	address, err := os.ReadFile(addressFile(p.paths))
	if err != nil {
		return err
	}
	return p.link(string(address)).request(frame{Frame: socket.Frame{Type: typeJob}, Job: &job})
}

// isAbsence tells a host that is not there, or not yet, from one that refuses.
func isAbsence(err error) bool {
	_, refused := errors.AsType[*wire.StatusError](err)
	return !refused && (errors.Is(err, os.ErrNotExist) || errors.Is(err, errUnlinked) || errors.Is(err, errDraining))
}
