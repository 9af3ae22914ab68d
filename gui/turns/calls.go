package turns

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/termtext"
	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/requests"
	"agentdesk/gui/transcript"
)

const (
	// The end of a command's output that shows unasked.
	tailLines, tailBytes = 8, 2 << 10
	// A longer diff starts folded.
	openDiffLines = 60
)

// Sign is the icon for the state of a call.
func Sign(state agent.CallState) transcript.Mark {
	return [...]transcript.Mark{
		agent.CallPending:    {Icon: icons.Ring, Tone: transcript.Muted, Tip: "Pending"},
		agent.CallWaiting:    {Icon: icons.Dot, Tone: transcript.Waiting, Tip: "Waiting for you"},
		agent.CallRunning:    {Icon: icons.Dot, Tone: transcript.Busy, Tip: "Running"},
		agent.CallSucceeded:  {Icon: icons.Tick, Tone: transcript.Good, Tip: "Succeeded"},
		agent.CallFailed:     {Icon: icons.Cross, Tone: transcript.Bad, Tip: "Failed"},
		agent.CallDenied:     {Icon: icons.Shield, Tone: transcript.Bad, Tip: "Denied"},
		agent.CallUnfinished: {Icon: icons.Dash, Tone: transcript.Muted, Tip: "Not finished"},
	}[state]
}

// StepSign is the icon for a step of a plan, or anything else that has only a Progress.
func StepSign(progress agent.Progress) transcript.Mark {
	state, _ := (&agent.ToolCall{Progress: progress}).State(nil)
	return Sign(state)
}

// callItems words a call as one row or, if it changes several files, as one for each.
func callItems(p agent.Part, approval *approvals.Record, nested []transcript.Item, folder, key string) []transcript.Item {
	var items []transcript.Item
	for i, call := range byFile(p.Tool) {
		p.Tool = call
		row := callRow{call, agent.SummarizeCall(p, approval, folder), approval, p.Omitted}
		item := row.item(nested)
		item.Key = key
		if i > 0 {
			item.Key += " " + strconv.Itoa(i)
		}
		items, nested = append(items, item), nil
	}
	return items
}

func byFile(c *agent.ToolCall) []*agent.ToolCall {
	if len(c.Edits) < 2 || c.Sort() != agent.EditCall {
		return []*agent.ToolCall{c}
	}
	var calls []*agent.ToolCall
	for i, e := range c.Edits {
		if i == 0 || e.Path != c.Edits[i-1].Path {
			one := *c
			one.Edits = nil
			calls = append(calls, &one)
		}
		last := calls[len(calls)-1]
		last.Edits = append(last.Edits, e)
	}
	return calls
}

// A callRow is all that goes into the row of a call.
type callRow struct {
	call *agent.ToolCall
	agent.CallSummary
	approval *approvals.Record
	omitted  int
}

func (r callRow) item(nested []transcript.Item) transcript.Item {
	item := transcript.Item{Kind: transcript.Fold, Icon: kindIcon(r.Kind), Tip: Gist(r.call.Name), Title: Gist(r.Verb), Subject: Gist(r.Subject)}
	if !r.State.Over() {
		item.Tone = Sign(r.State).Tone
	}
	switch {
	case r.State == agent.CallDenied:
		item.Children = append(requests.Items(*r.approval), nested...)
	case r.Decision != "" && r.approval.Decision.Args != nil: // what was asked is not what ran
		item.Marks = []transcript.Mark{{Text: "with your edits", Tone: transcript.Waiting}}
		item.Children = slices.Concat(requests.Items(*r.approval), nested, r.details())
	case r.Kind == agent.SubagentCall || len(nested) > 0:
		r.subagent(&item, nested)
	case r.Kind == agent.CommandCall && r.Subject != "":
		r.command(&item)
	case r.Kind == agent.EditCall && len(r.call.Edits) > 0 && r.State != agent.CallFailed:
		r.edit(&item)
	default:
		item.Children = r.details()
	}
	item.Marks = append(item.Marks, r.outcome()...)
	return item
}

func kindIcon(kind agent.CallKind) icons.Icon {
	switch kind {
	case agent.ReadCall:
		return icons.Eye
	case agent.SearchCall:
		return icons.Search
	case agent.EditCall:
		return icons.Pencil
	case agent.CommandCall:
		return icons.Terminal
	case agent.FetchCall:
		return icons.Globe
	case agent.SubagentCall:
		return icons.Branch
	}
	return icons.Tool
}

// outcome marks how the call went, how long it took and who allowed it.
func (r callRow) outcome() (marks []transcript.Mark) {
	routine := r.Kind == agent.ReadCall || r.Kind == agent.SearchCall || r.Kind == agent.EditCall
	if r.Status != "" {
		marks = append(marks, transcript.Mark{Text: r.Status, Tone: Sign(r.State).Tone})
	} else if !routine {
		marks = append(marks, Sign(r.State))
	}
	if r.Took != "" && !routine {
		marks = append(marks, transcript.Mark{Text: r.Took, Tone: transcript.Muted})
	}
	if r.Decision == "" {
		return marks
	}
	shield := transcript.Mark{Icon: icons.Shield, Tone: transcript.Muted, Tip: r.Decision}
	if r.approval.Decision.By == approvals.ByUser {
		shield.Tip += " by you"
	}
	if !r.approval.Decision.Approved {
		shield.Tone = transcript.Bad
	}
	return append(marks, shield)
}

func (r callRow) details() (items []transcript.Item) {
	if len(r.call.Args) > 0 {
		items = append(items, data("Arguments", string(r.call.Args)))
	}
	for i, e := range r.call.Edits {
		items = append(items, transcript.Item{Key: "edit " + strconv.Itoa(i), Kind: transcript.Diff, Title: Gist(e.Path), Text: approvals.Visible(e.Hunks())})
	}
	switch {
	case r.call.Output == "":
	case r.Kind == agent.EditCall && strings.Contains(r.call.Output, "\n@@ "): // as the earliest stores hold an edit
		items = append(items, transcript.Item{Key: "Output", Kind: transcript.Diff, Title: "Output", Text: approvals.Visible(r.call.Output)})
	case r.State.Over():
		items = append(items, data("Output", termtext.Plain(r.call.Output)))
	default:
		items = append(items, transcript.Item{Key: "Output", Kind: transcript.Code, Title: "Output", Text: r.call.Output, Growing: true})
	}
	return items
}

// subagent shows the calls that a call made while it runs, and then folds them away with its report.
func (r callRow) subagent(item *transcript.Item, nested []transcript.Item) {
	if r.Kind == agent.SubagentCall {
		item.Title, item.Subject = strings.TrimSuffix(item.Title+": "+item.Subject, ": "), ""
	}
	if len(r.call.Args) > 0 {
		item.Children = []transcript.Item{{Key: "task", Kind: transcript.Fold, Title: "The task",
			Children: []transcript.Item{data("Arguments", string(r.call.Args))}}}
	}
	item.Children = append(item.Children, nested...)
	if r.call.Output != "" {
		item.Children = append(item.Children, transcript.Item{Key: "report", Kind: transcript.Markdown, Tone: transcript.Muted,
			Text: r.call.Output, Growing: !r.State.Over()})
	}
	item.Open = !r.State.Over() && len(nested) > 0
}

// command is a box on the last lines of the output, which is open unless the command has succeeded.
func (r callRow) command(item *transcript.Item) {
	item.Boxed = true
	item.Open = r.call.Output != "" && r.State != agent.CallSucceeded
	if whole := approvals.Visible(r.Subject); whole != item.Subject {
		item.Children = append(item.Children, transcript.Item{Key: "command", Kind: transcript.Fold, Title: "The whole command",
			Children: []transcript.Item{{Key: "text", Kind: transcript.Output, Text: whole}}})
	}
	output := strings.TrimRight(r.call.Output, "\r\n")
	cut := tailStart(output)
	if cut > 0 || r.omitted > 0 {
		item.Children = append(item.Children, r.earlier(output[:cut]))
	}
	if output != "" {
		item.Children = append(item.Children, transcript.Item{Key: "tail", Kind: transcript.Output, Text: output[cut:], Growing: !r.State.Over()})
	}
}

// tailStart returns where the last lines of output begin.
func tailStart(output string) int {
	floor := max(0, len(output)-tailBytes)
	start := len(output) + 1
	for range tailLines {
		i := strings.LastIndexByte(output[floor:start-1], '\n')
		if i < 0 && floor == 0 {
			return 0
		}
		if i < 0 {
			break
		}
		start = floor + i + 1
	}
	if start <= len(output) {
		return start
	}
	for floor < len(output) && !utf8.RuneStart(output[floor]) { // the last line alone is too long
		floor++
	}
	return floor
}

// earlier folds away the output before the last lines. Much of it is given by size, which needs no counting.
func (r callRow) earlier(output string) transcript.Item {
	const countable = 256 << 10
	item := transcript.Item{Key: "earlier", Kind: transcript.Fold, Title: humanize.IBytes(uint64(r.omitted+len(output))) + " of earlier output",
		Children: []transcript.Item{{Key: "text", Kind: transcript.Output, Text: output}}}
	if r.omitted > 0 {
		item.Children = slices.Insert(item.Children, 0, transcript.Item{Key: "omitted", Kind: transcript.Fold, Icon: icons.Info,
			Title: "The first " + humanize.IBytes(uint64(r.omitted)) + " come with “Show all”, at the top of this answer."})
	} else if len(output) <= countable && strings.HasSuffix(output, "\n") {
		item.Title = agent.Count(strings.Count(output, "\n"), "earlier line")
	}
	return item
}

// edit is a box with the diff of one file. It is open if that is short and changes a file that stays,
// but not while its request shows the same diff.
func (r callRow) edit(item *transcript.Item) {
	var hunks strings.Builder
	for _, e := range r.call.Edits {
		hunks.WriteString(e.Hunks())
	}
	first, text := r.call.Edits[0], approvals.Visible(strings.ReplaceAll(hunks.String(), "\r\n", "\n"))
	item.Marks = append(item.Marks, CountMarks(approvals.CountLines(text))...)
	if text == "" {
		return
	}
	item.Boxed, item.Place = true, agent.Location{Path: first.Path, Line: first.FirstChange()}
	item.Open = r.State != agent.CallWaiting && !first.Created && !first.Deleted && strings.Count(text, "\n") <= openDiffLines
	item.Children = []transcript.Item{{Key: "diff", Kind: transcript.Diff, Language: filepath.Base(first.Path), Text: text}}
}

func data(title, text string) transcript.Item {
	item := transcript.Item{Key: title, Kind: transcript.Code, Title: title, Text: text}
	if raw := json.RawMessage(text); json.Valid(raw) {
		item.Text, item.Language = approvals.Indented(raw), "json"
	}
	return item
}
