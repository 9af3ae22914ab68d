package openai

import (
	"encoding/base64"
	"encoding/json"
	"regexp"

	"agentdesk/agent"
)

type request struct {
	Model         string    `json:"model"`
	Messages      []message `json:"messages"`
	Tools         []tool    `json:"tools,omitempty"`
	Stream        bool      `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type tool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters,omitempty"`
	} `json:"function"`
}

type message struct {
	Role             string     `json:"role"`
	Content          content    `json:"content"`
	Reasoning        string     `json:"reasoning,omitempty"`
	ReasoningContent string     `json:"reasoning_content,omitempty"`
	ReasoningDetails []detail   `json:"reasoning_details,omitempty"`
	ToolCalls        []toolCall `json:"tool_calls,omitempty"`
	ToolCallID       string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// A content goes as a plain string unless it has attachments, since only that form works everywhere.
type content struct {
	text     string
	attached []block
}

type block struct {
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

func (c content) MarshalJSON() ([]byte, error) {
	switch {
	case c.attached == nil:
		return json.Marshal(c.text)
	case c.text == "":
		return json.Marshal(c.attached)
	}
	return json.Marshal(append([]block{{Type: "text", Text: c.text}}, c.attached...))
}

// A receipt is the Opaque of a round: what its model wants back with it.
type receipt struct {
	Model string `json:"model"`
	// Field is the one in which the thinking came, if it came in one.
	Field   string                     `json:"field,omitempty"`
	Details []detail                   `json:"details,omitempty"`
	Extras  map[string]json.RawMessage `json:"extras,omitempty"` // by call
}

// The fields that carry thinking.
const (
	inReasoning        = "reasoning"
	inReasoningContent = "reasoning_content"
)

func newRequest(model, system string, conversation []agent.Message, specs []agent.ToolSpec) *request {
	r := &request{Model: model, Stream: true}
	r.StreamOptions.IncludeUsage = true
	for _, spec := range specs {
		t := tool{Type: "function"}
		t.Function.Name, t.Function.Description, t.Function.Parameters = spec.Name, spec.Description, spec.Schema
		r.Tools = append(r.Tools, t)
	}
	if system != "" {
		r.Messages = append(r.Messages, message{Role: "system", Content: content{text: system}})
	}
	for _, m := range conversation {
		if m.Role == agent.User {
			r.addPrompt(m)
			continue
		}
		for _, round := range m.Rounds() {
			r.addRound(round)
		}
	}
	return r
}

func (r *request) addPrompt(m agent.Message) {
	c := &r.messageFor("user").Content
	text, files := m.Spoken()
	c.add(text)
	for _, f := range files {
		c.attached = append(c.attached, attachment(f))
	}
}

// messageFor returns the message to add to. Many chat templates refuse two in a row of one role,
// such as a failed turn or a retried one leaves behind.
func (r *request) messageFor(role string) *message {
	if n := len(r.Messages); n == 0 || r.Messages[n-1].Role != role {
		r.Messages = append(r.Messages, message{Role: role})
	}
	return &r.Messages[len(r.Messages)-1]
}

func (c *content) add(text string) {
	if c.text != "" && text != "" {
		c.text += agent.Paragraph
	}
	c.text += text
}

func attachment(f agent.File) (b block) {
	url := "data:" + f.BareType() + ";base64," + base64.StdEncoding.EncodeToString(f.Data)
	if f.IsImage() {
		b.Type, b.Image.URL = "image_url", url
	} else {
		b.Type, b.File.Name, b.File.Data = "file", f.Name, url
	}
	return b
}

var unfitInName = regexp.MustCompile(`[^A-Za-z0-9_-]|^$`)

func (r *request) addRound(round agent.Round) {
	if round.Text == "" && len(round.Calls) == 0 {
		return
	}
	m := r.messageFor("assistant")
	m.Content.add(round.Text)
	var kept receipt
	if json.Unmarshal(round.Opaque, &kept) != nil || kept.Model != r.Model {
		kept = receipt{} // one model's signatures are an error to another
	}
	m.ReasoningDetails = kept.Details
	switch kept.Field {
	case inReasoning:
		m.Reasoning = round.Thinking
	case inReasoningContent:
		m.ReasoningContent = round.Thinking
	}
	var results []message
	for _, call := range round.Calls {
		c := toolCall{ID: call.ID, Type: "function", Extra: kept.Extras[call.ID]}
		c.Function.Name, c.Function.Arguments = unfitInName.ReplaceAllString(call.Name, "_"), call.Arguments()
		m.ToolCalls = append(m.ToolCalls, c)
		results = append(results, message{Role: "tool", ToolCallID: call.ID, Content: content{text: call.Result()}})
	}
	r.Messages = append(r.Messages, results...)
}
