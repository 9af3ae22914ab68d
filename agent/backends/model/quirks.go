package model

import (
	"net/http"
	"regexp"
	"slices"
)

// quirks are the ways in which a model departs from its dialect.
type quirks struct {
	noTools             bool
	noStreamOptions     bool
	noPromptAfterResult bool // a user's message may not follow a tool's result
	noReasoning         bool // the request may not mention thinking
	noSummary           bool // OpenAI shows thinking only to organisations that it has verified
	noThinkingBack      bool // it sends reasoning_content, and does not take it
	wantsThinkingBack   bool // each assistant's message needs reasoning_content
	wantsThinkingBudget bool // it cannot decide for itself how long to think
}

// A remedy is a change to a request that a server has refused in certain words.
type remedy struct {
	words func() *regexp.Regexp
	// apply reports whether there was anything to change. It is true only so many times.
	apply func(*request) bool
	// note tells the user, where they get less than they asked for.
	note string
}

// remedies are tried in order. No server has a code for these that another shares.
var remedies = []remedy{
	{words(`/responses|responses (api|endpoint)`), (*request).moveToResponses, ""},
	{overflowWords, (*request).growContext, ""},
	{noMemoryWords, (*request).shrinkContext, ""},
	{noToolsWords, (*request).dropTools, "This model takes no tools, so it answers without them."},
	{words(`stream_options`), func(q *request) bool { return turnOn(&q.model.quirks.noStreamOptions) }, ""},
	{words(`role .?user.? after role .?tool`), func(q *request) bool { return turnOn(&q.model.quirks.noPromptAfterResult) }, ""},
	{words(`reasoning_content.*(passed back|missing|required)|missing .?reasoning_content`), func(q *request) bool { return turnOn(&q.model.quirks.wantsThinkingBack) }, ""},
	{words(`reasoning_content`), func(q *request) bool { return turnOn(&q.model.quirks.noThinkingBack) }, ""},
	{words(`signature|thinking.? blocks?|encrypted.content|item .*rs_`), (*request).dropReasoning, ""},
	{words(`temperature`), (*request).dropTemperature, "This model does not take the conversation's temperature, so it answers at its own."},
	{words(`reasoning[. ]summar`), func(q *request) bool { return turnOn(&q.model.quirks.noSummary) }, ""},
	{words(`adaptive`), func(q *request) bool { return turnOn(&q.model.quirks.wantsThinkingBudget) }, ""},
	{words(`effort|output_config|think value`), (*request).dropEffort, "This model does not take that reasoning effort, so it answers at its own."},
	{words(`(reasoning|thinking|encrypted content).*(not supported|not permitted)|(unsupported|unknown|not support).*(reasoning|thinking)`), (*request).dropThinking, ""},
	{words(`image|multimodal|vision`), (*request).dropPictures, "This model refused the conversation's pictures, so it gets only their names."},
}

// adapt changes a request so that the server may take it. The model keeps the change for later turns.
func (q *request) adapt(refusal *apiError) (note string, changed bool) {
	if refusal.status == http.StatusUnauthorized || refusal.status == http.StatusTooManyRequests {
		return "", false
	}
	for _, r := range remedies {
		if r.words().MatchString(refusal.raw) && r.apply(q) {
			return r.note, true
		}
	}
	return "", false
}

func turnOn(quirk *bool) (changed bool) {
	changed = !*quirk
	*quirk = true
	return changed
}

func (q *request) moveToResponses() bool {
	if q.model.dialect != chatDialect {
		return false
	}
	q.model.dialect = responsesDialect
	return true
}

func (q *request) dropTools() bool {
	if len(q.tools) == 0 {
		return false
	}
	q.tools, q.model.quirks.noTools = nil, true
	return true
}

func (q *request) dropTemperature() bool {
	if q.temperature == nil {
		return false
	}
	q.temperature = nil // the model may take another, so the next turn tries again
	return true
}

func (q *request) dropEffort() bool {
	if q.effort == "" {
		return false
	}
	q.effort = "" // the model may take another level, so the next turn tries again
	return true
}

func (q *request) dropThinking() bool {
	asksForIt := q.model.dialect == responsesDialect || q.model.dialect == messagesDialect
	return asksForIt && turnOn(&q.model.quirks.noReasoning)
}

// dropReasoning is for signatures that no longer hold, as after a change of the key or the instructions.
func (q *request) dropReasoning() bool {
	dropped := dropReasoning(q.history.steps)
	q.history.restarted = q.history.restarted || dropped
	return dropped
}

// dropPictures is for those that an earlier model saw, and those from tools. A refusal of the prompt's
// own is for the user to see.
func (q *request) dropPictures() bool {
	steps := q.history.steps
	if steps[q.history.turnStart(0)].hasPictures() || !slices.ContainsFunc(steps, step.hasPictures) || q.model.noPictures {
		return false
	}
	for i, s := range steps {
		steps[i] = s.withoutPictures()
	}
	return true
}
