package serve

import (
	"errors"
	"uuid"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

var errUnknownRun = errors.New("there is no run with this id")

// A target is the run that a client's id stands for.
type target struct {
	conversation, run string
	recipe            bool // the client that began it speaks the dialect that has chats
	numbered          bool // it keeps its events, so that a client's offset means something
}

// A runRequest is what a client gives to start a run.
type runRequest struct {
	chat, prompt string
	recipe       bool
}

// storedID gives a client's id for a chat or a run its place in the store. The kind of UUID sets these
// apart from the user's own conversations, and the agent's name from those of other servers.
func (s *Server) storedID(theirs string) string {
	urlSpace := uuid.MustParse("6ba7b811-9dad-11d1-80b4-00c04fd430c8")
	return agent.DerivedID(urlSpace, s.agent+"\n"+theirs)
}

// runID also says the dialect, which a resume after a restart must be answered in.
func (s *Server) runID(theirs string, recipe bool) string {
	if recipe {
		return s.storedID("recipe\n" + theirs)
	}
	return s.storedID(theirs)
}

func isServed(conversation string) bool {
	const nameBased = 5
	id, err := uuid.Parse(conversation)
	return err == nil && id[6]>>4 == nameBased
}

// find resolves the id by which a client names a run: its own, or one from a history.
func (s *Server) find(name string) (target, error) {
	s.mu.Lock()
	t, known := s.started[name]
	s.mu.Unlock()
	if known {
		return t, nil
	}
	for _, t := range []target{{run: s.runID(name, true), recipe: true}, {run: s.runID(name, false)}, {run: name, recipe: true}} {
		if t.run == "" {
			break
		}
		stored, err := s.controller.Get(s.ctx, controller.FindRun{Run: t.run})
		switch {
		case errors.Is(err, agent.ErrNotFound):
		case err != nil:
			return t, err
		case stored.Agent == s.agent && isServed(stored.Conversation):
			t.conversation, t.numbered = stored.Conversation, stored.KeepsEvents
			return t, nil
		}
	}
	return t, errUnknownRun
}

// findOrStart is find, and begins the run if there is none and request is not nil.
func (s *Server) findOrStart(name string, request *runRequest) (target, error) {
	s.starting.Lock()
	defer s.starting.Unlock()
	t, err := s.find(name)
	if !errors.Is(err, errUnknownRun) || request == nil {
		return t, err
	}
	t = target{conversation: s.storedID(request.chat), run: s.runID(name, request.recipe), recipe: request.recipe, numbered: true}
	if err := s.controller.Do(s.ctx, controller.Create{Conversation: t.conversation, Agent: s.agent, Model: s.model}); err != nil {
		return t, err
	}
	if err := s.controller.Do(s.ctx, controller.Send{Conversation: t.conversation, Run: t.run, Prompt: request.prompt, Insist: true, Served: true}); err != nil {
		return t, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started[name] = t
	return t, nil
}

// forgetIfStored keeps Server.started from growing with each run. One that the store has is found there.
func (s *Server) forgetIfStored(name string) {
	s.mu.Lock()
	t, known := s.started[name]
	s.mu.Unlock()
	if !known {
		return
	}
	if _, err := s.controller.Get(s.ctx, controller.FindRun{Run: t.run}); err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.started, name)
	}
}
