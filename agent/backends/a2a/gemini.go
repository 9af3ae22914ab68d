package a2a

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// A2A has no form for thinking, tools or approvals. This file reads those of Gemini CLI's server,
// which come as data parts.

type toolUpdate struct {
	Request struct {
		CallID, Name string
		Args         json.RawMessage
	}
	Status       string
	Response     struct{ ResultDisplay json.RawMessage }
	Confirmation struct{ FilePath, OriginalContent, NewContent string } `json:"confirmationDetails"`
}

// recognise knows the server by its label on events. Its thoughts look like any agent's data.
func (a *answer) recognise(e a2a.Event) {
	if !a.gemini && e.Meta()["coderAgent"] != nil {
		a.gemini, a.handle.Gemini = true, true
		a.remember()
	}
}

// emitGeminiData reports whether it knew the data.
func (s *assembler) emitGeminiData(data []byte) bool {
	var thought struct{ Subject, Description *string }
	if s.gemini && json.Unmarshal(data, &thought) == nil && thought.Subject != nil && thought.Description != nil {
		s.dedup.Thinking(*thought.Subject + "\n" + *thought.Description + agent.Paragraph)
		return true
	}
	var update toolUpdate
	_ = json.Unmarshal(data, &update)
	if update.Request.CallID == "" { // what is not of this shape has none
		return false
	}
	call := agent.ToolCall{ID: update.Request.CallID, Name: update.Request.Name, Args: update.Request.Args, Progress: agent.Pending}
	call = tools.Describe(call)
	if json.Unmarshal(update.Response.ResultDisplay, &call.Output) != nil {
		call.Output = string(update.Response.ResultDisplay)
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(w toolUpdate) bool { return w.Request.CallID == call.ID })
	switch update.Status {
	case "awaiting_approval":
		if !s.answered[call.ID] {
			s.waiting = append(s.waiting, update)
		}
	case "executing":
		call.Progress = agent.Working
	case "success":
		call.Progress = agent.Completed
	case "error", "cancelled":
		call.Progress = agent.Errored
	}
	s.dedup.Call(call)
	return true
}

// confirm asks about the waiting calls, and sends the answers together.
func (a *answer) confirm(ctx context.Context) error {
	reply := a2a.NewMessage(a2a.MessageRoleUser)
	for _, w := range a.waiting {
		request := tools.Approval(agent.ToolCall{ID: w.Request.CallID, Name: w.Request.Name, Args: w.Request.Args})
		if c := w.Confirmation; c.FilePath != "" {
			request.Edits = []approvals.Edit{{Path: c.FilePath, Old: c.OriginalContent, New: c.NewContent}}
		}
		outcome := "cancel"
		if d := <-a.client.Ask(ctx, request); d.Approved {
			outcome = "proceed_once"
		}
		reply.Parts = append(reply.Parts, a2a.NewDataPart(map[string]any{"callId": w.Request.CallID, "outcome": outcome}))
		a.answered[w.Request.CallID] = true
	}
	a.waiting = nil
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return a.send(ctx, reply)
}
