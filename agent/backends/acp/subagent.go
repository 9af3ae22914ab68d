package acp

import (
	"cmp"
	"encoding/json"

	"agentdesk/agent"
)

// subagentKind is our own kind for the call that stands for a subagent's session.
const subagentKind = "_subagent"

// trackSubagent shows a child session as a call, under the session's id.
func (p *program) trackSubagent(raw json.RawMessage, parent string) {
	var child struct {
		SessionID, Title string
		State            struct{ State, StopReason string }
	}
	decode(raw, &child)
	u := callUpdate{ID: child.SessionID, Name: "subagent", Kind: subagentKind, Title: child.Title}
	u.Meta.ParentToolCallID = parent
	switch state := child.State; {
	case state.State == "running":
		u.Status = "in_progress"
	case state.State == "idle" && cmp.Or(state.StopReason, "end_turn") == "end_turn":
		u.Status = "completed"
	case state.State == "idle":
		u.Status = "failed"
	}
	if c := p.calls[u.ID]; c != nil && u.Status == "in_progress" {
		c.muted = false // it has been given more work
	}
	p.track(u, false)
}

// isSubagent reports whether a session is one that the agent has announced as a child.
func (p *program) isSubagent(session string) bool {
	c := p.calls[session]
	return c != nil && c.Kind == subagentKind
}

// subagentSaid adds a subagent's words to its call's output, since they are no part of the answer.
func (p *program) subagentSaid(id string, u update) {
	c := p.calls[id]
	if u.SessionUpdate != messageChunk || c == nil || c.muted || p.turn == nil {
		return
	}
	if c.turn != p.turn {
		p.show(c, callUpdate{})
	}
	p.turn.emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: id}, Text: u.Content.text()})
}
