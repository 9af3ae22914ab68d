package modeltest

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
)

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Parameters  jsontext.Value `json:"parameters"`
	} `json:"function"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content content[struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Image struct {
			URL string `json:"url"`
		} `json:"image_url"`
		File struct {
			Name string `json:"filename"`
			Data string `json:"file_data"`
		} `json:"file"`
	}] `json:"content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
		Extra jsontext.Value `json:"extra_content"` // Gemini's
	} `json:"tool_calls"`
	// These are DeepSeek's and OpenRouter's.
	ReasoningContent string `json:"reasoning_content"`
	Reasoning        string `json:"reasoning"`
	Details          []struct {
		Type      string `json:"type"`
		Text      string `json:"text"`
		Signature string `json:"signature"`
	} `json:"reasoning_details"`
}

func readChat(r *Request, seal func(model, thinking string) string) error {
	var body struct {
		Model         string        `json:"model"`
		Messages      []chatMessage `json:"messages"`
		Tools         []chatTool    `json:"tools"`
		Effort        string        `json:"reasoning_effort"`
		Temperature   float64       `json:"temperature"`
		Stream        bool          `json:"stream"`
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	errs := []error{strictly([]byte(r.Body), &body)}
	r.Model = body.Model
	for _, tool := range body.Tools {
		errs = append(errs, r.addTool(tool.Function.Name, tool.Function.Parameters))
	}
	for _, sent := range body.Messages {
		m := Message{Role: sent.Role, ToolCallID: sent.ToolCallID, text: sent.Content.text}
		if !slices.Contains([]string{"system", "user", "assistant", "tool"}, m.Role) {
			errs = append(errs, fmt.Errorf("there is no role %q", m.Role))
		}
		for _, part := range sent.Content.parts {
			m.text += part.Text
			if m.Role == "user" && dataURL.MatchString(part.Image.URL+part.File.Data) {
				m.Files++
			} else if part.Type != "text" {
				errs = append(errs, fmt.Errorf("a message of the role %s has a bad part of the type %q", m.Role, part.Type))
			}
		}
		for _, call := range sent.ToolCalls {
			errs = append(errs, m.addCall(call.ID, call.Function.Name, jsontext.Value(call.Function.Arguments)))
		}
		for _, detail := range sent.Details {
			m.Reasoned = true
			if detail.Signature != seal(r.Model, detail.Text) {
				errs = append(errs, errors.New("the signature is not this model's"))
			}
		}
		r.Messages = append(r.Messages, m)
	}
	return errors.Join(errs...)
}

// Delta sends a chunk of a chat completion with this JSON as its delta.
func (r *Reply) Delta(delta string) {
	r.Chunk(`{"id":"c1","object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}]}`)
}

type chatWriter struct{}

func (chatWriter) text(r *Reply, piece string) { r.Delta(encode(object{"content": piece})) }

func (chatWriter) think(r *Reply, thinking, seal string) {
	r.Delta(encode(object{"reasoning_details": []object{{"type": "reasoning.text", "text": thinking, "signature": seal}}}))
}

func (chatWriter) call(r *Reply, id, name, arguments string) {
	r.Delta(encode(object{"tool_calls": []object{{"index": r.calls, "id": id, "type": "function",
		"function": object{"name": name, "arguments": arguments}}}}))
}

func (chatWriter) fail(r *Reply, message string) {
	r.Chunk(encode(object{"error": object{"message": message}}))
}

func (chatWriter) finish(r *Reply, reason string) {
	r.Chunk(encode(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}}}))
	r.Chunk(encode(object{"choices": []object{}, "usage": object{"prompt_tokens": r.Input, "completion_tokens": 10, "cost": 0.25,
		"prompt_tokens_details": object{"cached_tokens": r.Cached}}}))
	r.Chunk("[DONE]")
}
