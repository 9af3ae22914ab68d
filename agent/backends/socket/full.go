package socket

import (
	"context"
	"encoding/json"
	"fmt"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// translateFull takes the event that AgentDesk's own host adds to a frame, and reports whether
// it knew it. Any server may claim to be that host, so it gets to say nothing that only we may:
// no request on record, no decision.
func (r *run) translateFull(f *received) bool {
	from := *f.Event
	e := agent.Event{Kind: from.Kind}
	switch from.Kind {
	case agent.Final, agent.Spent:
		e.Text, e.Usage = from.Text, from.Usage
	case agent.Restate:
		for _, p := range from.Parts {
			if safe, ok := safePart(p); ok {
				e.Parts = append(e.Parts, safe)
			}
		}
	case agent.End:
		r.end(endOf(from, r.config.Access.Secrets))
		return true
	default:
		safe, ok := safePart(agent.Part{Kind: from.Kind, Text: from.Text, Tool: from.Tool, Plan: from.Plan, File: from.File,
			Connection: from.Connection, Card: from.Card, Source: from.Source, Datum: from.Datum})
		if !ok {
			return false
		}
		e = agent.Replay([]agent.Part{safe})[0]
	}
	e.Offset = max(f.Offset, 0)
	r.emit(e)
	return true
}

// safePart copies only what a part's kind holds, and reports whether a server may send it.
func safePart(p agent.Part) (safe agent.Part, ok bool) {
	safe = agent.Part{Kind: p.Kind, Started: p.Started, Ended: p.Ended}
	switch p.Kind {
	case agent.Text, agent.Thinking:
		safe.Text, ok = p.Text, true
	case agent.Plan:
		safe.Plan, ok = p.Plan, true
	case agent.Tool:
		safe.Tool, ok = p.Tool, p.Tool != nil
	case agent.Connect:
		safe.Connection, ok = p.Connection, p.Connection != nil
	case agent.Cited:
		safe.Source, ok = p.Source, p.Source != nil
	case agent.Custom:
		safe.Datum, ok = p.Datum, p.Datum != nil
	case agent.Attached:
		safe.File, ok = p.File, p.File != nil
		if ok {
			safe.File.Blob, safe.File.Size = "", int64(len(p.File.Data)) // a blob would name a file in our own store
		}
	case agent.Carded:
		safe.Card, ok = p.Card, p.Card != nil
		if ok {
			disableControls(safe.Card)
		}
	}
	return safe, ok
}

// disableControls leaves a card its links. The protocol has no way to send a click.
func disableControls(card *agent.Card) {
	for _, element := range card.Elements {
		for i, c := range element.Controls {
			element.Controls[i].Disabled = c.Disabled || c.URL == ""
		}
	}
}

func endOf(e agent.Event, secrets agent.Secrets) error {
	switch {
	case e.State == agent.Done:
		return nil
	case e.Failure != nil && e.Failure.Cause == agent.Transport: // of the host's connection, not of ours
		return agent.Failf(agent.Own, "%s", secrets.Redact(e.Failure.Text))
	case e.Failure != nil && e.Failure.Cause == agent.LoggedOut: // which can be done only on the server's machine
		return agent.Failf(agent.Setup, "%s", secrets.Redact(e.Failure.Text))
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
