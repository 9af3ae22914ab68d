package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentdesk/approvals"
)

// A CallState is how a call stands, once its exit status and the decision on it are taken into account.
type CallState int

// The states of a call.
const (
	CallPending CallState = iota
	CallWaiting           // for a decision
	CallRunning
	CallSucceeded
	CallFailed
	CallDenied
	CallUnfinished
)

// Over reports whether nothing more will happen.
func (s CallState) Over() bool { return s >= CallSucceeded }

// A CallSummary is a tool call in words, the same for the window, the terminal and exports.
// Verb and Subject may be the agent's own text.
type CallSummary struct {
	Kind    CallKind
	State   CallState
	Verb    string // "Ran", "Editing", or the name of a tool of no known kind
	Subject string
	Status  string // such as "exit 1" or "denied"; empty for a success
	Took    string
	// Decision is such as "Approved by a rule (allow ls … in shop)", and is empty if nobody has been asked.
	Decision string

	edits []approvals.Edit
}

// SummarizeCall words a tool part. Its approval may be nil. Paths in folder are given relative to it.
func SummarizeCall(p Part, approval *approvals.Record, folder string) CallSummary {
	c := p.Tool
	s := CallSummary{Kind: c.Sort(), edits: c.Edits}
	s.State, s.Status = c.State(approval)
	s.Verb, s.Subject = c.verb(s.State), c.subject(folder)
	if approval != nil && approval.Decision != nil {
		s.Decision = approval.Summary()
		if decided := approval.Decision.At; decided.After(p.Started) && !decided.After(p.Ended) {
			p.Started = decided // some agents count a call as running while it waits
		}
	}
	if took := p.Took(); took > 0 && (s.State == CallSucceeded || s.State == CallFailed) {
		s.Took = Elapsed(took)
	}
	return s
}

// String is the summary on one line: "Ran go test · exit 1 · 4.1 s · approved".
func (s CallSummary) String() string {
	var lines string
	if len(s.edits) > 0 && s.State == CallSucceeded {
		added, removed := LineCounts(approvals.ChangedLines(s.edits))
		lines = joined(" ", added, removed)
	}
	outcome, _, _ := strings.Cut(s.Decision, " (") // without the names of rules
	status, decision := s.Status, strings.ToLower(outcome)
	if s.State == CallRunning && s.Kind != "" || strings.HasPrefix(decision, status) {
		status = "" // the verb or the decision says it
	}
	return joined(" · ", joined(" ", s.Verb, s.Subject, lines), status, s.Took, decision)
}

// LineCounts words how many lines an edit changed: "+3" and "−2". A count of none is empty.
func LineCounts(added, removed int) (plus, minus string) {
	if added > 0 {
		plus = fmt.Sprint("+", added)
	}
	if removed > 0 {
		minus = fmt.Sprint("−", removed)
	}
	return plus, minus
}

// Took is how long a part lasted. It is zero where that is unknown, or too short to be worth a figure.
func (p Part) Took() time.Duration {
	if d := p.Ended.Sub(p.Started); !p.Started.IsZero() && d >= 50*time.Millisecond {
		return d
	}
	return 0
}

// State says how the call stands, given its approval or nil, and words that as a CallSummary's Status.
func (c *ToolCall) State(approval *approvals.Record) (state CallState, status string) {
	switch {
	case approval == nil:
	case approval.Decision == nil:
		return CallWaiting, "waiting"
	case approval.Decision.Approved:
	case c.Progress == Completed && c.Exit != nil && *c.Exit == 0: // it ran all the same
	case approval.Decision.Answered() || approval.Decision.By == approvals.ByOther:
		return CallDenied, "denied"
	case c.Progress == Errored || c.Progress == Abandoned:
		return CallUnfinished, strings.ToLower(approval.Decision.Summary())
	}
	return c.ownState()
}

func (c *ToolCall) ownState() (CallState, string) {
	switch {
	case c.Exit != nil && *c.Exit != 0:
		return CallFailed, fmt.Sprint("exit ", *c.Exit)
	case c.Progress == Errored:
		return CallFailed, "failed"
	case c.Progress == Completed:
		return CallSucceeded, ""
	case c.Progress == Abandoned:
		return CallUnfinished, "not finished"
	case c.Progress == Pending:
		return CallPending, "pending"
	}
	return CallRunning, "running"
}

// Sort is the call's Kind or, for one that was stored without, what the usual tool of its name does.
func (c *ToolCall) Sort() CallKind {
	if c.Kind != "" || c.Subject == "" {
		return c.Kind
	}
	switch strings.ToLower(c.Name) {
	case "read", "read_file":
		return ReadCall
	case "search", "grep", "glob", "grep_search", "search_file_content":
		return SearchCall
	case "edit", "multiedit", "write", "write_file", "replace", "apply_patch":
		return EditCall
	case "bash", "shell", "execute", "exec_command", "run_shell_command":
		return CommandCall
	case "fetch", "webfetch", "web_fetch":
		return FetchCall
	}
	return ""
}

// verbForms are a verb for what has not happened, is happening and has happened.
type verbForms struct{ asked, doing, done string }

func (c *ToolCall) verbForms() verbForms {
	switch c.Sort() {
	case ReadCall:
		return verbForms{"Read", "Reading", "Read"}
	case SearchCall:
		return verbForms{"Search", "Searching", "Searched"}
	case CommandCall:
		return verbForms{"Run", "Running", "Ran"}
	case FetchCall:
		return verbForms{"Fetch", "Fetching", "Fetched"}
	case SubagentCall:
		return verbForms{"Delegate", "Delegating", "Delegated"}
	case EditCall:
		return editVerbForms(c.Edits)
	}
	name := c.Name
	switch name { // an ACP call with no name has its kind for one
	case "", "other":
		name = "Tool"
	case "switch_mode":
		name = "Change mode"
	}
	return verbForms{name, name, name}
}

func editVerbForms(edits []approvals.Edit) verbForms {
	switch {
	case len(edits) == 0:
	case !slices.ContainsFunc(edits, func(e approvals.Edit) bool { return !e.Created }):
		return verbForms{"Create", "Creating", "Created"}
	case !slices.ContainsFunc(edits, func(e approvals.Edit) bool { return !e.Deleted }):
		return verbForms{"Delete", "Deleting", "Deleted"}
	}
	return verbForms{"Edit", "Editing", "Edited"}
}

// verb is in the past tense only for what took place. A command that failed did run.
func (c *ToolCall) verb(state CallState) string {
	forms := c.verbForms()
	switch {
	case state == CallRunning:
		return forms.doing
	case state == CallSucceeded, state == CallFailed && c.Sort() == CommandCall:
		return forms.done
	}
	return forms.asked
}

func (c *ToolCall) subject(folder string) string {
	kind := c.Sort()
	if kind == EditCall && len(c.Edits) > 0 {
		var paths []string
		for _, e := range c.Edits {
			paths = append(paths, ShortPath(e.Path, folder))
		}
		return strings.Join(slices.Compact(paths), ", ")
	}
	if kind == CommandCall || kind == "" {
		return c.Subject
	}
	// Where an agent gives only a title, that starts with the verb.
	subject := strings.TrimPrefix(c.Subject, c.verbForms().asked+" ")
	return ShortPath(cmp.Or(subject, c.Place().Path), folder)
}

// Place is the first file that the call names, if any.
func (c *ToolCall) Place() Location {
	switch {
	case len(c.Locations) > 0:
		return c.Locations[0]
	case len(c.Edits) > 0:
		return Location{c.Edits[0].Path, c.Edits[0].Line}
	}
	return Location{}
}

// ShortPath gives a path that lies in folder relative to it, and any other as it is.
func ShortPath(path, folder string) string {
	if rest, ok := strings.CutPrefix(path, folder+string(filepath.Separator)); ok && folder != "" && filepath.IsLocal(rest) {
		return rest
	}
	return path
}

// SummarizeLooks words some reads and searches together: "Read 9 files, searched twice".
func SummarizeLooks(calls []*ToolCall) string {
	files, searches := map[string]bool{}, 0
	for _, c := range calls {
		if c.Sort() == SearchCall {
			searches++
		} else {
			files[cmp.Or(c.Place().Path, c.Subject, c.ID)] = true
		}
	}
	times := fmt.Sprint(searches, " times")
	switch searches {
	case 1:
		times = "once"
	case 2:
		times = "twice"
	}
	switch {
	case len(files) == 0:
		return "Searched " + times
	case searches == 0:
		return "Read " + Count(len(files), "file")
	}
	return "Read " + Count(len(files), "file") + ", searched " + times
}

// AskedAbout returns the ID of the call for which part i asks leave, or "" if it is no such request.
// A request that names no call is about one just before it that has its ID or its subject.
func AskedAbout(parts []Part, i int) string {
	const reach = 8
	if parts[i].Request == nil || parts[i].Request.Request.Kind != approvals.Approval {
		return ""
	}
	r := &parts[i].Request.Request
	if r.Call != "" {
		return r.Call
	}
	subject := r.Subject()
	for _, p := range slices.Backward(parts[max(0, i-reach):i]) {
		if c := p.Tool; c != nil && (c.ID == r.ID || c.Subject != "" && c.Subject == subject) {
			return c.ID
		}
	}
	return ""
}

// ApprovalOf returns the last request for leave to make the call with that ID, or nil.
func ApprovalOf(parts []Part, call string) *approvals.Record {
	for i := len(parts) - 1; i >= 0 && call != ""; i-- {
		if parts[i].Request != nil && AskedAbout(parts, i) == call {
			return parts[i].Request
		}
	}
	return nil
}
