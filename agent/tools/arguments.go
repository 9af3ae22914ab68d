package tools

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/approvals"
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
	for _, word := range slices.Concat(words, more) {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	if len(words) > 0 {
		return line[1:]
	}
	return line
}

func (a Arguments) path() string {
	return a.Text("path", "file_path", "filePath", "filepath", "file", "filename")
}

// Subject returns the command, path or address that the call works on.
func (a Arguments) Subject() string {
	return cmp.Or(a.Command(), a.path(), a.Text("url", "pattern", "query"))
}

var (
	plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	nameWord  = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	broadWord = regexp.MustCompile(`(?i)^(action|agent|api|applescript|args|argv|bash|batch|call|cli|cmd|code|commands?|container|` +
		`dispatch|do|docker|eval|evaluate|exec|execute|expression|function|graphql|http|interact|invoke|javascript|js|keys|kubectl|` +
		`launch|method|op|operation|osascript|powershell|process|program|proxy|python|query|repl|request|rpc|run|script|sh|shell|` +
		`spawn|sql|ssh|statement|stdin|task|terminal|tool|use|zsh)$`)
)

// Broad reports whether a tool of this name, with these arguments, may stand for any action.
// A wrong yes costs a few more questions and a wrong no costs much more, so it leans to yes.
func (a Arguments) Broad(tool string) bool {
	words := nameWord.FindAllString(tool, -1)
	if len(words) == 0 {
		return true
	}
	for name := range a {
		words = append(words, nameWord.FindAllString(name, -1)...)
	}
	return slices.ContainsFunc(words, broadWord.MatchString)
}

// Approval is the request for leave to make a call that runs on another machine.
func Approval(call agent.ToolCall) approvals.Request { return approval(call, false) }

func approval(call agent.ToolCall, local bool) approvals.Request {
	args := ParseArguments(call.Args)
	return approvals.Request{
		ID: call.ID, Kind: approvals.Approval, Tool: call.Name, Args: call.Args, Command: args.Command(),
		Broad: args == nil || args.Broad(call.Name), // arguments that cannot be read may mean anything
		Edits: append(args.Replacements(), args.overwrite(call.Name, local)...),
	}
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

// overwrite returns the edit of a call that writes a whole file. What the file holds now is
// known only where the tool works on this machine and names the file in full.
func (a Arguments) overwrite(tool string, local bool) []approvals.Edit {
	content, ok := a.lookUp("content", "contents", "file_text")
	if name := strings.ToLower(tool); !ok || a.path() == "" || !strings.Contains(name, "write") && !strings.Contains(name, "create") {
		return nil
	}
	edit := approvals.Edit{Path: a.path(), New: content}
	if local && filepath.IsAbs(edit.Path) {
		now, _ := ReadText(edit.Path) // a new file, or one that is not text, has no lines to show
		edit.Old = now.Text
	}
	return []approvals.Edit{edit}
}
