package peers

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
)

// A content is a string, or a list of blocks, in any of the APIs.
type content []block

type block struct {
	Type             string
	Text             string
	Content          content
	FunctionResponse *struct{ Response json.RawMessage }
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() (all string) {
	for _, b := range c {
		all += b.Text
	}
	return all
}

// A request holds what the script needs from any of the APIs.
type request struct {
	Messages, Input, Contents []struct {
		Type, Role             string
		Content, Parts, Output content
	}
	Tools []declaration
}

type declaration struct {
	Name                 string
	Function             struct{ Name string }
	FunctionDeclarations []declaration
	Tools                []declaration // of a namespace
}

func script(body []byte) (reply, error) {
	var r request
	if err := json.Unmarshal(body, &r); err != nil {
		return reply{}, err
	}
	var x exchange
	for _, t := range r.Tools {
		for _, d := range t.Tools {
			x.tools = append(x.tools, t.Name+"/"+d.Name)
		}
		for _, d := range append(t.FunctionDeclarations, t) {
			x.tools = append(x.tools, cmp.Or(d.Name, d.Function.Name))
		}
	}
	for _, m := range append(append(r.Messages, r.Input...), r.Contents...) {
		switch {
		case m.Role == "tool" || m.Type == "function_call_output":
			x.addResult(m.Content.text() + m.Output.text())
		case m.Role == "user":
			x.read(append(m.Content, m.Parts...))
		}
	}
	return x.reply(), nil
}

func (x *exchange) read(c content) {
	for _, b := range c {
		switch {
		case b.Type == "tool_result":
			x.addResult(b.Content.text())
		case b.FunctionResponse != nil:
			x.addResult(string(b.FunctionResponse.Response))
		default:
			x.user(b.Text)
		}
	}
}

func chat(s stream, body []byte) error {
	r, err := script(body)
	id := rand.Text()
	choice := func(delta object, finish any) {
		s.send(object{"id": id, "object": "chat.completion.chunk", "model": "m", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	choice(object{"role": "assistant", "reasoning_content": r.thought}, nil)
	if r.tool != "" {
		choice(object{"tool_calls": []object{{"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": r.tool, "arguments": encode(r.args)}}}}, nil)
		choice(object{}, "tool_calls")
	} else {
		choice(object{"content": r.text}, nil)
		s.hold(r)
		choice(object{}, "stop")
	}
	s.send(object{"id": id, "choices": []object{}, "usage": object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}})
	fmt.Fprint(s.w, "data: [DONE]\n\n")
	return err
}

func gemini(s stream, body []byte) error {
	r, err := script(body)
	candidate := func(part object) object { return object{"content": object{"role": "model", "parts": []object{part}}} }
	if r.thought != "" {
		s.send(object{"candidates": []object{candidate(object{"text": r.thought, "thought": true})}})
	}
	last := candidate(object{"functionCall": object{"name": r.tool, "args": r.args}})
	if r.tool == "" {
		s.send(object{"candidates": []object{candidate(object{"text": r.text})}})
		s.hold(r)
		last = candidate(object{"text": ""})
	}
	last["finishReason"] = "STOP"
	s.send(object{"candidates": []object{last}, "usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens}})
	return err
}

func messages(s stream, body []byte) error {
	r, err := script(body)
	id, index, stop := rand.Text(), 0, "end_turn"
	input, output := InputTokens, OutputTokens
	if r.aside { // Claude Code adds these to whichever turn comes next
		input, output = 0, 0
	}
	s.send(object{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5",
		"content": []object{}, "usage": object{"input_tokens": input, "output_tokens": 0}}})
	piece := func(start, delta object) {
		s.send(object{"type": "content_block_start", "index": index, "content_block": start})
		s.send(object{"type": "content_block_delta", "index": index, "delta": delta})
		s.hold(r)
		s.send(object{"type": "content_block_stop", "index": index})
		index++
	}
	if r.thought != "" {
		piece(object{"type": "thinking", "thinking": "", "signature": "x"}, object{"type": "thinking_delta", "thinking": r.thought})
	}
	if r.tool != "" {
		stop = "tool_use"
		piece(object{"type": "tool_use", "id": "toolu_" + id, "name": r.tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": encode(r.args)})
	} else {
		piece(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text})
	}
	s.send(object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": output}})
	s.send(object{"type": "message_stop"})
	return err
}

func responses(s stream, body []byte) error {
	r, err := script(body)
	id := rand.Text()
	s.send(object{"type": "response.created", "response": object{"id": id}})
	if r.thought != "" {
		s.send(object{"type": "response.output_item.added", "item": object{"type": "reasoning", "id": "rs_" + id, "summary": []object{}}})
		s.send(object{"type": "response.reasoning_summary_text.delta", "item_id": "rs_" + id, "summary_index": 0, "delta": r.thought})
		s.send(object{"type": "response.output_item.done", "item": object{"type": "reasoning", "id": "rs_" + id, "summary": []object{{"type": "summary_text", "text": r.thought}}}})
	}
	item := object{"type": "function_call", "call_id": "call_" + id, "name": r.tool, "arguments": encode(r.args)}
	if namespace, name, ok := strings.Cut(r.tool, "/"); ok {
		item["namespace"], item["name"] = namespace, name
	}
	if r.tool == "" {
		item = object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{}}
		s.send(object{"type": "response.output_item.added", "item": item})
		s.send(object{"type": "response.output_text.delta", "item_id": "msg_" + id, "delta": r.text})
		s.hold(r)
		item["content"] = []object{{"type": "output_text", "text": r.text}}
	}
	s.send(object{"type": "response.output_item.done", "item": item})
	s.send(object{"type": "response.completed", "response": object{"id": id, "usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}}})
	return err
}
