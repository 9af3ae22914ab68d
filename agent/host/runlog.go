package host

import (
	"errors"
	"slices"
	"sync"
	"time"

	"uuid"

	"agentdesk/agent"
	"agentdesk/agent/control"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// retention is how long a finished run's numbered events are kept. Its answer stays in the store.
const retention = 10 * time.Minute

var errUnknownRun = errors.New("there is no run with this id")

// A runLog numbers one run's events for all of its clients. An event's offset is its place, from 1.
type runLog struct {
	run, conversation string
	recipe            bool // the client that began it speaks the dialect that has chats
	// rebuilt is set if the first numbering is lost, so that a client's offset means nothing here.
	rebuilt bool

	mu      sync.Mutex
	entries []entry
	waiting []approvals.Record // oldest first; replaced, never changed
	grown   chan struct{}      // closed and replaced at each change
}

// An entry is an event, and what a plain client gets of it.
type entry struct {
	event       agent.Event
	text, label string
}

// ours gives a client's id for a chat or a run its place in the store. The kind of UUID sets these
// apart from the user's own conversations, and the agent's name from those of other servers.
func (s *Server) ours(theirs string) string {
	return agent.DerivedID(uuid.MustParse("6ba7b811-9dad-11d1-80b4-00c04fd430c8"), s.agent+"\n"+theirs)
}

// find resolves the id by which a client names a run: its own, or one from a history.
func (s *Server) find(name string) (conversation, run string, err error) {
	s.mu.Lock()
	log := s.logs[s.ours(name)]
	s.mu.Unlock()
	if log != nil {
		return log.conversation, log.run, nil
	}
	for _, id := range []string{name, s.ours(name)} {
		stored, err := s.controller.Store().Run(id)
		switch {
		case errors.Is(err, storage.ErrNotFound):
		case err != nil:
			return "", "", err
		case s.agent == "" || stored.Agent == s.agent && isServed(stored.Conversation):
			return stored.Conversation, stored.ID, nil
		}
	}
	return "", "", errUnknownRun
}

func isServed(conversation string) bool {
	const nameBased = 5
	id, err := uuid.Parse(conversation)
	return err == nil && id[6]>>4 == nameBased
}

// A start is a client's wish for a new run.
type start struct {
	chat, prompt string
	recipe       bool
}

// logFor returns the log of a run. If there is no such run it begins one, when given a start.
func (s *Server) logFor(name string, wish *start) (*runLog, error) {
	s.starting.Lock()
	defer s.starting.Unlock()
	conversation, run, err := s.find(name)
	log := &runLog{run: run, conversation: conversation, rebuilt: true, grown: make(chan struct{})}
	if errors.Is(err, errUnknownRun) && wish != nil && s.agent != "" {
		log.run, log.conversation, log.recipe, log.rebuilt = s.ours(name), s.ours(wish.chat), wish.recipe, false
		if err = s.controller.CreateAs(log.conversation, s.agent); err == nil {
			err = s.controller.SendAs(log.conversation, log.run, wish.prompt)
		}
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	kept := s.logs[log.run]
	s.mu.Unlock()
	if kept != nil {
		return kept, nil
	}
	observer, err := s.controller.Observe(log.conversation, log.run)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logs[log.run] = log
	s.workers.Go(func() { s.keep(log, observer) })
	return log, nil
}

// keep fills a log until its run ends, and forgets it some time later.
func (s *Server) keep(log *runLog, observer *control.Observer) {
	defer observer.Close()
	var expired <-chan time.Time
	for n := newNarrator(); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-observer.Ready():
			if log.add(n, split(s.withFiles(log, agent.Merge(observer.Take())))); n.state != agent.Running {
				expired = time.After(retention)
			}
		case <-expired:
			s.mu.Lock()
			delete(s.logs, log.run)
			s.mu.Unlock()
			return
		}
	}
}

// withFiles fills in the files of an answer that comes from the store, which a client cannot read.
func (s *Server) withFiles(log *runLog, events []agent.Event) []agent.Event {
	load := func(f *agent.File) *agent.File {
		if f == nil {
			return nil
		}
		whole, err := s.controller.Store().WithData(log.conversation, *f)
		if err != nil {
			s.controller.Log().Warn("a file goes to the client without its content", "error", err)
		}
		if len(whole.Data) > agent.MaxFile { // it might not fit a frame
			whole.Data = nil
		}
		return &whole
	}
	for i, e := range events {
		events[i].File, events[i].Parts = load(e.File), slices.Clone(e.Parts)
		for j, p := range e.Parts {
			events[i].Parts[j].File = load(p.File)
		}
	}
	return events
}

func (l *runLog) add(n *narrator, events []agent.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range events {
		// A client that is there from the start needs no restatement.
		steps := []agent.Event{e}
		if e.Kind == agent.Restate && len(l.entries) == 0 && !l.rebuilt {
			steps = agent.Replay(e.Parts)
		}
		for _, step := range steps {
			l.addOne(n, step)
		}
	}
	close(l.grown)
	l.grown = make(chan struct{})
}

func (l *runLog) addOne(n *narrator, e agent.Event) {
	added := entry{event: e, text: n.tell(e)}
	// Requests travel as calls, which have no offset.
	if records := requestsIn(e); len(records) > 0 || e.Kind == agent.Restate {
		l.waiting = slices.DeleteFunc(slices.Clone(l.waiting), func(w approvals.Record) bool { return !n.waiting[w.Key] })
		for _, record := range records {
			if record.Decision == nil && !slices.ContainsFunc(l.waiting, func(w approvals.Record) bool { return w.Key == record.Key }) {
				l.waiting = append(l.waiting, *record)
			}
		}
		added.event.Parts = slices.DeleteFunc(slices.Clone(e.Parts), func(p agent.Part) bool { return p.Kind == agent.Request })
	}
	if e.Tool != nil {
		if call := n.fold.Tool(e.Tool.ID); !call.Progress.Final() {
			added.label = call.Name
		}
	}
	if e.Kind != agent.Request && e.Kind != agent.Status && e.Kind != agent.Skip {
		l.entries = append(l.entries, added)
	}
}

// read returns the entries so far, the requests that wait, and a channel that closes when either changes.
func (l *runLog) read() ([]entry, []approvals.Record, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries, l.waiting, l.grown
}
