package host

import (
	"strings"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// A narrator folds a run's events, and tells them to a plain client, which can only append text.
type narrator struct {
	fold    *agent.Fold
	waiting map[string]bool // the keys of undecided requests
	state   agent.State
}

func newNarrator() *narrator {
	return &narrator{fold: agent.NewFold(agent.Message{}), waiting: map[string]bool{}, state: agent.Running}
}

// tell folds e in, and returns the text that it adds.
func (n *narrator) tell(e agent.Event) string {
	var before string
	replaces := e.Kind == agent.Final || e.Kind == agent.Restate
	if replaces {
		before = n.fold.Message().Text()
	}
	_ = n.fold.Apply(e) // the run's owner has checked the size
	switch e.Kind {
	case agent.Text:
		return e.Text
	case agent.End:
		n.state = e.State
	case agent.Restate:
		clear(n.waiting)
	}
	for _, record := range requestsIn(e) {
		if n.waiting[record.Key] = true; record.Decision != nil {
			delete(n.waiting, record.Key)
		}
	}
	if !replaces {
		return ""
	}
	after := n.fold.Message().Text()
	if rest, extends := strings.CutPrefix(after, before); extends {
		return rest
	}
	if strings.HasSuffix(before, after) {
		return ""
	}
	return "\n\n" + after // what was sent cannot be taken back
}

// status is the run's state as the status topic words it.
func (n *narrator) status() string {
	switch {
	case n.state != agent.Running:
		return string(n.state)
	case len(n.waiting) > 0:
		return "waiting"
	}
	return "streaming"
}

func requestsIn(e agent.Event) (records []*approvals.Record) {
	if e.Request != nil {
		return append(records, e.Request)
	}
	for _, p := range e.Parts {
		if p.Request != nil {
			records = append(records, p.Request)
		}
	}
	return records
}
