package novu

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// An envelope is one event of a conversation. Sequences rise, with gaps.
type envelope struct {
	Version      int       `json:"version"`
	Conversation string    `json:"conversationIdentifier,omitempty"`
	Agent        string    `json:"agentId"`
	Run          string    `json:"runId"`
	Sequence     int64     `json:"sequence"`
	Timestamp    time.Time `json:"timestamp"`
	Event        event     `json:"event"`

	size int
}

// An event has the fields of the frequent types itself, so that a token takes little memory.
type event struct {
	Type     string `json:"type"`
	Message  string `json:"messageId,omitempty"`
	Delta    string `json:"delta,omitempty"`
	ToolUse  string `json:"toolUseId,omitempty"`
	*Details        // exported, or the decoder could not allocate it
}

// Details are the fields of the rarer events.
type Details struct {
	Role    agent.Role      `json:"role,omitempty"`
	Content json.RawMessage `json:"content,omitempty"` // a content, or a tool's result
	Files   []file          `json:"files,omitempty"`

	Said         string `json:"message,omitempty"`
	Outcome      string `json:"outcome,omitempty"`
	FinishReason string `json:"finishReason,omitempty"`
	Usage        *struct {
		InputTokens  *int64 `json:"inputTokens"`
		OutputTokens *int64 `json:"outputTokens"`
	} `json:"usage,omitempty"`

	ToolName string          `json:"toolName,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
	IsError  bool            `json:"isError,omitempty"`

	Approval    string `json:"approvalId,omitempty"`
	Approve     string `json:"approveActionId,omitempty"`
	Deny        string `json:"denyActionId,omitempty"`
	TrustTool   string `json:"trustToolActionId,omitempty"`
	TrustServer string `json:"trustServerActionId,omitempty"`
	Decision    string `json:"decision,omitempty"`
	Reason      string `json:"reason,omitempty"`

	Action       string `json:"actionId,omitempty"`
	DisplayName  string `json:"displayName,omitempty"`
	AuthorizeURL string `json:"authorizeUrl,omitempty"`
	Status       string `json:"status,omitempty"`
	State        string `json:"state,omitempty"`

	URL      string          `json:"url,omitempty"`
	Title    string          `json:"title,omitempty"`
	Filename string          `json:"filename,omitempty"`
	Name     string          `json:"name,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"`
}

func (e *event) details() *Details {
	if e.Details == nil {
		return &Details{}
	}
	return e.Details
}

func decodeEnvelope(data []byte) (*envelope, error) {
	e := &envelope{size: len(data)}
	return e, e.check(json.Unmarshal(data, e))
}

// check takes the decoder's error. A field of another type belongs to an event that we do not know.
func (e *envelope) check(err error) error {
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return err
	}
	switch {
	case e.Version != 1 || e.Agent == "" || e.Run == "" || e.Sequence <= 0 || e.Timestamp.IsZero() || e.Event.Type == "":
		return errors.New("it is no envelope of version 1")
	case e.Event.Type == "message" && e.Event.details().Role != agent.User && e.Event.details().Role != agent.Assistant:
		return errors.New("its message has no role")
	}
	return nil
}

// typing is what the agent is seen to do after this event, given what it did before.
func (e *event) typing(before string) string {
	switch e.Type {
	case "channel.typing":
		if d := e.details(); d.State == "on" {
			return cmp.Or(strings.TrimSpace(d.Status), "Typing…")
		}
	case "message":
		if e.Role == agent.User {
			return before
		}
	case "message-start", "tool-approval-request", "mcp-connection-request", "run-finish", "run-error":
	default:
		return before
	}
	return ""
}

type content struct {
	Markdown string
	Card     *node
}

type file struct {
	ID        string `json:"fileId"`
	Name      string `json:"name,omitempty"`
	MediaType string `json:"mediaType,omitempty"`
	URL       string `json:"url,omitempty"`
	Data      string `json:"data,omitempty"`
}

func (f file) file() *agent.File {
	attached := &agent.File{Name: cmp.Or(f.Name, f.ID), MediaType: f.MediaType, URL: f.URL}
	if data, err := base64.StdEncoding.DecodeString(f.Data); err == nil && len(data) > 0 {
		attached.Data, attached.Size = data, int64(len(data))
	}
	return attached
}

// output words a tool's result.
func (d *Details) output() string {
	var items []struct {
		Type, Text, URL, Title, Name, MediaType string
		Value, Data                             json.RawMessage
	}
	if json.Unmarshal(d.Content, &items) != nil {
		return string(d.Content)
	}
	lines := make([]string, len(items))
	for i, item := range items {
		switch item.Type {
		case "text":
			lines[i] = item.Text
		case "citation":
			lines[i] = strings.TrimSpace(item.Title + " " + item.URL)
		case "media":
			lines[i] = "[" + cmp.Or(item.Name, item.MediaType) + "]"
		default:
			lines[i] = string(item.Value) + string(item.Data)
		}
	}
	return strings.Join(lines, "\n")
}

// request is an approval as the user sees it.
func (a *approval) request() approvals.Request {
	d := a.Details
	args := tools.ParseArguments(d.Input)
	r := approvals.Request{ID: d.Approval, Kind: approvals.Approval, Call: a.Call, Tool: d.ToolName, Args: d.Input,
		Command: args.Command(), Edits: args.Replacements(), Broad: args.Broad(d.ToolName)}
	for _, o := range [][2]string{{d.TrustTool, "Always allow this tool"}, {d.TrustServer, "Always allow this server"}} {
		if o[0] != "" {
			r.Options = append(r.Options, approvals.Option{ID: o[0], Label: o[1], Allows: true})
		}
	}
	return r
}
