package agent_test

import (
	"path/filepath"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
)

func TestHowACallReads(t *testing.T) {
	folder := filepath.FromSlash("/shop")
	cart := filepath.Join(folder, "cart.go")
	command := func(progress agent.Progress, exit *int) agent.ToolCall {
		return agent.ToolCall{Kind: agent.CommandCall, Name: "bash", Subject: "make", Progress: progress, Exit: exit}
	}
	edit := func(progress agent.Progress, e approvals.Edit) agent.ToolCall {
		e.Path = cart
		return agent.ToolCall{Kind: agent.EditCall, Progress: progress, Edits: []approvals.Edit{e}}
	}
	by := func(who approvals.Decider, approved bool) *approvals.Record {
		return &approvals.Record{Request: approvals.Request{Kind: approvals.Approval}, Decision: &approvals.Decision{By: who, Approved: approved}}
	}
	for want, c := range map[string]struct {
		call     agent.ToolCall
		approval *approvals.Record
	}{
		"Running make":                          {command(agent.Working, nil), nil},
		"Run make · waiting":                    {command(agent.Working, nil), &approvals.Record{}},
		"Ran make · 2.0 s · approved by a rule": {command(agent.Completed, new(0)), by(approvals.ByRule, true)},
		"Ran make · exit 2 · 2.0 s":             {command(agent.Completed, new(2)), nil},
		"Ran make · 1.0 s · approved": {command(agent.Completed, nil),
			&approvals.Record{Decision: &approvals.Decision{Approved: true, At: time.Unix(2, 0)}}},
		"Run make · denied":               {command(agent.Errored, nil), by(approvals.ByUser, false)},
		"Run make · denied by a rule":     {command(agent.Completed, nil), by(approvals.ByRule, false)},
		"Ran make · 2.0 s · denied":       {command(agent.Completed, new(0)), by(approvals.ByUser, false)},
		"Run make · timed out":            {command(agent.Errored, nil), by(approvals.ByTimeout, false)},
		"Run make · not finished":         {command(agent.Abandoned, nil), nil},
		"Edited cart.go +2 −1 · 2.0 s":    {edit(agent.Completed, approvals.Edit{Old: "a\n", New: "b\nc\n"}), nil},
		"Created cart.go +1 · 2.0 s":      {edit(agent.Completed, approvals.Edit{New: "a\n", Created: true}), nil},
		"Delete cart.go · failed · 2.0 s": {edit(agent.Errored, approvals.Edit{Old: "a\n", Deleted: true}), nil},
		"Read cart.go · 2.0 s":            {agent.ToolCall{Name: "read", Subject: cart, Progress: agent.Completed}, nil},
		"Searched for 'x' · 2.0 s":        {agent.ToolCall{Kind: agent.SearchCall, Subject: "Search for 'x'", Progress: agent.Completed}, nil},
		"weather Oslo · 2.0 s":            {agent.ToolCall{Name: "weather", Subject: "Oslo", Progress: agent.Completed}, nil},
	} {
		part := agent.Part{Tool: &c.call, Started: time.Unix(1, 0), Ended: time.Unix(3, 0)}
		if got := agent.SummarizeCall(part, c.approval, folder).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARequestFindsItsCall(t *testing.T) {
	call := func(id, subject string) agent.Part {
		return agent.Part{Tool: &agent.ToolCall{ID: id, Subject: subject}}
	}
	ask := func(r approvals.Request) agent.Part { return agent.Part{Request: &approvals.Record{Request: r}} }
	parts := []agent.Part{
		call("a", "ls"), call("b", "rm x"), call("c", ""), call("d", "ls -l"),
		ask(approvals.Request{Kind: approvals.Approval, Call: "a", Command: "rm x"}),
		ask(approvals.Request{Kind: approvals.Approval, Command: "rm x"}),
		ask(approvals.Request{Kind: approvals.Approval, ID: "c"}),
		ask(approvals.Request{Kind: approvals.Form, Call: "d"}),
	}
	for id, want := range map[string]*approvals.Record{"a": parts[4].Request, "b": parts[5].Request, "c": parts[6].Request, "d": nil} {
		if got := agent.ApprovalOf(parts, id); got != want {
			t.Errorf("call %s has %+v", id, got)
		}
	}
}
