package modeltest

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
)

type inputContent = content[struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	ImageURL string `json:"image_url"`
	Detail   string `json:"detail"`
	FileName string `json:"filename"`
	FileData string `json:"file_data"`
}]

type inputItem struct {
	Type      string        `json:"type"`
	Role      string        `json:"role"`
	Phase     string        `json:"phase"`
	Content   *inputContent `json:"content"`
	CallID    string        `json:"call_id"`
	Name      string        `json:"name"`
	Arguments string        `json:"arguments"`
	Output    *inputContent `json:"output"`
	ID        string        `json:"id"`
	Encrypted string        `json:"encrypted_content"`
	Summary   []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"summary"`
}

func readResponses(r *Request, seal func(model, thinking string) string) error {
	var body struct {
		Model        string      `json:"model"`
		Instructions string      `json:"instructions"`
		Input        []inputItem `json:"input"`
		Tools        []struct {
			Type        string         `json:"type"`
			Name        string         `json:"name"`
			Description string         `json:"description"`
			Parameters  jsontext.Value `json:"parameters"`
			Strict      *bool          `json:"strict"`
		} `json:"tools"`
		Reasoning struct {
			Effort  string `json:"effort"`
			Summary string `json:"summary"`
		} `json:"reasoning"`
		Include     []string `json:"include"`
		Temperature float64  `json:"temperature"`
		CacheKey    string   `json:"prompt_cache_key"`
		Store       *bool    `json:"store"`
		Stream      bool     `json:"stream"`
	}
	errs := []error{strictly([]byte(r.Body), &body)}
	r.Model = body.Model
	if body.Store == nil || *body.Store || !body.Stream {
		errs = append(errs, errors.New("store must be false, and stream true"))
	}
	for _, tool := range body.Tools {
		errs = append(errs, r.addTool(tool.Name, tool.Parameters))
		if tool.Type != "function" || tool.Strict == nil {
			errs = append(errs, errors.New("a tool needs its type, and strict"))
		}
	}
	if body.Instructions != "" {
		r.Messages = append(r.Messages, Message{Role: "system", text: body.Instructions})
	}
	for i, item := range body.Input {
		if item.Type == "reasoning" && !slices.ContainsFunc(body.Input[i+1:min(i+2, len(body.Input))], inputItem.isOutput) {
			errs = append(errs, errors.New("reasoning came without its required following item"))
		}
		errs = append(errs, r.addItem(item, seal))
	}
	return errors.Join(errs...)
}

func (item inputItem) isOutput() bool {
	return item.Role == "assistant" || item.Type == "function_call" || item.Type == "reasoning"
}

func (r *Request) addItem(item inputItem, seal func(model, thinking string) string) error {
	switch {
	case item.Type == "function_call_output":
		r.Messages = append(r.Messages, Message{Role: "tool", ToolCallID: item.CallID})
	case !item.isOutput():
		r.Messages = append(r.Messages, Message{Role: item.Role})
	case len(r.Messages) == 0 || r.Last().Role != "assistant":
		r.Messages = append(r.Messages, Message{Role: "assistant"})
	}
	m := &r.Messages[len(r.Messages)-1]
	switch item.Type {
	case "message":
		return m.addInput(item.Content)
	case "function_call_output":
		return m.addInput(item.Output)
	case "function_call":
		return m.addCall(item.CallID, item.Name, jsontext.Value(item.Arguments))
	case "reasoning":
		m.Reasoned = true
		if item.ID == "" || len(item.Summary) == 0 || item.Encrypted != seal(r.Model, item.Summary[0].Text) {
			return errors.New("the encrypted content could not be verified")
		}
		return nil
	}
	return fmt.Errorf("there is no item of the type %q", item.Type)
}

func (m *Message) addInput(c *inputContent) error {
	if c == nil {
		return errors.New("an item lacks its content")
	}
	m.text += c.text
	for _, part := range c.parts {
		switch {
		case m.Role == "assistant":
			return errors.New("an assistant's message takes no input parts")
		case part.Type == "input_text":
			m.text += part.Text
		case part.Type == "input_image" && part.Detail != "" && dataURL.MatchString(part.ImageURL),
			part.Type == "input_file" && part.FileName != "" && dataURL.MatchString(part.FileData):
			m.Files++
		default:
			return fmt.Errorf("a part of the type %q is not whole", part.Type)
		}
	}
	return nil
}

type responsesWriter struct{ said string } // in the message that is open

func (w *responsesWriter) text(r *Reply, piece string) {
	if w.said == "" {
		r.event("response.output_item.added", object{"item": object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{}}})
	}
	w.said += piece
	r.event("response.output_text.delta", object{"item_id": "msg_1", "delta": piece})
}

func (w *responsesWriter) endMessage(r *Reply) {
	if w.said != "" {
		r.event("response.output_item.done", object{"item": object{"type": "message", "id": "msg_1", "role": "assistant", "phase": "final_answer",
			"content": []object{{"type": "output_text", "text": w.said}}}})
	}
	w.said = ""
}

func (w *responsesWriter) think(r *Reply, thinking, seal string) {
	w.endMessage(r)
	r.event("response.output_item.added", object{"item": object{"type": "reasoning", "id": "rs_1", "summary": []object{}, "encrypted_content": "incomplete"}})
	r.event("response.reasoning_summary_part.added", object{"item_id": "rs_1", "part": object{"type": "summary_text", "text": ""}})
	r.event("response.reasoning_summary_text.delta", object{"item_id": "rs_1", "delta": thinking})
	r.event("response.output_item.done", object{"item": object{"type": "reasoning", "id": "rs_1", "encrypted_content": seal,
		"summary": []object{{"type": "summary_text", "text": thinking}}}})
}

func (w *responsesWriter) call(r *Reply, id, name, arguments string) {
	w.endMessage(r)
	item := object{"type": "function_call", "id": "fc_1", "call_id": id, "name": name, "arguments": ""}
	r.event("response.output_item.added", object{"item": item})
	r.event("response.function_call_arguments.delta", object{"item_id": "fc_1", "delta": arguments})
	item["arguments"] = arguments
	r.event("response.output_item.done", object{"item": item})
}

func (*responsesWriter) fail(r *Reply, message string) {
	r.event("response.failed", object{"response": object{"status": "failed", "error": object{"code": "server_error", "message": message}}})
}

func (w *responsesWriter) finish(r *Reply, reason string) {
	w.endMessage(r)
	response := object{"status": "completed", "error": nil, "incomplete_details": nil,
		"usage": object{"input_tokens": r.Input, "output_tokens": 10, "input_tokens_details": object{"cached_tokens": r.Cached}}}
	if reason == "length" {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	r.event(fmt.Sprint("response.", response["status"]), object{"response": response})
}
