package modeltest

import (
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
)

func readOllama(r *Request, _ func(model, thinking string) string) error {
	var body struct {
		Model    string `json:"model"`
		Messages []struct {
			Role      string   `json:"role"`
			Content   string   `json:"content"`
			Thinking  string   `json:"thinking"`
			Images    [][]byte `json:"images"`
			ToolCalls []struct {
				ID       string `json:"id"`
				Function struct {
					Name      string         `json:"name"`
					Arguments jsontext.Value `json:"arguments"`
				} `json:"function"`
			} `json:"tool_calls"`
			ToolName   string `json:"tool_name"`
			ToolCallID string `json:"tool_call_id"`
		} `json:"messages"`
		Tools   []chatTool     `json:"tools"`
		Think   jsontext.Value `json:"think"`
		Options struct {
			ContextSize int     `json:"num_ctx"`
			Temperature float64 `json:"temperature"`
		} `json:"options"`
		Stream   bool  `json:"stream"`
		Truncate *bool `json:"truncate"`
		Shift    *bool `json:"shift"`
	}
	errs := []error{strictly([]byte(r.Body), &body)}
	r.Model = body.Model
	if body.Options.ContextSize <= 0 || body.Truncate == nil || *body.Truncate || body.Shift == nil || *body.Shift {
		errs = append(errs, errors.New("Ollama would be free to drop messages"))
	}
	for _, tool := range body.Tools {
		errs = append(errs, r.addTool(tool.Function.Name, tool.Function.Parameters))
	}
	for _, sent := range body.Messages {
		m := Message{Role: sent.Role, ToolCallID: sent.ToolCallID, Files: len(sent.Images), Reasoned: sent.Thinking != "", text: sent.Content}
		for _, call := range sent.ToolCalls {
			errs = append(errs, m.addCall(call.ID, call.Function.Name, call.Function.Arguments))
		}
		r.Messages = append(r.Messages, m)
	}
	return errors.Join(errs...)
}

type ollamaWriter struct{}

func (ollamaWriter) send(r *Reply, message object) {
	message["role"] = "assistant"
	r.Raw(encode(object{"model": r.Model, "message": message, "done": false}) + "\n")
}

func (w ollamaWriter) text(r *Reply, piece string) { w.send(r, object{"content": piece}) }

func (w ollamaWriter) think(r *Reply, thinking, _ string) {
	w.send(r, object{"content": "", "thinking": thinking})
}

func (w ollamaWriter) call(r *Reply, id, name, arguments string) {
	w.send(r, object{"content": "", "tool_calls": []object{{"id": id, "function": object{"index": r.calls, "name": name, "arguments": json.RawMessage(arguments)}}}})
}

func (ollamaWriter) fail(r *Reply, message string) { r.Raw(encode(object{"error": message}) + "\n") }

func (ollamaWriter) finish(r *Reply, reason string) {
	r.Raw(encode(object{"message": object{"role": "assistant", "content": ""}, "done": true, "done_reason": reason, "prompt_eval_count": r.Input, "eval_count": 10}) + "\n")
}
