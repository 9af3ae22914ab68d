package serve

import (
	"context"
	"errors"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/controller"
)

// The two topics of a run are run:ID:tokens and run:ID:status.
const (
	tokensTopic = ":tokens"
	statusTopic = ":status"
)

// A subscription sends one topic to one client: a snapshot, and then each change.
type subscription struct {
	*session
	request frame
	name    string
	title   string
	tokens  bool
	text    *plainText
	seq     int64
}

func (s *session) subscribe(f frame) {
	sub := &subscription{session: s, request: f}
	t, err := sub.open()
	if err != nil {
		sub.fail(err)
		return
	}
	s.start(f.Topic, func(ctx context.Context) {
		if err := s.follow(ctx, t, sub.publish); err != nil {
			sub.fail(err)
		}
	})
}

func (sub *subscription) fail(err error) {
	sub.send(frame{Type: socket.TypeFailed, ID: sub.request.ID, Topic: sub.request.Topic, Error: err.Error()})
}

func (sub *subscription) open() (target, error) {
	name, isRun := strings.CutPrefix(sub.request.Topic, "run:")
	name, isStatus := strings.CutSuffix(name, statusTopic)
	if !isStatus {
		name, sub.tokens = strings.CutSuffix(name, tokensTopic)
	}
	if !isRun || !isStatus && !sub.tokens {
		return target{}, errors.New("the topics are run:ID:tokens and run:ID:status")
	}
	t, err := sub.find(name)
	if err != nil {
		return t, err
	}
	conv, err := sub.controller.Get(sub.ctx, controller.Find{Prefix: t.conversation})
	sub.name, sub.title = name, conv.Title
	return t, err
}

// publish reports whether there is more to come. Fresh progress makes a snapshot.
func (sub *subscription) publish(p controller.Progress) (more bool) {
	f := frame{Type: socket.TypeEvent, ID: sub.request.ID, Topic: sub.request.Topic, RunID: sub.name}
	if p.Fresh {
		f.Type, sub.text = socket.TypeSnapshot, newPlainText()
	}
	t := sub.text
	statusBefore, costBefore := t.status(), t.fold.Usage().CostUSD
	var added strings.Builder
	for _, e := range p.Events {
		added.WriteString(t.add(e))
	}
	if p.Fresh || t.status() != statusBefore || t.fold.Usage().CostUSD != costBefore {
		f.Title, f.Status, f.CostUSD = sub.title, t.status(), t.fold.Usage().CostUSD
	}
	if sub.tokens {
		f.Text = new(added.String())
	}
	if f.Status != "" || sub.tokens && added.Len() > 0 {
		sub.seq++
		f.Seq = sub.seq
		sub.send(f)
	}
	return t.state == agent.Running
}
