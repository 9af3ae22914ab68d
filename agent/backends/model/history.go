package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

// A step is a prompt, or one reply of the model with the results of its calls.
type step struct {
	role     agent.Role
	text     string
	files    []agent.File // of a prompt
	unfit    []agent.File // its stored files that could not be converted for this model, which text names
	thinking string
	calls    []agent.ToolCall
	receipt  receipt // empty unless the model that is now asked wrote the reply
}

func (s step) isPrompt() bool { return s.role == agent.User }

// A receipt is stored with a reply, as its Opaque.
type receipt struct {
	Service string  `json:"service"`
	Model   string  `json:"model"`
	Dialect dialect `json:"dialect"`
	// Tokens is the service's count of the request and the reply together.
	Tokens int64 `json:"tokens,omitempty"`
	// Restarted says that the reply was written without the reasoning of the replies before it.
	Restarted bool `json:"restarted,omitempty"`
	// Whole says that the request had the turns that summaries cover, in their place.
	Whole bool `json:"whole,omitempty"`
	reasoning
}

// A reasoning is what a model wants back with its reply. To any other model it is an error.
type reasoning struct {
	// Field is the one in which the thinking came, if it came in one.
	Field   string                     `json:"field,omitempty"`
	Details []detail                   `json:"details,omitempty"`
	Extras  map[string]json.RawMessage `json:"extras,omitempty"` // by call
	Blocks  []reasoningBlock           `json:"blocks,omitempty"`
	// Phase is OpenAI's label on the text.
	Phase string `json:"phase,omitempty"`
}

// A reasoningBlock is signed or encrypted thinking, which must go back unchanged and in its place.
type reasoningBlock struct {
	JSON  json.RawMessage `json:"json"`
	Text  int             `json:"text,omitempty"`  // how many bytes of the reply's text came before it
	Calls int             `json:"calls,omitempty"` // and how many calls
}

// A piece of a reply has one of its fields set.
type piece struct {
	block json.RawMessage
	text  string
	call  *agent.ToolCall
}

// pieces puts a reply back in the order in which the model wrote it.
func (s step) pieces() (all []piece) {
	var text, calls int // how much of each is in all
	addUpTo := func(textEnd, callsEnd int) {
		textEnd = min(max(textEnd, text), len(s.text))
		if part := s.text[text:textEnd]; strings.TrimSpace(part) != "" {
			all = append(all, piece{text: part})
		}
		text = textEnd
		for ; calls < min(callsEnd, len(s.calls)); calls++ {
			all = append(all, piece{call: &s.calls[calls]})
		}
	}
	for _, block := range s.receipt.Blocks {
		addUpTo(block.Text, block.Calls)
		all = append(all, piece{block: block.JSON})
	}
	addUpTo(len(s.text), len(s.calls))
	return all
}

// A history is a conversation as one model is sent it. A step is rendered the same in each request,
// whether it was just written or read from the store, so that services' caches hit.
type history struct {
	summary string // of the turns before steps
	steps   []step
	// restarted says that reasoning has been dropped since the last reply.
	restarted bool
	// whole says that the conversation's summaries are set aside.
	whole bool
	// neededSummary says that the model went on from a summary of its own.
	neededSummary bool
	notes         []string // that its answers have shown the user
}

// A summaryScope is stored with a summary, as its Opaque.
type summaryScope struct {
	// Kept counts the turns before the summary's own that it does not cover.
	Kept int `json:"kept"`
	// Service and Model wrote it.
	Service string `json:"service"`
	Model   string `json:"model"`
}

func readHistory(conversation []agent.Message, service, model string, whole bool) *history {
	h := &history{whole: whole}
	for _, m := range conversation {
		if m.Role != agent.User {
			h.addAnswer(m, service, model)
			continue
		}
		s := step{role: agent.User}
		s.text, s.files = m.Spoken()
		if !m.Refused() {
			s.unfit = slices.DeleteFunc(m.Files(), func(f agent.File) bool { return f.Data != nil || f.Blob == "" })
		}
		h.steps = append(h.steps, s)
	}
	return h
}

// addAsides takes an answer's notes and summaries, and reports whether it had a summary.
func (h *history) addAsides(m agent.Message, service, model string) (summarized bool) {
	for _, p := range m.Parts {
		var scope summaryScope
		switch {
		case p.Kind == agent.Notice:
			h.notes = append(h.notes, p.Text)
		case p.Kind == agent.Summarized && !h.whole && json.Unmarshal(p.Opaque, &scope) == nil:
			h.replaceOlderTurns(p.Text, scope.Kept)
			summarized = true
			if scope.Service == service && scope.Model == model && !m.RefusesPrompt() {
				h.neededSummary = true
			}
		}
	}
	return summarized
}

func (h *history) addAnswer(m agent.Message, service, model string) {
	summarized := h.addAsides(m, service, model)
	for _, round := range m.Rounds() {
		s := step{role: agent.Assistant, text: round.Text, thinking: round.Thinking, calls: round.Calls}
		if json.Unmarshal(round.Opaque, &s.receipt) != nil || s.receipt.Service != service || s.receipt.Model != model {
			s.receipt = receipt{}
			for i := range s.calls {
				s.calls[i].ID = portableID(m.ID + s.calls[i].ID)
			}
		}
		if s.receipt.Restarted {
			dropReasoning(h.steps)
		}
		if summarized && m.State != agent.Done { // the count may be from before the summary
			s.receipt.Tokens = 0
		}
		h.addReply(s)
	}
}

func (h *history) addReply(s step) {
	if strings.TrimSpace(s.text) != "" || len(s.calls) > 0 {
		h.steps = append(h.steps, s)
	}
}

// portableID makes a call's id of nine letters and digits, the one form that every service takes.
func portableID(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return hex.EncodeToString(sum[:])[:9]
}

// turnStart is the index of the prompt that is so many turns before the last, or 0 if there are fewer.
func (h *history) turnStart(back int) int {
	for i, s := range slices.Backward(h.steps) {
		if s.isPrompt() {
			if back <= 0 {
				return i
			}
			back--
		}
	}
	return 0
}

// replaceOlderTurns puts a summary in place of all but the last turn and so many before it.
func (h *history) replaceOlderTurns(summary string, kept int) {
	h.summary, h.steps, h.whole = summary, h.steps[h.turnStart(kept):], false
	dropReasoning(h.steps[:h.turnStart(0)]) // its signatures cover what came before it
	for i := range h.steps {
		h.steps[i].receipt.Tokens = 0
	}
}

// dropReasoning reports whether there was any that a service could find fault with.
func dropReasoning(steps []step) (dropped bool) {
	for i := range steps {
		r := &steps[i].receipt.reasoning
		dropped = dropped || len(r.Blocks)+len(r.Details) > 0
		r.Blocks, r.Details = nil, nil
	}
	return dropped
}

// usedResponses reports whether the model has had to be asked in that dialect.
func (h *history) usedResponses() bool {
	return slices.ContainsFunc(h.steps, func(s step) bool { return s.receipt.Dialect == responsesDialect })
}

func (h *history) hasCall(id string) bool {
	return slices.ContainsFunc(h.steps, func(s step) bool {
		return slices.ContainsFunc(s.calls, func(c agent.ToolCall) bool { return c.ID == id })
	})
}

// hasPictures counts PDFs too, whose pages a model gets as pictures.
func (s step) hasPictures() bool {
	return len(s.files) > 0 || slices.ContainsFunc(s.calls, func(c agent.ToolCall) bool { return len(c.Pictures) > 0 })
}

// unsent lists the files of which the model gets only the names.
func (s step) unsent(m *model) []agent.File {
	if !m.noPictures {
		return s.unfit
	}
	results, _ := s.resultPictures()
	return slices.Concat(s.unfit, s.files, results.files)
}

// withoutPictures only names them, as a call's result does already.
func (s step) withoutPictures() step {
	for _, f := range s.files {
		s.text = paragraphs(s.text, f.Mention())
	}
	s.files, s.calls = nil, slices.Clone(s.calls)
	for i := range s.calls {
		s.calls[i].Pictures = nil
	}
	return s
}

// withCallsAsText is for a request with no tools, in which many servers refuse calls and results.
func (s step) withCallsAsText() step {
	if len(s.calls) == 0 {
		return s
	}
	told := step{role: s.role, text: s.text}
	for _, c := range s.calls {
		told.text = paragraphs(told.text, retell(c.Name, c.Arguments(), c.Result()))
	}
	return told
}

func retell(tool, arguments, result string) string {
	return fmt.Sprintf("[Called the tool %s with %s. Its result: %s]", tool, arguments, result)
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), agent.Paragraph)
}

var unfitInName = pattern.Lazy(`[^A-Za-z0-9_-]|^$`)

// toolName mends a name that a model made up or an import brought, which would fail every later request.
func toolName(call agent.ToolCall) string {
	const longest = 64
	name := unfitInName().ReplaceAllString(call.Name, "_")
	return name[:min(len(name), longest)]
}
