package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

// A printer writes a run's answer to standard output, and what else happens to standard error.
type printer struct {
	*app
	events bool
	fold   *agent.Fold
	end    *agent.Event

	begun    bool
	shown    strings.Builder // the text that a terminal has been given
	openLine agent.Kind      // what the terminal's unfinished line holds, if anything
	calls    map[string]callStage
	requests map[string]bool // by key, those that the events have reached
}

func (p *printer) print(progress controller.Progress) error {
	events := progress.Events
	if progress.Fresh && p.begun && (len(events) == 0 || events[0].Kind != agent.Restate) {
		events = slices.Insert(events, 0, agent.Event{Kind: agent.Restate}) // another host tells it from the start
	}
	for _, e := range events {
		// Joining late is no different to the reader: what came before is told as events.
		steps := []agent.Event{e}
		if e.Kind == agent.Restate && !p.begun {
			steps = agent.Replay(e.Parts)
			if omitted := (agent.Message{Parts: e.Parts}).Omitted(); omitted > 0 {
				p.note(humanize.IBytes(uint64(omitted)) + " of earlier output is left out here. `agentdesk export` has all of it.")
			}
		}
		for _, step := range steps {
			if err := p.step(step); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *printer) step(e agent.Event) error {
	if err := p.fold.Apply(e); err != nil || e.Kind == agent.Skip {
		return err
	}
	p.begun = p.begun || e.Kind != agent.Status
	if e.Kind == agent.End {
		p.end = &e
	}
	for _, part := range append(slices.Clip(e.Parts), agent.Part{Request: e.Request}) {
		if part.Request != nil {
			p.requests[part.Request.Key] = true
		}
	}
	if p.events {
		return json.NewEncoder(p.out).Encode(e)
	}
	switch e.Kind {
	case agent.Text:
		p.text(e.Text)
	case agent.Final, agent.Restate:
		p.revise()
	case agent.Thinking:
		p.begin(agent.Thinking)
		fmt.Fprint(p.errOut, e.Text)
	default:
		p.note(p.describe(e))
	}
	return nil
}

// describe words an event that is not text, or gives "" for one that needs no line.
func (p *printer) describe(e agent.Event) string {
	switch {
	case e.Kind == agent.Status, e.Kind == agent.Notice:
		return e.Text
	case e.Kind == agent.Summarized:
		return agent.SummaryNote + "."
	case e.Tool != nil:
		return p.describeCall(p.fold.Tool(e.Tool.ID))
	case e.Kind == agent.Plan:
		lines := []string{"Plan:"}
		for _, step := range e.Plan {
			lines = append(lines, fmt.Sprintf("  [%s] %s", step.Progress, oneLine(step.Text)))
		}
		return strings.Join(lines, "\n")
	case e.Request != nil && e.Request.Decision != nil:
		return fmt.Sprintf("%s: %s", e.Request.Decision.Explanation(), oneLine(e.Request.Request.Subject()))
	case e.File != nil:
		return "File: " + oneLine(e.File.Name+" "+e.File.URL)
	}
	return agent.Part{Connection: e.Connection, Card: e.Card, Source: e.Source, Datum: e.Datum}.Plain()
}

// A callStage is how much has been printed of a call.
type callStage int

const (
	callUnseen callStage = iota
	callStarted
	callEnded
)

// describeCall words a call when it starts to run, and when it ends.
func (p *printer) describeCall(call agent.ToolCall) string {
	stage := callUnseen
	switch {
	case call.Progress.Final():
		stage = callEnded
	case call.Progress == agent.Working:
		stage = callStarted
	}
	if stage <= p.calls[call.ID] {
		return ""
	}
	p.calls[call.ID] = stage
	parts := p.fold.Message().Parts
	i := slices.IndexFunc(parts, func(part agent.Part) bool { return part.Tool != nil && part.Tool.ID == call.ID })
	if i < 0 {
		return ""
	}
	folder, _ := os.Getwd() // without it, paths stay whole
	summary := agent.SummarizeCall(parts[i], agent.ApprovalOf(parts, call.ID), folder)
	sign := "• "
	if call.Parent != "" {
		sign = "  • "
	}
	return sign + oneLine(summary.String())
}

func (p *printer) text(text string) {
	if p.toTerminal && text != "" {
		p.begin(agent.Text)
		p.shown.WriteString(text)
		fmt.Fprint(p.out, text)
	}
}

// revise brings a terminal in line with an answer that was replaced.
func (p *printer) revise() {
	whole := p.fold.Message().Text()
	rest, agrees := strings.CutPrefix(whole, p.shown.String())
	switch {
	case agrees:
		p.text(rest)
	case !strings.HasSuffix(p.shown.String(), whole):
		p.note("The agent's final answer:")
		p.shown.Reset()
		p.text(whole)
	}
}

func (p *printer) begin(kind agent.Kind) {
	if p.openLine != kind {
		p.endLine()
		p.openLine = kind
		if kind == agent.Thinking {
			fmt.Fprint(p.errOut, "Thinking: ")
		}
	}
}

func (p *printer) endLine() {
	switch {
	case p.openLine == agent.Thinking:
		fmt.Fprintln(p.errOut)
	case p.openLine == agent.Text && !strings.HasSuffix(p.shown.String(), "\n"):
		fmt.Fprintln(p.out)
	}
	p.openLine = ""
}

func (p *printer) note(line string) {
	if line != "" {
		p.endLine()
		fmt.Fprintln(p.errOut, line)
	}
}

// close gives a pipe the text, once and as it finally stands.
func (p *printer) close() {
	p.endLine()
	answer := p.fold.Message()
	if text := answer.Text(); !p.toTerminal && !p.events && text != "" {
		fmt.Fprintln(p.out, strings.TrimSuffix(text, "\n"))
	}
	if answer.Usage != (agent.Usage{}) {
		p.note(answer.Usage.String())
	}
}
