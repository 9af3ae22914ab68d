package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// A callUpdate is what one message says of a tool call. Any field but the id may be missing.
type callUpdate struct {
	ID                        string `json:"toolCallId"`
	Name, Title, Kind, Status string
	RawInput, RawOutput       json.RawMessage
	Locations                 []agent.Location
	Content                   []struct {
		Type          string
		Content       block
		Path, NewText string
		OldText       *string
		Meta          struct{ Kind string } `json:"_meta"` // "add" or "delete", from Codex and Gemini CLI
	}
	Meta struct {
		origin
		ToolName string // Qwen Code's
		// Claude Code and Codex send a command's output for a terminal, although we offer none.
		Terminal      struct{ Data string } `json:"terminal_output"`
		TerminalDelta struct{ Data string } `json:"terminal_output_delta"`
		TerminalExit  struct {
			Code *int `json:"exit_code"`
		} `json:"terminal_exit"`
	} `json:"_meta"`
}

// An origin is the part of an update's _meta that says where it comes from.
type origin struct {
	ParentToolCallID string // Qwen Code's; we also set it for a child session's updates
	ClaudeCode       struct {
		ToolName, ParentToolUseID string
		ToolResponse              *struct{}
	}
}

// parent is the id of the call whose subagent sent the update, if one did.
func (o origin) parent() string { return cmp.Or(o.ParentToolCallID, o.ClaudeCode.ParentToolUseID) }

// A call is all that has been said of a tool call. The program's lock guards it.
type call struct {
	callUpdate
	firstTitle, firstKind string        // as announced
	parent                string        // the id of the subagent's call that made it
	streams               bool          // its output has begun to come in pieces
	started               chan struct{} // closed once the agent says that the call has left "pending"
	claimed               bool          // by a call to the bridge
	asked                 bool          // a permission request has named it
	muted                 bool          // it is replayed, or its turn was stopped
	prompt                int           // the number of the latest prompt when it began
	turn                  *turn         // that showed it last
	pictures              int           // how many it has shown

	edits  []approvals.Edit
	found  bool // edits have their true lines
	placed bool // and are final
}

// track takes in a tool_call or a tool_call_update.
func (p *program) track(u callUpdate, announces bool) {
	if c := p.calls[u.ID]; c != nil && announces && (c.muted || c.prompt != p.prompts) {
		delete(p.calls, u.ID) // the agent uses the id again
	}
	_, known := p.calls[u.ID]
	c := p.merge(u)
	if announces && !known {
		c.firstTitle, c.firstKind = u.Title, u.Kind
	}
	if u.Status != "" && u.Status != "pending" && !c.hasStarted() {
		close(c.started)
	}
	p.show(c, u)
	if progress(u.Status).Final() {
		c.placed = true
		c.Content, c.edits = nil, nil // the transcript has them
	}
}

// merge creates or updates a call, since any message can be the first to name it.
func (p *program) merge(u callUpdate) *call {
	c := p.calls[u.ID]
	if c == nil {
		c = &call{ID: u.ID, started: make(chan struct{}), prompt: p.prompts}
		p.calls[u.ID] = c
	}
	c.callUpdate = c.with(u)
	c.parent = cmp.Or(u.Meta.ParentToolCallID, c.parent, u.Meta.parent())
	return c
}

// forgetOldCalls bounds the memory of a long session. Recent calls stay although they have ended,
// since a background job's output comes as updates to the call that started it.
func (p *program) forgetOldCalls() {
	const keptPrompts = 20
	maps.DeleteFunc(p.calls, func(_ string, c *call) bool { return c.over() && c.prompt < p.prompts-keptPrompts })
}

func (c *call) over() bool { return c.muted || progress(c.Status).Final() }

func (c callUpdate) with(u callUpdate) callUpdate {
	c.Name = cmp.Or(u.Name, u.Meta.ClaudeCode.ToolName, u.Meta.ToolName, c.Name)
	c.Title, c.Kind, c.Status = cmp.Or(u.Title, c.Title), cmp.Or(u.Kind, c.Kind), cmp.Or(u.Status, c.Status)
	if !empty(u.RawInput) {
		c.RawInput = u.RawInput
	}
	if u.Content != nil {
		c.Content = u.Content
	}
	if len(u.Locations) > 0 {
		c.Locations = u.Locations
	}
	return c
}

func empty(value json.RawMessage) bool {
	return len(value) == 0 || string(value) == "null" || len(value) < 16 && strings.Trim(string(value), "{} ") == ""
}

func (c *call) hasStarted() bool {
	select {
	case <-c.started:
		return true
	default:
		return false
	}
}

// show puts a call into the transcript, with the output that u brought. Where the event may land in
// a message that lacks the call, it holds all of the call.
func (p *program) show(c *call, u callUpdate) {
	t := p.turn
	if t == nil || c.muted {
		return
	}
	if p.isPlan(c) {
		if u.Status == "completed" {
			t.plan(todosIn(c.RawInput))
		}
		return
	}
	first := c.turn != t
	if first {
		t.last = agent.Tool
	}
	c.turn, t.usedTools = t, true
	if parent := p.calls[c.parent]; parent != nil && parent.turn != t {
		p.show(parent, callUpdate{}) // a subagent can outlast the answer that began it
	}
	whole := first || t.between
	shown := agent.ToolCall{ID: c.ID, Name: cmp.Or(p.toolName(c), c.Kind, "tool"), Progress: progress(u.Status)}
	if whole {
		shown.Progress = cmp.Or(shown.Progress, progress(c.Status), agent.Pending)
	}
	if c.claimed && !shown.Progress.Final() {
		return // the toolbox reports it, with the arguments that really run
	}
	if !c.claimed {
		p.addDetails(&shown, c, u, whole)
	}
	e := agent.Event{Kind: agent.Tool, Tool: &shown}
	shown.Output, e.Text = p.outputOf(c, u)
	t.emit(e)
	if c.claimed {
		return // the toolbox shows its pictures
	}
	for _, picture := range c.newPictures(u) {
		t.emit(agent.Event{Kind: agent.Attached, File: &picture})
	}
}

// isPlan reports whether a call is shown as the plan that it sets. One that is asked about, or fails, needs a row.
func (p *program) isPlan(c *call) bool {
	return p.dialect.planTool != "" && p.toolName(c) == p.dialect.planTool && !c.asked && c.Status != "failed"
}

// addDetails adds what u has changed of a call's description or, with whole, all of it.
func (p *program) addDetails(shown *agent.ToolCall, c *call, u callUpdate, whole bool) {
	if whole || !empty(u.RawInput) || u.Title != "" || u.Kind != "" || u.Locations != nil {
		c.describe(shown)
	}
	if p.updateEdits(c, u) || whole || u.Status == "pending" { // a request has placed them
		shown.Edits = c.edits
	}
	if c.Kind != "execute" {
		return
	}
	shown.Exit = u.exit()
	if shown.Exit != nil && *shown.Exit != 0 && shown.Progress == agent.Completed {
		shown.Progress = agent.Errored // to opencode, any command that ran is complete
	}
}

// toolName is the same for each use of a tool, or empty where the agent gives only a title.
func (p *program) toolName(c *call) string {
	if c.Name == "" && p.dialect.toolName != nil {
		return p.dialect.toolName(c)
	}
	return c.Name
}

func progress(status string) agent.Progress {
	switch status {
	case "pending":
		return agent.Pending
	case "in_progress":
		return agent.Working
	case "completed":
		return agent.Completed
	case "failed":
		return agent.Errored
	}
	return ""
}
