package stream

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/agent/wire"
)

// A frame is the data of one server-sent event.
type frame struct {
	ContextID string          `json:"contextId"`
	Event     event           `json:"event"`
	Done      bool            `json:"done"`
	Text      string          `json:"text"`
	Error     json.RawMessage `json:"error"`
}

type event struct {
	Type   string          `json:"type"`
	Delta  string          `json:"delta"`
	Text   string          `json:"text"`
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args"`
	Output json.RawMessage `json:"output"`
}

// An answer translates the frames of one run.
type answer struct {
	*backend
	emit  func(agent.Event)
	done  bool
	calls int
	open  []agent.ToolCall // the calls with no result yet, oldest first
}

// next reads and translates one frame. A terminator is io.EOF.
func (a *answer) next(events *wire.Events) error {
	e, err := events.Next()
	if err != nil {
		return err
	}
	data := bytes.TrimSpace(e.Data)
	if string(data) == `"[DONE]"` || string(data) == `[DONE]` {
		return io.EOF
	}
	var f frame
	if json.Unmarshal(data, &f) != nil {
		a.skip("skipped a frame that could not be read", data)
		f = frame{}
	}
	if f.ContextID != "" && f.ContextID != a.contextID {
		a.contextID = f.ContextID
		a.client.Remember(f.ContextID)
	}
	switch reason := asText(f.Error); {
	case reason != "":
		return agent.Failf(agent.Own, "%s", a.config.Access.Secrets.Redact(reason))
	case f.Done:
		a.finish(f.Text)
		return io.EOF
	case f.Event.Type != "" && !a.translate(f.Event):
		a.skip("skipped an unknown event", data)
	}
	return nil
}

// drain reads what follows the done event, where only an error of the agent's own matters.
func (a *answer) drain(events *wire.Events, err error) error {
	for err == nil {
		err = a.next(events)
	}
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.Cause == agent.Own {
		return failure
	}
	return nil
}

func (a *answer) translate(e event) (known bool) {
	switch e.Type {
	case "token":
		a.emit(agent.Event{Kind: agent.Text, Text: e.Delta})
	case "thinking":
		a.emit(agent.Event{Kind: agent.Thinking, Text: e.Delta})
	case "tool_call":
		call := a.newCall(e.Name)
		a.open = append(a.open, call)
		call.Progress, call.Args = agent.Working, e.Args
		call = tools.Describe(call)
		a.emit(agent.Event{Kind: agent.Tool, Tool: &call})
	case "tool_result":
		call := a.takeCall(e.Name)
		call.Progress, call.Output = agent.Completed, asText(e.Output)
		a.emit(agent.Event{Kind: agent.Tool, Tool: &call})
	case "done":
		a.finish(e.Text)
	case "step":
	default:
		return false
	}
	return true
}

func (a *answer) finish(text string) {
	a.done = true
	if text != "" {
		a.emit(agent.Event{Kind: agent.Final, Text: text})
	}
}

func (a *answer) newCall(name string) agent.ToolCall {
	a.calls++
	return agent.ToolCall{ID: "tool-" + strconv.Itoa(a.calls), Name: name}
}

// takeCall finds the call that a result belongs to. The wire has no ids.
func (a *answer) takeCall(name string) agent.ToolCall {
	i := slices.IndexFunc(a.open, func(call agent.ToolCall) bool { return call.Name == name })
	if i < 0 {
		return a.newCall(name)
	}
	call := a.open[i]
	a.open = slices.Delete(a.open, i, i+1)
	return call
}

func (a *answer) skip(why string, data []byte) {
	a.config.Log.Warn(why, "frame", wire.Excerpt(string(data), a.config.Access.Secrets))
}

// asText is a JSON string's own text, nothing for null, and any other value as written.
func asText(value json.RawMessage) string {
	var text string
	if len(value) > 0 && json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
