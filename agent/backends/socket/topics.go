package socket

import (
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// topics is a run's state on a server that has them. The status topic is held for the whole run,
// since budgets need its cost. The tokens topic is held only while someone watches.
//
// A server may send the text in the run's events, on the tokens topic, or both. Once the events
// have brought text they are the only source, because only they can be resumed by offset.
type topics struct {
	status, tokens sequence
	hasTokens      bool // the tokens topic is subscribed to
	position       int  // how much text that subscription has brought; -1 until its snapshot
	wasUnwatched   bool

	inEvents bool      // the run's events bring text
	ahead    int       // how much of the emitted text the events have not reached
	final    *received // the done event, while the rest of the text is fetched
}

// SetWatched implements agent.Watcher. It takes no lock, since the caller may hold one that emit needs.
func (b *backend) SetWatched(watched bool) {
	b.unwatched.Store(!watched)
	wire.Signal(b.watchChanged)
}

func (b *backend) switchTopics() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.operations {
		if r, ok := e.(*run); ok && b.conn != nil {
			r.switchTokens()
		}
	}
}

func (r *run) statusTopic() string { return "run:" + r.RunID + ":status" }
func (r *run) tokensTopic() string { return "run:" + r.RunID + ":tokens" }

// subscribe is for a new connection.
func (r *run) subscribe() {
	if r.config.Profile.Topics {
		r.send(Frame{Type: TypeSubscribe, Topic: r.statusTopic(), After: r.status.last})
		r.hasTokens = false
		r.switchTokens()
	}
}

// switchTokens holds or releases the tokens topic. Each subscription starts with a snapshot.
func (r *run) switchTokens() {
	wanted := r.config.Profile.Topics && (!r.unwatched.Load() || r.final != nil)
	r.wasUnwatched = r.wasUnwatched || r.config.Profile.Topics && !wanted
	switch {
	case wanted && !r.hasTokens:
		r.tokens, r.position = sequence{}, -1
		r.send(Frame{Type: TypeSubscribe, Topic: r.tokensTopic()})
	case !wanted && r.hasTokens:
		r.send(Frame{Type: TypeUnsubscribe, Topic: r.tokensTopic()})
	}
	r.hasTokens = wanted
	if r.final != nil {
		r.timer.Reset(r.limits.probe)
	}
}

func (r *run) unsubscribe() {
	if r.config.Profile.Topics {
		r.send(Frame{Type: TypeUnsubscribe, Topic: r.statusTopic()})
	}
	if r.hasTokens {
		r.send(Frame{Type: TypeUnsubscribe, Topic: r.tokensTopic()})
	}
}

// receiveTopic returns the payloads of a frame that is next in its topic. The frame itself is the
// last of them, as servers put the fields in either place.
func (r *run) receiveTopic(f *received, s *sequence) (items []Item) {
	verdict := apply
	if f.Type == TypeSnapshot {
		*s = sequence{last: max(f.Seq, 0)}
	} else {
		verdict = s.admit(f.Seq)
	}
	if verdict == repair {
		r.send(Frame{Type: TypeSubscribe, Topic: f.Topic, After: s.last})
	}
	if verdict != apply {
		return nil
	}
	if f.Message != nil {
		f.Messages = append(f.Messages, *f.Message)
	}
	for _, item := range f.Messages {
		if item.RunID == "" || item.RunID == r.RunID {
			items = append(items, item)
		}
	}
	return append(items, Item{Type: TypeUsage, CostUSD: f.CostUSD, Text: f.Text})
}

func (r *run) receiveStatus(f *received) {
	for _, item := range r.receiveTopic(f, &r.status) {
		r.spend(item.Type, item.CostUSD)
	}
}

func (r *run) receiveTokens(f *received) {
	if f.Type == TypeSnapshot {
		r.position = 0
	}
	if r.inEvents || r.position < 0 || f.failed() { // before its snapshot, a frame is of an earlier subscription
		return
	}
	var text strings.Builder
	for _, item := range r.receiveTopic(f, &r.tokens) {
		text.WriteString(item.Text)
	}
	r.position += text.Len()
	if fresh := r.position - r.ahead; fresh > 0 {
		r.ahead, r.started = r.position, true
		r.out(agent.Event{Kind: agent.Text, Text: text.String()[text.Len()-fresh:]})
	}
	if f.Type == TypeSnapshot && r.final != nil {
		if !strings.HasSuffix(text.String(), r.final.Text) {
			r.out(agent.Event{Kind: agent.Text, Text: r.final.Text})
		}
		r.end(nil)
	}
}

// emit passes on one of the run's events, less the text that the tokens topic has brought. Until
// the events have caught up no offset is stored, so a relaunch counts the text from its start.
func (r *run) emit(e agent.Event) {
	switch e.Kind {
	case agent.Text:
		known := min(r.ahead, len(e.Text))
		r.inEvents = r.inEvents || e.Text != ""
		r.ahead, e.Text = r.ahead-known, e.Text[known:]
	case agent.Final, agent.Restate:
		r.inEvents, r.ahead = true, 0
	}
	if r.config.Profile.Topics && (!r.inEvents || r.ahead > 0) {
		e.Offset = 0
	}
	r.out(e)
}

// fetchRest reports whether the done event must wait for a last snapshot of the text.
func (r *run) fetchRest(done *received) bool {
	if r.inEvents || r.final != nil || !r.config.Profile.Topics || !r.wasUnwatched && r.ahead == 0 && r.position >= 0 {
		return false
	}
	if r.hasTokens {
		r.send(Frame{Type: TypeUnsubscribe, Topic: r.tokensTopic()})
	}
	r.final, r.hasTokens = done, false
	r.switchTokens()
	return true
}

// restMissing ends a run whose last snapshot has not come.
func (r *run) restMissing() {
	if r.ahead > 0 {
		r.end(agent.Failf(agent.Cut, "The run has ended, but the server did not send the rest of its answer."))
	} else { // the server has no such topic
		r.done(r.final)
	}
}

// spend emits a cost, and reports whether there was one.
func (r *run) spend(t Type, costUSD *float64) bool {
	valid := t == TypeUsage && costUSD != nil && *costUSD >= 0
	if valid {
		r.emit(agent.Event{Kind: agent.Spent, Usage: &agent.Usage{CostUSD: costUSD}})
	}
	return valid
}
