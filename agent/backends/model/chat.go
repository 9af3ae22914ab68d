package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"agentdesk/agent"
)

// This file is the dialect of chat completions.

type chatRequest struct {
	Model         string        `json:"model"`
	Messages      []chatMessage `json:"messages"`
	Tools         []chatTool    `json:"tools,omitempty"`
	Effort        string        `json:"reasoning_effort,omitempty"`
	Temperature   *float64      `json:"temperature,omitempty"`
	CacheKey      string        `json:"prompt_cache_key,omitempty"`
	Cache         cacheControl  `json:"cache_control,omitzero"`
	Stream        bool          `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
}

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters,omitempty"`
	} `json:"function"`
}

type chatMessage struct {
	Role             string      `json:"role"`
	Content          chatContent `json:"content"`
	Reasoning        string      `json:"reasoning,omitempty"`
	ReasoningContent *string     `json:"reasoning_content,omitempty"`
	ReasoningDetails []detail    `json:"reasoning_details,omitempty"`
	ToolCalls        []chatCall  `json:"tool_calls,omitempty"`
	ToolCallID       string      `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// A chatContent goes as a plain string unless it has files, since only that form works everywhere.
type chatContent struct {
	text  string
	files []agent.File
}

type chatBlock struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
	File struct {
		Name string `json:"filename"`
		Data string `json:"file_data"`
	} `json:"file,omitzero"`
}

func (c chatContent) MarshalJSON() ([]byte, error) {
	if len(c.files) == 0 {
		return json.Marshal(c.text)
	}
	var blocks []chatBlock
	if c.text != "" {
		blocks = append(blocks, chatBlock{Type: "text", Text: c.text})
	}
	for _, f := range c.files {
		var b chatBlock
		if f.IsImage() {
			b.Type, b.Image.URL = "image_url", dataURL(f)
		} else {
			b.Type, b.File.Name, b.File.Data = "file", f.Name, dataURL(f)
		}
		blocks = append(blocks, b)
	}
	return json.Marshal(blocks)
}

// The fields that carry thinking.
const (
	inReasoning        = "reasoning"
	inReasoningContent = "reasoning_content"
)

func newChatRequest(q *request, host string) chatRequest {
	r := chatRequest{Model: q.model.id, Tools: chatTools(q.tools), Effort: q.effort, Temperature: q.temperature, Stream: true}
	r.StreamOptions.IncludeUsage = !q.model.quirks.noStreamOptions
	switch {
	case host == openAIHost:
		r.CacheKey = q.cacheKey
	case host == openRouterHost && strings.Contains(q.model.id, "anthropic/") && q.cacheKey != "":
		r.Cache = ephemeral() // its other providers cache unasked
	}
	if q.system != "" {
		r.Messages = append(r.Messages, chatMessage{Role: "system", Content: chatContent{text: q.system}})
	}
	for _, s := range q.alternating() {
		r.Messages = append(r.Messages, newChatMessage(s, q.model.quirks))
		for _, call := range s.calls {
			r.Messages = append(r.Messages, chatMessage{Role: "tool", ToolCallID: call.ID, Content: chatContent{text: call.Result()}})
		}
	}
	return r
}

func chatTools(specs []agent.ToolSpec) (all []chatTool) {
	for _, spec := range specs {
		t := chatTool{Type: "function"}
		t.Function.Name, t.Function.Description, t.Function.Parameters = spec.Name, spec.Description, spec.Schema
		all = append(all, t)
	}
	return all
}

func newChatMessage(s step, quirks quirks) chatMessage {
	m := chatMessage{Role: string(s.role), Content: chatContent{s.text, s.files}, ReasoningDetails: s.receipt.Details}
	switch {
	case s.receipt.Field == inReasoningContent && !quirks.noThinkingBack:
		m.ReasoningContent = &s.thinking
	case quirks.wantsThinkingBack && !s.isPrompt():
		m.ReasoningContent = new("")
	case s.receipt.Field == inReasoning && len(s.calls) > 0:
		m.Reasoning = s.thinking
	}
	for _, call := range s.calls {
		c := chatCall{ID: call.ID, Type: "function", Extra: s.receipt.Extras[call.ID]}
		c.Function.Name, c.Function.Arguments = toolName(call), call.Arguments()
		m.ToolCalls = append(m.ToolCalls, c)
	}
	return m
}

// A chunk is the data of one server-sent event.
type chunk struct {
	Choices []choice `json:"choices"`
	Usage   *struct {
		Input   int64        `json:"prompt_tokens"`
		Output  int64        `json:"completion_tokens"`
		Total   int64        `json:"total_tokens"`
		Details cacheDetails `json:"prompt_tokens_details"`
		Cost    *float64     `json:"cost"`
	} `json:"usage"`
	Error json.RawMessage `json:"error"`
}

type choice struct {
	Delta        delta  `json:"delta"`
	FinishReason string `json:"finish_reason"`
}

type cacheDetails struct {
	Read    int64 `json:"cached_tokens"`
	Written int64 `json:"cache_write_tokens"`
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
	if data[0] == '"' && bytes.IndexByte(data, '\\') < 0 { // most are, and need no decoder
		p.text = string(data[1 : len(data)-1])
		return nil
	}
	if data[0] != '[' {
		return decode(data, &p.text)
	}
	var blocks []struct {
		Text     string `json:"text"`
		Thinking prose  `json:"thinking"`
	}
	err := decode(data, &blocks)
	for _, b := range blocks {
		p.text += b.Text
		p.thinking += b.Thinking.text
	}
	return err
}

type chatReader struct {
	*reply
	// These are used again for each event, to spare their allocation.
	chunk   chunk
	choices [1]choice
}

func (r *chatReader) take(data []byte) (last bool, err error) {
	if string(bytes.TrimSpace(data)) == "[DONE]" {
		return true, nil
	}
	if data[0] == '[' { // Gemini's form of an error
		return true, streamError(data)
	}
	c := &r.chunk
	r.choices[0], *c = choice{}, chunk{Choices: r.choices[:0]}
	if err := decode(data, c); err != nil {
		return true, err
	}
	if len(c.Choices) > 0 {
		r.finish = cmp.Or(c.Choices[0].FinishReason, r.finish)
		r.apply(&c.Choices[0].Delta)
	}
	if u := c.Usage; u != nil {
		output := max(u.Output, u.Total-u.Input) // Gemini counts thinking only in the total
		r.count(counts{u.Input, u.Details.Read, u.Details.Written, output}, u.Cost)
	}
	if isSet(c.Error) {
		return true, streamError(c.Error)
	}
	return false, nil
}

func (r *chatReader) apply(d *delta) {
	readable := r.details.add(d.ReasoningDetails)
	switch {
	case d.ReasoningContent != "": // some servers fill both fields alike
		r.reasoning.Field = inReasoningContent
		r.think(d.ReasoningContent)
	case d.Reasoning != "":
		r.reasoning.Field = inReasoning
		r.think(d.Reasoning)
	default:
		r.think(cmp.Or(d.Content.thinking, readable))
	}
	r.declined = r.declined || d.Refusal != ""
	r.splitThinking(d.Content.text + d.Refusal)
	for _, f := range d.ToolCalls {
		r.begin()
		r.calls.add(f)
	}
}
