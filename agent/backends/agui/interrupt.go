package agui

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// An interrupt is a question with which a run ends.
type interrupt struct {
	ID         string          `json:"id"`
	Reason     string          `json:"reason"`
	Message    string          `json:"message,omitempty"`
	ToolCallID string          `json:"toolCallId,omitempty"`
	Schema     json.RawMessage `json:"responseSchema,omitempty"`
	ExpiresAt  string          `json:"expiresAt,omitempty"`
}

func (i interrupt) deadline() time.Time {
	at, _ := time.Parse(time.RFC3339, i.ExpiresAt) // most have none
	return at
}

func (i interrupt) expired() bool { return !i.deadline().IsZero() && time.Now().After(i.deadline()) }

// A response settles an interrupt. A refusal resolves it; cancelled means that no answer came.
type response struct {
	InterruptID string          `json:"interruptId"`
	Status      string          `json:"status"`
	Payload     json.RawMessage `json:"payload,omitempty"`
}

const (
	resolved  = "resolved"
	cancelled = "cancelled"
)

// A question is an interrupt as the user sees it.
type question struct {
	interrupt
	request approvals.Request
	bare    bool // the agent wants a plain value, and not an object
}

// soleField names the field of a form that asks for a plain value.
const soleField = "Answer"

func newQuestion(i interrupt, c *call) (question, error) {
	r := approvals.Request{ID: i.ID, Kind: approvals.Approval, Title: cmp.Or(i.Message, "The agent paused, and gave this reason: "+i.Reason)}
	if c != nil {
		r = tools.Approval(c.asShown())
		r.Title = i.Message
	}
	r.Deadline = i.deadline()
	q := question{interrupt: i, request: r}
	err := q.shape()
	return q, err
}

// shape makes an approval of a yes or no, and a form of anything else.
func (q *question) shape() error {
	var schema struct {
		Type       string
		Properties map[string]json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(q.Schema, &schema) // what cannot be read is taken as no schema
	form := q.Schema
	switch {
	case schema.Type == "boolean":
		q.bare = true
		return nil
	case schema.Properties["approved"] != nil && !slices.ContainsFunc(schema.Required, func(name string) bool { return name != "approved" }):
		q.request.TakesArgs = schema.Properties["editedArgs"] != nil && q.request.Tool != ""
		q.request.TakesReason = schema.Properties["reason"] != nil
		return nil
	case len(schema.Properties) > 0:
	case schema.Type != "" && schema.Type != "object":
		q.bare, form = true, soleForm(string(q.Schema))
	case q.Reason == "input_required":
		q.bare, form = true, soleForm(`{"type":"string"}`)
	default:
		return nil
	}
	q.request.Kind, q.request.Schema = approvals.Form, form
	if _, err := approvals.Fields(form); err != nil {
		return agent.Failf(agent.Own, "The agent asked “%s”, but %v.", cmp.Or(q.Message, q.Reason), err)
	}
	return nil
}

func soleForm(field string) json.RawMessage {
	return []byte(`{"type":"object","required":["` + soleField + `"],"properties":{"` + soleField + `":` + field + `}}`)
}

func (q question) respond(d approvals.Decision) response {
	r := response{InterruptID: q.ID, Status: resolved}
	switch form := q.request.Kind == approvals.Form; {
	case !d.Answered(), form && !d.Approved:
		r.Status = cancelled
	case form && q.bare:
		r.Payload = tools.ParseArguments(d.Args)[soleField]
	case form:
		r.Payload = d.Args
	case q.bare:
		r.Payload, _ = json.Marshal(d.Approved)
	default:
		if !q.request.TakesReason {
			d.Reason = ""
		}
		r.Payload, _ = json.Marshal(struct { // the queue admits only valid JSON
			Approved   bool            `json:"approved"`
			EditedArgs json.RawMessage `json:"editedArgs,omitempty"`
			Reason     string          `json:"reason,omitempty"`
		}{d.Approved, d.Args, d.Reason})
	}
	return r
}

// resolveAndRun puts the open interrupts to the user together, and starts the run that addresses them all.
func (a *answer) resolveAndRun(ctx context.Context) error {
	questions, err := a.questions()
	if err != nil {
		return err
	}
	asking, withdraw := context.WithCancelCause(ctx)
	defer withdraw(approvals.ErrWithdrawn)
	type settled struct {
		question
		approvals.Decision
	}
	decisions := make(chan settled, len(questions))
	for _, q := range questions {
		decided := a.client.Ask(asking, q.request)
		go func() { decisions <- settled{q, <-decided} }()
	}
	for range questions {
		s := <-decisions
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if s.By == approvals.ByTimeout {
			return errExpired
		}
		a.note(s.question, s.Decision)
	}
	if slices.ContainsFunc(a.saved.Open, interrupt.expired) {
		return errExpired
	}
	return a.run(ctx)
}

var errExpired = &agent.Failure{Cause: agent.Cut, Text: "The agent's request expired before it could be answered."}

// questions lists the open interrupts that have no response yet.
func (a *answer) questions() (questions []question, err error) {
	for _, i := range a.saved.Open {
		if i.expired() {
			return nil, errExpired
		}
		if slices.ContainsFunc(a.saved.Responses, func(r response) bool { return r.InterruptID == i.ID }) {
			continue
		}
		c := a.calls[i.ToolCallID]
		q, err := newQuestion(i, c)
		if err != nil {
			return nil, err
		}
		questions = append(questions, q)
		if c != nil {
			a.dedup.Call(agent.ToolCall{ID: c.shown, Progress: agent.Pending})
		}
	}
	return questions, nil
}

func (a *answer) note(q question, d approvals.Decision) {
	r := q.respond(d)
	a.saved.Responses = append(a.saved.Responses, r)
	if c := a.calls[q.ToolCallID]; c != nil {
		c.Decided = &result{Text: cmp.Or(string(r.Payload), "The user gave no answer."), Failed: !d.Approved}
		switch {
		case !d.Approved:
			a.dedup.Call(agent.ToolCall{ID: c.shown, Progress: agent.Errored, Output: d.Summary()})
		case d.Args != nil && q.request.Kind == approvals.Approval:
			c.Args = buffer(d.Args)
			fallthrough
		default:
			a.dedup.Call(c.asShown())
		}
	}
	a.save()
}
