package agui

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// An event has the fields of the frequent types. The others are read again, as a rareEvent.
type event struct {
	Type         string `json:"type"`
	MessageID    string `json:"messageId"`
	Role         string `json:"role"`
	Delta        string `json:"delta"`
	ToolCallID   string `json:"toolCallId"`
	ToolCallName string `json:"toolCallName"`
	Parent       string `json:"parentMessageId"`
}

type rareEvent struct {
	RunID    string
	Input    struct{ RunID string }
	Message  string
	Content  content
	Messages []message
	Snapshot json.RawMessage
	Delta    jsonpatch.Patch

	EntityID, EncryptedValue string

	Outcome struct {
		Type       string
		Interrupts []interrupt
	}
	Usage []struct{ InputTokens, OutputTokens *int64 }
}

// A runReader is one pass over the events of a run.
type runReader struct {
	*answer
	// replay says that the stream starts with the thread's earlier runs. It is called at ours.
	replay  func()
	started bool
	size    int
	foreign string // the id of a message that is not the assistant's
	patch   jsonpatch.Patch
	end     *rareEvent
}

// read returns nil at the event that finishes the run, and io.EOF if the stream ends first.
func (r *runReader) read(ctx context.Context, events *wire.Events) error {
	for r.end == nil {
		e, err := events.Next()
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		if r.replay == nil || r.started {
			r.saved.Open = nil // the server has their responses
		}
		if err := r.take(e.Data); err != nil {
			return err
		}
	}
	return nil
}

func (r *runReader) take(data []byte) error {
	var e event
	if len(data) == 0 {
		return nil
	}
	// A field may have another type in an event that we do not know.
	if err := json.Unmarshal(data, &e); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) || e.Type == "" {
		return r.unreadable(data)
	}
	if r.replay != nil && !r.started && e.Type != "RUN_STARTED" {
		return nil
	}
	r.size += len(e.Delta)
	if r.size > agent.MaxAnswer {
		return agent.Failf(agent.Limit, "The answer passed the limit of %d MiB.", agent.MaxAnswer>>20)
	}
	switch e.Type {
	case "TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
		r.text(&e)
	case "REASONING_MESSAGE_START", "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT":
		r.write(r.entry(reasoning, e.MessageID), e.Delta)
	case "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK":
		if c := r.begin(e.ToolCallID, e.ToolCallName, e.Parent); c != nil {
			c.Args = append(c.Args, e.Delta...)
		}
	case "TOOL_CALL_END":
		if c := r.calls[e.ToolCallID]; c != nil {
			r.show(c)
		}
	case "RUN_STARTED", "RUN_FINISHED", "RUN_ERROR", "TOOL_CALL_RESULT", "MESSAGES_SNAPSHOT", "STATE_SNAPSHOT", "STATE_DELTA", "REASONING_ENCRYPTED_VALUE":
		return r.takeRare(&e, data)
	}
	return nil
}

func (r *runReader) text(e *event) {
	if e.Role != "" && e.Role != assistant {
		r.foreign = e.MessageID
	}
	if r.foreign == "" || r.foreign != e.MessageID {
		r.write(r.entry(assistant, e.MessageID), e.Delta)
	}
}

func (r *runReader) unreadable(data []byte) error {
	return agent.Failf(agent.Transport, "The server sent something that is no AG-UI event: %s", wire.Excerpt(string(data), r.config.Access.Secrets))
}

func (r *runReader) takeRare(e *event, data []byte) error {
	var more rareEvent
	if json.Unmarshal(data, &more) != nil {
		return r.unreadable(data)
	}
	switch e.Type {
	case "RUN_STARTED":
		r.start(&more)
	case "RUN_FINISHED":
		r.end = &more
	case "RUN_ERROR":
		return agent.Failf(agent.Own, "%s", cmp.Or(more.Message, "The agent gave no reason."))
	case "TOOL_CALL_RESULT":
		if c := r.calls[e.ToolCallID]; c != nil {
			c.Result = &result{ID: e.MessageID, Text: more.Content.text}
			r.show(c)
		}
	case "MESSAGES_SNAPSHOT":
		r.replace(more.Messages, r.earlier[len(r.earlier)-1])
	case "STATE_SNAPSHOT":
		r.State, r.patch = more.Snapshot, nil
	case "STATE_DELTA":
		r.patch, r.size = append(r.patch, more.Delta...), r.size+len(data)
	default:
		r.encrypt(more.EntityID, more.EncryptedValue)
		r.size += len(data)
	}
	return nil
}

func (r *runReader) start(e *rareEvent) {
	if r.replay == nil {
		r.started = true
	} else if !r.started && (e.RunID == r.saved.Run || e.Input.RunID == r.saved.Run) {
		r.started = true
		r.replay()
	}
}

func (r *runReader) encrypt(id, value string) {
	if c := r.calls[id]; c != nil {
		c.Encrypted = value
	} else if e := cmp.Or(r.byID[entryKey{reasoning, id}], r.byID[entryKey{assistant, id}]); e != nil {
		e.Encrypted = value
	} else {
		r.add(reasoning, id).Encrypted = value
	}
}

// patchState applies a run's deltas together, since each application costs as much as the state.
func (r *runReader) patchState() {
	if r.patch == nil {
		return
	}
	options := jsonpatch.NewApplyOptions()
	options.AccumulatedCopySizeLimit = agent.MaxFrame
	if state, err := r.patch.ApplyWithOptions(r.State, options); err != nil {
		r.config.Log.Warn("the agent's changes to the shared state do not apply", "error", err)
	} else {
		r.State = state
	}
}

// broke reports whether a stream was lost, as opposed to its run failing.
func broke(err error) bool {
	failure, ok := errors.AsType[*agent.Failure](err)
	return errors.Is(err, io.EOF) || ok && failure.Cause == agent.Cut
}
