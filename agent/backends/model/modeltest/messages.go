package modeltest

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type cacheControl struct {
	Type string `json:"type"`
}

type block struct {
	Type      string  `json:"type"`
	Text      string  `json:"text"`
	Thinking  *string `json:"thinking"`
	Signature string  `json:"signature"`
	Title     string  `json:"title"`
	Source    struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
	} `json:"source"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	ToolUseID string         `json:"tool_use_id"`
	Content   []block        `json:"content"`
	IsError   bool           `json:"is_error"`
	Cache     *cacheControl  `json:"cache_control"`
}

type messagesBody struct {
	Model     string  `json:"model"`
	MaxTokens int     `json:"max_tokens"`
	System    []block `json:"system"`
	Messages  []struct {
		Role    string  `json:"role"`
		Content []block `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Schema      jsontext.Value `json:"input_schema"`
		Cache       *cacheControl  `json:"cache_control"`
	} `json:"tools"`
	Thinking struct {
		Type    string `json:"type"`
		Budget  int    `json:"budget_tokens"`
		Display string `json:"display"`
	} `json:"thinking"`
	Output struct {
		Effort string `json:"effort"`
	} `json:"output_config"`
	Temperature float64 `json:"temperature"` // of older models
	Stream      bool    `json:"stream"`
}

func (b messagesBody) check(r *Request) error {
	switch budget := b.Thinking.Budget; {
	case r.Header.Get("Anthropic-Version") == "":
		return errors.New("anthropic-version: header is required")
	case b.MaxTokens < 1 || !b.Stream:
		return errors.New("max_tokens and stream are required")
	case strings.Count(r.Body, `"cache_control":`) > 4:
		return errors.New("at most 4 blocks may have cache_control")
	case b.Thinking.Type == "enabled" && (budget < 1024 || budget >= b.MaxTokens), b.Thinking.Type != "enabled" && budget != 0:
		return errors.New("budget_tokens is for enabled thinking, from 1,024 to below max_tokens")
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, b.Output.Effort):
		return errors.New("there is no such effort")
	}
	return nil
}

func readMessages(r *Request, seal func(model, thinking string) string) error {
	var body messagesBody
	errs := []error{strictly([]byte(r.Body), &body), body.check(r)}
	r.Model = body.Model
	for _, tool := range body.Tools {
		errs = append(errs, r.addTool(tool.Name, tool.Schema))
	}
	for _, b := range body.System {
		r.Messages = append(r.Messages, Message{Role: "system", text: b.Text})
	}
	own := func(thinking string) string { return seal(r.Model, thinking) }
	for _, sent := range body.Messages {
		if len(sent.Content) == 0 || sent.Role != "user" && sent.Role != "assistant" {
			errs = append(errs, errors.New("a message needs content, and the role user or assistant"))
		}
		rest := sent.Content
		for ; sent.Role == "user" && len(rest) > 0 && rest[0].Type == "tool_result"; rest = rest[1:] {
			result := Message{Role: "tool", ToolCallID: rest[0].ToolUseID}
			errs = append(errs, result.addBlocks(rest[0].Content, own))
			r.Messages = append(r.Messages, result)
		}
		if len(rest) > 0 {
			m := Message{Role: sent.Role}
			errs = append(errs, m.addBlocks(rest, own))
			r.Messages = append(r.Messages, m)
		}
	}
	return errors.Join(errs...)
}

func (m *Message) addBlocks(blocks []block, seal func(thinking string) string) error {
	for _, b := range blocks {
		written := m.Role == "assistant"
		switch {
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			m.text += b.Text
		case b.Type == "thinking" && written && b.Text == "" && b.Cache == nil && b.Thinking != nil && b.Signature == seal(*b.Thinking):
			m.Reasoned = true
		case b.Type == "tool_use" && written:
			if err := m.addCall(b.ID, b.Name, b.Input); err != nil {
				return err
			}
		case b.isFile() && !written:
			m.Files++
		default:
			return fmt.Errorf("a block of the type %q is not valid in a message of the role %s", b.Type, m.Role)
		}
	}
	return nil
}

func (b block) isFile() bool {
	kind := "image"
	if b.Source.MediaType == "application/pdf" {
		kind = "document"
	}
	return b.Type == kind && dataURL.MatchString("data:"+b.Source.MediaType+";"+b.Source.Type+","+b.Source.Data)
}

type messagesWriter struct {
	blocks int    // that have started
	open   string // the type of the last
}

func (w *messagesWriter) start(r *Reply, kind string, fields object) {
	w.stop(r)
	w.open, fields["type"] = kind, kind
	r.event("content_block_start", object{"index": w.blocks, "content_block": fields})
	w.blocks++
}

// stop ends the open block, or before the first one starts the message.
func (w *messagesWriter) stop(r *Reply) {
	if w.blocks > 0 {
		r.event("content_block_stop", object{"index": w.blocks - 1})
		return
	}
	r.event("message_start", object{"message": object{"role": "assistant", "content": []object{},
		"usage": object{"input_tokens": r.Input - r.Cached, "cache_read_input_tokens": r.Cached, "output_tokens": 1}}})
	r.event("ping", object{})
}

func (w *messagesWriter) delta(r *Reply, kind, field, value string) {
	r.event("content_block_delta", object{"index": w.blocks - 1, "delta": object{"type": kind, field: value}})
}

func (w *messagesWriter) text(r *Reply, piece string) {
	if w.open != "text" {
		w.start(r, "text", object{"text": ""})
	}
	w.delta(r, "text_delta", "text", piece)
}

func (w *messagesWriter) think(r *Reply, thinking, seal string) {
	w.start(r, "thinking", object{"thinking": "", "signature": ""})
	w.delta(r, "thinking_delta", "thinking", thinking)
	w.delta(r, "signature_delta", "signature", seal)
}

func (w *messagesWriter) call(r *Reply, id, name, arguments string) {
	w.start(r, "tool_use", object{"id": id, "name": name, "input": object{}})
	w.delta(r, "input_json_delta", "partial_json", arguments[:len(arguments)/2])
	w.delta(r, "input_json_delta", "partial_json", arguments[len(arguments)/2:])
}

func (*messagesWriter) fail(r *Reply, message string) {
	r.event("error", object{"error": object{"type": "overloaded_error", "message": message}})
}

func (w *messagesWriter) finish(r *Reply, reason string) {
	w.stop(r)
	stop := "end_turn"
	if reason == "length" {
		stop = "max_tokens"
	} else if r.calls > 0 {
		stop = "tool_use"
	}
	r.event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 10}})
	r.event("message_stop", object{})
}
