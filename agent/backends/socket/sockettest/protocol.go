package sockettest

import (
	"context"
	"slices"

	"github.com/gorilla/websocket"
)

// receive records a frame and acts on it. All else in this file runs under its lock.
func (s *Server) receive(p *peer, f Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.peers[p] {
		return
	}
	s.received = append(s.received, f)
	switch recipe := s.options.Dialect == Recipe; {
	case f.Type == "run" && (f.ChatID != "" || !recipe):
		if s.runs[f.RunID] == nil {
			s.runs[f.RunID] = s.start(&Run{ID: f.RunID, ChatID: f.ChatID, Prompt: f.Prompt, Policy: f.Policy})
		}
		s.resume(p, f.RunID, 0)
	case f.Type == "resume":
		s.resume(p, f.RunID, f.After)
	case f.Type == "cancel":
		s.cancel(f.RunID)
	case f.Type == "result":
		s.answer(f)
	case !recipe:
		s.receiveGuide(p, f)
	case f.Type == "history":
		p.send(encode(object{"type": "history", "id": f.ID, "messages": s.history(f.ChatID)}))
	default:
		p.close(websocket.CloseUnsupportedData, "unknown message")
	}
}

func (s *Server) receiveGuide(p *peer, f Frame) {
	switch f.Type {
	case "prompt":
		r := s.start(&Run{Prompt: f.Text, oneOff: f.ID})
		r.followers[p], s.runs["prompt "+string(f.ID)] = true, r
	case "stop":
		s.cancel("prompt " + string(f.ID))
	case "ping":
		p.send([]byte("pong"))
	case "hello":
		for _, c := range s.calls {
			p.send(c.frame)
		}
	case "subscribe":
		p.topics[f.Topic] = true
		for _, r := range s.runs {
			if r.topic() == f.Topic {
				r.replayTopic(p, f.After)
			}
			if r.tokensTopic() == f.Topic {
				p.send(encode(object{"type": "snapshot", "topic": f.Topic, "seq": r.pieces, "text": r.text.String()}))
			}
		}
	case "unsubscribe":
		delete(p.topics, f.Topic)
	}
}

func (s *Server) start(r *Run) *Run {
	r.server, r.followers = s, map[*peer]bool{}
	r.ctx, r.stop = context.WithCancel(context.Background())
	s.started = append(s.started, r)
	s.working.Go(func() {
		s.options.Agent(r)
		r.Done("")
	})
	return r
}

func (s *Server) resume(p *peer, runID string, after int64) {
	r := s.runs[runID]
	if r == nil {
		p.send(encode(object{"type": "failed", "runId": runID, "offset": after + 1, "error": "Unknown run"}))
		return
	}
	r.followers[p] = true
	for _, event := range r.events[min(int(after), len(r.events)):] {
		p.send(event)
	}
	for _, c := range s.calls {
		if c.run == r {
			p.send(c.frame)
		}
	}
}

func (s *Server) cancel(key string) {
	if r := s.runs[key]; r != nil {
		r.cancel()
	}
}

func (s *Server) answer(f Frame) {
	i := slices.IndexFunc(s.calls, func(c *Call) bool { return string(encode(c.ID)) == string(f.ID) })
	if i >= 0 {
		s.calls[i].settle(Reply{Result: f.Result, Error: f.Error}, s.options.Dialect == Recipe)
	}
}

func (s *Server) history(chatID string) []object {
	messages := []object{}
	for _, r := range s.started {
		if r.ChatID != chatID || r.forgotten {
			continue
		}
		answer := object{"id": r.ID + "-answer", "role": "assistant", "text": r.text.String()}
		if !r.ended {
			answer["runId"] = r.ID
		}
		messages = append(messages, object{"id": r.ID + "-prompt", "role": "user", "text": r.Prompt}, answer)
	}
	return messages
}
