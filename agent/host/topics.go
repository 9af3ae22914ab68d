package host

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/control"
)

// The two topics of a run are run:ID:tokens and run:ID:status.
const (
	tokensTopic = ":tokens"
	statusTopic = ":status"
)

// topicKey lets a peer hold several subscriptions to a topic, and tell their frames apart by id.
func topicKey(f frame) string { return "topic " + f.Topic + " " + f.ID.String() }

// A subscription sends one topic to one client: a snapshot, and then each change.
type subscription struct {
	*session
	request  frame
	name     string
	title    string
	tokens   bool
	narrator *narrator
	seq      int64
}

func (s *session) subscribe(f frame) {
	sub := &subscription{session: s, request: f, narrator: newNarrator()}
	observer, err := sub.open()
	if err != nil {
		s.send(frame{Frame: socket.Frame{Type: socket.TypeFailed, ID: f.ID, Topic: f.Topic, Error: err.Error()}})
		return
	}
	s.start(topicKey(f), func(ctx context.Context) {
		defer observer.Close()
		for sub.writable(ctx) {
			if sub.publish(agent.Merge(observer.Take())); sub.narrator.state != agent.Running {
				return
			}
			select {
			case <-ctx.Done():
			case <-observer.Ready():
			}
		}
	})
}

func (sub *subscription) open() (*control.Observer, error) {
	name, isRun := strings.CutPrefix(sub.request.Topic, "run:")
	name, isStatus := strings.CutSuffix(name, statusTopic)
	if sub.name = name; !isStatus {
		sub.name, sub.tokens = strings.CutSuffix(name, tokensTopic)
	}
	if !isRun || !isStatus && !sub.tokens {
		return nil, errors.New("the topics are run:ID:tokens and run:ID:status")
	}
	conversation, run, err := sub.find(sub.name)
	if err != nil {
		return nil, err
	}
	conv, err := sub.controller.Store().Conversation(conversation)
	if err != nil {
		return nil, err
	}
	sub.title = conv.Title
	return sub.controller.Observe(conversation, run)
}

func (sub *subscription) publish(events []agent.Event) {
	if !sub.tokens {
		events = statusOnly(events)
	}
	if sub.agent == "" && sub.request.Full {
		sub.publishFull(events)
		return
	}
	n := sub.narrator
	statusBefore, costBefore := n.status(), n.fold.Usage().CostUSD
	var text strings.Builder
	for _, e := range events {
		text.WriteString(n.tell(e))
	}
	var f frame
	if sub.seq == 0 || n.status() != statusBefore || n.fold.Usage().CostUSD != costBefore {
		f.Title, f.Status, f.CostUSD = sub.title, n.status(), n.fold.Usage().CostUSD
	}
	if sub.tokens {
		f.Text = new(text.String())
	}
	if f.Status != "" || text.Len() > 0 {
		sub.sendNext(f)
	}
}

// publishFull gives a peer the events themselves.
func (sub *subscription) publishFull(events []agent.Event) {
	var f frame
	size := 0
	for _, e := range split(events) {
		if size += weight(e); size > pieceSize && len(f.Events) > 0 {
			sub.sendNext(f)
			f.Events, size = nil, weight(e)
		}
		if f.Events = append(f.Events, e); e.Kind == agent.End {
			sub.narrator.state = e.State
		}
	}
	if len(f.Events) > 0 {
		sub.sendNext(f)
	}
}

func (sub *subscription) sendNext(f frame) {
	if f.Type = socket.TypeEvent; sub.seq == 0 {
		f.Type = socket.TypeSnapshot
	}
	sub.seq++
	f.ID, f.Topic, f.RunID, f.Seq = sub.request.ID, sub.request.Topic, sub.name, sub.seq
	sub.send(f)
}

// statusOnly leaves what a reader of no text still needs: requests, cost, notes and the end.
func statusOnly(events []agent.Event) (kept []agent.Event) {
	for _, e := range events {
		switch e.Kind {
		case agent.Restate:
			e.Parts = slices.DeleteFunc(slices.Clone(e.Parts), func(p agent.Part) bool { return p.Request == nil || p.Request.Decision != nil })
			kept = append(kept, e)
		case agent.Request, agent.Spent, agent.Status, agent.End:
			kept = append(kept, e)
		}
	}
	return kept
}
