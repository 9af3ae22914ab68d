package tools

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/approvals"
	"agentdesk/approvals/shell"
)

// Arguments are a call's arguments by name, read for what a dialog should show first.
// Names match exactly, as they do for the tool: a struct would also take "Command" for "command".
type Arguments map[string]json.RawMessage

// ParseArguments returns no arguments for anything but a JSON object.
func ParseArguments(raw json.RawMessage) Arguments {
	var a Arguments
	_ = json.Unmarshal(raw, &a)
	return a
}

// Text returns the first of these arguments that is a string.
func (a Arguments) Text(names ...string) string {
	text, _ := a.lookUp(names...)
	return text
}

func (a Arguments) lookUp(names ...string) (string, bool) {
	for _, name := range names {
		var text *string
		if json.Unmarshal(a[name], &text) == nil && text != nil {
			return *text, true
		}
	}
	return "", false
}

// Command returns the shell command in the arguments, if there is one.
func (a Arguments) Command() string {
	var words, more []string
	_ = json.Unmarshal(a["args"], &more)
	line := a.Text("command", "cmd")
	if line == "" && (json.Unmarshal(a["command"], &words) != nil || len(words) == 0) {
		return ""
	}
	words = slices.Concat(words, more)
	if line == "" || len(words) == 0 {
		return line + shell.Join(words)
	}
	return line + " " + shell.Join(words)
}

func (a Arguments) path() string {
	return a.Text("path", "file_path", "filePath", "filepath", "file", "filename")
}

func (a Arguments) pattern() string { return a.Text("pattern", "query") }

// Subject returns the command, path, pattern or address that a call of this kind works on.
func (a Arguments) Subject(kind agent.CallKind) string {
	switch kind {
	case agent.SearchCall:
		return cmp.Or(a.pattern(), a.Command(), a.path())
	case agent.EditCall:
		return a.path()
	case agent.SubagentCall:
		return a.Text("description")
	}
	return cmp.Or(a.Command(), a.path(), a.Text("url"), a.pattern())
}

var (
	nameWord  = pattern.Lazy(`[A-Z]?[a-z]+|[A-Z]+`)
	broadWord = pattern.Lazy(`(?i)^(action|agent|api|applescript|args|argv|bash|batch|call|cli|cmd|code|commands?|container|` +
		`dispatch|do|docker|eval|evaluate|exec|execute|expression|function|graphql|http|interact|invoke|javascript|js|keys|kubectl|` +
		`launch|method|op|operation|osascript|powershell|process|program|proxy|python|query|repl|request|rpc|run|script|sh|shell|` +
		`spawn|sql|ssh|statement|stdin|task|terminal|tool|use|zsh)$`)
)

// Broad reports whether a tool of this name, with these arguments, may stand for any action.
// A wrong yes costs a few more questions and a wrong no costs much more, so it leans to yes.
func (a Arguments) Broad(tool string) bool {
	words := nameWord().FindAllString(tool, -1)
	if len(words) == 0 {
		return true
	}
	for name := range a {
		words = append(words, nameWord().FindAllString(name, -1)...)
	}
	return slices.ContainsFunc(words, broadWord().MatchString)
}

// Approval is the request for leave to make a call that runs on another machine.
func Approval(call agent.ToolCall) approvals.Request {
	args := ParseArguments(call.Args)
	return approvals.Request{
		ID: call.ID, Kind: approvals.Approval, Call: call.ID, Tool: call.Name, Args: call.Args, Command: args.Command(), Reason: args.Reason(),
		Broad: args == nil || args.Broad(call.Name), // arguments that cannot be read may mean anything
		Edits: args.Edits(call.Name),
	}
}

// Edits returns the changes to files that a call of this tool spells out.
func (a Arguments) Edits(tool string) []approvals.Edit {
	return append(a.Replacements(), a.overwrite(tool)...)
}

// Replacements returns the edits of a call that swaps pieces of a file's text.
func (a Arguments) Replacements() []approvals.Edit {
	var listed []Arguments
	_ = json.Unmarshal(a["edits"], &listed)
	var edits []approvals.Edit
	for _, e := range append(listed, a) {
		before, hasOld := e.lookUp("oldText", "old_text", "oldString", "old_string", "old_str")
		after, hasNew := e.lookUp("newText", "new_text", "newString", "new_string", "new_str")
		if path := cmp.Or(e.path(), a.path()); hasOld && hasNew && path != "" {
			edits = append(edits, approvals.Edit{Path: path, Old: before, New: after})
		}
	}
	return edits
}

// overwrite returns the edit of a call that writes a whole file.
func (a Arguments) overwrite(tool string) []approvals.Edit {
	content, ok := a.lookUp("content", "contents", "file_text")
	if name := strings.ToLower(tool); !ok || a.path() == "" || !strings.Contains(name, "write") && !strings.Contains(name, "create") {
		return nil
	}
	return []approvals.Edit{{Path: a.path(), New: content}}
}
