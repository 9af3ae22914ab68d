package model

import (
	"cmp"
	"encoding/json"

	"agentdesk/agent"
)

// This file is the dialect of OpenAI's Responses API. Nothing is stored there, so reasoning comes
// encrypted and goes back with each request.

type responsesRequest struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions,omitempty"`
	Input        []any           `json:"input"` // of inputItem, and reasoning as it came
	Tools        []responsesTool `json:"tools,omitempty"`
	Reasoning    struct {
		Effort  string `json:"effort,omitempty"`
		Summary string `json:"summary,omitempty"`
	} `json:"reasoning,omitzero"`
	Include     []string `json:"include,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	CacheKey    string   `json:"prompt_cache_key,omitempty"`
	Store       bool     `json:"store"`
	Stream      bool     `json:"stream"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is sent as false, since the default would make every optional argument required.
	Strict bool `json:"strict"`
}

type inputItem struct {
	Type      string        `json:"type"`
	Role      agent.Role    `json:"role,omitempty"`
	Content   *inputContent `json:"content,omitempty"`
	Phase     string        `json:"phase,omitempty"`
	CallID    string        `json:"call_id,omitempty"`
	Name      string        `json:"name,omitempty"`
	Arguments string        `json:"arguments,omitempty"`
	Output    *inputContent `json:"output,omitempty"`
}

// An inputContent goes as a plain string unless it has files.
type inputContent struct {
	text  string
	files []agent.File
}

type inputPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
	FileName string `json:"filename,omitempty"`
	FileData string `json:"file_data,omitempty"`
}

func (c inputContent) MarshalJSON() ([]byte, error) {
	if len(c.files) == 0 {
		return json.Marshal(c.text)
	}
	var parts []inputPart
	if c.text != "" {
		parts = append(parts, inputPart{Type: "input_text", Text: c.text})
	}
	for _, f := range c.files {
		if f.IsImage() {
			parts = append(parts, inputPart{Type: "input_image", ImageURL: dataURL(f), Detail: "auto"})
		} else {
			parts = append(parts, inputPart{Type: "input_file", FileName: f.Name, FileData: dataURL(f)})
		}
	}
	return json.Marshal(parts)
}

func newResponsesRequest(q *request) responsesRequest {
	r := responsesRequest{Model: q.model.id, Instructions: q.system, Temperature: q.temperature, CacheKey: q.cacheKey, Stream: true}
	if quirks := q.model.quirks; !quirks.noReasoning {
		r.Reasoning.Effort, r.Include = q.effort, []string{"reasoning.encrypted_content"}
		if !quirks.noSummary {
			r.Reasoning.Summary = "auto"
		}
	}
	for _, spec := range q.tools {
		r.Tools = append(r.Tools, responsesTool{Type: "function", Name: spec.Name, Description: spec.Description, Parameters: spec.Schema})
	}
	for _, s := range q.steps() {
		r.add(s)
	}
	return r
}

func (r *responsesRequest) add(s step) {
	if s.isPrompt() {
		r.Input = append(r.Input, inputItem{Type: "message", Role: s.role, Content: &inputContent{s.text, s.files}})
		return
	}
	for _, p := range s.pieces() {
		switch {
		case p.block != nil:
			r.Input = append(r.Input, p.block)
		case p.call != nil:
			r.Input = append(r.Input, inputItem{Type: "function_call", CallID: p.call.ID, Name: toolName(*p.call), Arguments: p.call.Arguments()})
		default:
			r.Input = append(r.Input, inputItem{Type: "message", Role: s.role, Content: &inputContent{text: p.text}, Phase: s.receipt.Phase})
		}
	}
	for _, call := range s.calls {
		r.Input = append(r.Input, inputItem{Type: "function_call_output", CallID: call.ID, Output: &inputContent{call.Result(), call.Pictures}})
	}
}

type responsesEvent struct {
	Type     string          `json:"type"`
	Delta    string          `json:"delta"`
	Item     json.RawMessage `json:"item"`
	Error    json.RawMessage `json:"error"`
	Response *response       `json:"response"`
}

type response struct {
	Error      json.RawMessage `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage *struct {
		Input   int64        `json:"input_tokens"`
		Output  int64        `json:"output_tokens"`
		Details cacheDetails `json:"input_tokens_details"`
		Cost    *float64     `json:"cost"`
	} `json:"usage"`
}

type outputItem struct {
	Type      string            `json:"type"`
	Phase     string            `json:"phase"`
	CallID    string            `json:"call_id"`
	Name      string            `json:"name"`
	Arguments string            `json:"arguments"`
	Encrypted string            `json:"encrypted_content"`
	Content   []json.RawMessage `json:"content"`
}

type responsesReader struct {
	*reply
	textDone int // how many bytes of the text are in messages that have ended
}

func (r *responsesReader) take(data []byte) (last bool, err error) {
	if string(data) == "[DONE]" { // which some gateways add
		return false, nil
	}
	var e responsesEvent
	if err := decode(data, &e); err != nil {
		return true, err
	}
	switch e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		r.declined = r.declined || e.Type == "response.refusal.delta"
		if r.textDone > 0 && r.textDone == r.text.Len() {
			r.say(agent.Paragraph)
		}
		r.say(e.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.think(e.Delta)
	case "response.reasoning_summary_part.added":
		if r.thinking.Len() > 0 {
			r.think(agent.Paragraph)
		}
	case "response.function_call_arguments.delta":
		r.begin()
		r.argumentTokens += tokensIn(e.Delta)
	case "response.output_item.done":
		return false, r.takeItem(e.Item)
	case "response.completed", "response.incomplete", "response.failed":
		return true, r.end(e.Type, cmp.Or(e.Response, &response{}))
	}
	if e.Type == "error" || isSet(e.Error) {
		return true, streamError(data)
	}
	return false, nil
}

func (r *responsesReader) takeItem(raw json.RawMessage) error {
	var item outputItem
	if err := decode(raw, &item); err != nil {
		return err
	}
	switch item.Type {
	case "message":
		r.textDone, r.reasoning.Phase = r.text.Len(), item.Phase
	case "function_call":
		r.addCall(item.CallID, item.Name, item.Arguments)
	case "reasoning":
		if item.Encrypted != "" || len(item.Content) > 0 { // or else it is only the id of something not stored
			r.keepBlock(raw, r.textDone, len(r.calls.all))
		}
	}
	return nil
}

func (r *responsesReader) end(event string, whole *response) error {
	if u := whole.Usage; u != nil {
		r.count(counts{u.Input, u.Details.Read, u.Details.Written, u.Output}, u.Cost)
	}
	switch {
	case isSet(whole.Error):
		return streamError(whole.Error)
	case event == "response.failed":
		r.finish = "error"
	case event == "response.incomplete" && whole.Incomplete.Reason == "":
		r.finish = "incomplete"
	default:
		r.finish = whole.Incomplete.Reason
	}
	return nil
}
