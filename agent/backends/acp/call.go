package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// A callUpdate is what one message says of a tool call. Any field but the id may be missing.
type callUpdate struct {
	ID                        string `json:"toolCallId"`
	Name, Title, Kind, Status string
	RawInput, RawOutput       json.RawMessage
	Locations                 []struct{ Path string }
	Content                   []struct {
		Type                   string
		Content                block
		Path, OldText, NewText string
	}
	Meta struct {
		ToolName   string                    // Qwen Code's
		ClaudeCode struct{ ToolName string } // the older Claude adapter's
		// Codex sends a command's output for a terminal, although we offer none.
		Terminal      struct{ Data string } `json:"terminal_output"`
		TerminalDelta struct{ Data string } `json:"terminal_output_delta"`
	} `json:"_meta"`
}

// A call is all that has been said of a tool call. The program's lock guards it.
type call struct {
	callUpdate
	firstTitle, firstKind string        // as announced
	streams               bool          // its output has begun to come in pieces
	started               chan struct{} // closed once the agent says that the call has left "pending"
	claimed               bool          // by a call to the bridge
	asked                 bool          // a permission request has named it
	muted                 bool          // it is replayed, or its turn was stopped
	prompt                int           // the number of the latest prompt when it began
	turn                  *turn         // that showed it last
}

// track takes in a tool_call or a tool_call_update.
func (p *program) track(raw json.RawMessage, announces bool) {
	var u callUpdate
	decode(raw, &u)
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
		c.Content, c.RawOutput = nil, nil // the transcript has them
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
	first := c.turn != t
	if first {
		t.last = agent.Tool
	}
	c.turn, t.usedTools = t, true
	whole := first || t.between
	shown := agent.ToolCall{ID: c.ID, Name: cmp.Or(p.toolName(c), c.Kind, "tool"), Progress: progress(u.Status)}
	if whole {
		shown.Progress = cmp.Or(shown.Progress, progress(c.Status), agent.Pending)
	}
	if c.claimed && !shown.Progress.Final() {
		return // the toolbox reports it, with the arguments that really run
	}
	if !c.claimed && (whole || !empty(u.RawInput) || u.Title != "") {
		shown.Args, shown.Subject = c.RawInput, cmp.Or(tools.ParseArguments(c.RawInput).Subject(), c.Title)
		if shown.Subject == shown.Name {
			shown.Subject = ""
		}
	}
	e := agent.Event{Kind: agent.Tool, Tool: &shown}
	shown.Output, e.Text = c.outputOf(u)
	t.emit(e)
}

// outputOf gives the output that u brought: the whole of it, or more of a terminal's.
func (c *call) outputOf(u callUpdate) (whole, more string) {
	piece := u.Meta.Terminal.Data + u.Meta.TerminalDelta.Data
	switch {
	case piece != "" && !c.streams:
		c.streams = true
		return piece, ""
	case piece != "" || c.streams && !progress(u.Status).Final():
		return "", piece
	}
	return u.output(), ""
}

// toolName is the same for each use of a tool, or empty where the agent gives only a title.
func (p *program) toolName(c *call) string {
	if c.Name == "" && p.dialect.toolName != nil {
		return p.dialect.toolName(c)
	}
	return c.Name
}

func (c callUpdate) text() string {
	var texts []string
	for _, item := range c.Content {
		if text := item.Content.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (c callUpdate) edits() (edits []approvals.Edit) {
	for _, item := range c.Content {
		if item.Type == "diff" {
			edits = append(edits, approvals.Edit{Path: item.Path, Old: item.OldText, New: item.NewText})
		}
	}
	return edits
}

func (c callUpdate) output() string {
	var output string
	decode(c.RawOutput, &output)
	if output == "" { // plain, where the content is dressed as Markdown
		output = c.text()
	}
	for _, e := range c.edits() {
		output = strings.TrimPrefix(output+"\n"+e.Diff(), "\n")
	}
	if output != "" || len(tools.ParseArguments(c.RawOutput)) == 0 {
		return output
	}
	return cmp.Or(tools.ParseArguments(c.RawOutput).Text("formatted_output", "output", "error"), approvals.Indented(c.RawOutput))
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
