package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agentdesk/agent"
)

// This file is the dialect of Anthropic's Messages API.

type messagesRequest struct {
	Model     string         `json:"model"`
	MaxTokens int64          `json:"max_tokens"`
	System    []contentBlock `json:"system,omitempty"`
	Tools     []messagesTool `json:"tools,omitempty"`
	Messages  []message      `json:"messages"`
	Thinking  struct {
		Type    string `json:"type"`
		Budget  int64  `json:"budget_tokens,omitempty"`
		Display string `json:"display,omitempty"`
	} `json:"thinking,omitzero"`
	Output struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	Temperature *float64 `json:"temperature,omitempty"`
	Stream      bool     `json:"stream"`
}

type messagesTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
	Cache       cacheControl    `json:"cache_control,omitzero"`
}

type message struct {
	Role    agent.Role     `json:"role"`
	Content []contentBlock `json:"content"`
}

type contentBlock struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`

	Thinking  *string `json:"thinking,omitempty"` // may be empty, and must be there
	Signature *string `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"` // of redacted thinking

	Title  string `json:"title,omitempty"`
	Source struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	} `json:"source,omitzero"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string         `json:"tool_use_id,omitempty"`
	Content   []contentBlock `json:"content,omitempty"`
	IsError   bool           `json:"is_error,omitempty"`

	Cache cacheControl `json:"cache_control,omitzero"`
}

// A cacheControl asks the service to cache the request up to where it stands.
type cacheControl struct {
	Type string `json:"type"`
}

func ephemeral() cacheControl { return cacheControl{"ephemeral"} }

func newMessagesRequest(q *request) messagesRequest {
	// The API wants a limit on the output. One far above any answer would only use up the context.
	const usualOutput, mostOutput = 8192, 64_000
	r := messagesRequest{Model: q.model.id, MaxTokens: min(cmp.Or(q.model.facts.MaxOutput, usualOutput), mostOutput),
		System: contentBlocks(q.system, nil), Temperature: q.temperature, Stream: true}
	r.setThinking(q)
	for _, spec := range q.tools {
		r.Tools = append(r.Tools, messagesTool{Name: spec.Name, Description: spec.Description, Schema: spec.Schema})
	}
	for _, s := range q.steps() {
		if s.isPrompt() {
			r.add(agent.User, contentBlocks(s.text, s.files))
			continue
		}
		r.add(agent.Assistant, replyBlocks(s))
		for _, call := range s.calls {
			r.add(agent.User, []contentBlock{{Type: "tool_result", ToolUseID: call.ID,
				Content: contentBlocks(call.Result(), call.Pictures), IsError: call.Progress != agent.Completed}})
		}
	}
	if q.cacheKey != "" {
		r.markForCache()
	}
	return r
}

func (r *messagesRequest) setThinking(q *request) {
	const leastBudget = 1024
	switch m := q.model; {
	case !m.facts.Reasons || m.quirks.noReasoning || q.effort == effortOff:
	case m.quirks.wantsThinkingBudget:
		budget := map[string]int64{"low": 2048, "medium": 8192, "": 8192}[q.effort]
		budget = min(cmp.Or(budget, 32_000), r.MaxTokens/2)
		if budget >= leastBudget {
			r.Thinking.Type, r.Thinking.Budget = "enabled", budget
		}
	default:
		r.Thinking.Type, r.Thinking.Display = "adaptive", "summarized"
		r.Output.Effort = q.effort
	}
}

// add joins blocks of one role in one message, as the results of parallel calls must be.
func (r *messagesRequest) add(role agent.Role, blocks []contentBlock) {
	if len(blocks) == 0 {
		return
	}
	if n := len(r.Messages); n == 0 || r.Messages[n-1].Role != role {
		r.Messages = append(r.Messages, message{Role: role})
	}
	last := &r.Messages[len(r.Messages)-1]
	last.Content = append(last.Content, blocks...)
}

// markForCache marks the end of what all conversations share, the end of this request, and the end of
// the one before, which the service would not find by itself behind many results.
func (r *messagesRequest) markForCache() {
	if len(r.System) > 0 {
		r.System[0].Cache = ephemeral()
	} else if len(r.Tools) > 0 {
		r.Tools[len(r.Tools)-1].Cache = ephemeral()
	}
	left := 2
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == agent.User && left > 0 {
			m.Content[len(m.Content)-1].Cache = ephemeral()
			left--
		}
	}
}

// contentBlocks leaves out blank text, which the API refuses.
func contentBlocks(text string, files []agent.File) (blocks []contentBlock) {
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, contentBlock{Type: "text", Text: text})
	}
	for _, f := range files {
		b := contentBlock{Type: "image"}
		if !f.IsImage() {
			b.Type, b.Title = "document", f.Name
		}
		b.Source.Type, b.Source.MediaType, b.Source.Data = "base64", f.BareType(), f.Data
		blocks = append(blocks, b)
	}
	return blocks
}

func replyBlocks(s step) (blocks []contentBlock) {
	for _, p := range s.pieces() {
		var thinking contentBlock
		switch {
		case p.call != nil:
			blocks = append(blocks, contentBlock{Type: "tool_use", ID: p.call.ID, Name: toolName(*p.call), Input: json.RawMessage(p.call.Arguments())})
		case p.block == nil:
			blocks = append(blocks, contentBlock{Type: "text", Text: p.text})
		case json.Unmarshal(p.block, &thinking) == nil:
			blocks = append(blocks, thinking)
		}
	}
	return blocks
}

type messagesEvent struct {
	Type  string `json:"type"`
	Index int    `json:"index"`
	Delta struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		Signature  string `json:"signature"`
		JSON       string `json:"partial_json"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Block   *startedBlock  `json:"content_block"`
	Usage   *messagesUsage `json:"usage"`
	Message *struct {
		Usage *messagesUsage `json:"usage"`
	} `json:"message"`
	Error json.RawMessage `json:"error"`
}

type startedBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	Signature string          `json:"signature"`
	Data      string          `json:"data"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
}

type messagesUsage struct {
	Fresh      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// An openBlock is one that has started and not stopped.
type openBlock struct {
	startedBlock
	call        *call
	thought     strings.Builder
	text, calls int // how much of each came before it
}

type messagesReader struct {
	*reply
	open  map[int]*openBlock
	total messagesUsage
}

func (r *messagesReader) take(data []byte) (last bool, err error) {
	var e messagesEvent
	if err := decode(data, &e); err != nil {
		return true, err
	}
	switch e.Type {
	case "content_block_delta":
		r.extend(&e)
	case "content_block_start":
		if e.Block != nil {
			r.reasoningSize += len(data)
			r.start(e.Index, *e.Block)
		}
	case "content_block_stop":
		r.stop(e.Index)
	case "message_start":
		if e.Message != nil {
			r.addUsage(e.Message.Usage)
		}
	case "message_delta":
		r.finish = cmp.Or(e.Delta.StopReason, r.finish)
		r.addUsage(e.Usage)
	case "message_stop":
		return true, nil
	}
	if isSet(e.Error) {
		return true, streamError(e.Error)
	}
	return false, nil
}

func (r *messagesReader) start(index int, started startedBlock) {
	if r.open == nil {
		r.open = map[int]*openBlock{}
	}
	b := &openBlock{startedBlock: started, text: r.text.Len(), calls: len(r.calls.all)}
	r.open[index] = b
	if b.Type == "tool_use" {
		b.call = r.addCall(b.ID, b.Name, "")
	}
	b.thought.WriteString(b.Thinking)
	r.think(b.Thinking)
	r.say(b.Text)
}

func (r *messagesReader) extend(e *messagesEvent) {
	d := &e.Delta
	r.say(d.Text)
	r.think(d.Thinking)
	b := r.open[e.Index]
	if b == nil {
		return
	}
	b.thought.WriteString(d.Thinking)
	b.Signature += d.Signature
	r.reasoningSize += len(d.Signature)
	if b.call != nil {
		b.call.arguments = append(b.call.arguments, d.JSON...)
		r.calls.size += len(d.JSON)
	}
}

func (r *messagesReader) stop(index int) {
	b := r.open[index]
	delete(r.open, index)
	kept := contentBlock{}
	switch {
	case b == nil:
	case b.call != nil && len(b.call.arguments) == 0:
		b.call.arguments = b.Input
	case b.Type == "thinking":
		kept = contentBlock{Type: b.Type, Thinking: new(b.thought.String()), Signature: &b.Signature}
	case b.Type == "redacted_thinking":
		kept = contentBlock{Type: b.Type, Data: b.Data}
	}
	if kept.Type != "" {
		block, _ := json.Marshal(kept) // it holds only strings
		r.keepBlock(block, b.text, b.calls)
	}
}

// addUsage takes running totals, of which a later event may repeat only some.
func (r *messagesReader) addUsage(u *messagesUsage) {
	if u == nil {
		return
	}
	t := &r.total
	t.Fresh, t.Output = cmp.Or(u.Fresh, t.Fresh), cmp.Or(u.Output, t.Output)
	t.CacheRead, t.CacheWrite = cmp.Or(u.CacheRead, t.CacheRead), cmp.Or(u.CacheWrite, t.CacheWrite)
	r.count(counts{t.Fresh + t.CacheRead + t.CacheWrite, t.CacheRead, t.CacheWrite, t.Output}, nil)
}
