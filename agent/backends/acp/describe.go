package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// This file turns what agents say of a call into the fields of an agent.ToolCall.

// describe fills in what kind of call it is, and what it works on.
func (c *call) describe(shown *agent.ToolCall) {
	args := tools.ParseArguments(c.RawInput)
	shown.Args, shown.Kind, shown.Parent = c.RawInput, c.kind(args), c.parent
	if shown.Kind != agent.CommandCall { // whose location is only its folder
		shown.Locations = c.Locations
	}
	var path string
	if (shown.Kind == agent.ReadCall || shown.Kind == agent.EditCall) && len(c.Locations) > 0 {
		path = c.Locations[0].Path
	}
	shown.Subject = cmp.Or(args.Subject(shown.Kind), path)
	if shown.Subject == "" && c.Title != shown.Name {
		shown.Subject = c.Title
	}
}

func (c *call) kind(args tools.Arguments) agent.CallKind {
	switch c.Kind {
	case "read":
		return agent.ReadCall
	case "search":
		return agent.SearchCall
	case "edit", "delete":
		return agent.EditCall
	case "execute":
		if args["server"] != nil && args.Command() == "" { // Codex's call to an MCP tool
			return ""
		}
		return agent.CommandCall
	case "fetch":
		return agent.FetchCall
	case subagentKind:
		return agent.SubagentCall
	}
	if args["subagent_type"] != nil || c.Name == "Agent" {
		return agent.SubagentCall
	}
	return ""
}

// diffs returns the edits that the agent has attached.
func (c callUpdate) diffs() (edits []approvals.Edit) {
	for _, item := range c.Content {
		if item.Type != "diff" {
			continue
		}
		edit := approvals.Edit{Path: item.Path, New: item.NewText, Created: item.OldText == nil || item.Meta.Kind == "add"}
		if item.OldText != nil {
			edit.Old = *item.OldText
		}
		edit.Deleted = item.Meta.Kind == "delete" || c.Kind == "delete" && edit.New == ""
		edits = append(edits, edit)
	}
	return edits
}

// givenEdits are a call's edits as the agent has them. Without diffs, the arguments say what they are.
func (c callUpdate) givenEdits() []approvals.Edit {
	if edits := c.diffs(); edits != nil {
		return edits
	}
	args := tools.ParseArguments(c.RawInput)
	if c.Kind == "edit" {
		return args.Edits("write")
	}
	return args.Replacements()
}

// place gives a call's edits their true lines.
func (p *program) place(c callUpdate, stage tools.Stage) (edits []approvals.Edit, placed bool) {
	edits = c.givenEdits()
	if edits == nil || p.history != nil { // the files have moved on since
		return edits, false
	}
	args := tools.ParseArguments(c.RawInput)
	all := string(args["replace_all"]) == "true" || string(args["replaceAll"]) == "true"
	return tools.Placement{Folder: p.config.Folder, Stage: stage, All: all}.Place(edits)
}

// updateEdits takes in what u says of a call's edits, and reports whether they may have changed.
func (p *program) updateEdits(c *call, u callUpdate) bool {
	if hunks := u.claudeHunks(); hunks != nil {
		c.edits, c.placed = hunks, true
		return true
	}
	if c.placed || u.diffs() == nil && empty(u.RawInput) && u.Status != "completed" {
		return false
	}
	stage := tools.Underway
	if c.Status == "completed" {
		stage = tools.Made
	}
	// Arguments can still grow while the call is pending, so its edits are placed again.
	edits, placed := p.place(c.callUpdate, stage)
	c.placed = placed && c.Status != "pending"
	if placed || !c.found {
		c.edits, c.found = edits, placed
	}
	if exists := u.result().Metadata.Exists; exists != nil && !c.found && len(c.edits) == 1 {
		c.edits = []approvals.Edit{{Path: c.edits[0].Path, New: c.edits[0].New, Created: !*exists}}
	}
	return true
}

// claudeHunks returns the edits that Claude Code reports once it has made them: whole lines
// without the last line end, each with a location that is its first line.
func (c callUpdate) claudeHunks() []approvals.Edit {
	hunks := c.diffs()
	if c.Meta.ClaudeCode.ToolResponse == nil || len(hunks) != len(c.Locations) ||
		slices.ContainsFunc(c.Locations, func(l agent.Location) bool { return l.Line == 0 }) {
		return nil
	}
	ended := func(lines string) string {
		if lines == "" {
			return ""
		}
		return lines + "\n"
	}
	for i, h := range hunks {
		hunks[i] = approvals.Edit{Path: h.Path, Old: ended(h.Old), New: ended(h.New), Line: c.Locations[i].Line}
	}
	return hunks
}

// A result is the part of a call's rawOutput that has a meaning for us.
type result struct {
	CodexExit *int     `json:"exit_code"`
	QwenExit  *int     `json:"exitCode"`
	Metadata  struct { // opencode's
		Exit   *int
		Exists *bool // whether the file that was written was there before
	}
}

func (c callUpdate) result() (r result) {
	decode(c.RawOutput, &r)
	return r
}

// exit returns a command's status, if the update has it.
func (c callUpdate) exit() *int {
	r := c.result()
	return cmp.Or(c.Meta.TerminalExit.Code, r.CodexExit, r.QwenExit, r.Metadata.Exit)
}

// exitHeading is how Claude Code starts the output of a command that failed.
var exitHeading = pattern.Lazy(`^Exit code \d+\n`)

// outputOf gives the output that u brought: the whole of it, or more of a terminal's.
func (p *program) outputOf(c *call, u callUpdate) (whole, more string) {
	piece := u.Meta.Terminal.Data + u.Meta.TerminalDelta.Data
	switch {
	case piece != "" && (!c.streams || u.Meta.Terminal.Data != "" && p.dialect.restatesTerminal):
		c.streams = true
		if p.dialect.restatesTerminal {
			piece = exitHeading().ReplaceAllString(piece, "")
		}
		return piece, ""
	case piece != "" || c.streams && !progress(u.Status).Final():
		return "", piece
	}
	return u.output(), ""
}

func (c callUpdate) output() string {
	var plain string // the content is the same, dressed as Markdown
	decode(c.RawOutput, &plain)
	fields := tools.ParseArguments(c.RawOutput)
	if fields.Text("type") == "shell_result" { // Qwen Code's, whose content is a report for its model
		plain = fields.Text("output")
	}
	if output := cmp.Or(plain, c.text()); output != "" {
		return output
	}
	if output := fields.Text("formatted_output", "output", "error"); output != "" || len(fields) == 0 || c.exit() != nil || c.diffs() != nil {
		return output
	}
	return approvals.Indented(c.RawOutput)
}

func (c callUpdate) text() string {
	var texts []string
	for _, item := range c.Content {
		if _, isPicture := item.Content.picture(); isPicture {
			continue
		}
		if text := item.Content.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// newPictures returns the pictures in u that the call has not shown. Each update restates them all.
func (c *call) newPictures(u callUpdate) (pictures []agent.File) {
	for _, item := range u.Content {
		if picture, ok := item.Content.picture(); ok {
			pictures = append(pictures, picture)
		}
	}
	shown := min(c.pictures, len(pictures))
	c.pictures = max(c.pictures, len(pictures))
	return pictures[shown:]
}

// An entry is a step of a plan, or an item of opencode's to-do list.
type entry struct{ Content, Status string }

func planOf(entries []entry) (steps []agent.Step) {
	for _, e := range entries {
		step := agent.Step{Text: e.Content, Progress: cmp.Or(progress(e.Status), agent.Pending)}
		if e.Status == "cancelled" {
			step.Progress = agent.Abandoned
		}
		steps = append(steps, step)
	}
	return steps
}

func todosIn(args json.RawMessage) []entry {
	var list struct{ Todos []entry }
	decode(args, &list)
	return list.Todos
}
