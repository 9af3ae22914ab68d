package model

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentdesk/agent"
	"agentdesk/agent/document"
)

// A request is what a model is asked, in no dialect yet.
type request struct {
	model       *model
	system      string
	history     *history
	tools       []agent.ToolSpec
	effort      string
	temperature *float64
	// cacheKey is the same for requests that start alike. One that nothing will follow has none.
	cacheKey string
}

// The efforts of a model whose thinking has a switch.
const (
	effortOff = "off"
	effortOn  = "on"
)

// setHistory reads the conversation. Summaries that this model had no need of are set aside if all of it
// fits. They then stay so, until it needs one of its own.
func (q *request) setHistory(conversation []agent.Message, service string) {
	h := readHistory(conversation, service, q.model.id, false)
	q.history = h
	if h.summary == "" || h.neededSummary {
		return
	}
	whole := readHistory(conversation, service, q.model.id, true)
	wasWhole := slices.ContainsFunc(h.steps, func(s step) bool { return s.receipt.Whole })
	if wasWhole || q.estimate(whole.steps) <= q.model.facts.Context*fullShare/100 {
		q.history = whole
	}
}

// noteOnFiles names the earlier files that the model cannot take, if no answer has yet.
func (q *request) noteOnFiles() string {
	start := "The model " + q.model.id + " cannot take some earlier files, so it gets only their names: "
	var names []string
	for _, s := range q.history.steps {
		for _, f := range s.unsent(q.model) {
			name := "“" + f.Name + "”"
			tells := func(note string) bool { return strings.HasPrefix(note, start) && strings.Contains(note, name) }
			if !slices.Contains(names, name) && !slices.ContainsFunc(q.history.notes, tells) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return ""
	}
	return start + english.WordSeries(names, "and") + "."
}

// steps is the history as the model can take it.
func (q *request) steps() []step {
	var steps []step
	if summary := q.history.summary; summary != "" {
		steps = append(steps, step{role: agent.User, text: "A summary of our conversation so far, whose older turns are left out:\n\n<summary>\n" + summary + "\n</summary>"})
	}
	lastTurn := q.history.turnStart(0)
	for i, s := range q.history.steps {
		if q.model.noPictures {
			s = s.withoutPictures()
		}
		if len(q.tools) == 0 && i < lastTurn {
			s = s.withCallsAsText()
		}
		steps = append(steps, s)
	}
	return steps
}

// tokens says how much of the context the request takes: the service's last count, and an estimate of
// what has been added since.
func (q *request) tokens() (n int64) {
	for _, s := range slices.Backward(q.history.steps) {
		if s.receipt.Tokens > 0 {
			return n + s.receipt.Tokens + s.resultTokens()
		}
		n += s.tokens()
	}
	return n + tokensIn(q.history.summary) + q.estimate(nil)
}

// estimate is the rough size of the request if it had only these steps.
func (q *request) estimate(steps []step) int64 {
	n := tokensIn(q.system)
	for _, s := range steps {
		n += s.tokens()
	}
	for _, tool := range q.tools {
		n += tokensIn(tool.Name + tool.Description + string(tool.Schema))
	}
	return n
}

// Rough sizes in tokens.
const (
	messageTokens = 8    // the template's marks around a message
	fileTokens    = 1600 // a picture of the largest size that is sent
)

func (s step) tokens() int64 {
	n := messageTokens + tokensIn(s.text) + int64(len(s.files))*fileTokens + s.resultTokens()
	for _, c := range s.calls {
		n += tokensIn(c.Name + c.Arguments())
	}
	return n
}

func (s step) resultTokens() (n int64) {
	for _, c := range s.calls {
		n += messageTokens + tokensIn(c.Result()) + int64(len(c.Pictures))*fileTokens
	}
	return n
}

func tokensIn(text string) int64 { return int64(document.Tokens(text)) }

func dataURL(f agent.File) string {
	return "data:" + f.BareType() + ";base64," + base64.StdEncoding.EncodeToString(f.Data)
}

// resultPictures is a prompt with the pictures that a reply's calls returned, for a dialect whose
// results hold only text.
func (s step) resultPictures() (prompt step, found bool) {
	prompt = step{role: agent.User, text: "These are the pictures that the tools returned."}
	for _, c := range s.calls {
		prompt.files = append(prompt.files, c.Pictures...)
	}
	return prompt, len(prompt.files) > 0
}

// alternating prepares steps for a server that renders them with a chat template. Many templates refuse
// two messages in a row of one role, such as a failed turn or a summary leaves behind.
func (q *request) alternating() (all []step) {
	add := func(s step) {
		if len(all) == 0 {
			all = append(all, s)
			return
		}
		last := all[len(all)-1]
		switch {
		case len(last.calls) == 0 && last.role == s.role:
			s.text, s.files = paragraphs(last.text, s.text), slices.Concat(last.files, s.files)
			all = all[:len(all)-1]
		case len(last.calls) > 0 && s.isPrompt() && q.model.quirks.noPromptAfterResult:
			all = append(all, step{role: agent.Assistant, text: "I have the results."})
		}
		all = append(all, s)
	}
	for _, s := range q.steps() {
		add(s)
		if pictures, found := s.resultPictures(); found {
			add(pictures)
		}
	}
	return all
}
