package agent

import (
	"cmp"
	"encoding/json"
	"strings"
)

// A Round is one reply of a model within an answer: what it thought and said, and then the
// tools that it called. An agent with Abilities.Branches is reminded of an answer in this form.
type Round struct {
	Thinking, Text string
	Calls          []ToolCall
	Opaque         json.RawMessage // of the part that ended it
}

// MaxRounds is how often one turn asks a model. Rules can approve every call, so nothing else
// would end one that goes in circles.
const MaxRounds = 25

// ErrMaxRounds ends a turn that has reached MaxRounds.
var ErrMaxRounds = Failf(Limit, "The agent was still calling tools after %d steps, the limit for one turn. Send a message to let it go on.", MaxRounds)

// GoOn is the prompt that lets an agent go on after ErrMaxRounds.
const GoOn = "Continue."

// AtStepLimit reports whether f is ErrMaxRounds, as a message keeps it.
func (f *Failure) AtStepLimit() bool {
	return f != nil && f.Cause == Limit && f.Text == ErrMaxRounds.Error()
}

// Rounds splits an answer after each run of tool calls, and after each part that has Opaque.
func (m Message) Rounds() []Round {
	var rounds []Round
	pictures := map[string][]File{}
	for _, f := range m.Files() {
		if f.Call != "" && f.Data != nil {
			pictures[f.Call] = append(pictures[f.Call], f)
		}
	}
	for _, p := range m.Parts {
		if p.Kind != Text && p.Kind != Thinking && p.Tool == nil {
			continue
		}
		if n := len(rounds); n == 0 || rounds[n-1].Opaque != nil || p.Tool == nil && len(rounds[n-1].Calls) > 0 {
			rounds = append(rounds, Round{})
		}
		r := &rounds[len(rounds)-1]
		r.Opaque = p.Opaque
		switch {
		case p.Tool != nil:
			call := *p.Tool
			call.Pictures = pictures[call.ID]
			r.Calls = append(r.Calls, call)
		case p.Kind == Thinking:
			r.Thinking += p.Text
		case r.Text == "":
			r.Text = strings.TrimPrefix(p.Text, Paragraph)
		default:
			r.Text += p.Text
		}
	}
	return rounds
}

// Paragraph goes before the text of a later round, so that the whole text reads well.
const Paragraph = "\n\n"

// Arguments is the call's arguments as a model wrote them. Servers take only an object, which
// those of an imported call may not be.
func (c ToolCall) Arguments() string {
	args := cmp.Or(strings.TrimSpace(string(c.Args)), "{}")
	if args[0] != '{' {
		return `{"input":` + args + `}`
	}
	return args
}

// Result is what a model is told of a call. Models refuse a conversation with a call that has none.
func (c ToolCall) Result() string {
	switch c.Progress {
	case Completed:
		return c.Output
	case Errored:
		return "Error: " + c.Output
	}
	return "Error: the turn ended before this call had a result. If it had started, it may have taken effect."
}
