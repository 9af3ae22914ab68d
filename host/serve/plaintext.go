package serve

import (
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// A plainText folds a run's events for a plain client, which can only append text.
type plainText struct {
	fold    *agent.Fold
	waiting []approvals.Record // the undecided requests, oldest first
	state   agent.State
}

func newPlainText() *plainText {
	return &plainText{fold: agent.NewFold(agent.Message{}), state: agent.Running}
}

// add folds e in, and returns the text that it adds.
func (t *plainText) add(e agent.Event) string {
	var before string
	replaces := e.Kind == agent.Final || e.Kind == agent.Restate
	if replaces {
		before = t.fold.Message().Text()
	}
	_ = t.fold.Apply(e) // Apply fails only on an oversized answer, which the host has refused
	switch e.Kind {
	case agent.Text:
		return e.Text
	case agent.End:
		t.state = e.State
	case agent.Restate:
		t.waiting = nil
	}
	for _, record := range requestsIn(e) {
		t.waiting = slices.DeleteFunc(t.waiting, func(w approvals.Record) bool { return w.Key == record.Key })
		if record.Decision == nil {
			t.waiting = append(t.waiting, *record)
		}
	}
	if !replaces {
		return ""
	}
	after := t.fold.Message().Text()
	if rest, extends := strings.CutPrefix(after, before); extends {
		return rest
	}
	if strings.HasSuffix(before, after) {
		return ""
	}
	return "\n\n" + after // what was sent cannot be taken back
}

// status is the run's state as the status topic words it.
func (t *plainText) status() string {
	switch {
	case t.state != agent.Running:
		return string(t.state)
	case len(t.waiting) > 0:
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
