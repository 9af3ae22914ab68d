package requests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentdesk/agent/markdown"
	"agentdesk/agent/pattern"
	"agentdesk/approvals"
	"agentdesk/gui/transcript"
)

// Items shows a whole request and, if it is settled, its decision.
func Items(record approvals.Record) []transcript.Item {
	r := record.Request
	items := slices.Concat(toolItem(r), requestItems(r, ""))
	if r.Kind == approvals.Form {
		items = append(items, transcript.Item{Key: "schema", Kind: transcript.Fold, Title: "The form",
			Children: []transcript.Item{jsonItem("json", "schema", r.Schema)}})
	}
	d := record.Decision
	if d == nil {
		return items
	}
	tone := transcript.Muted
	if d.Approved {
		tone = transcript.Good
	} else if d.Answered() {
		tone = transcript.Bad
	}
	items = append(items, plain("decision", tone, outcome(r, *d)))
	if d.Args != nil {
		title := "Approved with these arguments instead"
		if r.Kind == approvals.Form {
			title = "Answers"
		}
		items = append(items, jsonItem("answer", title, d.Args))
	}
	return items
}

func outcome(r approvals.Request, d approvals.Decision) string {
	text := d.Explanation()
	if d.By == approvals.ByUser && r.Kind != approvals.Selection {
		text += " by you"
	}
	if !d.At.IsZero() {
		text += " · " + d.At.Local().Format(time.DateTime)
	}
	if i := slices.IndexFunc(r.Options, func(o approvals.Option) bool { return o.ID == d.Option }); i >= 0 && d.Option != "" {
		text += "\nChoice: " + r.Options[i].Label
	}
	if d.Name != "" {
		text += "\nFile: " + d.Name
	}
	if d.Reason != "" {
		text += "\nReason: " + d.Reason
	}
	return text
}

func toolItem(r approvals.Request) []transcript.Item {
	label, name := r.LabelledTool()
	if name == "" {
		return nil
	}
	return []transcript.Item{plain("tool", transcript.Muted, line(label+": "+name))}
}

// requestItems shows what is asked. The agent's own words come last wherever there is
// something to check them against, so that they cannot push it out of sight. folder is the one that the
// dialog names already.
func requestItems(r approvals.Request, folder string) []transcript.Item {
	if r.Kind == approvals.Trust {
		return trustItems(r)
	}
	var items []transcript.Item
	if r.Command != "" {
		items = append(items, code("command", "", "bash", r.Command))
	}
	if r.URL != "" {
		items = append(items, addressItem(r.URL))
	}
	if r.Plan != "" {
		items = append(items, planItems(r.Plan)...)
	}
	for i, e := range r.Edits {
		items = append(items, transcript.Item{Key: fmt.Sprint("edit", i), Kind: transcript.Diff, Title: line(strings.TrimPrefix(e.Path, folderPrefix(folder))), Language: filepath.Base(e.Path),
			Text: approvals.Visible(e.Hunks())})
	}
	summarised := len(items) > 0
	rest := unshown(r, folder)
	items = append(items, argumentItems(rest, summarised)...)
	switch {
	case r.Says() == "" || r.Says() == r.EditedFile(): // opencode's title is the path
	case len(items) == 0:
		items = append(items, plain("title", transcript.Normal, r.Title))
	default:
		items = append(items, agentTitleItem(r))
	}
	if len(r.Args) > 0 && (summarised || slices.ContainsFunc(rest, argument.isText)) {
		items = append(items, transcript.Item{Key: "all", Kind: transcript.Fold, Title: "Raw arguments",
			Children: []transcript.Item{jsonItem("json", "as sent", r.Args)}})
	}
	return items
}

// planItems renders a plan. Markdown can hide words, so the lines that do follow as they were written.
func planItems(plan string) []transcript.Item {
	items := []transcript.Item{{Key: "plan", Kind: transcript.Markdown, Text: approvals.Visible(plan)}}
	if hidden := markdown.HiddenLines(items[0].Text); hidden != "" {
		items = append(items, code("hidden", "These lines of the plan have more text than shows above", "", hidden))
	}
	return items
}

func agentTitleItem(r approvals.Request) transcript.Item {
	return plain("title", transcript.Muted, r.SaysLabel()+": "+r.Says())
}

func folderPrefix(folder string) string {
	if folder == "" {
		return ""
	}
	return folder + string(filepath.Separator)
}

// trustItems shows each file whole. The title is our own.
func trustItems(r approvals.Request) []transcript.Item {
	items := []transcript.Item{plain("title", transcript.Normal, r.Title)}
	for i, e := range r.Edits {
		items = append(items, code(fmt.Sprint("file", i), line(e.Path), filepath.Base(e.Path), strings.TrimSuffix(e.New, "\n")))
	}
	return items
}

// An argument is one member of the arguments. It has no name if they are not a JSON object.
type argument struct {
	name  json.RawMessage
	value json.RawMessage
}

// text is the value if that is a string, and otherwise empty.
func (a argument) text() (text string) {
	_ = json.Unmarshal(a.value, &text)
	return text
}

// isText reports whether the value has several lines, which JSON would make hard to read.
func (a argument) isText() bool {
	return a.name != nil && strings.Contains(a.text(), "\n")
}

var fragmentName = pattern.Lazy(`^"(old|new)_?([sS]tring|[tT]ext)"$`)

// addsNothing reports whether the argument only describes the request, or is a piece of its diff.
func (a argument) addsNothing(r approvals.Request) bool {
	inDiff := func(e approvals.Edit) bool {
		return strings.Contains(e.Old, a.text()) || strings.Contains(e.New, a.text())
	}
	return r.Command != "" && approvals.Routine(strings.Trim(string(a.name), `"`)) ||
		string(a.name) == `"summary"` && r.Title != "" && a.text() == r.Title ||
		len(r.Edits) > 0 && (string(a.value) == "false" || fragmentName().Match(a.name) && slices.ContainsFunc(r.Edits, inDiff))
}

// arguments keeps the order and any repeated names, which a map would lose.
func arguments(raw json.RawMessage) []argument {
	if len(raw) == 0 {
		return nil
	}
	members := json.NewDecoder(bytes.NewReader(raw))
	if open, _ := members.Token(); open != json.Delim('{') || !json.Valid(raw) {
		return []argument{{value: raw}}
	}
	var all []argument
	for members.More() {
		var a argument
		start := members.InputOffset()
		_, _ = members.Token() // the JSON is valid
		a.name = bytes.TrimLeft(raw[start:members.InputOffset()], ", \t\r\n")
		_ = members.Decode(&a.value)
		all = append(all, a)
	}
	return all
}

// unshown lists the arguments that the command, the diffs and the title do not show. Each value that
// they show accounts for one argument only.
func unshown(r approvals.Request, folder string) []argument {
	shown := map[string]int{r.Command: 1, r.Plan: 1, folder: 1}
	for _, e := range r.Edits {
		shown[e.Path]++
		shown[e.Old]++
		shown[e.New]++
	}
	hidden := func(a argument) bool {
		text := a.text()
		shown[text]--
		return text == "" || shown[text] < 0
	}
	return slices.DeleteFunc(arguments(r.Args), func(a argument) bool {
		if a.addsNothing(r) {
			return true
		}
		var edits []json.RawMessage
		if string(a.name) != `"edits"` || json.Unmarshal(a.value, &edits) != nil || len(edits) == 0 {
			return !hidden(a)
		}
		return !slices.ContainsFunc(edits, func(e json.RawMessage) bool { return slices.ContainsFunc(arguments(e), hidden) })
	})
}

func argumentItems(args []argument, others bool) []transcript.Item {
	if len(args) == 1 && args[0].name == nil {
		return []transcript.Item{jsonItem("args", "arguments", args[0].value)}
	}
	var (
		texts   []transcript.Item
		members [][]byte
	)
	for i, a := range args {
		if a.isText() {
			texts = append(texts, code(fmt.Sprint("arg", i), line(string(a.name)), "", a.text()))
		} else {
			members = append(members, slices.Concat(a.name, []byte(":"), a.value))
		}
	}
	if members == nil {
		return texts
	}
	title := "arguments"
	if others {
		title = "other arguments"
	}
	object := slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	return slices.Insert(texts, 0, jsonItem("args", title, object))
}

func plain(key string, tone transcript.Tone, text string) transcript.Item {
	return transcript.Item{Key: key, Kind: transcript.Plain, Tone: tone, Text: approvals.Visible(text)}
}

func code(key, title, language, text string) transcript.Item {
	return transcript.Item{Key: key, Kind: transcript.Code, Title: title, Language: language, Text: approvals.Visible(text)}
}

func jsonItem(key, title string, raw json.RawMessage) transcript.Item {
	return code(key, title, "json", approvals.Indented(bytes.TrimSpace(raw)))
}

// line makes an agent's text safe to show where one line is expected.
func line(text string) string {
	return strings.ReplaceAll(approvals.Visible(text), "\n", "⟦U+000A⟧")
}
