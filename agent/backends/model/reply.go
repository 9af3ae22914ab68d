package model

import (
	"cmp"
	"encoding/json"
	"strings"

	"agentdesk/agent"
)

// A reply is the model's stream in one round, whatever its dialect.
type reply struct {
	*answer
	price   *agent.Price
	endWait func()

	text, thinking strings.Builder
	tags           tags
	reasoning      reasoning
	reasoningSize  int
	details        details
	calls          calls
	counts         counts
	usage          agent.Usage
	finish         string // why it ended, in the dialect's word
	begun          bool   // there was output, so the request must not be repeated
	declined       bool   // its text is a refusal
	argumentTokens int64  // that have streamed, in a dialect whose calls are taken only once whole
}

// counts are the tokens of one request. input includes the two for the cache.
type counts struct{ input, cacheRead, cacheWrite, output int64 }

// count reports what the reply has spent so far. cost is the service's own figure, if it gives one.
func (r *reply) count(c counts, cost *float64) {
	r.counts = c
	r.report(c, agent.Usage{CostUSD: cost})
}

// isCounted reports whether the service has counted all of a reply that ended with err. Some count as they begin.
func (r *reply) isCounted(err error) bool {
	billed := r.usage.CostUSD != nil && !r.usage.Estimated
	return billed || r.usage.OutputTokens != nil && (err == nil || r.finish != "")
}

// estimate reports what the service has not counted, as after Stop. It charges for that all the same.
func (r *reply) estimate(input int64) {
	var arguments int64
	for _, c := range r.calls.all {
		arguments += tokensIn(c.name + string(c.arguments))
	}
	c := r.counts
	c.input = cmp.Or(c.input, input)
	c.output = max(c.output, tokensIn(r.thinking.String())+tokensIn(r.text.String())+max(arguments, r.argumentTokens))
	r.report(c, agent.Usage{Estimated: true})
}

// report completes usage with the counts and their price.
func (r *reply) report(c counts, usage agent.Usage) {
	r.usage = usage
	r.usage.InputTokens, r.usage.OutputTokens = &c.input, &c.output
	if c.cacheRead > 0 {
		r.usage.CachedTokens = &c.cacheRead
	}
	if usage.CostUSD == nil && r.price != nil {
		fresh := max(c.input-c.cacheRead-c.cacheWrite, 0)
		r.usage.CostUSD, r.usage.Estimated = new(r.price.Cost(fresh, c.cacheRead, c.cacheWrite, c.output)), true
	}
	r.emit(agent.Event{Kind: agent.Spent, Usage: new(r.spent.Plus(r.usage))})
}

func (r *reply) begin() {
	if !r.begun {
		r.begun = true
		r.endWait()
	}
}

func (r *reply) think(text string) {
	if text != "" {
		r.begin()
		r.thinking.WriteString(text)
		r.emit(agent.Event{Kind: agent.Thinking, Text: text})
	}
}

// say drops the blank lines that templates leave between thinking and text.
func (r *reply) say(text string) {
	var gap string
	if r.text.Len() == 0 {
		text = strings.TrimLeft(text, "\r\n")
		if r.spoken {
			gap = agent.Paragraph
		}
	}
	if text != "" {
		r.begin()
		r.spoken = true
		r.text.WriteString(text)
		r.emit(agent.Event{Kind: agent.Text, Text: gap + text})
	}
}

// addCall starts a call, for a dialect that says where each starts.
func (r *reply) addCall(id, name, arguments string) *call {
	r.begin()
	c := r.calls.open(fragment{ID: id})
	c.id, c.name, c.arguments = id, name, []byte(arguments)
	r.calls.size += len(name) + len(arguments)
	return c
}

// keepBlock holds reasoning that came after so many bytes of text and so many calls.
func (r *reply) keepBlock(block json.RawMessage, text, calls int) {
	r.reasoning.Blocks = append(r.reasoning.Blocks, reasoningBlock{block, text, calls})
	r.reasoningSize += len(block)
}

// heldSize counts the bytes that have not passed through the fold, which has a limit of its own.
func (r *reply) heldSize() int { return r.calls.size + r.details.size + r.reasoningSize }

var errCutOff = agent.Failf(agent.Limit, "The answer was cut off: the model reached its output limit, or the end of its context window.")

// unfinished says why a reply that ended is not whole. None of its calls may run then.
func (r *reply) unfinished() error {
	switch r.finish {
	case "length", "model_length", "max_output_tokens", "max_tokens", "model_context_window_exceeded":
		return errCutOff
	case "content_filter", "refusal":
		return agent.Failf(agent.Own, "The answer was cut off by the provider's content filter.")
	case "error", "abort", "incomplete", "insufficient_system_resource":
		return agent.Failf(agent.Own, "The answer was cut off by a fault of the server (%s).", r.finish)
	}
	return nil
}
