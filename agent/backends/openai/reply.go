package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// A chunk is the data of one server-sent event.
type chunk struct {
	Choices []struct {
		Delta        delta  `json:"delta"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		PromptTokens     *int64   `json:"prompt_tokens"`
		CompletionTokens *int64   `json:"completion_tokens"`
		Cost             *float64 `json:"cost"`
	} `json:"usage"`
	Error *apiError `json:"error"`
}

type delta struct {
	Content          prose      `json:"content"`
	Refusal          string     `json:"refusal"`
	Reasoning        string     `json:"reasoning"`
	ReasoningContent string     `json:"reasoning_content"`
	ReasoningDetails []detail   `json:"reasoning_details"`
	ToolCalls        []fragment `json:"tool_calls"`
}

// prose is a string or, from Mistral, a list of text and thinking blocks.
type prose struct{ text, thinking string }

func (p *prose) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &p.text)
	}
	var blocks []struct {
		Text     string
		Thinking prose
	}
	err := json.Unmarshal(data, &blocks)
	for _, b := range blocks {
		p.text, p.thinking = p.text+b.Text, p.thinking+b.Thinking.text
	}
	return err
}

// A reply is the model's stream in one round.
type reply struct {
	*answer
	text, thinking strings.Builder
	field          string // in which the thinking came
	tags           tags
	details        details
	calls          calls
	usage          agent.Usage
	finish         string
	begun          bool // there was output, so the request must not be repeated
}

func (r *reply) read(ctx context.Context, events *wire.Events) error {
	defer r.flushTags()
	for ctx.Err() == nil {
		e, err := events.Next()
		switch {
		case err == nil && string(bytes.TrimSpace(e.Data)) == "[DONE]":
			return nil
		case err == nil:
			if err := r.take(e.Data); err != nil {
				return err
			}
		case r.finish != "":
			return nil // only the usage can be missing
		case errors.Is(err, io.EOF):
			return agent.Failf(agent.Cut, "The stream ended before the model had finished its answer.")
		default:
			return err
		}
	}
	return context.Cause(ctx)
}

// take refuses a chunk that it cannot read, which may have held part of a call's arguments.
func (r *reply) take(data []byte) error {
	var c chunk
	if len(data) > 0 && json.Unmarshal(data, &c) != nil {
		return agent.Failf(agent.Transport, "The server sent something that is no chat completion: %s", wire.Excerpt(string(data), r.config.Access.Secrets))
	}
	if len(c.Choices) > 0 {
		r.finish = cmp.Or(c.Choices[0].FinishReason, r.finish)
		r.apply(&c.Choices[0].Delta)
	}
	if u := c.Usage; u != nil {
		r.usage = agent.Usage{InputTokens: u.PromptTokens, OutputTokens: u.CompletionTokens, CostUSD: u.Cost}
		r.emit(agent.Event{Kind: agent.Spent, Usage: new(r.spent.Plus(r.usage))})
	}
	if c.Error != nil {
		c.Error.late = r.begun
		return c.Error
	}
	if r.calls.size+r.details.size > agent.MaxAnswer {
		return agent.Failf(agent.Limit, "The model's tool calls and reasoning passed the limit of %d MiB.", agent.MaxAnswer>>20)
	}
	return nil
}

func (r *reply) apply(d *delta) {
	readable := r.details.add(d.ReasoningDetails)
	switch {
	case d.ReasoningContent != "": // some servers fill both fields alike
		r.field = inReasoningContent
		r.think(d.ReasoningContent)
	case d.Reasoning != "":
		r.field = inReasoning
		r.think(d.Reasoning)
	default:
		r.think(cmp.Or(d.Content.thinking, readable))
	}
	r.splitThinking(d.Content.text + d.Refusal)
	for _, f := range d.ToolCalls {
		r.begun = true
		r.calls.add(f)
	}
}

func (r *reply) think(text string) {
	if text != "" {
		r.begun = true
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
		r.begun, r.spoken = true, true
		r.text.WriteString(text)
		r.emit(agent.Event{Kind: agent.Text, Text: gap + text})
	}
}

// unfinished says why a reply that ended is not whole. None of its calls may run then.
func (r *reply) unfinished() error {
	switch r.finish {
	case "length", "model_length":
		return agent.Failf(agent.Limit, "The answer was cut off: the model reached its output limit, or the end of its context window.")
	case "content_filter":
		return agent.Failf(agent.Own, "The answer was cut off by the provider's content filter.")
	case "error", "abort", "insufficient_system_resource":
		return agent.Failf(agent.Own, "The answer was cut off by a fault of the server (%s).", r.finish)
	}
	return nil
}
