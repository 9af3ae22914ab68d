package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// lateAnswerTime is how long a line is taken to be meant for a request that has just gone away.
const lateAnswerTime = time.Second

// A questioner puts one conversation's requests to the user, one at a time.
type questioner struct {
	*app
	controller   *controller.Controller
	conversation string
	before       func() // called before anything is printed
	// run is the one that was asked for, if there is one. reached has the keys of its requests whose
	// preceding text is printed.
	run     string
	reached map[string]bool
	runs    []string // that come next, with what the user has said to do instead

	asked       *approvals.Ticket
	fields      []approvals.Field
	inputs      [][]string // for the fields that are filled in so far
	ignoreUntil time.Time  // earlier lines were meant for a request that has gone
}

// answers yields the next line while a request is shown, and nothing otherwise.
func (q *questioner) answers() <-chan string {
	if q.asked == nil {
		return nil
	}
	return q.in.next()
}

// update drops a request that has gone, and shows the next.
func (q *questioner) update(waiting []approvals.Ticket) {
	if q.asked != nil {
		if slices.ContainsFunc(waiting, func(t approvals.Ticket) bool { return t.Key == q.asked.Key }) {
			return
		}
		q.asked, q.ignoreUntil = nil, time.Now().Add(lateAnswerTime)
		fmt.Fprintln(q.errOut, "\nThat request no longer waits.")
	}
	if i := slices.IndexFunc(waiting, q.concerns); i >= 0 {
		q.show(waiting[i])
	}
}

// concerns keeps input that was written beforehand from answering another run's request. A person
// at a terminal sees each one, and may answer those that hold their own run up.
func (q *questioner) concerns(t approvals.Ticket) bool {
	if t.Run == q.run {
		return q.reached[t.Key]
	}
	return t.Conversation == q.conversation && (q.in.terminal || q.run == "")
}

func (q *questioner) show(t approvals.Ticket) {
	q.asked, q.fields, q.inputs = &t, nil, nil
	if kind := t.Request.Kind; kind == approvals.Selection || kind == approvals.Clipboard {
		q.answer(approvals.Decision{Reason: "a terminal has no " + string(kind)})
		return
	}
	q.before()
	q.in.discard()
	fmt.Fprint(q.errOut, describe(t))
	if t.Request.Kind == approvals.Form {
		var err error
		if q.fields, err = approvals.Fields(t.Request.Schema); err != nil {
			q.answer(approvals.Decision{Reason: err.Error()})
			return
		}
	}
	q.prompt()
}

// describe shows a request in full. The agent's text is indented, so it cannot pass for ours.
func describe(t approvals.Ticket) string {
	r := t.Request
	var b strings.Builder
	fmt.Fprintf(&b, "\n%s (%s)\n", t.Heading(), oneLine(t.Agent))
	section := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%s:\n  | %s\n", label, strings.ReplaceAll(approvals.Visible(strings.TrimSuffix(text, "\n")), "\n", "\n  | "))
		}
	}
	if r.Kind == approvals.Trust {
		section("What was found", r.Title)
		for _, file := range r.Edits {
			section("The file "+oneLine(file.Path), cmp.Or(file.New, " "))
		}
		return b.String() + "A yes holds for this project and agent until these files change.\n"
	}
	section(r.SaysLabel(), r.Says())
	section(r.LabelledTool())
	section("Arguments", approvals.Indented(r.Args))
	for _, edit := range r.Edits {
		section("Change", cmp.Or(edit.Diff(), edit.Path))
	}
	section("Plan", r.Plan)
	section("Command", r.Command)
	section("Address", r.URL)
	if r.Kind == approvals.Approval {
		b.WriteString(describeAdvice(*t.Advice))
	}
	if !r.Deadline.IsZero() {
		fmt.Fprintf(&b, "Expires in %s.\n", agent.Elapsed(time.Until(r.Deadline)))
	}
	return b.String()
}

// describeAdvice marks the parts of a command line, and says which rules the answer can make.
func describeAdvice(advice approvals.Advice) string {
	var b strings.Builder
	for _, part := range advice.Parts {
		switch words := oneLine(part.Proposal().String()); {
		case part.AllowedBy != "":
			fmt.Fprintf(&b, "  %s is allowed by your rule %s\n", words, oneLine(part.AllowedBy))
		case len(advice.Parts) > 1 && !part.Whole:
			fmt.Fprintf(&b, "  %s needs your answer\n", words)
		}
	}
	if advice.Doubt != "" {
		fmt.Fprintf(&b, "No rule on a prefix covers this line: it %s.\n", oneLine(advice.Doubt))
	}
	for _, allow := range []bool{true, false} {
		var rules []string
		for _, scope := range advice.Proposal(allow) {
			rules = append(rules, fmt.Sprintf("%.100s %s", scope.Match, scope.Reach.Words(advice.Project)))
		}
		switch {
		case rules == nil:
		case allow:
			fmt.Fprintf(&b, "Type \"always\" to allow %s.\n", oneLine(strings.Join(rules, ", and ")))
		default:
			fmt.Fprintf(&b, "Type \"never\" to deny %s.\n", oneLine(strings.Join(rules, ", and ")))
		}
	}
	return b.String()
}

func (q *questioner) prompt() {
	switch r := q.asked.Request; {
	case r.Kind == approvals.File:
		fmt.Fprint(q.errOut, "Path of the file (empty to refuse): ")
	case len(q.inputs) < len(q.fields):
		fmt.Fprint(q.errOut, fieldPrompt(q.fields[len(q.inputs)]))
	case r.Kind == approvals.Form:
		fmt.Fprint(q.errOut, "Send these answers? [y/n] ")
	case r.Kind == approvals.Address:
		fmt.Fprint(q.errOut, "Will you open it in your browser? [y/n] ")
	default:
		fmt.Fprint(q.errOut, "Approve? [y/n] ")
	}
}

func fieldPrompt(f approvals.Field) string {
	words := []string{f.Label, "(" + string(f.Type) + ")", f.Description}
	for _, choice := range f.Choices {
		words = append(words, "<"+choice.Value+">", choice.Description)
	}
	if f.Type == approvals.ChoicesField {
		words = append(words, "separated by commas")
	}
	if len(f.Default) > 0 {
		words = append(words, "["+strings.Join(f.Default, ",")+"]")
	}
	return oneLine(strings.Join(words, " ")) + ": "
}

// takeLine handles a line of input; ok is false at its end.
func (q *questioner) takeLine(line string, ok bool) {
	if !q.in.terminal || !ok {
		fmt.Fprintln(q.errOut) // nothing echoed the line's end
	}
	var err error
	line = strings.TrimSpace(line)
	switch {
	case !ok:
		q.answer(approvals.Decision{Reason: "the input ended"})
	case q.in.terminal && time.Now().Before(q.ignoreUntil):
		err = approvals.ErrLate
	case q.asked.Request.Kind == approvals.File:
		err = q.pick(line)
	case len(q.inputs) < len(q.fields):
		err = q.fill(line)
	default:
		err = q.decide(line)
	}
	if err != nil {
		fmt.Fprintln(q.errOut, err)
	}
	if q.asked != nil {
		q.prompt()
	}
}

func (q *questioner) pick(path string) error {
	if path == "" {
		q.answer(approvals.Decision{})
		return nil
	}
	d, caveat, err := tools.ReadText(path)
	// A file that is dragged into a terminal arrives quoted for a shell.
	if words, _ := shellwords.Parse(path); err != nil && len(words) == 1 && words[0] != path {
		d, caveat, err = tools.ReadText(words[0])
	}
	if caveat != "" {
		fmt.Fprintf(q.errOut, "%s: %s\n", oneLine(d.Name), caveat)
	}
	if err == nil {
		q.answer(d)
	}
	return err
}

func (q *questioner) fill(line string) error {
	field, input := q.fields[len(q.inputs)], []string{line}
	if line == "" {
		input = field.Default
	} else if field.Type == approvals.ChoicesField {
		input = strings.Split(line, ",")
		for i := range input {
			input[i] = strings.TrimSpace(input[i])
		}
	}
	_, err := field.Parse(input)
	if err == nil {
		q.inputs = append(q.inputs, input)
	}
	return err
}

// decide approves on y or yes alone, or on always where that makes a rule. Anything else denies, and
// words after n say what to do instead.
func (q *questioner) decide(line string) (err error) {
	r, typed := q.asked.Request, strings.ToLower(line)
	answer := controller.Answer{Decision: approvals.Decision{Approved: isYes(line)}}
	d := &answer.Decision
	if r.Kind == approvals.Approval && (typed == "always" || typed == "never") {
		answer.Always = q.asked.Advice.Proposal(typed == "always")
		d.Approved = typed == "always" && answer.Always != nil
	}
	if word, reason, _ := strings.Cut(line, " "); slices.Contains([]string{"n", "no"}, strings.ToLower(strings.TrimRight(word, ",.:;!"))) {
		d.Reason = strings.TrimSpace(reason)
	}
	if r.Kind == approvals.Approval && r.NeedsPrompt(*d) {
		answer.Run = agent.NewID()
	}
	if d.Approved && r.Kind == approvals.Form {
		if d.Args, err = approvals.Fill(q.fields, q.inputs); err != nil {
			return err
		}
	}
	q.send(answer)
	return nil
}

func (q *questioner) answer(d approvals.Decision) { q.send(controller.Answer{Decision: d}) }

func (q *questioner) send(answer controller.Answer) {
	answer.Conversation, answer.Key = q.conversation, q.asked.Key
	if err := q.controller.Do(context.Background(), answer); err != nil {
		fmt.Fprintln(q.errOut, err)
	} else if answer.Run != "" {
		q.runs = append(q.runs, answer.Run)
	}
	q.asked = nil
}
