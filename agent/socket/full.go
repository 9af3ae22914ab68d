package socket

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// translateFull takes the event that AgentDesk's own host adds to a frame, and reports whether
// it knew it. Any server may claim to be that host, so it gets to say nothing that only we may:
// no request on record, no decision.
func (r *run) translateFull(f *received) bool {
	from := *f.Event
	e := agent.Event{Kind: from.Kind, Offset: max(f.Offset, 0)}
	switch from.Kind {
	case agent.Text, agent.Thinking, agent.Final, agent.Tool, agent.Plan, agent.Spent:
		e.Text, e.Tool, e.Plan, e.Usage = from.Text, from.Tool, from.Plan, from.Usage
	case agent.Restate:
		e.Parts = slices.DeleteFunc(from.Parts, func(p agent.Part) bool {
			prose := p.Kind == agent.Text || p.Kind == agent.Thinking || p.Kind == agent.Plan
			return p.Request != nil || (p.Kind == agent.Tool) != (p.Tool != nil) || !prose && p.Kind != agent.Tool
		})
	case agent.End:
		r.end(endOf(from, r.config.Access.Secrets))
		return true
	default:
		return false
	}
	r.emit(e)
	return true
}

func endOf(e agent.Event, secrets agent.Secrets) error {
	switch {
	case e.State == agent.Done:
		return nil
	case e.Failure != nil && e.Failure.Cause == agent.Transport: // of the host's connection, not of ours
		return agent.Failf(agent.Own, "%s", secrets.Redact(e.Failure.Text))
	case e.Failure != nil:
		return agent.Failf(e.Failure.Cause, "%s", secrets.Redact(e.Failure.Text))
	}
	return agent.Failf(agent.Cut, "The run was stopped at the server.")
}

// askFull puts a host's own request to the user. Files, the selection and the clipboard are
// not given this way, but through the tools that are enabled for the agent.
func (b *backend) askFull(ctx context.Context, c *call) job {
	r := *c.request
	if r.Kind != approvals.Approval && r.Kind != approvals.Form {
		return failing(fmt.Errorf("a request of kind %q cannot be asked", r.Kind))
	}
	r.ID = c.id.String()
	r.Deadline, _ = ctx.Deadline()
	if r.Tool != "" {
		r.Tool += " (on the server)" // a rule for it must not cover a tool of that name here
	}
	decided := b.client.Ask(ctx, r)
	return func() (json.RawMessage, error) { return resultOf(<-decided) }
}
