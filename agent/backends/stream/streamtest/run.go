package streamtest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

type object = map[string]any

// A Run is one answer, as the script writes it. After its end, nothing more is sent.
type Run struct {
	Prompt    string
	ContextID string // the client's, or else "ctx-N" for the server's Nth request

	ctx      context.Context
	w        http.ResponseWriter
	proxy    bool
	ended    bool
	steps    int
	stepText strings.Builder
}

// Wait holds the run until gate yields or closes, and reports false if the client left
// first. A nil gate holds it until the client leaves.
func (r *Run) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-r.ctx.Done():
		return false
	}
}

// Step begins the next model call. The first has begun before the script runs.
func (r *Run) Step() {
	r.Event(object{"type": "step", "step": r.steps})
	r.steps++
	r.stepText.Reset()
}

// Think sends reasoning.
func (r *Run) Think(delta string) { r.Event(object{"type": "thinking", "delta": delta}) }

// Token sends answer text, one event for each delta.
func (r *Run) Token(deltas ...string) {
	for _, delta := range deltas {
		r.stepText.WriteString(delta)
		r.Event(object{"type": "token", "delta": delta})
	}
}

// ToolCall announces a tool.
func (r *Run) ToolCall(name string, args any) {
	r.Event(object{"type": "tool_call", "name": name, "args": args})
}

// ToolResult ends the tool and begins the next step. A nil output is left out.
func (r *Run) ToolResult(name string, output any) {
	event := object{"type": "tool_result", "name": name}
	if output != nil {
		event["output"] = output
	}
	r.Event(event)
	r.Step()
}

// Done completes the run with its final text.
func (r *Run) Done(text string) {
	r.Event(object{"type": "done", "text": text})
	if r.proxy {
		r.frame(object{"contextId": r.ContextID})
	} else {
		r.frame(object{"contextId": r.ContextID, "done": true, "text": text})
	}
	r.frame("[DONE]")
	r.Cut()
}

// Fail ends the run with the agent's own error.
func (r *Run) Fail(message string) {
	if r.proxy {
		r.frame(object{"error": message})
	} else {
		r.frame(object{"contextId": r.ContextID, "error": message})
		r.frame("[DONE]")
	}
	r.Cut()
}

// Cut makes the stream close cleanly, with no final event, when the script returns.
func (r *Run) Cut() { r.ended = true }

// Event sends any event in its envelope.
func (r *Run) Event(event any) { r.frame(object{"contextId": r.ContextID, "event": event}) }

// Raw sends bytes as they are.
func (r *Run) Raw(text string) {
	if !r.ended {
		_, _ = io.WriteString(r.w, text)
		_ = http.NewResponseController(r.w).Flush()
	}
}

func (r *Run) frame(v any) {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	r.Raw("data: " + string(data) + "\n\n")
}
